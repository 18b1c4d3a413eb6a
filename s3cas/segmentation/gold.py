"""Labelled periods: from a table of offsets and roles, or from a corpus with gold sentences."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cassis import Cas

from s3cas.framework.cas import indexed, offsets, select
from s3cas.framework.documents import Document, Reader
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, suffix
from s3cas.framework.formats.delimited import SUFFIXES, Table, as_id, column_key, is_number
from s3cas.framework.formats.tagged import expecting_tags
from s3cas.framework.running.corpus import Corpus
from s3cas.framework.running.runner import Summary, process

SHORT, END, BOTH, MARKER, NEITHER = "A", "S", "B", "L", "N"
END_UNTOLD = "E"
"""A sentence end, in a corpus that does not tell whether it also ends a short form."""

_COLUMNS = ("document", "offset", "role")
_ROLES = (SHORT, END, BOTH, MARKER, NEITHER)
_PERIOD = re.compile(r"""(?<!\.)\.(?=[)\]"'”’]*(?:\s|$))""")
_CLOSERS = re.compile(r"""[)\]"'”’“»«]*""")
_LOOSE = re.compile(r"(?<=\S) (?=[.,;:!?)](?: |$))|(?<=\() ")


@dataclass
class Note:
    text: str
    roles: dict[int, str] = field(default_factory=dict)
    """The role of the period at each offset. A raw note has none."""


def after_closers(text: str, offset: int) -> int:
    """Where a sentence would end if the period at `offset` closed it."""
    found = _CLOSERS.match(text, offset + 1, offset + 5)
    return found.end() if found else offset + 1


def read_gold(corpus: Corpus, summary: Summary, jobs: int, progress: bool) -> list[Note]:
    """Every note of the corpus, with the labels that a table or the note's own sentences give."""
    notes = expecting_tags(corpus).preferring(_LabelTables(corpus.options))
    tables = [table for path, _ in corpus.files() if (table := _label_table(path))]
    if {table.path for table in tables}.issuperset(corpus.inputs):
        notes.inputs = [path.parent for path in corpus.inputs]
    labels: dict[str, list[tuple[str, int, str]]] = defaultdict(list)
    for table in tables:
        for document, where, offset, role in _labels(table):
            labels[document].append((where, offset, role))
    found: list[Note] = []

    def collect(document: Document, note: Note) -> None:
        path = PurePosixPath(document.origin.replace("\\", "/"))
        names = {document.id, path.name, path.stem, document.id + path.suffix}
        for where, offset, role in [row for name in names for row in labels.pop(name, ())]:
            if note.text[offset : offset + 1] != ".":
                raise S3casError(
                    f"{where} names offset {offset}, where there is no period. Offsets count "
                    "characters from 0, after any byte order mark, and CRLF as two"
                )
            note.roles[offset] = role
        summary.words += len(note.text.split())
        found.append(note)

    process(notes, _note, collect, summary, jobs, progress)
    for document, [(where, _, _), *_] in labels.items():
        raise S3casError(
            f"{where}: the document '{document}' is not among the inputs. Give the notes as well "
            "as the table, or their common folder"
        )
    if not any(note.roles for note in found):
        raise S3casError(
            "the inputs label no period. Give a table with the columns document, offset and role "
            "beside its notes, or a corpus with gold sentences"
        )
    return found


def _note(document: Document) -> Note:
    cas = document.to_cas()
    return _from_sentences(cas) if indexed(cas, "Sentence") else Note(cas.sofa_string)


def _from_sentences(cas: Cas) -> Note:
    text = cas.sofa_string
    spans = list(zip(*offsets(select(cas, "Sentence")), strict=True))
    words = select(cas, "Abbreviation") + select(cas, "Token")
    short = {word.end - 1 for word in words if word.end - word.begin > 1}
    roles = {}
    for begin, end in spans:
        for offset in (found.start() for found in _PERIOD.finditer(text, begin, end)):
            if (
                not any(map(str.isalnum, text[offset : min(end, offset + 12)]))
                and end - offset < 12
            ):
                roles[offset] = BOTH if offset in short else END if words else END_UNTOLD
            elif offset - begin < 3 and text[begin:offset].isdigit() and offset not in short:
                roles[offset] = MARKER
            else:
                roles[offset] = SHORT if offset in short or not words else NEITHER
    lined = all(text[end : end + 1] in "\n" and "\n" not in text[begin:end] for begin, end in spans)
    return _as_running_text(text, roles) if lined else Note(text, roles)


def _as_running_text(text: str, roles: dict[int, str]) -> Note:
    """A treebank has a sentence a line and spaces around punctuation, which would give it away."""
    text = text.replace("\n", " ")
    dropped = [found.start() for found in _LOOSE.finditer(text)]
    moved = {offset - bisect_left(dropped, offset): role for offset, role in roles.items()}
    return Note(_LOOSE.sub("", text), moved)


class _LabelTables(Reader):
    """Keeps the tables of labels from being taken for exports of notes."""

    def accepts(self, path: Path) -> bool:
        return _label_table(path) is not None

    def read(self, path: Path) -> Iterator[Document]:
        return iter(())


def _label_table(path: Path) -> Table | None:
    if suffix(path) not in SUFFIXES or not path.is_file():
        return None
    try:
        table = Table.open(path, _COLUMNS)
    except (S3casError, OSError):
        return None  # It is reported when it is read as notes.
    return table if set(_COLUMNS) <= set(map(column_key, table.header)) else None


def _labels(table: Table) -> Iterator[tuple[str, str, int, str]]:
    keys = list(map(column_key, table.header))
    for line, row in table.rows():
        where = f"{table.path}, line {line}"
        with blaming(where):
            if isinstance(row, S3casError):
                raise row
            cells = dict(zip(keys, map(str.strip, row), strict=False))
            document, offset, role = (cells.get(name, "") for name in _COLUMNS)
            offset = as_id(offset)
            if not is_number(offset) or role.upper() not in _ROLES:
                raise S3casError(f"expected an offset, and one of the roles {', '.join(_ROLES)}")
        yield document, where, int(offset), role.upper()
