"""Writes a small file of each stored format, as a fixture that later releases must open.

Run `python tests/make_formats.py tests/formats/N` for a release that adds or changes a format, with
a folder that does not exist yet. All the notes are invented.
"""

import csv
import os
import random
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import s3cas
from s3cas.assertion.features import WORD
from s3cas.assertion.network import Network
from s3cas.external.annotation_tools.marks import Sense
from s3cas.framework.store import SHIPPED
from s3cas.neural import forms
from s3cas.review.answer_log import Answer, AnswerLog
from s3cas.review.folder import Review
from s3cas.vocabulary.recognition import model as recognition

TERMS = """\
id,name,types,cui,codes,parents
heart disease,heart disease,dsyn,,,
heart failure,heart failure,dsyn,C0018801,ICD10CM:I50.9|SNOMEDCT_US:84114007,heart disease
mitral stenosis,mitral stenosis,dsyn,,,heart disease
mitral stenosis,MS,dsyn,,,
multiple sclerosis,multiple sclerosis,dsyn,,,
multiple sclerosis,MS,dsyn,,,
aortic stenosis,aortic stenosis,dsyn,,,heart disease
knee pain,knee pain,sosy,,,
fever,fever,sosy,,,
fever,temperature,sosy,,,
furosemide,furosemide,phsu,,RXNORM:4603,
creatinine,creatinine,lbpr,,LOINC:2160-0,
"""
CHANGES = "action,name,concept\nadd,water pill,furosemide\nblock,temperature,\n"
VISIT = (
    "No fever. Her mother had heart failure. A valve murmur suggests MS. "
    "She has pain in the left knee and duodenojejunitis. No mitral or aortic stenosis.\n\n"
    "Medications: furosemide 40 mg PO daily.\n\nLabs: creatinine 1.8 mg/dL."
)
NOTES = [
    ("note_id", "patient_id", "note_date", "note_type", "text"),
    ("visit", "p1", "2024-01-08", "Heart", VISIT),
    ("call", "p2", "2024-02-02", "Heart", "She has heart failure."),
    ("letter", "p3", "2024-03-03", "Nerves", "Thank you."),
]
SURROUNDINGS = {
    "Heart": ["A valve murmur points to mitral stenosis.", "The valve has mitral stenosis."],
    "Nerves": ["Brain lesions point to multiple sclerosis.", "The brain shows multiple sclerosis."],
}


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)


def make_vocabulary(scratch):
    (terms := scratch / "terms.csv").write_text(TERMS, "utf-8")
    (changes := scratch / "changes.csv").write_text(CHANGES, "utf-8")
    s3cas.build_vocabulary([terms, changes], "vocabulary")


def make_status_model():
    """The shipped model, with only the words of the visit and a few sentences to rehearse."""
    shipped, stored = Network.open(SHIPPED / "assertion-en")
    words = set(VISIT.lower().replace(".", " . ").split())
    rows = [
        row
        for row, name in enumerate(shipped.features)
        if not name.startswith(WORD) or name.removeprefix(WORD) in words
    ]
    weights = shipped.weights | {"vectors": shipped.weights["vectors"][rows]}
    features = [shipped.features[row] for row in rows]
    small = shipped._replace(features=features, weights=weights)
    small.save(Path("status-model"), {}, stored.lines("rehearsal")[:5])


def make_recognizer():
    """The shipped recognizer, with only the shapes and the features of the visit's words."""
    stored = recognition.Recognizer.open(SHIPPED / "recognizer").stored
    words = VISIT.lower().replace(".", " . ").replace(":", " : ").split()
    wanted = {name for word in words for name in (f"={forms.form(word)}", *forms.affixes(word))}
    names = stored.lines("features")
    rows = [row for row, name in enumerate(names) if not row or name in wanted or name[0] == "~"]
    weights = {name: stored.array(name) for name in ("matches", "layers", "output")}
    weights["vectors"] = stored.array("vectors")[rows] * stored.array("scales")[rows, None]
    recognition.save(Path("recognizer"), [names[row] for row in rows], weights, {})


def make_review(pipeline):
    """Ana and Ben answer in the page. They differ on MS, where the adjudicator sides with Ana."""
    s3cas.export_review("notes.csv", "review", pipeline, reviewers=["ana", "ben"], tool="browser")
    review = Review.open("review")
    review.settings["vocabulary"] = "vocabulary"  # It was stored as an absolute path.
    review.save()
    desks = {**review.reviewers(), "adjudicator": review.rulings_desk}
    logs = {name: AnswerLog(desk, review.texts()) for name, desk in desks.items()}
    for key, (span, rivals) in review.notes["visit"].questions.items():
        senses, item = {each.id: each for each in rivals}, ("visit", key)
        if "fever" in senses:
            for reviewer in ("ana", "ben"):
                logs[reviewer].record(item, Answer(span, senses["fever"], "absent"))
            logs["ben"].record(item, Answer(span, Sense(), "present"))
            logs["ben"].undo()
        if "multiple sclerosis" in senses:
            logs["ben"].record(item, Answer(span, senses["multiple sclerosis"], "possible"))
            for person in ("ana", "adjudicator"):
                logs[person].record(item, Answer(span, senses["mitral stenosis"], "possible"))
    s3cas.write_gold("review", "gold")


def make_schema(scratch):
    chooser = random.Random(0)
    notes = [(kind, " ".join(chooser.choices(said, k=3))) for kind, said in SURROUNDINGS.items()]
    write_csv(scratch / "training.csv", [("note_type", "text"), *notes * 60])
    options = {"vocabulary": "vocabulary", "start": None, "reviewed": "gold", "by_type": True}
    s3cas.train_schema(scratch / "training.csv", "schema", **options)


def make_all(scratch):
    """Writes into the current folder, by relative paths, so that no file names this machine."""
    write_csv("notes.csv", NOTES)
    make_vocabulary(scratch)
    make_status_model()
    make_recognizer()
    pipeline = s3cas.load(vocabulary="vocabulary", settings={"concepts.recognize": "always"})
    make_review(pipeline)
    make_schema(scratch)
    for format in ("xmi", "csv", "cohort"):
        s3cas.run("notes.csv", format, pipeline, format=format)
    for format, file in (("json", "visit.json"), ("tar", "documents.tar.gz")):
        s3cas.run("notes.csv", scratch / format, pipeline, format=format)
        shutil.move(scratch / format / file, file)


if __name__ == "__main__":
    [folder] = map(Path, sys.argv[1:])
    folder.mkdir()
    os.chdir(folder)
    with TemporaryDirectory() as scratch:
        make_all(Path(scratch))
