"""ShARe/CLEF 2013 pipe files: `note.txt||Disease_Disorder||CUI||start||end`, a mention a line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PureWindowsPath

from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import (
    beside,
    blaming,
    check_decoded,
    head,
    open_text,
    suffix,
    without_gz,
)

from .shared.labelled import Label, pieces_in, with_note

_LINE = re.compile(
    r"([^|\r\n]+)\|\|([^|\r\n]+)\|\|([^|\r\n]*)((?:\|\| *\d{1,18} *\|\| *\d{1,18} *)+)(?:\|\|)?"
)
_ENDINGS = (".pipe", ".pipe.txt", ".PIPE")


class ShareReader(Reader):
    """Gold: ShARe/CLEF pipe files, read with the notes beside them or in a folder next door"""

    suffixes = (".pipe",)
    by_content = True
    joins = True

    def accepts(self, path: Path) -> bool:
        return self._is_standoff(path) or (suffix(path) == ".txt" and bool(_pipe_of(path)))

    def describes(self, path: Path) -> Path | None:
        note = beside(path.with_name(_note_name(path)), ".txt", ".TXT")
        return note if note and _pipe_of(note) == path else None

    def read(self, path: Path) -> Iterator[Document]:
        standoff = path if self._is_standoff(path) else _pipe_of(path) or path
        labels: defaultdict[str, list[Label]] = defaultdict(list)
        problems: dict[str, str] = {}
        name = _note_name(standoff)
        with open_text(standoff, self.options.encoding) as stream:
            for number, line in enumerate(stream, 1):
                if "||" in line:
                    name = PureWindowsPath(line.partition("||")[0].strip()).name
                try:
                    with blaming(f"{standoff.name}, line {number}"):
                        if line.strip():
                            labels[name].append(_label(check_decoded(line).strip()))
                except S3casError as error:
                    problems.setdefault(name, str(error))
        names = list(labels) or [name]
        for name in names:
            try:
                if name in problems:
                    raise S3casError(problems[name])
                document = with_note(self._note(standoff, name), labels[name], self.options)
                document.id = Path(name).stem if standoff == path else ""
                yield document
            except S3casError as error:
                yield Unreadable(problem=str(error))

    def _is_standoff(self, path: Path) -> bool:
        if suffix(path) == ".pipe" or path.name.lower().endswith(".pipe.txt"):
            return True
        return suffix(path) == ".txt" and bool(
            _LINE.match(head(path, self.options.encoding).lstrip())
        )

    def _note(self, standoff: Path, name: str) -> Path:
        """The note of a label file. The task keeps the two under the same name in neighbouring
        folders."""
        folder = standoff.absolute().parent

        def neighbours() -> Iterator[Path]:
            yield from sorted(filter(Path.is_dir, folder.parent.iterdir()))

        for place in chain([folder], neighbours()):
            note = beside(place / name, Path(name).suffix) if name.strip(".") else None
            if note and not self._is_standoff(note):
                return note
        raise S3casError(
            "a note that it names is neither beside it nor in a folder next to its own"
        )


def _label(line: str) -> Label:
    if not (found := _LINE.fullmatch(line)):
        raise S3casError("expected note||type||concept||start||end, and more pairs for fragments")
    return Label.of(pieces_in(found[4]), found[2], found[3])


def _note_name(standoff: Path) -> str:
    return re.sub(r"(?i)(?:\.pipe|\.txt)+$", "", without_gz(standoff).name) + ".txt"


def _pipe_of(note: Path) -> Path | None:
    return beside(note, *_ENDINGS)
