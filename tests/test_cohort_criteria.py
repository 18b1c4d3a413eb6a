"""What each key of a cohort query means, on tables that are written by hand."""

import itertools
from datetime import datetime
from functools import cache

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

import s3cas
from s3cas import find_cohort
from s3cas.cohort.dates import read_dates
from s3cas.cohort.icd import is_same_problem
from s3cas.cohort.selection import selection_sql
from s3cas.vocabulary.codes import LOINC, values_in

PSA = "Prostate-specific antigen measurement"
COLUMNS = (
    *("document", "patient_id", "note_date", "note_type", "begin", "end"),
    *("text", "concept_id", "name", "status"),
)


@cache
def concept(name):
    return s3cas.Vocabulary.open().lookup(name)[0].concept


def row(patient, name, /, status="present", day=1, **others):
    found = concept(name)
    cells = f"{patient}-{day}", patient, f"2024-01-{day:02}", "Clinic", 0, 5, name
    own = {
        "group": "CHEM" if "phsu" in found.types else "DISO",
        "section": None,
        "loinc": "|".join(values_in(LOINC, found.codes)),
    }
    return dict(zip(COLUMNS, (*cells, found.id, found.name, status), strict=True)) | own | others


def value(patient, name, /, number, unit=None, **others):
    cells = {"comparator": None, "value": number, "value_high": None, "unit": unit, "result": None}
    return row(patient, name, **cells | others)


def ask(rows, **criterion):
    tables = [pyarrow.Table.from_pylist(rows)]
    if "comparator" in rows[0]:
        tables.append(tables[0].drop_columns("comparator"))
    if orders := [each | {"dose_unit": None} for each in rows if "action" in each]:
        tables.append(pyarrow.Table.from_pylist(orders))
    return find_cohort({"criteria": {"it": criterion}}, tables)


def kept(rows, **criterion):
    patients = ask(rows, **criterion).patients.to_pylist()
    return "".join(each["patient"] for each in patients if each["selected"])


DRUGS = [
    row("a", "warfarin"),
    row("b", "heparin", "past"),
    row("c", "apixaban"),
    row("d", "aspirin"),
]


@pytest.mark.parametrize(
    "criterion, patients",
    [
        ({"concept": "anticoagulants"}, "ac"),
        ({"concept": "anticoagulants", "descendants": False}, ""),
        ({"concept": "anticoagulants", "exclude": "Coumadin", "status": "any"}, "bc"),
        ({"concept": [11289, "RXNORM:1191"]}, "ad"),
        ({"concept": "D000925", "Status": ["Past", "possible"]}, "b"),
    ],
)
def test_concepts_and_statuses(criterion, patients):
    assert kept(DRUGS, **criterion) == patients


def test_an_icd_category_stands_for_the_codes_in_it():
    rows = [row("a", "atrial fibrillation"), row("b", "atrial flutter"), row("c", "asthma")]
    assert kept(rows, concept="I48") == "ab"


@pytest.mark.parametrize("code", ["E11.9", "e119", "ICD10CM:E11.9"])
def test_an_unspecified_code_stands_for_the_concept_above_it(code):
    rows = [row("a", "type 2 diabetes"), row("b", "type 1 diabetes")]
    assert kept(rows, concept=code) == "a"
    assert "E11.9, so it is taken as E11" in str(ask(rows, concept=code))


@pytest.mark.parametrize(
    ("code", "above", "same"),
    [
        ("J45.909", "J45", True),
        ("S72.001A", "S72.001", True),
        ("T78.2XXA", "T78.2", True),
        ("S72.001A", "S72", False),
        ("I26.99", "I26", False),
        ("E11.65", "E11", False),
    ],
)
def test_which_codes_say_no_more_than_the_one_above(code, above, same):
    assert is_same_problem(code, above) == same


def test_a_procedure_that_was_done_counts_by_default():
    rows = [row("a", "appendectomy", "past"), row("b", "appendectomy", "hypothetical")]
    assert kept(rows, concept="appendectomy") == "a"
    assert kept(rows, concept="appendectomy", status="present") == ""


def test_a_treatment_that_has_ended_does_not_count_and_the_report_says_so():
    rows = [row("a", "hemodialysis"), row("b", "hemodialysis", "past")]
    assert kept(rows, concept="hemodialysis") == "a"
    assert "only in the past for 1 patient" in str(ask(rows, concept="hemodialysis"))


def test_a_value_set_is_taken_as_it_stands_and_lies_beside_the_query(tmp_path):
    write(tmp_path / "set.csv", f"Name;ID\r\nclass;D000925\r\none;{concept('apixaban').id}\r\n")
    query = write(tmp_path / "q.yaml", "criteria: {it: {value_set: set.csv}}")
    evidence = find_cohort(query, pyarrow.Table.from_pylist(DRUGS)).evidence
    assert evidence["patient"].to_pylist() == ["c"]


