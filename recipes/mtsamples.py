"""The MTSamples notes, with their line breaks restored and a fixed held-out fifth."""

import csv
import gzip
import hashlib
import re
from collections import Counter, defaultdict
from pathlib import Path

Numbered = tuple[str, str]
"""A note's id and text."""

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


def notes(data: Path, held_out: bool) -> list[Numbered]:
    """Give (note_id, text) of each distinct text in the held-out part or in the training part.

    `data` is the folder that holds `mtsamples`. A repeated text has the id of its first row.
    One character replaces one, so offsets into the original text still hold. A note that nearly
    repeats a training note is left out of the held-out part, and so is in neither.
    """
    ids: dict[str, str] = {}
    path = data / "mtsamples" / "mtsamples.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            ids.setdefault(row["transcription"], row["note_id"])
    training, held = list[Numbered](), list[Numbered]()
    for text, note_id in ids.items():
        if text.strip():
            (held if is_held_out(text) else training).append((note_id, LINE_BREAK.sub("\n", text)))
    return without_repeats(held, training) if held_out else training


def without_repeats(held_out: list[Numbered], training: list[Numbered]) -> list[Numbered]:
    """Leave out each note that has over half of its five-word runs in one training note."""
    runs = [_five_word_runs(text) for _, text in held_out]
    having = defaultdict(list)
    for number, own in enumerate(runs):
        for run in own:
            having[run].append(number)
    repeats = set[int]()
    for _, text in training:
        shared = Counter(number for run in _five_word_runs(text) for number in having.get(run, ()))
        repeats.update(number for number, count in shared.items() if 2 * count > len(runs[number]))
    return [note for number, note in enumerate(held_out) if number not in repeats]


def _five_word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[skip:] for skip in range(5)), strict=False))


def is_held_out(text: str) -> bool:
    # By text, not by row: most texts recur under several specialties.
    return int(hashlib.sha256(text.encode()).hexdigest(), 16) % 5 == 0
