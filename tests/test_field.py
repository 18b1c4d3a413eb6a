"""Notes on which clinical NLP tools commonly fail, through the whole default pipeline."""

from unicodedata import normalize

import cassis
import pytest
from markup import unmark
from support import covered, write

import s3cas

FLAGS = ("negated", "uncertain", "historical", "conditional")


def mapping_of(cas, text):
    [mapping] = [each for each in s3cas.select(cas, "Mapping") if each.get_covered_text() == text]
    return mapping


@pytest.mark.parametrize(
    "case",
    [
        "Allergies:\nMedications:\n{warfarin}",
        "ADVICE: No further {imaging=negated} needed.",
        "Has {asthma}. Denies {wheeze=negated}, {palpitations=negated} and {syncope=negated}.",
        "{Nodular goitre} noted.",
        "Grew {S. aureus} and no {E. coli=negated}.",
        "No {fever=negated} on Jan. 5, 2020 or {cough=negated} since.",
        "Dr. [**Last Name (STitle) 12**] saw no {rash=negated}. ___ has {asthma}.",
        "She denies {chest\npain=negated} or {shortness of\r\nbreath=negated}.",
        "There is no evidence of\n{Pulmonary embolism=negated}.",
        "HE IS A MAN OF SIXTY WITH A BAD BOUT OF\n{COUGHING} WHO CAME TO THE CLINIC TODAY WITH\n"
        "HIS SON. AT REST HE HAS HAD NO SHARP {CHEST\nPAIN=negated} OR {FEVER=negated}.",
        "1.{Asthma}\n2){Gout}\n-{cough}\n•{fever}",
        "No {rash=negated}/{fever=negated}. Has {asthma}+{cough}.",
        "{Fever=negated}: no\n{Cough}: yes\n{Rash=negated} - no\n{Asthma}",
        "{Pneumonia=uncertain} cannot be excluded. {Fracture=uncertain} is not ruled out.",
        "Cannot rule out {sepsis=uncertain}. {Gout=negated} was ruled out.",
    ],
)
def test_terms_are_found_with_their_assertion(pipeline, case):
    text, spans = unmark(case)
    found = {
        (m.begin, m.end, " ".join(filter(m.get, FLAGS)) or None)
        for m in s3cas.select(pipeline(text), "Mapping")
    }
    assert set(spans) <= found


@pytest.mark.parametrize(
    "case",
    [
        "Plan\n¦-3-day course of cefalexin\n¦-recheck potassium\n¦-Diet: soft",
        "Grew S. aureus and C. diff. ¦Started vancomycin.",
        "Seen 12.03.2019. ¦Seen 3/4/19. ¦Seen Jan. 5, 2020. ¦Seen 5 Jan. 2020 and 2020-01-05.",
        "Seen on 5th Sept. with cough.",
        "Seen by Dr. [**Last Name (STitle) 12**] on [**2101-3-4**]. ¦<NAME> is well.",
        "She was started on\nCoumadin and is\nwell.",
        "1.Asthma\n¦2.Diabetes\n¦3)Gout",
    ],
)
def test_segments(pipeline, case):
    cas = pipeline(case.replace("¦", ""))
    assert covered(cas, "Sentence") == [each.strip() for each in case.split("¦")]


def test_a_placeholder_is_no_concept(pipeline):
    assert covered(pipeline("[**Hospital 12**] for pneumonia."), "Mapping") == ["pneumonia"]


def test_an_empty_section_ends_at_the_next_heading(pipeline):
    cas = pipeline("Allergies:\nMedications:\nwarfarin")
    assert covered(cas, "Section") == ["Allergies:", "Medications:\nwarfarin"]
    assert mapping_of(cas, "warfarin").section == "medications"


@pytest.mark.parametrize(
    ("text", "long_form"),
    [
        ("TTE showed a small effusion.", "transthoracic echo"),
        ("mitral murmur (MM)", "mitral murmur"),
        ("PFT (pulmonary function test)", "pulmonary function test"),
    ],
)
def test_abbreviations_are_expanded(pipeline, text, long_form):
    [abbreviation] = s3cas.select(pipeline(text), "Abbreviation")
    assert abbreviation.expansion.lower().startswith(long_form)


