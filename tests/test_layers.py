"""A pipeline leaves its annotations as columns. Nothing that uses the CAS may be able to tell."""

import copy
import csv
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cassis import load_cas_from_xmi
from hypothesis import given
from hypothesis import strategies as st

import s3cas
from s3cas.framework.annotations.layers import add_layer, layer
from s3cas.senses.tables import Table
from s3cas.writers.cells import csv_line

NOTE = "HPI: Multiple sclerosis (MS) and a cold. No fever.\nPLAN: ASA b.i.d. for MS. 🙂 Discharge."
PIECES = [*NOTE.split(" "), "\n", "\n\n", "denies", "RA", "chest pain", "12", "x-ray", "<&>"]
notes = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)


def structures(cas):
    return cas.select("uima.cas.TOP")


@given(notes)
def test_output_is_the_same_before_and_after_structures_are_made(pipeline, text):
    cas = pipeline(text)
    before = s3cas.to_xmi(cas), s3cas.mapping_rows(cas)
    structures(cas)
    assert (s3cas.to_xmi(cas), s3cas.mapping_rows(cas)) == before


@given(notes, st.integers(0, 6))
def test_annotators_do_the_same_with_structures(pipeline, text, step):
    results = []
    for touched in (False, True):
        cas = pipeline.to_cas(text)
        for number, annotator in enumerate(pipeline.annotators.values()):
            annotator.process(cas)
            if touched and number >= step:
                structures(cas)
        results.append(s3cas.to_xmi(cas))
    assert results[0] == results[1]


@given(st.lists(notes, min_size=2, max_size=5))
def test_a_batch_gives_what_each_note_gives_alone(pipeline, texts):
    together = map(s3cas.to_xmi, pipeline.annotate_all(texts))
    assert list(together) == [s3cas.to_xmi(pipeline(text)) for text in texts]


def test_the_default_run_makes_no_structure_of_a_word(pipeline):
    cas = pipeline(NOTE)
    s3cas.to_xmi(cas), s3cas.mapping_rows(cas)
    # Once structures are made, a layer can no longer tell that a feature is unset throughout.
    unset = {"Token": "syntaxType", "Candidate": "cue", "Mapping": "group"}
    assert not any(layer(cas, name).may_have(feature) for name, feature in unset.items())
    assert layer(cas, "Term").is_linked("candidates")


def test_edits_through_cassis_reach_the_output(pipeline):
    cas = pipeline(NOTE)
    first, *_, last = cas.select("s3cas.type.Candidate")
    first.name = "Renamed"
    cas.remove(last)  # Its Term, which is still a row of columns, refers to it.
    cas.add(cas.typesystem.get_type("s3cas.type.Token")(begin=1, end=2, pos="X"))
    loaded = load_cas_from_xmi(io.BytesIO(s3cas.to_xmi(cas)), cas.typesystem)
    terms = s3cas.select(loaded, "Term")
    assert terms[0].candidates.elements[0].name == "Renamed"
    assert terms[-1].candidates.elements[-1].conceptId == last.conceptId
    assert (
        len(s3cas.select(loaded, "Candidate")) == len(s3cas.select(pipeline(NOTE), "Candidate")) - 1
    )
    assert s3cas.select(loaded, "Token")[1].pos == "X"


def test_a_term_holds_the_very_candidates_of_the_index(pipeline):
    cas = pipeline(NOTE)
    held = [each for term in s3cas.select(cas, "Term") for each in term.candidates.elements]
    assert list(map(id, held)) == list(map(id, s3cas.select(cas, "Candidate")))
    sentence = s3cas.select(cas, "Sentence")[-1]
    assert cas.select_covered("s3cas.type.Token", sentence)[-1].get_covered_text() == "."


@pytest.mark.parametrize("copier", [copy.copy, lambda cas: cas.deep_copy()])
def test_a_copy_is_whole(pipeline, copier):
    assert s3cas.mapping_rows(copier(pipeline(NOTE))) == s3cas.mapping_rows(pipeline(NOTE))


