import re
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, pipeline_of, write

import s3cas

MARK = re.compile(r"\[([^\]]+)\]\{([^}]+)\}")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    table = Path(__file__).parent / "cases" / "lookup-vocabulary.tsv"
    return s3cas.build_vocabulary([table], tmp_path_factory.mktemp("lookup") / "v")


@pytest.fixture(scope="module")
def finder(vocabulary):
    folder = vocabulary.stored.folder
    return pipeline_of(folder.parent, "sentences, concepts, features", vocabulary=folder)


@pytest.mark.parametrize("case", cases("lookup.txt"))
def test_marked_matches(finder, case):
    terms = s3cas.select(finder(MARK.sub(r"\1", case)), "Term")
    candidates = [each for term in terms if not term.nested for each in term.candidates.elements]
    found = [
        (text, " ".join(each.conceptId for each in group))
        for (_, text), group in groupby(candidates, lambda c: (c.begin, c.get_covered_text()))
    ]
    assert found == MARK.findall(case)


def test_exact_names_outscore_inflections_and_plain_words(tmp_path):
    rows = "id,name,types\n1,aid,hlca\n2,AIDS,dsyn\n3,aids,medd"
    vocabulary = s3cas.build_vocabulary([write(tmp_path / "t.csv", rows)], tmp_path / "v")

    def scores(term):
        return [(hit.concept.id, hit.score) for hit in vocabulary.lookup(term)]

    assert scores("aids") == [("3", 1000), ("1", 880)]
    assert scores("AIDS") == [("2", 1000), ("1", 880), ("3", 880)]
    assert scores("AID") == [("1", 1000), ("3", 880)]


def test_lookup_takes_the_whole_term(vocabulary):
    assert vocabulary.lookup("severe chest pain") == ()
    assert vocabulary.lookup("") == ()


WORDS = st.sampled_from(["rash", "lung", "acute", "left", "knee", "tumor"])


@given(
    names=st.sets(st.lists(WORDS, min_size=1, max_size=4).map(tuple), min_size=1, max_size=12),
    text=st.lists(WORDS, max_size=25),
)
def test_agrees_with_a_plain_search_from_the_right(tmp_path_factory, names, text):
    folder = tmp_path_factory.getbasetemp()
    rows = [f"{number},{' '.join(name)},fndg" for number, name in enumerate(names)]
    table = write(folder / "names.csv", "\n".join(["id,name,types", *rows]))
    vocabulary = s3cas.build_vocabulary(
        [table], folder / f"names{hash(frozenset(names))}{len(text)}"
    )
    expected, end = [], len(text)
    while end:
        start = next((s for s in range(end) if tuple(text[s:end]) in names), None)
        if start is not None:
            expected.insert(0, " ".join(text[start:end]))
        end = end - 1 if start is None else start
    joined = " ".join(text)
    assert [joined[begin:end] for begin, end, _ in vocabulary.find(joined)] == expected


@given(
    st.lists(st.sampled_from(["chest", "pain", "x", "ray", "'s", *" -.\n,"]) | st.text(max_size=2))
)
def test_matches_are_ordered_and_inside_any_text(vocabulary, pieces):
    text = "".join(pieces)
    matches = vocabulary.find(text)
    assert all(0 <= begin < end <= len(text) and hits for begin, end, hits in matches)
    assert all(left.end <= right.begin for left, right in pairwise(matches))
