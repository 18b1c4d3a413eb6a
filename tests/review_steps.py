"""The steps of a review that several test files take."""

import json

from review_fixtures import small_pipeline
from review_tools import Ehost, Inception
from support import write_csv

import s3cas

NOTE = "🙂 Seen today.\r\nHas a cold and fever.\r\nKnown MS, chest pain, cough; rash.\rPodagra too."
TOOLS = {"ehost": Ehost, "inception": Inception}


def table(path, rows):
    return write_csv(path, [("note_id", "note_type", "text", "patient"), *rows])


def export(folder, rows=(("a", "clinic", NOTE, "PATIENT-7"),), **options):
    options.setdefault("reviewers", ["ana", "ben"])
    notes = table(folder / "notes.csv", rows)
    s3cas.export_review(notes, folder / "review", small_pipeline(), **options)
    return folder / "review"


def answer_all(editor, **choices):
    for each in editor.annotations:
        each.values["choice"] = "1"
    for words, choice in choices.items():
        editor.choose(words, choice)
    return editor


def asked(review):
    notes = json.loads((review / "review.json").read_bytes())["notes"]
    return [
        (name, text[slice(*span)])
        for name, (text, _, questions) in notes.items()
        for span, _ in questions.values()
    ]
