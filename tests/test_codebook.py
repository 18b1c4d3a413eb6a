"""Columns held as codes, and functions that are tabulated over them."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import s3cas
from s3cas.framework import codebook
from s3cas.framework.codebook import Coder, tabulated

WORDS = st.lists(st.sampled_from([f"{letter}{'x' * n}" for letter in "abc" for n in range(5)]))


@given(st.lists(WORDS))
def test_a_tabulated_function_gives_what_the_plain_one_does_as_codebooks_fill(notes):
    limit, codebook.MAX_CODES = codebook.MAX_CODES, 4
    try:
        coder, lengths = Coder(), tabulated(np.int32)(len)
        coded = list(map(coder, notes))
        for words, column in zip(notes, coded, strict=True):
            assert list(column) == words
            assert lengths(column).tolist() == lengths(words).tolist() == list(map(len, words))
        assert list(coder.joined(coded)) == [word for words in notes for word in words]
    finally:
        codebook.MAX_CODES = limit


def test_each_distinct_value_is_computed_once():
    seen = []
    remember = tabulated(bool)(seen.append)
    remember(["a", "b", "a"])
    remember(["b", "c"])
    assert sorted(seen) == ["a", "b", "c"]


def test_results_do_not_depend_on_when_the_codebooks_fill(pipeline, monkeypatch):
    notes = [f"Denies chest pain on day {day}. Has MS; takes Lasix {day} mg." for day in range(9)]
    expected = [s3cas.to_xmi(pipeline(note)) for note in notes]
    monkeypatch.setattr(codebook, "MAX_CODES", 3)
    assert list(map(s3cas.to_xmi, pipeline.pipe(notes))) == expected
