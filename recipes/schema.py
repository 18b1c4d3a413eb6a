"""The default schema, learned from four fifths of MTSamples with the starter vocabulary."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from recipes import mtsamples
from s3cas.senses.training import train_schema


def build(data: Path, out: Path) -> None:
    with TemporaryDirectory() as scratch:
        notes = Path(scratch, "notes.jsonl")
        lines = (json.dumps({"text": text}) for _, text in mtsamples.notes(data, held_out=False))
        notes.write_text("\n".join(lines), encoding="utf-8")
        train_schema(notes, out)