def test_only_capitals_are_leukaemia(pipeline):
    cas = pipeline("ALL relapsed; all cultures are pending.")
    assert "leuk" in mapping_of(cas, "ALL").name and "all" not in covered(cas, "Candidate")


def test_context_picks_the_demographic_sense_and_keeps_the_rivals():
    cas = s3cas.load(settings={"s3.context_words": True})("Age: 61 Sex: F")
    assert mapping_of(cas, "F").name == "Female" and mapping_of(cas, "Age").name.lower() == "age"
    assert covered(cas, "Candidate").count("F") > 1 and mapping_of(cas, "F").confidence < 1


def test_ties_are_broken_alike_in_every_process(tmp_path, command, monkeypatch):
    write(tmp_path / "a.txt", "Age: 61 Sex: F")
    table = write(tmp_path / "t.csv", "id,name,types\nB,age,orga\nA,age,orga\nC,age,orga\n")
    s3cas.build_vocabulary([table], tmp_path / "tied")
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command("run", "a.txt", "-o", seed, "--vocabulary", "tied")
    first, second = ((tmp_path / seed / "a.xmi").read_bytes() for seed in "12")
    assert first == second and (first.count(b":Candidate "), first.count(b":Mapping ")) == (3, 1)


def through_xmi(folder, pipeline, text):
    """The note read from disk, written, and loaded by cassis alone; and the XMI itself."""
    summary = s3cas.run(write(folder / "a.txt", text), folder / "out", pipeline)
    assert not summary.failures
    types = cassis.load_typesystem(folder / "out" / "TypeSystem.xml")
    xmi = folder / "out" / "a.xmi"
    return cassis.load_cas_from_xmi(xmi, types), xmi.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "term", "in_python", "in_xmi"),
    [
        ("Pain 🙂 better, no rash.", "rash", (18, 22), (19, 23)),
        ("Stable.\r\nMild edema", "edema", (14, 19), (14, 19)),
        ("Page one\x0cPage two: gout", "gout", (19, 23), (19, 23)),
    ],
)
def test_offsets_survive_xmi(tmp_path, pipeline, text, term, in_python, in_xmi):
    reloaded, xmi = through_xmi(tmp_path, pipeline, text)
    for cas in (pipeline(text), reloaded):
        assert (mapping_of(cas, term).begin, mapping_of(cas, term).end) == in_python
        assert cas.sofa_string == text.replace("\x0c", " ")
        assert (s3cas.select(cas, "Metadata")[0].replacedCharacters or 0) == text.count("\x0c")
    assert 'begin="{}" end="{}"'.format(*in_xmi) in xmi


def test_terms_beyond_ascii_are_found(tmp_path):
    table = write(tmp_path / "t.csv", "id,name,types\nA,Fußödem,sosy\nB,µg,qnco\n")
    s3cas.build_vocabulary([table], tmp_path / "ours")
    pipeline = s3cas.load(vocabulary=tmp_path / "ours")
    cas, _ = through_xmi(tmp_path, pipeline, "Fußödem, 38.4 °C, 50 µg")
    assert covered(cas, "Mapping") == ["Fußödem", "µg"]


@pytest.mark.parametrize(
    ("text", "conditional"),
    [
        ("Allergies: penicillin.\n\nShe has been taking warfarin for two years.", False),
        ("ALLERGIES\r\nlatex\r\n\r\nShe has been taking warfarin for two years.", False),
        ("Allergies:\n\nShe once had hives from warfarin, in 2019.", True),
        ("Allergies:\n\npenicillin\n\nwarfarin", True),
        ("Allergies: latex.\n\nShe also had a bad reaction to warfarin.", True),
    ],
)
def test_allergies_end_at_prose_on_another_subject(pipeline, text, conditional):
    [drug] = [m for m in s3cas.select(pipeline(text), "Mapping") if m.name == "Warfarin"]
    assert drug.conditional is conditional


@pytest.mark.parametrize(("in_rules", "in_note"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_matches_however_it_is_stored(tmp_path, in_rules, in_note):
    rules = write(tmp_path / "cues.txt", normalize(in_rules, "[negated before]\nzéro"))
    cas = s3cas.load(settings={"assertion.rules": rules})(normalize(in_note, "Has zéro fever."))
    assert mapping_of(cas, "fever").negated
