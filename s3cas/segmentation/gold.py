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
"""A period's roles: it ends a short form, a sentence, both, a list marker, or none of them."""
END_OR_BOTH = "E"
"""A sentence end, in a corpus that does not tell whether it also ends a short form."""

_COLUMNS = ("document", "offset", "role")
_ROLES = (SHORT, END, BOTH, MARKER, NEITHER)
_PERIOD = re.compile(r"""(?<!\.)\.(?=[)\]"'”’]*(?:\s|$))""")
_CLOSERS = re.compile(r"""[)\]"'”’“»«]*""")
_LOOSE = re.compile(r"(?<=\S) (?=[.,;:!?)](?: |$))|(?<=\() ")


@dataclass
class LabelledNote:
    """A note's text, with the roles of those periods that are labelled."""

    text: str
    roles: dict[int, str] = field(default_factory=dict)
    """The role of the period at each offset. A raw note has none."""


def after_closers(text: str, offset: int) -> int:
    """Where a sentence would end if the period at `offset` closed it."""
    found = _CLOSERS.match(text, offset + 1, offset + 5)
    return found.end() if found else offset + 1


def read_gold(corpus: Corpus, summary: Summary, jobs: int, progress: bool) -> list[LabelledNote]:
    """Every note of the corpus, with the labels that a table or the note's own sentences give."""
    notes = expecting_tags(corpus).preferring(_LabelTables(corpus.options))
    tables = [table for path, _ in corpus.files() if (table := _label_table(path))]
    if {table.path for table in tables}.issuperset(corpus.inputs):
        notes.inputs = [path.parent for path in corpus.inputs]
    labels: dict[str, list[tuple[str, int, str]]] = defaultdict(list)
    for table in tables:
        for document, where, offset, role in _labels(table):
            labels[document].append((where, offset, role))
    found: list[LabelledNote] = []

    def collect(document: Document, note: LabelledNote) -> None:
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
    if labels:
        document, rows = next(iter(labels.items()))
        where, _, _ = rows[0]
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


def _note(document: Document) -> LabelledNote:
    cas = document.to_cas()
    return _from_sentences(cas) if indexed(cas, "Sentence") else LabelledNote(cas.sofa_string)


def _from_sentences(cas: Cas) -> LabelledNote:
    """Work out each period's role from gold sentences and, if there are any, gold tokens."""
    text = cas.sofa_string
    spans = list(zip(*offsets(select(cas, "Sentence")), strict=True))
    words = select(cas, "Abbreviation") + select(cas, "Token")
    short = {word.end - 1 for word in words if word.end - word.begin > 1}
    roles = {}
    for begin, end in spans:
        for offset in (found.start() for found in _PERIOD.finditer(text, begin, end)):
            is_last = end - offset < 12 and not any(map(str.isalnum, text[offset:end]))
            if is_last:
                roles[offset] = BOTH if offset in short else END if words else END_OR_BOTH
            elif offset - begin < 3 and text[begin:offset].isdigit() and offset not in short:
                roles[offset] = MARKER
            else:
                roles[offset] = SHORT if offset in short or not words else NEITHER
    lined = all(text[end : end + 1] in "\n" and "\n" not in text[begin:end] for begin, end in spans)
    return _as_running_text(text, roles) if lined else LabelledNote(text, roles)


def _as_running_text(text: str, roles: dict[int, str]) -> LabelledNote:
    """Join a treebank's lines, and close up the spaces around its punctuation.

    With a sentence on each line, the layout would give every answer away.
    """
    text = text.replace("\n", " ")
    dropped = [found.start() for found in _LOOSE.finditer(text)]
    moved = {offset - bisect_left(dropped, offset): role for offset, role in roles.items()}
    return LabelledNote(_LOOSE.sub("", text), moved)


class _LabelTables(Reader):
    """A reader that passes over tables of labels, lest they be taken for exports of notes."""

    def accepts(self, path: Path) -> bool:
        return _label_table(path) is not None

    def read(self, path: Path) -> Iterator[Document]:
        return iter(())


def _label_table(path: Path) -> Table | None:
    """The file as a table, if it has the columns of a table of labels."""
    if suffix(path) not in SUFFIXES or not path.is_file():
        return None
    try:
        table = Table.open(path, _COLUMNS)
    except (S3casError, OSError):
        return None  # It is reported when it is read as notes.
    return table if set(_COLUMNS) <= set(map(column_key, table.header)) else None


def _labels(table: Table) -> Iterator[tuple[str, str, int, str]]:
    """Each row's document, its file and line for messages, its offset and its role."""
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