def test_notes_their_types_sections_and_dates():
    rows = [
        *(row("a", "asthma", day=day, section="assessment_and_plan") for day in (1, 9)),
        *(row("b", "asthma", day=5, begin=begin, section="past_history") for begin in (0, 9)),
        row("c", "asthma", note_type="Emergency", note_date="2024-01-09 23:59"),
        row("d", "asthma", note_date=None),
    ]
    assert kept(rows, concept="asthma", min_notes=2) == "a"
    assert kept(rows, concept="asthma", note_type="emergency") == "c"
    assert kept(rows, concept="asthma", section=["plan", "Past Medical History"]) == "ab"
    assert kept(rows, concept="asthma", since="2024-01-06", until="2024-01-09") == "ac"
    assert kept(rows, concept="asthma", since="2024-01-02", min_notes=2) == ""


def test_a_later_stop_outranks_that_drug_and_no_other():
    rows = [
        *(row("a", "warfarin"), row("a", "warfarin", "past", 2)),
        *(row("b", "warfarin", "past"), row("b", "warfarin", day=2)),
        *(row("c", "apixaban"), row("c", "heparin", "past", 2)),
        *(row("d", "warfarin"), row("d", "anticoagulant", "absent", 2)),
        *(row("e", "anticoagulant"), row("e", "warfarin", "past", 2)),
        *(row("f", "warfarin"), row("f", "warfarin", "past", begin=50, action="stop")),
        *(row("h", "warfarin"), row("h", "warfarin", "past", begin=50)),
        *(row("g", "warfarin"), row("g", "warfarin", "family", 2)),
    ]
    assert kept(rows, concept="anticoagulant", latest=True) == "bcgh"
    assert kept(rows, concept="anticoagulant", latest=True, until="2024-01-01") == "acdegh"
    assert "stopped or denied for 4 patients" in str(ask(rows, concept="anticoagulant"))


def test_a_range_or_a_comparator_must_lie_wholly_within_the_bound():
    rows = [
        value("a", "EF", 30, "%", value_high=35),
        value("b", "EF", 35, "%", value_high=40),
        value("c", "EF", 40, "%", comparator="<"),
        value("d", "EF", 35, "%", comparator=">"),
        value("e", "EF", 50, "%", comparator="<"),
        value("f", "EF", 0.55),
        value("g", "EF", 20),
        value("h", "EF", 20, status="hypothetical"),
    ]
    assert kept(rows, measurement="EF", below=40) == "acg"
    assert kept(rows, measurement="EF", at_least=30, at_most=40) == "ab"
    assert kept(rows, measurement="EF", above=35) == "d"


def test_a_bound_is_never_compared_across_units():
    rows = [
        *(value("a", "creatinine", 2.5, "mg/dL"), value("b", "creatinine", 80, "umol/L")),
        *(value("c", "creatinine", 3), value("d", "creatinine", 90), value("e", "weight", 150)),
        *(
            value("f", PSA, 9, "ng/mL"),
            value("g", PSA, 8),
            value("h", PSA, 7, "ug/L"),
        ),
    ]
    with pytest.raises(s3cas.S3casError, match="2 in mg/dL, 2 in umol/L"):
        ask(rows, measurement="creatinine", above=2)
    assert kept(rows, measurement="creatinine", above=2, unit="mg/dl") == "ac"
    assert kept(rows, measurement="creatinine", above=2, unit="mg/dL", unitless=False) == "a"
    assert kept(rows, measurement="creatinine", above=2, unit="µmol/L") == "bd"
    assert kept(rows, measurement="weight", above=100, unit="kg") == ""
    assert kept(rows, measurement="weight", above=100, unit="lbs", unitless=True) == "e"
    assert kept(rows, measurement="PSA", above=4) == "fgh"
    assert kept(rows, measurement="PSA", above=4, unit="nmol/L") == ""
    rows = [value("a", "lipase", 900), value("b", "lipase", 800, "U/L")]
    assert kept(rows, measurement="lipase", above=500) == "ab"
    assert (
        kept([*rows, value("c", "lipase", 9, "ukat/L")], measurement="lipase", above=5, unit="U/L")
        == "b"
    )


def test_each_half_of_a_blood_pressure_is_asked_for_by_name():
    halves = {"Systolic blood pressure": "8480-6", "Diastolic blood pressure": "8462-4"}
    rows = [
        value(patient, "blood pressure", 95, name=name, loinc=code)
        for patient, (name, code) in zip("ab", halves.items(), strict=True)
    ]
    assert kept(rows, measurement="diastolic blood pressure", above=90) == "b"
    with pytest.raises(s3cas.S3casError, match="name one of Diastolic"):
        ask(rows, measurement="blood pressure", above=90)


