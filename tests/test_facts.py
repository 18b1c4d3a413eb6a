"""The annotators `medications` and `measurements`."""

import random
import re
from collections import Counter

import pytest
from conftest import ROOT

import s3cas
from benchmarks import facts
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.words import plain

_SKIPPED = ("document", "document_id", "note_type", "begin", "end", "text", "concept_id", "name")
_CODES = ("snomed", "rxnorm", "icd10cm", "loinc")


def cases(table):
    lines = (ROOT / "tests" / "cases" / f"{table}.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split(" =>", 1) for line in lines if not line.startswith("#"))
    return [(table, text.replace("⏎", "\n"), rows.strip()) for text, rows in pairs]


def described(cas, table):
    """The rows as the files of cases give them."""
    rows = []
    for row in s3cas.table_rows(cas, table):
        if table == "medications":
            row |= {"status": None, "frequency": not row["times_per_day"] and row["frequency"]}
        else:
            status = row.pop("status")
            row["status"] = status != "present" and status
        cells = [
            f"{name}={plain(value) if isinstance(value, float) else value}"
            for name, value in row.items()
            if name not in _SKIPPED + _CODES and value is not None and value is not False
        ]
        rows.append(" ".join(cell.replace(" ", "_") for cell in (row["text"], *cells)))
    return "; ".join(rows)


@pytest.mark.parametrize(("table", "text", "rows"), cases("medications") + cases("measurements"))
def test_case(pipeline, table, text, rows):
    assert described(pipeline(text), table) == rows


@pytest.mark.parametrize(
    ("text", "term", "name"),
    [
        ("K 3.2 repleted.", "K", "Potassium measurement"),
        ("Mg 2.0", "Mg", "Magnesium measurement"),
        ("PT 14", "PT", "Prothrombin time"),
        ("BS 180-240", "BS", "Blood glucose measurement"),
        ("T 97.9 P 72 R 18", "P", "Pulse"),
        ("Tc 98.0", "Tc", "Body temperature"),
        ("Ca 9.1, P 3.4", "P", "Phosphorus measurement"),
        ("Calcium 500 mg daily.", "Calcium", "Calcium"),
    ],
)
def test_a_number_decides_the_sense_in_the_mappings(pipeline, text, term, name):
    assert {row["text"]: row["name"] for row in s3cas.mapping_rows(pipeline(text))}[term] == name


def test_a_short_form_before_another_kind_of_number_is_no_test(pipeline):
    rows = s3cas.mapping_rows(pipeline("Pt 64 yo. PT 12 times a week. Vitamin K 5 mg."))
    assert not [row for row in rows if row["semantic_type"] == "lbpr"]


def test_the_parts_of_a_blood_pressure_have_their_own_codes(pipeline):
    rows = s3cas.table_rows(pipeline("BP 142/88 mmHg"), "measurements")
    assert [(row["name"], row["loinc"], row["value"], row["unit"]) for row in rows] == [
        ("Systolic blood pressure", "8480-6", 142, "mm[Hg]"),
        ("Diastolic blood pressure", "8462-4", 88, "mm[Hg]"),
    ]


def test_a_test_of_urine_does_not_get_the_code_for_blood(pipeline):
    note = "UA: WBC 20, amylase 300. CBC: WBC 9.1."
    listed, unlisted, blood = s3cas.table_rows(pipeline(note), "measurements")
    assert (listed["name"], listed["loinc"]) == ("Urine white cell count", "5821-4")
    assert (unlisted["name"], unlisted["loinc"]) == ("Amylase in urine", None)
    assert blood["loinc"] not in (None, listed["loinc"])


def test_a_fact_refers_to_its_mapping_and_knows_where_it_is_written(pipeline):
    text = "🙂 Given 80 mg of IV furosemide daily. INR was 2.4."
    cas = pipeline(text)
    [drug], [test] = s3cas.select(cas, "Medication"), s3cas.select(cas, "Measurement")
    assert drug.mapping in s3cas.select(cas, "Mapping")
    assert (drug.mapping.name, test.mapping.get_covered_text()) == ("Furosemide", "INR")
    for fact, expected in (drug, ["", "", "80 mg", "IV", "daily", ""]), (test, ["2.4"]):
        offsets = [fact.begin + each for each in fact.spans.elements]
        assert [text[b:e] for b, e in zip(offsets[::2], offsets[1::2], strict=True)] == expected


def test_accuracy_on_the_dev_half(data):
    counts = facts.score(data, "dev")
    for field in ("dose", "route", "frequency", "name with value"):
        own = sum((each for (_, name), each in counts.items() if name == field), Counter())
        assert 2 * own["right"] / (own["found"] + own["labelled"]) >= 0.94, field


def test_a_site_adds_tests_units_and_frequencies(tmp_path):
    rules = tmp_path / "site.txt"
    rules.write_bytes(
        "\ufeff[test Frailty index]\r\nEFI\r\n[unit [arb'U]]\nau\n[Frequency 5]\npenta\n".encode()
    )
    pipeline = s3cas.load(
        settings={f"{each}.rules": rules for each in ("medications", "measurements")}
    )
    cas = pipeline("eFI 12 AU/mL. Acyclovir 800 mg penta.")
    [test], [drug] = s3cas.table_rows(cas, "measurements"), s3cas.table_rows(cas, "medications")
    assert (test["name"], test["value"], test["unit"]) == ("Frailty index", 12, "[arb'U]/mL")
    assert (drug["frequency"], drug["times_per_day"]) == ("penta", 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [("[frequency often]\nx", "needs the times a day"), ("[tests Zinc]\nzn", "heading 'tests'")],
)
def test_a_wrong_heading_is_refused_with_its_file(tmp_path, content, message):
    rules = tmp_path / "site.txt"
    rules.write_text(content)
    with pytest.raises(s3cas.S3casError, match=f"site.txt.*{message}"):
        s3cas.Medications(rules=rules).prepare_models({})


def test_any_mixture_of_their_words_gives_sound_facts(pipeline):
    lines = [text for table in ("medications", "measurements") for _, text, _ in cases(table)]
    words = re.findall(r"\w+|\W", " ".join(lines)) + ["0", "²", "٣", "İ", "\xa0", "\r\n", "\t", "|"]
    chance = random.Random(1)
    for _ in range(150):
        pieces = (chance.choice(words) + chance.choice(("", " ", " ")) for _ in range(120))
        cas = pipeline(text := "".join(pieces))
        for fact in (*s3cas.select(cas, "Medication"), *s3cas.select(cas, "Measurement")):
            offsets = fact.spans.elements if fact.spans else ()
            assert 0 <= fact.begin < fact.end <= len(text)
            assert all(0 <= fact.begin + offset <= len(text) for offset in offsets)


def test_the_text_that_is_read_for_a_number_does_not_grow_with_the_line(monkeypatch):
    """A stand-in for a timing: no gap that is looked at is longer than a fixed limit."""
    lengths, build = [], Rules.__init__

    def watched(self, rules):
        build(self, rules)
        read = self.gap
        self.gap = lambda gap: lengths.append(len(gap)) or read(gap)

    monkeypatch.setattr(Rules, "__init__", watched)
    cas = s3cas.load()("Sodium " + "140, " * 1000 + "and so on " + "7 " * 1000)
    assert len(s3cas.table_rows(cas, "measurements")) == 1000
    assert max(lengths) <= 80 and len(lengths) < 5000
