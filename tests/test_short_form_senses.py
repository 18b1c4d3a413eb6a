"""The shipped senses of short forms, "none of these", adapting, and `vocabulary suggest`."""

import csv
import json

import numpy as np
import pytest

import s3cas
from recipes import written_senses
from s3cas.framework.store import SHIPPED
from s3cas.senses import adapting, codes, cues
from s3cas.senses.schema import Schema
from s3cas.senses.suggestions import suggest_changes
from s3cas.senses.tables import Table, pair

SHIPPED_SCHEMA = SHIPPED / "mtsamples"


def row(pipeline, marked):
    """The table's row for the term in «», or None."""
    begin, end = marked.index("«"), marked.index("»") - 1
    rows = s3cas.mapping_rows(pipeline(marked.replace("«", "").replace("»", "")))
    return next((each for each in rows if (each["begin"], each["end"]) == (begin, end)), None)


def notes_file(path, texts):
    path.write_text("\n".join(json.dumps({"text": text}) for text in texts), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("Cirrhosis with ascites, on cipro for «SBP» prophylaxis.", "Spontaneous bacterial perit"),
        ("Hold metoprolol for «SBP» less than 100.", "Systolic blood pressure"),
        ("G2P1 at 39 weeks, admitted for «IOL».", "Induction of labor"),
        ("Cataract extraction with «IOL», left eye.", "Intraocular lens"),
        ("Hypertensive basal ganglia «ICH».", "Intracerebral hemorrhage"),
        ("Abdomen soft, nontender, «BS» present.", "Bowel sounds"),
        ("Replete «Mg» and phosphorus.", "Magnesium"),
        ("Received tocilizumab for grade 2 «CRS».", "Cytokine release syndrome"),
        ("Robitussin «DM» 2 tsp as needed for cough.", "Dextromethorphan"),
    ],
)
def test_cues_choose_senses_that_the_training_notes_never_spell_out(pipeline, marked, name):
    assert row(pipeline, marked)["name"].startswith(name)


@pytest.mark.parametrize(
    "marked",
    [
        "Ketorolac 30 «mg» IM once.",
        "LISINOPRIL 10 «MG» PO BID",
        "Seen at 3 «PM» today.",
        "History of colon «CA».",
        "History of «CA» of the colon.",
    ],
)
def test_a_unit_a_time_or_a_part_of_a_name_gets_no_row(pipeline, marked):
    assert row(pipeline, marked) is None


def test_a_sole_candidate_is_doubted_where_it_does_not_fit(pipeline):
    fitting = row(pipeline, "Echo showed a reduced «EF» of 35% with mitral regurgitation.")
    odd = row(pipeline, "The invoice went to «EF» Holdings by post on a rainy Tuesday.")
    assert fitting["method"] == odd["method"] == "single-candidate"
    assert odd["confidence"] < 0.9 < 0.98 < fitting["confidence"] < 1
    assert row(pipeline, "The invoice for «pneumonia» went by post.")["confidence"] == 1


def test_the_threshold_holds_for_a_sole_candidate_too():
    strict = s3cas.load(settings={"s3.threshold": 0.95})
    assert row(strict, "The invoice went to «EF» Holdings by post on a rainy Tuesday.") is None


def test_the_shipped_schema_has_the_written_cues():
    written, shipped = written_senses.tables(), Schema.open(SHIPPED_SCHEMA)[0].general
    assert np.array_equal(written.written_cues.keys, shipped.written_cues.keys)
    assert (shipped.usual[written.usual.keys] > 0).all()


def test_a_few_notes_leave_the_shipped_choices_alone(tmp_path):
    notes = notes_file(tmp_path / "notes.jsonl", ["Fever and cough.", "A rash on the left arm."])
    s3cas.train_schema(notes, tmp_path / "adapted")
    s3cas.train_schema(notes, tmp_path / "alone", start=None)
    marked = "Cirrhosis with ascites, on cipro for «SBP» prophylaxis."
    shipped, adapted, alone = (
        row(s3cas.load(schema=schema), marked)["confidence"]
        for schema in (SHIPPED_SCHEMA, tmp_path / "adapted", tmp_path / "alone")
    )
    assert adapted == pytest.approx(shipped, abs=0.01)
    assert alone < shipped


def test_a_sites_notes_teach_its_usual_sense_and_no_name(pipeline, tmp_path):
    texts = [
        f"Zorblatt has cirrhosis with ascites. Paracentesis showed SBP {'again ' * number}."
        for number in range(60)
    ]
    s3cas.train_schema(notes_file(tmp_path / "notes.jsonl", texts), tmp_path / "s")
    assert row(pipeline, "«SBP»")["name"] == "Systolic blood pressure"
    assert row(s3cas.load(schema=tmp_path / "s"), "«SBP»")["name"].endswith("peritonitis")

    counted = Schema.open(tmp_path / "s")[0].general.counted_cues
    words = np.array([codes.cue_word("ascites"), codes.cue_word("Zorblatt")], np.uint32)
    nearby = cues.cue_codes(words, np.array([cues.NEARBY], np.uint32))
    assert np.isin(nearby, counted.keys.astype(np.uint32)).tolist() == [True, False]


def test_no_number_of_uses_rules_a_sense_out():
    senses = pair(np.array([7, 7]), np.array([1, 2]))
    start = Table.of(senses, np.array([0.5, 0.5], np.float32))
    shares = adapting.shares(start, senses, np.array([1e6, 0]))
    assert shares[senses] == pytest.approx([0.9, 0.1], abs=0.001)


def test_suggestions_are_a_table_of_changes(command, tmp_path):
    text = (
        "The invoice went to EF Holdings by post on a rainy Tuesday.\n\n"
        "He underwent a zygomaticoplasty last year. Echo showed severe MS."
    )
    notes = notes_file(tmp_path / "notes.jsonl", [text, f"{text} Well."])
    table = tmp_path / "changes.csv"
    assert "patient data" in command("vocabulary", "suggest", notes, "-o", table).stderr
    with table.open(encoding="utf-8", newline="") as stream:
        rows = {each["name"]: each for each in csv.DictReader(stream)}
    assert {name: each["action"] for name, each in rows.items()} == {
        "EF": "block",
        "zygomaticoplasty": "add",
    }
    assert rows["EF"]["uses"] == rows["EF"]["notes"] == "2"

    terms = tmp_path / "terms.csv"
    ejection_fraction = rows["EF"]["concept"]
    terms.write_text(f"id,name,types\n{ejection_fraction},LVEF,clna\n{ejection_fraction},EF,clna\n")
    ours = s3cas.build_vocabulary([terms, table], tmp_path / "ours")
    assert ours.named("zygomaticoplasty") and not ours.named("EF")
    assert not suggest_changes(notes, min_notes=3).rows
