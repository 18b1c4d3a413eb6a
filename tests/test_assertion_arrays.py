"""The array code of `assertion`, held to plain Python that says the same."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from s3cas.assertion.lanes import LONGEST_RUN, lay_out
from s3cas.assertion.phrases import Trie
from s3cas.assertion.words import Lookup, keys_of, split

WORD = re.compile(r"[^\W_]+|[^\w\s'’-]|(?<![^\W_])-")


@given(st.text("ab1 -'’_.\n\0ßж☐🙂"))
def test_words_are_runs_of_letters_or_signs_and_equal_words_have_equal_keys(text):
    words = split(text)
    spans = [found.span() for found in WORD.finditer(text)]
    assert list(zip(words.begins, words.ends, strict=True)) == spans
    written = [text[begin:end] for begin, end in spans]
    assert words.keys.tolist() == [keys_of([each])[0] for each in written]
    assert len(set(words.keys.tolist())) == len(set(written))


@given(st.dictionaries(st.integers(0, 3000), st.integers(1, 9), max_size=200))
def test_a_lookup_answers_as_a_dictionary(entries):
    lookup = Lookup(np.array(list(entries), int), np.array(list(entries.values()), int))
    assert lookup.get(np.arange(3001)).tolist() == [entries.get(key, 0) for key in range(3001)]


@given(st.lists(st.text("abc", min_size=1, max_size=4)), st.text("abcd", max_size=30))
def test_the_longest_phrases_are_found_from_the_left(phrases, text):
    trie = Trie([" ".join(each) for each in phrases])
    is_phrase = np.isin(np.arange(trie.node_count), trie.nodes)
    found = trie.find(trie.ids(split(" ".join(text))), np.full(len(text), len(text)), is_phrase)
    pattern = "|".join(sorted(phrases, key=len, reverse=True)) or "x"
    spans = [each.span() for each in re.finditer(pattern, text)]
    assert list(zip(found.firsts, found.stops, strict=True)) == spans


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150)), min_size=1, max_size=20))
def test_each_mention_is_reached_by_a_run_through_the_words_before_it(units):
    spans, start = [], 0
    for before, after in units:
        spans.append((start, start + before, start + before, start + before + after))
        start += before + after + 1
    places, goes_on, steps, lanes = lay_out(np.array(spans).T)
    for number, (unit_first, place, _, unit_last) in enumerate(spans):
        ways = (range(unit_first, place + 1), range(unit_last, place - 1, -1))
        for direction, way in enumerate(ways):
            lane = slice(steps[direction, number] + 1), direction, lanes[direction, number]
            run = places[lane][np.flatnonzero(goes_on[lane] == 0)[-1] :].tolist()
            assert run == list(way[-len(run) :])
            assert min(len(way), LONGEST_RUN // 2) <= len(run) <= LONGEST_RUN
