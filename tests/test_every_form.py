"""One set of notes gives the same mappings, in whichever form it was saved."""

import json
import re
import sys
from collections import defaultdict

import pyarrow
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import s3cas

sys.path.append(str(ROOT))
from benchmarks.note_forms import FORMS  # noqa: E402
from recipes import mtsamples  # noqa: E402


def assert_same_mappings(notes, command, folder):
    for form, save in FORMS.items():
        (folder / "in" / form).mkdir(parents=True)
        save(notes, folder / "in" / form)
    done = command("run", "in", "-o", "out", "--format", "jsonl")
    assert f"{len(notes) * len(FORMS):,} documents" in done.stdout and not done.stderr
    found = defaultdict(lambda: defaultdict(list))
    for line in (folder / "out" / "mappings.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        form, _, note = row["document"].partition("/")
        facts = (
            "text",
            "concept_id",
            "negated",
            "uncertain",
            "historical",
            "experiencer",
            "section",
        )
        found[form][note].append([row[name] for name in ("begin", "end", *facts)])
    assert found["text"].keys() == notes.keys()
    for form in FORMS:
        assert found[form] == found["text"], form


def tidy(text):
    """Without the white space at the ends of lines, which a table of lines cannot keep."""
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def test_the_example_notes(command, tmp_path):
    texts = [path.read_text("utf-8") for path in sorted((ROOT / "examples" / "notes").iterdir())]
    texts.append('"Dizzy," she said. Doesn’t have fever; 37 °C, K <5 & {stable}.\nPneumonia')
    assert_same_mappings({str(n): tidy(text) for n, text in enumerate(texts, 1)}, command, tmp_path)


def test_mtsamples(command, tmp_path, data):
    notes = mtsamples.notes(data, held_out=False)[::150]
    assert_same_mappings({name: tidy(text) for name, text in notes}, command, tmp_path)


WORDS = st.sampled_from(
    ["gout", "café’s 5°", "<5", "a&b", "{\\}", "|^~", '70"', "1,", "x" * 90, "\n"]
)


@settings(max_examples=15)
@given(texts=st.lists(st.lists(WORDS, max_size=12), min_size=1, max_size=3))
def test_any_text_survives_every_form(tmp_path_factory, texts):
    notes = {str(n): tidy(" ".join(["Has", *words])) for n, words in enumerate(texts, 1)}
    for form, save in FORMS.items():
        save(notes, folder := tmp_path_factory.mktemp(form))
        read = {note.id: note.text for note in s3cas.read(folder)}
        if read != notes and re.search("html|rtf|docx|cda|bundle", form):
            # An empty line follows a paragraph that could be taken to run on.
            assert filled_lines(read) == filled_lines(notes), form
        else:
            assert read == notes, form


def filled_lines(notes):
    return {name: list(filter(None, text.split("\n"))) for name, text in notes.items()}


def test_a_data_frame_is_an_export(pipeline):
    frame = pytest.importorskip("pandas").DataFrame(
        {"note_id": [7, 8], "mrn": ["p1", None], "text": ["<p>No fever</p><p>Gout</p>", None]}
    )
    for table in (frame, frame.set_index("note_id"), pyarrow.table(frame)):
        first, second = pipeline.pipe(table)
        assert (first.sofa_string, second.sofa_string) == ("No fever\nGout", "")
        assert [(n.id, n.columns) for n in s3cas.read(table)] == [
            ("7", {"mrn": "p1"}),
            ("8", {"mrn": ""}),
        ]
    [renamed, _] = s3cas.read(frame.rename(columns={"text": "words"}), text_column="words")
    assert renamed.text == "No fever\nGout"
