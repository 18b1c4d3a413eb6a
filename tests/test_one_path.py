"""Every finder writes Candidates, one policy settles their overlaps, and `s3` decides."""

from dataclasses import dataclass
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import covered, pipeline_of, write

import s3cas
from s3cas.framework.annotations.spans import annotate_pieces, fragments
from s3cas.framework.cas import arrays
from s3cas.senses.overlaps import settle

BOTH = "sentences, sections, tagger, concepts, disorders, features, s3, assertion"


@dataclass
class Proposes(s3cas.Annotator):
    """A finder with one candidate."""

    pieces: tuple
    kind: str
    finder: str | None = None

    def process(self, cas):
        text = cas.sofa_string
        span = tuple((text.index(each), text.index(each) + len(each)) for each in self.pieces)
        annotate_pieces(
            cas,
            "Candidate",
            [span],
            conceptId=["SITE:1"],
            semanticTypes=arrays(cas, "String", [[self.kind]]),
            finder=[self.finder],
        )


def proposed(pipeline, text, *candidate):
    cas = pipeline.add(Proposes(*candidate), before="features")(text)
    return cas, [row for row in s3cas.mapping_rows(cas) if row["concept_id"] == "SITE:1"]


@pytest.mark.parametrize(
    "annotators",
    [BOTH, "sentences, sections, tagger, concepts, features, s3, disorders, assertion"],
)
def test_two_finders_give_one_mention_for_one_span(tmp_path, annotators):
    text = "Echo shows MS with a valve area of 1.0 and a murmur. No pneumonia. Takes Lasix."
    rows = s3cas.mapping_rows(pipeline_of(tmp_path, annotators)(text))
    assert [row["name"].lower() for row in rows if row["text"] == "MS"] == ["mitral stenosis"]
    assert [row["negated"] for row in rows if row["text"] == "pneumonia"] == [True]
    assert "Furosemide" in [row["name"] for row in rows]


def test_a_descriptor_that_lists_disorders_alone_still_gives_disorders(tmp_path):
    pipeline = pipeline_of(tmp_path, "sentences, tagger, disorders, assertion")
    [disorder] = s3cas.select(pipeline("No pneumonia."), "Disorder")
    assert (disorder.name, disorder.negated, disorder.method) == ("Pneumonia", True, "exact")
    ids = [each.conceptId for each in disorder.candidates.elements]
    assert ids == [disorder.conceptId, *disorder.rivals.elements]


def test_a_mention_refers_to_its_rivals(pipeline):
    cas = pipeline("History of MS.")
    [mapping] = [each for each in s3cas.select(cas, "Mapping") if each.get_covered_text() == "MS"]
    rivals = [each for each in s3cas.select(cas, "Candidate") if each.begin == mapping.begin]
    assert len(rivals) > 1 and set(map(id, rivals)) == set(map(id, mapping.candidates.elements))


def test_a_nested_candidate_becomes_a_nested_mention(pipeline):
    cas, [row] = proposed(pipeline, "No heart failure.", ("failure",), "qlco")
    assert (row["text"], row["nested"], row["negated"]) == ("failure", True, True)
    assert [r["nested"] for r in s3cas.mapping_rows(cas) if r["text"] == "heart failure"] == [False]


@pytest.mark.parametrize(
    ("text", "inner", "kind", "kept"),
    [
        ("Lung cancer.", "Lung", "bpoc", True),
        ("Lung cancer.", "cancer", "neop", False),
        ("Has an insulin pump.", "insulin", "phsu", True),
        ("Has insulin resistance.", "insulin", "phsu", False),
    ],
)
def test_of_all_a_tools_matches_those_nest_that_are_true_too(tmp_path, text, inner, kind, kept):
    table = (
        "id\tname\ttypes\n1\tlung cancer\tneop\n2\tinsulin pump\tmedd\n3\tinsulin resistance\tpatf"
    )
    s3cas.build_vocabulary([write(tmp_path / "t.tsv", table)], tmp_path / "v")
    _, rows = proposed(s3cas.load(vocabulary=tmp_path / "v"), text, (inner,), kind, "ctakes")
    assert [row["nested"] for row in rows] == [True] * kept


def test_any_finders_candidate_may_be_discontinuous(pipeline, tmp_path):
    cas, [row] = proposed(pipeline, "😀 No zub and ovarian cancer.", ("zub", "cancer"), "neop")
    assert (row["fragments"], row["nested"], row["negated"]) == ("5-8|21-27", False, True)
    assert "ovarian cancer" in covered(cas, "Mapping")
    [document] = s3cas.read(write(tmp_path / "a.xmi", s3cas.to_xmi(cas)))
    assert fragments(s3cas.select(document.to_cas(), "Mapping")[0]) == ((5, 8), (21, 27))


def pieces(cuts):
    cuts = sorted(cuts)
    return tuple(zip(cuts[::2], cuts[1::2], strict=False))


@given(st.sets(st.sets(st.integers(0, 12), min_size=2, max_size=4).map(pieces), max_size=8))
def test_what_stands_does_not_overlap_and_what_nests_lies_within(spans):
    spans = sorted(spans)
    hosts = settle(spans)
    characters = [{offset for piece in span for offset in range(*piece)} for span in spans]
    standing = [place for place, host in hosts.items() if host is None]
    assert bool(standing) == bool(spans)
    for one, other in combinations(standing, 2):
        if len(spans[one]) == len(spans[other]) == 1:
            assert characters[one].isdisjoint(characters[other])
    assert all(characters[p] <= characters[h] for p, h in hosts.items() if h is not None)
