"""The status of mentions: in single cases, in whole notes, and as a site teaches it."""

import json
import re

import pytest
from conftest import ROOT
from markup import unmark
from support import cases, pipeline_of, write

import s3cas
from benchmarks.assertion import raw_text_outcomes
from benchmarks.halves import half
from recipes.statuses.marked import read_notes
from s3cas.assertion.evaluation import score
from s3cas.framework.formats.xmi.serializer import to_xmi


@pytest.fixture(scope="module")
def given_spans(tmp_path_factory):
    return pipeline_of(tmp_path_factory.mktemp("pipeline"), "sentences, sections, assertion")


def marked(pipeline, case, **features):
    """Mentions at the case's marks, after the pipeline has run."""
    text, spans = unmark(case)
    cas = pipeline.to_cas(text)
    begins, ends, _ = zip(*spans, strict=True)
    mentions = s3cas.annotate(cas, "Mapping", begins, ends, **features)
    pipeline(cas)
    return mentions


@pytest.mark.parametrize("case", cases("statuses.txt"))
def test_cases(given_spans, case):
    for mention, (_, _, allowed) in zip(marked(given_spans, case), unmark(case)[1], strict=True):
        assert mention.status in allowed.split("|"), mention.get_covered_text()
        assert 0 < mention.statusConfidence < 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "note", read_notes(ROOT / "tests" / "cases" / "ehr-styles.txt"), ids=lambda note: note.name
)
def test_notes_as_hospital_systems_print_them(pipeline, note, line_end):
    def moved(offset):
        return offset + note.text.count("\n", 0, offset) * (len(line_end) - 1)

    spans = [(moved(begin), moved(end), readings) for begin, end, readings in note.spans]
    note = note._replace(text=note.text.replace("\n", line_end), spans=spans)
    outcomes = list(raw_text_outcomes(pipeline, [note]))
    assert len(outcomes) > 0.7 * len(spans)
    wrong = [each for each in outcomes if each.status != each.gold.status]
    assert [(note.text[each.gold.begin : each.gold.end], each.status) for each in wrong] == []


def test_present_is_told_from_the_rest_in_other_styles(pipeline):
    notes = read_notes(ROOT / "benchmarks" / "hospital-notes.txt")
    outcomes = raw_text_outcomes(pipeline, [each for each in notes if half(each.name) == "dev"])
    assert score(list(outcomes))["statuses"]["present"]["f1"] >= 0.94


@pytest.mark.parametrize("apostrophe", ["’", "`", "´", "?", "\x92", "\ufffd", "â€™"])
def test_a_mangled_apostrophe_still_negates(pipeline, apostrophe):
    [row] = s3cas.mapping_rows(pipeline(f"She doesn{apostrophe}t have fever."))
    assert row["status"] == "absent"


def test_a_chronic_disease_in_the_history_is_present_and_historical(given_spans):
    diabetes, pneumonia = marked(given_spans, "PMH: {diabetes}, {pneumonia}.")
    assert (diabetes.status, diabetes.historical, diabetes.cue) == ("present", True, "PMH")
    assert (pneumonia.status, pneumonia.historical) == ("past", True)


def test_a_cue_is_shown_where_only_the_model_found_it(given_spans):
    [sepsis] = marked(given_spans, "We have ruled {sepsis} out.")
    assert (sepsis.status, sepsis.cue) == ("absent", "ruled")


def test_a_nested_mention_has_the_status_around_it(given_spans):
    def statuses(text, outer, inner, types):
        cas = given_spans.to_cas(text)
        spans = [re.search(each, text).span() for each in (outer, inner)]
        begins, ends = zip(*spans, strict=True)
        found = s3cas.annotate(
            cas, "Mapping", begins, ends, nested=[False, True], semanticType=types
        )
        given_spans(cas)
        return [each.status for each in found]

    cancer = statuses("Lung cancer: denied", "Lung cancer", "Lung", ["neop", "bpoc"])
    assert cancer == ["absent", "absent"]
    repair = statuses(
        "We will schedule hernia repair.", "hernia repair", "hernia", ["topp", "dsyn"]
    )
    assert repair[0] == "hypothetical"
    allergy = statuses(
        "Has penicillin allergy.", "penicillin allergy", "penicillin", ["dsyn", "antb"]
    )
    assert allergy[1] == "allergy"


