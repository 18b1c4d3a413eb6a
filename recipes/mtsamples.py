"""The MTSamples notes, with their line breaks restored and a fixed held-out fifth."""

import csv
import gzip
import hashlib
import re
from pathlib import Path

# The public copy has a comma wherever the original had a line break.
LINE_BREAK = re.compile(
    r"""
      (?<=[:\s]),            # after a heading or a space
    | ,(?=\d{1,2}[.)]\s)     # before a list number
    | (?<!\d),(?=\d)         # before another number, but not within 1,000
    | ,(?![\s\d"'])          # glued to what follows, unless that may close a quotation
    """,
    re.VERBOSE,
)


def notes(data: Path, held_out: bool) -> list[tuple[str, str]]:
    """Give (note_id, text) of each distinct text in the held-out part or in the training part.

    `data` is the folder that holds `mtsamples`. A repeated text has the id of its first row.
    One character replaces one, so offsets into the original text still hold.
    """
    ids: dict[str, str] = {}
    path = data / "mtsamples" / "mtsamples.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            ids.setdefault(row["transcription"], row["note_id"])
    return [
        (note_id, LINE_BREAK.sub("\n", text))
        for text, note_id in ids.items()
        if text.strip() and is_held_out(text) == held_out
    ]


def is_held_out(text: str) -> bool:
    # By text, not by row: most texts recur under several specialties.
    return int(hashlib.sha256(text.encode()).hexdigest(), 16) % 5 == 0
