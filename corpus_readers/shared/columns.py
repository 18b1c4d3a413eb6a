"""Telling which columns of an export hold the id, the text, the note type and the line number."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from s3cas.framework.documents import NotNotes, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.delimited import column_key

# For each role, the usual names in tiers. A name in an earlier tier wins; two in one are a tie.
_USUAL = {
    "text": (
        "text notetext reporttext documenttext doctext transcription notecontent notebody fulltext",
        "note notes report body content narrative clinicalnote",
    ),
    "id": (
        "noteid documentid docid reportid textid",
        "notecsnid tiudocumentsid notenumber notekey",
        "id rowid",
    ),
    "type": (
        "notetype documenttype doctype reporttype",
        "category noteclass notecategory",
        "type",
        "notetitle",
        "specialty medicalspecialty",
    ),
    "line": (
        "line linenumber linenum lineno linenbr noteline lineid",
        "seq seqno seqnum sequence sequencenumber part partnumber chunk segment",
    ),
}
_HEADING = re.compile(r"[^\W\d][\w .#()/-]{0,39}|")
_TELLS_HEADER = re.compile(r"(?i:(?:^|[ _])(?:id|key|mrn|nr|te?xt|date|datum))$|[a-z]I[Dd]$")
_PATIENT = re.compile(r"(?:pat|patient|person|subject)(?:mrn)?(?:id|nr|number)?|(?:pat)?mrn")


class Columns(NamedTuple):
    text: str
    id: str | None
    type: str | None
    line: str | None


def expected_keys(options: ReadOptions) -> set[str]:
    """The keys by which a header row is recognised."""
    usual = {name for tiers in _USUAL.values() for tier in tiers for name in tier.split()}
    return usual | {column_key(name) for role in _USUAL if (name := _chosen(options, role))}


def is_patient(name: str) -> bool:
    return bool(_PATIENT.fullmatch(column_key(name)))


def heads_export(line: str, text_column: str | None = None) -> bool:
    """Whether a line names several columns, the text among them."""
    cells = re.split(r"[,\t;|]", line)
    keys = [column_key(text_column)] if text_column else _USUAL["text"][0].split()
    return len(cells) > 1 and any(column_key(cell) in keys for cell in cells)


def choose_columns(
    header: Sequence[str], options: ReadOptions, sample: Sequence[Mapping[str, str]]
) -> Columns:
    """Pick the columns. The `sample` of rows tells which of them hold prose."""
    prose: Counter[str] = Counter()
    for row in sample:
        prose.update({name: len(cell) for name, cell in row.items() if _is_prose(cell)})
    text = _find(header, "text", options, required=False)
    # A column called "note" may be a remark beside the real text, or a file name.
    if text and not options.text_column and column_key(text) not in _USUAL["text"][0].split():
        rivals = [size for name, size in prose.items() if name != text]
        if prose[text] < max(rivals, default=0):
            text = None
    if text is None:
        wanted = _chosen(options, "text")
        problem = f"no column '{wanted}'" if wanted else "no obvious text column"
        if not prose and not any(map(_is_prose, header)):
            raise NotNotes(
                f"{problem}, and no prose in any other; if one holds notes, name it with "
                f"--text-column{_listing(header)}"
            )
        raise S3casError(f"{problem}; name it with --text-column{_listing(header)}")
    others = [name for name in header if name != text]
    return Columns(text, *(_find(others, role, options) for role in ("id", "type", "line")))


def _find(
    header: Sequence[str], role: str, options: ReadOptions, required: bool = True
) -> str | None:
    wanted = _chosen(options, role)
    if wanted == "":
        return None
    if wanted in header:
        return wanted
    for tier in [[column_key(wanted)]] if wanted else map(str.split, _USUAL[role]):
        found = [name for name in header if column_key(name) in tier]
        if len(found) > 1:
            raise S3casError(
                f"{' and '.join(map(repr, found))} could both be the {role} column; "
                f"choose with --{role}-column"
            )
        if found:
            return found[0]
    if wanted and required:
        raise S3casError(f"no column '{wanted}' for --{role}-column{_listing(header)}")
    return None


def _is_prose(cell: str) -> bool:
    return len(cell.split(None, 2)) > 2


def _chosen(options: ReadOptions, role: str) -> str | None:
    return getattr(options, f"{role}_column")


def _listing(header: Sequence[str]) -> str:
    """The columns, but only if the row is surely a header. Data must not be shown."""
    short = all(_HEADING.fullmatch(name) and name.count(" ") < 3 for name in header)
    if short and len(header) > 1 and any(map(_TELLS_HEADER.search, header)):
        return f" (the columns are {', '.join(header)})"
    return " (the first row must name the columns)"