def test_threads_that_read_get_the_same_structures(pipeline):
    cas = pipeline(NOTE * 200)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: s3cas.select(cas, "Term"), range(4)))
    assert len({tuple(map(id, terms)) for terms in found}) == 1 and found[0]


def test_spans_out_of_order_or_beside_earlier_ones_are_sorted_in():
    cas = s3cas.Document("abcdef").to_cas()
    add_layer(cas, "Token", [4, 0], [5, 1], pos=["e", "a"])
    add_layer(cas, "Token", [2], [3], pos=["c"])
    assert layer(cas, "Token")["pos"] == ("a", "c", "e")


def test_a_term_without_candidates_is_refused_by_offset(pipeline):
    cas = pipeline(NOTE)
    s3cas.select(cas, "Term")[0].candidates = None
    with pytest.raises(s3cas.S3casError, match=r"Term at \d+ has no candidates"):
        pipeline.annotators["s3"].process(cas)


@given(st.sets(st.integers(0, 2**64 - 1) | st.integers(0, 500), min_size=1))
def test_a_table_finds_many_keys_as_it_finds_one(keys):
    table = Table.of(np.array(sorted(keys), np.uint64), np.arange(1, len(keys) + 1))
    wanted = np.array([*keys, *range(400)], np.uint64)
    expected = dict(zip(sorted(keys), range(1, len(keys) + 1), strict=True))
    assert table[wanted].tolist() == [expected.get(key, 0) for key in wanted.tolist()]


@given(st.lists(st.text("ab ,\"\r\n';", max_size=6).map("x{}".format), min_size=1, max_size=4))
def test_a_csv_line_reads_back(cells):
    assert list(csv.reader(io.StringIO(csv_line(cells), newline=""))) == [cells]


@pytest.mark.parametrize("tags", ["NN", ["NN"], ["NN"] * 3])
def test_a_column_must_fit_the_spans(tags):
    with pytest.raises(s3cas.S3casError, match="'pos' needs a list with one value for each"):
        s3cas.annotate(s3cas.Document("ab").to_cas(), "Token", [0, 1], [1, 2], pos=tags)


@pytest.mark.parametrize("as_structures", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("negatd", True, "unknown Mapping feature 'negatd'. Did you mean 'negated'"),
        ("negated", "yes", "Mapping:negated holds True or False or None, not a str"),
        ("confidence", True, "Mapping:confidence holds a number or None, not a bool"),
        ("codes", "RXNORM:1", "Mapping:codes holds a tuple of elements or None, not a str"),
        ("begin", 0, "a layer cannot change 'begin'"),
    ],
)
def test_a_wrong_column_is_refused_at_once(pipeline, as_structures, name, value, message):
    mappings = s3cas.layer(pipeline(NOTE), "Mapping")
    if as_structures:
        mappings.structures()
    with pytest.raises(s3cas.S3casError, match=message):
        mappings[name] = [value] * len(mappings)


def test_a_misspelt_feature_cannot_be_read_nor_a_column_changed_in_place(pipeline):
    mappings = s3cas.layer(pipeline(NOTE), "Mapping")
    with pytest.raises(s3cas.S3casError, match="Did you mean 'negated'"):
        mappings["negatd"]
    with pytest.raises(TypeError):
        mappings["negated"][0] = True


def test_numpy_columns_and_lists_for_arrays_are_written(pipeline):
    cas = pipeline("Fever and cough.")
    mappings = s3cas.layer(cas, "Mapping")
    mappings["negated"], mappings["codes"] = np.array([True, False]), [["A:1", "B:2"], None]
    loaded = load_cas_from_xmi(s3cas.to_xmi(cas).decode(), pipeline.typesystem)
    assert list(s3cas.layer(loaded, "Mapping").rows("negated", "codes")) == [
        (True, ("A:1", "B:2")),
        (False, None),
    ]


def test_a_backward_span_is_not_written():
    cas = s3cas.Document("abcdef").to_cas()
    add_layer(cas, "Token", [5], [2])
    with pytest.raises(s3cas.S3casError, match="at 5-2 does not lie within the text"):
        s3cas.to_xmi(cas)
