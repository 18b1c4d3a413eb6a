"""What the default pipeline finds: other spellings and phrasings, unlisted terms, and no junk."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, covered, write

import s3cas
from benchmarks import finding
from s3cas.framework.annotations.spans import fragments


def names(rows):
    return [row["name"] or "" for row in rows]


def has(pattern, rows):
    return any(re.search(pattern, name, re.IGNORECASE) for name in names(rows))


@pytest.mark.parametrize("case", cases("concepts.tsv"))
def test_a_marked_term(pipeline, case):
    _, marked, pattern = case.split("\t")
    begin, end = marked.index("«"), marked.index("»") - 1
    rows = s3cas.mapping_rows(pipeline(re.sub("[«»]", "", marked)))
    there = [row for row in rows if row["begin"] < end and begin < row["end"]]
    assert has(pattern.removeprefix("-"), there) != pattern.startswith("-"), names(there)


@pytest.mark.parametrize("case", cases("finding.txt"))
def test_a_sentence(pipeline, case):
    text, expected = case.split("\t")
    rows = s3cas.mapping_rows(pipeline(text))
    for pattern in expected.split(" ; "):
        among = [row for row in rows if row["nested"]] if pattern[0] == "+" else rows
        assert has(pattern.lstrip("+-"), among) != pattern.startswith("-"), (pattern, names(rows))


def test_context_words_stay_terms_and_a_setting_maps_them(pipeline):
    text = "The patient had fever for a week."
    cas = pipeline(text)
    assert covered(cas, "Mapping") == ["fever"] and {"patient", "week"} < {*covered(cas, "Term")}
    everything = s3cas.load(settings={"s3.context_words": True})
    assert covered(everything(text), "Mapping") == covered(cas, "Term")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    table = (
        "id,name,types\n1,week,tmco\n2,zorbic gland tumor,neop\n3,ileum,bpoc\n4,enlarged liver,fndg"
    )
    s3cas.build_vocabulary(write(folder / "t.csv", table), folder / "v")
    return s3cas.load(vocabulary=folder / "v")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A week after her hemivulvectomy.", ["1"]),
        ("A neoplasm of the left zorbic gland.", ["2"]),
        ("A zorbik gland tumour.", []),
        ("A zorbiic gland tumour.", ["2"]),
        ("The liver is not enlarged.", ["4"]),
        ("The ilium.", []),
    ],
)
def test_ones_own_vocabulary_is_matched_alike_and_neither_thinned_nor_added_to(own, text, expected):
    assert [row["concept_id"] for row in s3cas.mapping_rows(own(text))] == expected


def test_a_cue_in_a_gap_counts(pipeline):
    [row] = [
        r for r in s3cas.mapping_rows(pipeline("The liver is not enlarged.")) if not r["nested"]
    ]
    assert (row["name"], row["negated"], row["fragments"]) == ("Hepatomegaly", True, "4-9|17-25")


def test_a_term_that_no_name_matches_is_unlisted(pipeline):
    rows = s3cas.mapping_rows(pipeline("She underwent a left hemivulvectomy last year."))
    [row] = [row for row in rows if "hemivulvectomy" in row["text"]]
    assert (row["method"], row["group"], row["concept_id"]) == ("unlisted", "PROC", None)


WORDS = (
    "pain in the left knee and , / : chest liver is not enlarged breast cancer 🙂 n/v/d CKD3 \n ."
)


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join))
def test_mentions_lie_in_the_text_and_only_nested_or_gapped_ones_overlap(pipeline, text):
    mentions = s3cas.select(pipeline(text), "Mention")
    for mention in mentions:
        assert all(0 <= b < e <= len(text) and text[b:e].strip() for b, e in fragments(mention))
    plain = [each for each in mentions if not each.nested and not each.fragments]
    assert all(one.end <= other.begin for one, other in zip(plain, plain[1:], strict=False))


def test_accuracy_on_examination_lines(data, tmp_path):
    s3cas.build_vocabulary(data / "vocabularies" / "hp.obo.gz", tmp_path / "hpo")
    assert finding.examinations(data, "dev", s3cas.load(vocabulary=tmp_path / "hpo"))["F1"] >= 0.69


def test_a_blocked_name_does_not_come_back_rephrased_or_unlisted(tmp_path):
    table = "id,name,synonyms,types\n1,knee pain,pain in the knee,sosy\n2,hemivulvectomy,,topp"
    changes = "action,name,concept\nblock,pain in the knee,\nblock,hemivulvectomy,"
    sources = [write(tmp_path / "t.csv", table), write(tmp_path / "changes.csv", changes)]
    s3cas.build_vocabulary(sources, tmp_path / "first")
    s3cas.build_vocabulary(tmp_path / "first", tmp_path / "v")
    pipeline = s3cas.load(vocabulary=tmp_path / "v", settings={"concepts.recognize": "always"})
    found = covered(pipeline("She had a hemivulvectomy. Pain in the knee. Knee pain."), "Mapping")
    assert found[-1] == "Knee pain" and not {"hemivulvectomy", "Pain in the knee"} & set(found)


def test_a_maker_or_a_code_is_no_unlisted_drug(pipeline):
    note = "A Judkins catheter was exchanged for a JL4. Marcaine and Lorvatinex were injected."
    rows = s3cas.mapping_rows(pipeline(note))
    assert [row["text"] for row in rows if row["semantic_type"] == "phsu"] == [
        "Marcaine",
        "Lorvatinex",
    ]


@pytest.mark.parametrize(
    "note",
    ["No carrots or celery.", "The source of the hole was unclear.", "Discussed surgical options."],
)
def test_everyday_words_are_not_unlisted_terms(pipeline, note):
    assert not [row for row in s3cas.mapping_rows(pipeline(note)) if row["method"] == "unlisted"]
