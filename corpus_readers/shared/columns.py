"""Telling which columns of an export hold the id, the text, the note type and the line number."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from s3cas.framework.documents import NotNotes, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.delimited import SEPARATORS, column_key

# For each role, the usual names in tiers. A name in an earlier tier wins; two in one are a tie.
_USUAL = {
    "text": (
        "text notetext reporttext documenttext doctext transcription notecontent notebody fulltext "
        "blobcontents",
        "note notes report body content narrative clinicalnote",
    ),
    "id": (
        "noteid documentid docid reportid textid",
        "notecsnid tiudocumentsid notenumber notekey clinicalnotekey",
        "id rowid",
        "eventid",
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
        "seq seqno seqnum blobseqnum sequence sequencenumber part partnumber chunk segment",
    ),
}
_HEADING = re.compile(r"[^\W\d][\w .#()/-]{0,39}|")
_TELLS_HEADER = re.compile(r"(?i:(?:^|[ _])(?:id|key|mrn|nr|te?xt|date|datum))$|[a-z]I[Dd]$")
_ANY_ID = re.compile(r"(?i:(?:^|[ _])(?:id|key|mrn|nr))$|[a-z]S?I[Dd]$")
_TELLING_KEYS = " ".join([_USUAL["text"][0], *_USUAL["id"][:2]]).split()
_WEAK_HEADING = re.compile(
    rf"""[{re.escape(SEPARATORS)}]"?(?:{_USUAL["text"][1].replace(" ", "|")})\b"""
)
_SENTENCE = re.compile(r"\.(?<=[a-z]{5}\.)(?: |\s*\Z)")
_TOTAL = re.compile(
    r"(?i)(?:(?:grand|sub) ?)?(?:totals?|summe|gesamt(?:summe|ergebnis)?|anzahl|count|row ?count)"
    r"(?: (?:of )?(?:rows|notes|records|documents|reports))?\W*(?:\d[\d,.]*(?: \w+)?)?"
)
_AMOUNT = re.compile(r"[\d\W]*(?:\d (?:rows|notes|records|documents|reports))?")
_FOOTER = re.compile(
    r"(?i)\W*(?:(?:report )?(?:generated|exported|printed|run)"
    r"(?: (?:on|at|by|from)\b|:| date| \d).{0,80}"
    r"|end of (?:report|export|file)\W*|page \d+ of \d+"
    r"|(?:end|eof|confidential(?:\W+(?:do not \w+|contains phi|internal use only))?)\W*"
    r"|(?:time|elapsed): [\d:.]+(?: ms)?|sql> ?(?:spool off|exit)?;?)"
)


class Columns(NamedTuple):
    text: str
    id: str | None
    type: str | None
    line: str | None


def expected_keys(options: ReadOptions) -> set[str]:
    """The keys by which a header row is recognised."""
    usual = {name for tiers in _USUAL.values() for tier in tiers for name in tier.split()}
    return usual | {column_key(name) for role in _USUAL if (name := _chosen(options, role))}


def may_head_export(lines: Iterable[str], options: ReadOptions) -> bool:
    """Whether any line names a column of ids or texts. It is quick, as it is asked of each note."""
    if options.text_column:
        return True
    # A line with a full stop after a word, and without a tab or bar, is prose.
    unlike_prose = (
        line[:2000] for line in lines if "\t" in line or "|" in line or not _SENTENCE.search(line)
    )
    letters = "".join(unlike_prose).lower().replace(" ", "").replace("_", "")
    return any(key in letters for key in _TELLING_KEYS) or bool(_WEAK_HEADING.search(letters))


def names_the_text(header: Iterable[str], options: ReadOptions) -> bool:
    """Whether a header has the text's column: the one asked for, or one with a very usual name."""
    keys = {column_key(options.text_column or ""), *_USUAL["text"][0].split()} - {""}
    return any(column_key(name) in keys for name in header)


def may_name_the_text(header: Iterable[str]) -> bool:
    """Whether a header has a column such as `note`, which often holds the text."""
    return any(column_key(name) in _USUAL["text"][1].split() for name in header)


def names_an_id(header: Sequence[str], of_anything: bool) -> bool:
    """Whether a header names a note's id or, if that is enough, any other."""
    keys = " ".join(_USUAL["id"][:2]).split()
    if any(column_key(name) in keys for name in header):
        return True
    return of_anything and any(map(_ANY_ID.search, header))


def counts_from_one(line_column: str) -> bool:
    """Whether such a column starts anew for each note. A sequence or id may run through a table."""
    return not re.search("seq|id$", column_key(line_column))


def is_summary(cells: Iterable[str]) -> bool:
    """Whether a row is a total or a report's footer, and no note."""
    filled = [cell.strip() for cell in cells if cell and not cell.isspace()]
    if not filled or any(len(cell) > 100 for cell in filled):
        return False
    if _TOTAL.fullmatch(filled[0]):
        return all(map(_AMOUNT.fullmatch, filled[1:]))
    return len(filled) == 1 and bool(_FOOTER.fullmatch(filled[0]))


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
        misspelt = wanted and get_close_matches(wanted, header)
        if not (prose or misspelt or any(map(_is_prose, header))):
            raise NotNotes(
                f"{problem}, and no prose in any other; if one holds notes, name it with "
                f"--text-column{_listing(header)}"
            )
        raise S3casError(f"{problem}; name it with --text-column{_listing(header)}")
    others = [name for name in header if name != text]
    for name in () if options.text_column else others:
        if prose[name] and re.fullmatch(
            rf"{column_key(text)}(?:part|cont\w*)?\d*", column_key(name)
        ):
            raise S3casError(
                f"the text seems to go on in '{name}'; join the columns in the export, or choose "
                "one with --text-column"
            )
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
