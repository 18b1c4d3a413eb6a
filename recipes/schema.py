"""The default schema, learned from four fifths of MTSamples with the starter vocabulary.

It starts from the model-written shares and cues of the short forms' senses.
"""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from recipes import mtsamples, written_senses
from s3cas.senses import weighting
from s3cas.senses.training import train_schema

RECORDS = 150_000


def build(data: Path, out: Path) -> None:
    with TemporaryDirectory() as scratch:
        notes = Path(scratch, "notes.jsonl")
        lines = (json.dumps({"text": text}) for _, text in mtsamples.notes(data, held_out=False))
        notes.write_text("\n".join(lines), encoding="utf-8")
        start = weighting.blank_schema()
        preferences = start.general.type_preferences
        start.general = replace(written_senses.tables(), type_preferences=preferences)
        start.save(Path(scratch, "written-senses"), {"trained_on": {"vocabulary": None}})
        train_schema(notes, out, start=Path(scratch, "written-senses"), records=RECORDS)
