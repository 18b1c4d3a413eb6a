"""Training and applying schemas, on a small invented sublanguage."""

import json
import random

import numpy as np
import pytest
from conftest import ROOT
from support import covered, write

import s3cas
from s3cas.senses import patterns
from s3cas.senses.codes import TYPE_NUMBER, code
from s3cas.senses.schema import Schema

FINDINGS = ["fever", "cough", "nausea", "rash", "headache"]
EVENTS = ["admission", "transfer", "surgery", "referral", "consultation"]
NAMES = {
    **{word: (word, "sosy") for word in FINDINGS},
    **{word: (word, "hlca") for word in EVENTS},
    "secretion": ("discharge", "sosy"),
    "release": ("discharge", "hlca"),
    "multiple sclerosis": ("MS", "dsyn"),
    "mitral stenosis": ("MS", "dsyn"),
    "patient": ("patient", "podg"),
    "severe": ("severe", "qlco"),
    "tomorrow": ("tomorrow", "tmco"),
}


def note(chooser, kind):
    findings, events = chooser.sample(FINDINGS, 2), chooser.sample(EVENTS, 2)
    disease = {
        "Heart": "A valve murmur points to mitral stenosis.",
        "Nerves": "Brain lesions point to multiple sclerosis.",
    }[kind]
    return (
        f"Patient has severe {findings[0]} and severe {findings[1]}. Zorblatt said so. "
        f"We scheduled {events[0]} tomorrow. We scheduled {events[1]} tomorrow. "
        f"There is nothing else to say about it at all, or so it is. {disease}"
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    rows = [f"{id},{name},{kind}" for id, (other, kind) in NAMES.items() for name in (id, other)]
    table = write(folder / "terms.csv", "\n".join(["id,name,types", *rows]))
    s3cas.build_vocabulary([table], folder / "v")
    chooser = random.Random(0)
    notes = [{"type": kind, "text": note(chooser, kind)} for kind in ["Heart", "Nerves"] * 60]
    write(folder / "notes.jsonl", "\n".join(map(json.dumps, notes)))
    s3cas.train_schema(folder / "notes.jsonl", folder / "s", vocabulary=folder / "v", start=None)
    return folder


def load(site, schema="s", **settings):
    settings = {f"s3.{name}": value for name, value in settings.items()}
    return s3cas.load(vocabulary=site / "v", schema=site / schema, settings=settings)


def mapping(cas, word):
    return next((m for m in s3cas.select(cas, "Mapping") if m.get_covered_text() == word), None)


@pytest.mark.parametrize("settings", [{}, {"rule": "paper", "level": 1}, {"features": "paper"}])
def test_context_decides_the_type(site, settings):
    pipeline = load(site, **settings)
    finding = mapping(pipeline("Patient has severe discharge."), "discharge")
    event = mapping(pipeline("We scheduled discharge tomorrow."), "discharge")
    assert (finding.conceptId, finding.semanticType) == ("secretion", "sosy")
    assert (event.conceptId, event.semanticType) == ("release", "hlca")
    assert finding.method == ("pattern" if "rule" in settings else "classifier")
    assert 0.5 < finding.confidence < 1


def test_rivals_of_one_type_are_decided_by_their_other_names(site):
    pipeline = load(site)
    heart = mapping(pipeline("A valve murmur suggests MS."), "MS")
    nerves = mapping(pipeline("Brain lesions suggest MS."), "MS")
    assert (heart.conceptId, nerves.conceptId) == ("mitral stenosis", "multiple sclerosis")
    assert heart.method == "same-type" and heart.confidence < 1


def test_a_definition_outweighs_the_context_and_the_choice_expands_the_rest(site):
    pipeline = load(site)
    defined = pipeline("She has multiple sclerosis (MS). A valve murmur suggests MS.")
    assert {m.conceptId for m in s3cas.select(defined, "Mapping")} == {"multiple sclerosis"}
    cas = pipeline("A valve murmur suggests MS.")
    [short] = s3cas.select(cas, "Abbreviation")
    assert short.expansion == "mitral stenosis"
    load(site, threshold=1)(cas)
    assert short.expansion is None


def test_a_short_form_defined_as_something_else_gets_no_mapping(site):
    cas = load(site)("Seen by the marine scout (MS). The MS reported fever.")
    assert (covered(cas, "Term"), covered(cas, "Mapping")) == (["MS", "MS", "fever"], ["fever"])


def test_a_batch_gives_what_single_notes_give(pipeline):
    notes = [path.read_text() for path in (ROOT / "examples" / "notes").iterdir()] + ["", "MS"]
    assert list(map(s3cas.to_xmi, pipeline.pipe(notes))) == [
        s3cas.to_xmi(pipeline(n)) for n in notes
    ]


def test_a_huge_note_is_decided_in_blocks(site):
    cas = load(site)("Patient has severe discharge. " * 10_500)
    assert [m.conceptId for m in s3cas.select(cas, "Mapping")][2::3] == ["secretion"] * 10_500


def test_a_term_keeps_its_probabilities_and_evidence(site):
    cas = load(site)("She has mitral stenosis (MS).")
    term = s3cas.select(cas, "Term")[-1]
    odds = dict(
        zip((c.name for c in term.candidates.elements), term.probabilities.elements, strict=True)
    )
    assert sum(odds.values()) == pytest.approx(1, abs=0.002) and odds["mitral stenosis"] > 0.99
    assert term.evidence.startswith("definition")


def test_the_papers_thresholds(site):
    def method(**settings):
        found = mapping(load(site, rule="paper", **settings)("Zorp discharge"), "discharge")
        return found and found.method

    assert method(level=0) == "pattern"
    assert method(level=2, threshold=0.1) == "classifier"
    assert method(level=3, threshold=1) is None


def test_an_undecided_term_keeps_its_candidates(site):
    cas = load(site, threshold=1)("discharge and fever")
    assert covered(cas, "Mapping") == ["fever"]
    assert covered(cas, "Candidate") == ["discharge", "discharge", "fever"]


def test_pattern_annotations(site):
    text = "Patient has severe discharge."
    [strongest] = s3cas.select(load(site)(text), "Pattern")
    assert (strongest.level, strongest.format, strongest.probability) == (2, 2, 1.0)
    assert strongest.types.elements == ["podg", "qlco", "sosy"]
    every = s3cas.select(load(site, patterns="all")(text), "Pattern")
    assert sorted(each.level for each in every if each.semanticType == "sosy") == [0, 1, 1, 2]
    assert not s3cas.select(load(site, patterns="none")(text), "Pattern")


def test_the_formats_of_table_3_4():
    window = [TYPE_NUMBER[name] for name in ("podg", "acty", "qlco", "spco", "blor", "sosy")]
    [keys] = patterns.pattern_keys(np.array([window]), np.array([window[3]])).tolist()
    described = map(patterns.describe_pattern, keys)
    found = {(level, number): " ".join(types) for level, number, types, _ in described}
    assert len(found) == 22
    assert [found[2, number] for number in (1, 5, 8, 12, 15)] == [
        "podg acty spco",
        "podg spco sosy",
        "acty spco blor",
        "qlco spco sosy",
        "spco blor sosy",
    ]


def test_pattern_probabilities_are_conditional_frequencies(site, tmp_path):
    notes = ["severe fever"] * 6 + ["severe surgery"] * 2
    write(tmp_path / "t.csv", "\n".join(["text", *notes]))
    s3cas.train_schema(tmp_path / "t.csv", tmp_path / "s", vocabulary=site / "v", start=None)
    found = s3cas.select(load(site, tmp_path / "s", patterns="all")("severe discharge"), "Pattern")
    assert {(each.level, each.semanticType): each.probability for each in found} == {
        (1, "sosy"): 6 / 8,
        (1, "hlca"): 2 / 8,
        (0, "sosy"): 6 / 16,
        (0, "hlca"): 2 / 16,
    }


def test_a_schema_holds_no_names(site):
    tables = Schema.open(site / "s")[0].general
    keys = np.concatenate([table.keys for table in vars(tables).values()]).astype(np.uint64)
    codes = {*(keys >> np.uint64(32)).tolist(), *(keys & np.uint64(2**32 - 1)).tolist()}
    assert code("scheduled") in codes
    assert code("zorblatt") not in codes and code("Zorblatt") not in codes


def test_training_is_the_same_with_workers(site, command, tmp_path):
    command(
        "train",
        "schema",
        site / "notes.jsonl",
        "--vocabulary",
        site / "v",
        "-o",
        "s",
        "-j",
        2,
        "--from",
        "none",
    )
    assert Schema.open(tmp_path / "s")[1].label == Schema.open(site / "s")[1].label


def test_training_needs_terms(site, command, tmp_path):
    write(tmp_path / "a.txt", "Nichts zu finden.")
    done = command("train", "schema", "a.txt", "--vocabulary", site / "v", "-o", "s", status=2)
    assert "no unambiguous term" in done.stderr and not (tmp_path / "s").exists()


def test_note_types_are_chosen_by_column_or_by_text(site):
    s3cas.train_schema(
        site / "notes.jsonl", site / "typed", vocabulary=site / "v", by_type=True, start=None
    )
    pipeline = load(site, "typed")

    def choice(text, note_type=None):
        cas = pipeline(s3cas.Document(text, note_type=note_type))
        return cas.select("Metadata")[0].sublanguage, mapping(cas, "MS").conceptId

    assert choice("MS", "HEART") == ("Heart", "mitral stenosis")
    assert choice("MS", "Nerves") == ("Nerves", "multiple sclerosis")
    assert choice("Brain lesions. MS", "Unheard of")[0] == "Nerves"
    assert choice("MS")[0] is None


def gold(path, *documents):
    """A PubTator file of (text, word, type, concept)."""
    lines = []
    for number, (text, word, kind, concept) in enumerate(documents):
        span = f"{text.index(word)}\t{text.index(word) + len(word)}"
        lines += [f"{number}|t|{text}", f"{number}\t{span}\t{word}\t{kind}\t{concept}"]
    return write(path, "\n".join(lines))


def test_labels_are_read_only_when_asked_for(site, tmp_path):
    text = "Patient has severe discharge."
    labels = gold(tmp_path / "g.pubtator", *[(text, "discharge", "hlca", "release")] * 30)
    inputs = [site / "notes.jsonl", labels]
    s3cas.train_schema(inputs, tmp_path / "blind", vocabulary=site / "v")
    s3cas.train_schema(inputs, tmp_path / "taught", vocabulary=site / "v", reviewed=labels)
    assert mapping(load(site, tmp_path / "blind")(text), "discharge").conceptId == "secretion"
    assert mapping(load(site, tmp_path / "taught")(text), "discharge").conceptId == "release"


@pytest.mark.parametrize("arguments", [["g.pubtator", "--reviewed"], ["--reviewed", "g.pubtator"]])
def test_gold_alone_can_be_learned_from(site, command, tmp_path, arguments):
    gold(tmp_path / "g.pubtator", ("Severe discharge.", "discharge", "hlca", ""))
    command("train", "schema", *arguments, "-o", "s", "--vocabulary", site / "v")
    trained_on = Schema.open(tmp_path / "s")[1].manifest["trained_on"]
    assert (trained_on["notes"], trained_on["reviewed_notes"]) == (1, 1)


def test_evaluation(site, command, tmp_path):
    finding = "Patient has severe discharge."
    gold(
        tmp_path / "g.pubtator",
        (finding, "discharge", "sosy", ""),
        (finding, "discharge", "sosy", ""),
        (finding, "discharge", "hlca", ""),
        ("Has fever.", "fever", "sosy", ""),
        ("Has fever.", "fever", "topp", ""),
        ("Has gout.", "gout", "dsyn", ""),
    )
    arguments = (
        "evaluate",
        "senses",
        "g.pubtator",
        "--vocabulary",
        site / "v",
        "--schema",
        site / "s",
    )
    report = json.loads(command(*arguments, "--json").stdout)
    assert report["terms"] == {
        "at_gold_span": 5,
        "properly_mapped": 4,
        "precision": 0.75,
        "recall": 0.75,
        "f_score": 0.75,
    }
    ambiguous = report["ambiguous"]
    assert (ambiguous["mentions"], ambiguous["accuracy"]) == (3, 2 / 3)
    assert ambiguous["baselines"]["random"] == 0.5
    assert (
        "recall                         0.250"
        in command(*arguments, "--set", "s3.threshold=1").stdout
    )


def test_a_note_gets_the_same_result_wherever_it_falls_in_a_batch(pipeline, monkeypatch):
    monkeypatch.setattr("s3cas.senses.passage.MAX_RIVALS", 30)
    sentences = ["MS with a valve murmur.", "Her MS has relapsed.", "PT was 14.", "RA was mild."]
    notes = [" ".join(random.Random(n).choices(sentences, k=n % 7 + 1)) for n in range(14)]
    alone = [s3cas.to_xmi(pipeline(note)) for note in notes]
    assert list(map(s3cas.to_xmi, pipeline.pipe(notes))) == alone
