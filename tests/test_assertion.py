import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markup import by_language, unmark
from support import cases, cpu_seconds, pipeline_of, write

import s3cas
from s3cas.framework.cas import arrays

KIT = (
    "1\trash\tNo RASH is seen.\tNegated\n"
    '2\tchest pain\t"Has CHEST  PAIN, no fever."\tAffirmed\n'
    "3\tgout\tGOUT is a thing of fiction.\tNegated\n"
)
ENTITY = (
    "<entity><id>{}</id><span>{}</span><type>Finding</type><properties>{}</properties></entity>"
)


@pytest.fixture(scope="module")
def assessors(tmp_path_factory):
    return by_language(tmp_path_factory.mktemp("pipelines"), "sentences, sections, assertion")


def assess(pipeline, case, type_name="Mapping", **features):
    text, spans = unmark(case)
    cas = pipeline.to_cas(text)
    begins, ends, _ = zip(*spans, strict=True)
    columns = {name: [value] * len(spans) for name, value in features.items()}
    mentions = s3cas.annotate(cas, type_name, begins, ends, **columns)
    pipeline(cas)
    return mentions


def letters(mention):
    flags = [f for f in ("negated", "uncertain", "historical", "conditional") if mention[f]]
    return "".join(flag[0] for flag in [*flags, mention.experiencer]).removesuffix("p") or None


@pytest.mark.parametrize(
    ("language", "case"),
    [(each, case) for each in ("en", "de") for case in cases(f"assertion_{each}.txt")],
)
def test_flags(assessors, language, case):
    mentions = assess(assessors[language], case)
    assert list(map(letters, mentions)) == [value for _, _, value in unmark(case)[1]]
    assert all(each.assessed and bool(each.cue) == bool(letters(each)) for each in mentions)


def test_cue_and_section_are_kept(assessors):
    stroke, gout = assess(
        assessors["en"], "Family History: No  evidence of {stroke}.\nPlan: {gout}"
    )
    assert (stroke.cue, stroke.section) == ("No evidence of; Family History", "family_history")
    assert (gout.cue, gout.section, gout.negated) == (None, "plan", False)


def test_offsets_suffice(tmp_path):
    mentions = assess(
        pipeline_of(tmp_path, "assertion"), "No {rash}. {Gout}\nNo {pain}", "Disorder"
    )
    assert list(map(letters, mentions)) == ["n", None, "n"]


def test_a_cue_between_fragments_counts(assessors):
    cas = assessors["en"].to_cas("Abdomen is not distended.")
    pieces = arrays(cas, "FS", [s3cas.annotate(cas, "Fragment", [0, 15], [7, 24])])
    [disorder] = s3cas.annotate(cas, "Disorder", [0], [24], fragments=pieces)
    assessors["en"](cas)
    assert disorder.negated


def test_an_earlier_negation_is_replaced_unless_reviewed(assessors):
    earlier = {"assessed": True, "negated": True, "cue": "theirs"}
    [replaced] = assess(assessors["en"], "Has {gout}.", **earlier)
    [kept] = assess(assessors["en"], "Possible {gout}.", method="reviewed", **earlier)
    assert (replaced.negated, replaced.cue) == (False, None)
    assert (kept.negated, kept.uncertain, kept.cue) == (True, None, "theirs")


def test_own_rules(tmp_path):
    rules = "[Negated before]\nnix\n[ignore]\nwithout\n[historical sections]\n!past_history\n"
    write(tmp_path / "cues.txt", rules)
    pipeline = pipeline_of(tmp_path, "sections, assertion: {rules: cues.txt}")
    mentions = assess(pipeline, "Medical history: Nix {gout}. Without {rash}. No {pain}.")
    assert list(map(letters, mentions)) == ["n", None, "n"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("[negated befor]\nnix", "line 1: unknown heading .* Did you mean 'negated before'"),
        ("\nnix", "line 2: a phrase must come under"),
        ("[stop]\nbut{", "line 2: braces"),
        ("[stop]\n!nix", "line 2: 'nix' is not listed"),
    ],
)
def test_bad_rules_are_refused_by_line(tmp_path, rules, message):
    write(tmp_path / "cues.txt", rules)
    with pytest.raises(s3cas.S3casError, match=message):
        pipeline_of(tmp_path, "assertion: {rules: cues.txt}")


@given(
    st.data(), st.lists(st.sampled_from([*"():?,.-\nİ", "no ", "if ", "absent ", "x "]), min_size=1)
)
def test_any_span_is_assessed(assessors, data, pieces):
    text = "".join(pieces)
    begin, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    [mention] = assess(assessors["en"], f"{text[:begin]}{{{text[begin:end]}}}{text[end:]}")
    assert mention.assessed


@pytest.mark.parametrize("unit", ["no {x}, ", "{x} absent ", "( if {x} ", "no no {x}:\n"])
def test_time_is_linear(assessors, unit):
    def seconds(repeats):
        return cpu_seconds(assess, assessors["en"], unit * repeats)

    assert seconds(2000) < 25 * seconds(200) + 0.2


@pytest.mark.parametrize("kit", [KIT, "\ufeffId\tPhrase\tSentence\tLabel\r\n" + KIT + "\r\n"])
def test_evaluate_a_kit(command, tmp_path, kit):
    write(tmp_path / "kit.tsv", kit)
    report = json.loads(command("evaluate", "assertion", "kit.tsv", "--json").stdout)
    assert report["mentions"] == 3
    assert report["flags"] == {
        "negated": {"gold": 2, "found": 1, "precision": 1, "recall": 0.5, "f1": 2 / 3}
    }


def test_a_bad_row_costs_no_other(command, tmp_path):
    write(tmp_path / "kit.tsv", KIT + "4\tsecret\tAnother thing.\tNegated\n")
    done = command("evaluate", "assertion", "kit.tsv", status=1)
    assert "line 4" in done.stderr and "secret" not in done.stderr
    assert "3 gold mentions" in done.stdout


def test_evaluate_anafora_with_offsets_that_count_crlf(tmp_path):
    write(tmp_path / "note" / "note", "Seen.\n\nNo rash.\nHas gout.")
    entities = [
        ENTITY.format("cue", "9,11", "<value>negation_present</value>"),
        ENTITY.format("a", "12,16", "<negation_indicator>cue</negation_indicator>"),
        ENTITY.format("b", "23,27", "<negation_indicator/>"),
    ]
    content = f"<data><annotations>{''.join(entities)}</annotations></data>"
    write(tmp_path / "note" / "note.schema.ann.completed.xml", content)
    report = s3cas.evaluate_assertion(tmp_path)
    assert (report["mentions"], report["flags"]["negated"]["f1"]) == (2, 1)


def test_evaluate_reviewed_xmi(pipeline, tmp_path):
    cas = pipeline.to_cas("Her father has gout.")
    columns = {"method": ["reviewed"], "assessed": [True], "experiencer": ["family"]}
    s3cas.annotate(cas, "Mapping", [15], [19], **columns)
    cas.to_xmi(tmp_path / "gold.xmi")
    assert s3cas.evaluate_assertion(tmp_path)["flags"]["not_patient"]["f1"] == 1


def test_gold_without_assertions_is_refused(tmp_path):
    with pytest.raises(s3cas.S3casError, match="holds no assertion"):
        s3cas.evaluate_assertion(write(tmp_path / "note.txt", "No rash."))