@pytest.mark.parametrize(
    "criterion, message",
    [
        ({"concept": "hart failure"}, r"The nearest are Heart failure \(D006333\)"),
        ({"concept": "E11.65"}, "other patients too, are Type 2 diabetes"),
        ({"concept": "MS"}, "can mean Multiple sclerosis .* Mitral stenosis"),
        ({"concept": "asthma", "exclude": "gout"}, "not among the criterion's concepts"),
        ({"concept": "asthma", "status": "negated"}, "unknown status"),
        ({"concept": "asthma", "min_note": 2}, "Did you mean 'min_notes'"),
        ({"concept": "asthma", "below": 2}, "needs `measurement`"),
        ({"concept": "asthma", "since": "3/4/2024"}, "the year first"),
        ({"concept": "asthma", "section": "plann"}, "Did you mean 'plan'"),
        ({"concept": "asthma", "note_type": "x' OR 1=1 --"}, "unknown note type"),
        ({"measurement": "EF", "below": "40%"}, "a plain number"),
        ({"measurement": "EF", "below": 20, "above": 60}, "no value fits"),
        ({"measurement": "EF", "below": 40}, "needs the table of measurements"),
    ],
)
def test_a_faulty_criterion_is_refused(criterion, message):
    with pytest.raises(s3cas.S3casError, match=message):
        ask(DRUGS, **criterion)


def test_tables_of_another_vocabulary_are_refused():
    with pytest.raises(s3cas.S3casError, match="--vocabulary"):
        ask([row("a", "asthma", concept_id="SITE:1")], concept="asthma")


@given(st.lists(st.sampled_from(["a", "b", "and", "or", "not", "(", ")", ";", "1"]), max_size=7))
def test_select_is_refused_or_means_what_it_does_in_python(words):
    line = " ".join(words)
    try:
        sql = selection_sql(line, ["a", "b"])
    except s3cas.S3casError:
        return
    for a, b in itertools.product((False, True), repeat=2):
        assert eval(sql, {"met_0": a, "met_1": b}) == eval(line, {"a": a, "b": b})


def test_dates_as_people_write_them():
    forms = "2024-03-14T15:30:00+01:00|14.03.24 15:30|3/14/2024 3:30 PM|202403141530"
    cells = [*forms.split("|"), "14-MAR-2024 15:30", "March 14, 2024 3:30 pm"]
    assert set(read_dates(cells, None)) == {datetime(2024, 3, 14, 15, 30)}
    assert read_dates(["3/4/2024", "13/4/2024"], None)[0].month == 4
    assert read_dates(["3/4/2024", "2024-02-30"], "mdy") == [datetime(2024, 3, 4), None]
    with pytest.raises(s3cas.S3casError, match="--date-order"):
        read_dates(["3/4/2024"], None)


def test_a_table_that_a_spreadsheet_has_saved_again(tmp_path):
    lines = [
        "Résultats",
        "",
        "Document;Patient ID;Note Date;Begin;End;Concept ID;Status;Comparator;Value;Unit",
        f"1;7.0;14.03.2024;0;2;{concept(PSA).id};Present;;4,5;",
        ";;;;;;;;;",
        f"2;8;15.03.2024;0;2;{concept(PSA).id};Present;;3,5;",
    ]
    for name in ("mappings", "measurements"):
        write(tmp_path / f"{name}.csv", "\r\n".join(lines).encode("cp1252"))
    query = {"criteria": {"it": {"measurement": "PSA", "above": 4, "since": "2024-03-01"}}}
    patients = find_cohort(query, tmp_path).patients
    assert patients.to_pydict() == {
        "patient": ["7", "8"],
        **dict.fromkeys(["it", "selected"], [True, False]),
    }


def test_notes_of_one_name_stay_with_their_patients():
    rows = [row("a", "asthma", document="visit"), row("b", "gout", document="visit")]
    assert kept(rows, concept="asthma") == "a"


def test_a_missing_number_meets_no_bound_and_an_edited_cell_is_refused():
    assert (
        kept(
            [value("a", PSA, float("nan")), value("b", PSA, 9)],
            measurement="PSA",
            above=4,
        )
        == "b"
    )
    assert kept([value("a", PSA, "9", "NA", value_high="NA")], measurement="PSA", above=4) == "a"
    with pytest.raises(s3cas.S3casError, match="no number like"):
        ask([value("a", PSA, "1,200")], measurement="PSA", above=4)
    with pytest.raises(s3cas.S3casError, match="a status that is none of"):
        ask([row("a", "asthma", "yes")], concept="asthma")