def test_a_reviewed_concept_is_assessed_but_gives_no_gold(given_spans, tmp_path):
    cas = given_spans.to_cas("No gout. No rash.")
    reviewed = {"method": ["reviewed"] * 2, "status": [None, "present"]}
    gout, rash = s3cas.annotate(cas, "Mapping", [3, 12], [7, 16], **reviewed)
    given_spans(cas)
    assert (gout.status, gout.statusUnreviewed, rash.status) == ("absent", True, "present")
    (tmp_path / "gold.xmi").write_bytes(to_xmi(cas))
    assert s3cas.evaluate_assertion(tmp_path)["mentions"] == 1


def test_german_has_a_status_from_its_rules(tmp_path):
    content = "language: de\nannotators: [sentences, sections, assertion]"
    german = s3cas.load(write(tmp_path / "de.yaml", content))
    case = (
        "Kein {Fieber}. {Ramipril} wurde abgesetzt.\nVorerkrankungen: {Diabetes}, {Myokardinfarkt}"
    )
    mentions = marked(german, case, semanticType=["sosy", "phsu", "dsyn", "dsyn"])
    assert [each.status for each in mentions] == ["absent", "past", "present", "past"]
    assert {each.statusConfidence for each in mentions} == {None}


def test_own_cues_of_every_source_decide(tmp_path):
    rules = (
        "[stopped after]\nis toast\n[negated answer]\nnope\n[risk list]\nheads up\n[episodic]\ngout"
    )
    write(tmp_path / "cues.txt", rules)
    pipeline = pipeline_of(tmp_path, "sentences, sections, assertion: {rules: cues.txt}")
    case = "{Warfarin} is toast.\n{Fever}: nope\nHistory of {gout}.\nHeads up\n- {Bleeding}"
    assert [each.status for each in marked(pipeline, case)] == [
        "past",
        "absent",
        "past",
        "hypothetical",
    ]


def test_notes_get_the_same_result_alone_and_together(pipeline):
    texts = [each.text for each in read_notes(ROOT / "tests" / "cases" / "ehr-styles.txt")]

    def statuses(cas):
        return [(row["status"], row["cue"]) for row in s3cas.mapping_rows(cas)]

    assert list(map(statuses, pipeline.pipe(texts))) == [statuses(pipeline(t)) for t in texts]


def test_a_site_teaches_a_word_and_no_name(command, tmp_path):
    problems = ["fever", "cough", "rash", "edema", "nausea", "gout", "asthma", "anemia", "pain"]
    rows = [f"{each}\tSeen by Quillfeather, {each} zilch today.\tabsent" for each in problems]
    rows += [f"{each}\tSeen by Quillfeather, {each} again today.\tpresent" for each in problems]
    write(tmp_path / "gold.tsv", "\n".join(rows))
    write(tmp_path / "new.tsv", "headache\tOn rounds, headache zilch.\tabsent")

    def accuracy(*arguments):
        done = command("evaluate", "assertion", "new.tsv", "--json", *arguments)
        return json.loads(done.stdout)["accuracy"]

    command("train", "assertion", "gold.tsv", "-o", "taught")
    assert (accuracy(), accuracy("--model", "taught")) == (0, 1)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "taught").iterdir()).lower()
    assert b"quillfeather" not in stored and b"zilch" not in stored
    taught = pipeline_of(tmp_path, "sentences, sections, assertion: {model: taught}")
    kept = marked(taught, "Has {gout}. Her father had {asthma}. Possible {pneumonia}.")
    assert [each.status for each in kept] == ["present", "family", "possible"]


def test_training_needs_statuses(tmp_path):
    with pytest.raises(s3cas.S3casError, match="holds no assertion"):
        s3cas.train_assertion(write(tmp_path / "note.txt", "No rash."), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_an_unlisted_procedure_that_was_done_is_past(pipeline):
    [row] = s3cas.mapping_rows(pipeline("She is s/p hemivulvectomy."))
    assert (row["method"], row["status"]) == ("unlisted", "past")


@pytest.mark.parametrize(("above", "status"), [("Tobacco Use", "absent"), ("Asthma", "present")])
def test_a_smoking_status_answers_only_its_own_title(pipeline, above, status):
    first, *_ = s3cas.mapping_rows(pipeline(f"{above}\n  • Smoking status: Never"))
    assert (first["text"], first["status"]) == (above, status)
