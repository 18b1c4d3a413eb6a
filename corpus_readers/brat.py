"""brat's standoff files: `note.ann` beside `note.txt`."""

import re
from collections import defaultdict
from pathlib import Path

from s3cas.framework.annotations.mentions import FLAGS, STATUSES
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import beside, blaming, check_decoded, open_text

from .shared.labelled import Label, pieces_in, with_note
from .shared.standoff import StandoffReader

_ENTITY = re.compile(r"(T\d+)\s+(\S+) (\d{1,18} \d{1,18}(?:;\d{1,18} \d{1,18})*)(?:\t(.*))?")
_REFERENCE = re.compile(r"N\d+\s+\S+ (T\d+) [^:\s]+:(\S+).*")
_ATTRIBUTE = re.compile(r"[AM]\d+\s+(\S+) (T\d+)(?: (\S+))?\s*")
_OTHER = re.compile(r"[REAMN#*]\d*\s.*")
_NAMES = {name: name for name in (*FLAGS, "assessed")} | {
    "negation": "negated",
    "speculation": "uncertain",
}


class BratReader(StandoffReader):
    """Gold: brat's NOTE.ann, read with the NOTE.txt beside it"""

    suffixes = (".ann",)

    def is_standoff(self, path: Path) -> bool:
        return path.suffix.lower() == ".ann"

    def standoff_of(self, note: Path) -> Path | None:
        return beside(note, ".ann", ".ANN") if note.suffix.lower() == ".txt" else None

    def note_of(self, standoff: Path) -> Path | None:
        return beside(standoff, ".txt", ".TXT")

    def join(self, note: Path, standoff: Path) -> Document:
        with blaming(standoff.name):
            labels, quoted = self._labels(standoff)
        document = with_note(note, labels, self.options)
        for label, (number, words) in zip(document.labels, quoted, strict=True):
            covered = "".join(document.text[begin:end] for begin, end in label.pieces)
            if words and _letters(covered) != _letters(words):
                raise S3casError(
                    f"{standoff.name}, line {number}: the note has other words at these offsets; "
                    "it has changed since it was labelled"
                )
        return document

    def _labels(self, path: Path) -> tuple[list[Label], list[tuple[int, str]]]:
        """The labels, and for each its line and the words that the line quotes."""
        entities, concepts = [], defaultdict[str, list[str]](list)
        flags, statuses = defaultdict[str, set[str]](set), dict[str, str]()
        with open_text(path, self.options.encoding) as stream:
            for number, line in enumerate(stream, 1):
                with blaming(f"line {number}"):
                    line = check_decoded(line).strip()
                    if found := _ENTITY.fullmatch(line):
                        entities.append((number, found))
                    elif found := _REFERENCE.fullmatch(line):
                        concepts[found[1]].append(found[2])
                    elif (found := _ATTRIBUTE.fullmatch(line)) and found[1].lower() in _NAMES:
                        holds = (found[3] or "").lower() not in ("false", "no")
                        flags[found[2]].add(_NAMES[found[1].lower()] if holds else "assessed")
                    elif found and found[1].lower() == "status" and found[3]:
                        # Other projects use this name for values of their own.
                        if found[3].lower() in STATUSES:
                            statuses[found[2]] = found[3].lower()
                    elif line and not _OTHER.fullmatch(line):
                        raise S3casError("not a brat annotation")
        labels = []
        for number, found in entities:
            asserted = frozenset(flags[found[1]]) if found[1] in flags else None
            with blaming(f"line {number}"):
                pieces = pieces_in(found[3])
                label = Label.of(pieces, found[2], "|".join(concepts[found[1]]), asserted)
            labels.append(label._replace(status=statuses.get(found[1])))
        return labels, [(number, found[4]) for number, found in entities]


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, text))  # brat may quote fragments in any order.
