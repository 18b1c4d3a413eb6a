import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markup import by_language, unmark
from support import any_text, cases, covered, cpu_seconds, pipeline_of, write

import s3cas

PIECES = [*'.....:!?,()"-|•1 2 aBI', "\n", "\r\n", "\t", "Dr", "No", "p.o.", "19.3", "Plan", "ß🙂İ"]


@pytest.fixture(scope="module")
def splitters(tmp_path_factory):
    return by_language(tmp_path_factory.mktemp("pipelines"), "sentences, sections")


def marked(cas, type_name, mark):
    text = cas.sofa_string
    for each in reversed(s3cas.select(cas, type_name)):
        text = text[: each.begin] + mark(each) + text[each.begin :]
    return text


@pytest.mark.parametrize(
    ("language", "case"),
    [(each, case) for each in ("en", "de") for case in cases(f"sentences_{each}.txt")],
)
def test_sentences(splitters, language, case):
    cas = splitters[language](case.replace("¦", ""))
    assert marked(cas, "Sentence", lambda _: "¦") == "¦" + case


@pytest.mark.parametrize("case", cases("abbreviations.txt"))
def test_abbreviations(splitters, case):
    text, expected = unmark(case[3:])
    found = s3cas.select(splitters[case[:2]](text), "Abbreviation")
    assert [(each.begin, each.end, each.expansion) for each in found] == expected


@pytest.mark.parametrize(
    ("language", "tokens"),
    [
        ("en", "The patient 's x - ray , 1,200 mg b.i.d. , BP 120/80 , 38.4 ."),
        ("de", "St.p. Sturz , 2,42 mm , C43.5 , Fußödem ."),
    ],
)
def test_tokens(splitters, language, tokens):
    text = tokens.replace(" - ", "-").replace(" ,", ",").replace(" .", ".").replace(" '", "'")
    assert covered(splitters[language](text), "Token") == tokens.split()


@pytest.mark.parametrize("case", cases("sections.txt"))
def test_sections(splitters, case):
    marks = unmark(case[3:].replace("{", "{="))
    cas = splitters[case[:2]](marks[0])
    assert marked(cas, "Section", lambda each: f"{{{each.category}}}") == case[3:]


def test_own_headings_add_to_and_outrank_the_shipped(tmp_path):
    rules = "\ufeff[Wounds]\r\nWound {care,check}\r\n\r\n[family_history]\r\nSH\r\n"
    rules += "[plan]\r\n!advice\r\n"
    write(tmp_path / "headings.txt", rules)
    pipeline = pipeline_of(tmp_path, "sections: {rules: headings.txt}")
    cas = pipeline("Wound check: dry\nSH: gout\nAdvice: rest\nPlan: home")
    categories = [section.category for section in s3cas.select(cas, "Section")]
    assert categories == ["wounds", "family_history", "other", "plan"]
    assert covered(cas, "Section")[0] == "Wound check: dry"


@given(
    st.sampled_from(["en", "de"]),
    any_text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
)
def test_sentences_and_tokens_cover_the_text_without_overlap(splitters, language, text):
    cas = splitters[language](text)
    visible = "".join(cas.sofa_string.replace("\u200b", "").replace("\ufeff", "").split())
    spans = {
        name: [(each.begin, each.end) for each in s3cas.select(cas, name)]
        for name in ("Token", "Sentence", "Abbreviation", "Section")
    }
    for found in spans.values():
        assert all(0 <= begin < end <= len(text) for begin, end in found)
        assert all(left[1] <= right[0] for left, right in pairwise(found))
    assert "".join("".join(covered(cas, "Token")).split()) == visible
    assert set(spans["Abbreviation"]) <= set(spans["Token"])
    begins, ends = ({span[side] for span in spans["Token"]} for side in (0, 1))
    assert all(begin in begins and end in ends for begin, end in spans["Sentence"])
    assert all(any(b <= begin < e for b, e in spans["Sentence"]) for begin in begins)


@pytest.mark.parametrize(
    "unit",
    ["word ", "a", ". ", ".", "1. ", "a.", "A: ", "\n", " ", "x\n", "AB (", '.")', "[**", "1,"],
)
def test_time_is_linear(splitters, unit):
    def seconds(characters):
        text = "Plan: " + unit * (characters // len(unit)) + " end\nof it"
        return cpu_seconds(splitters["en"], text)

    assert seconds(40_000) < 25 * seconds(4_000) + 0.2


@pytest.mark.parametrize(("unit", "count"), [("long line ", 1), ("It is. ", 100_000)])
def test_huge_lines(splitters, unit, count):
    started = time.process_time()
    assert len(s3cas.select(splitters["en"](unit * 100_000), "Sentence")) == count
    assert time.process_time() - started < 20
