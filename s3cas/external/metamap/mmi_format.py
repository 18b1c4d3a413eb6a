"""Fielded MMI, from MetaMap and MetaMapLite: one line for each concept of a text."""

import re
from collections.abc import Iterator
from typing import IO

from s3cas.external.metamap.record import Match, Record, own_id, scattered_text, span
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded

LINE = re.compile(
    r"^([^|\n]*)\|(?:MMI?\|(-?[\d.]+)\|.*?\|C\w{7}\||(?:AA|UA)\|.*\|\d+\|\d+\|)", re.M
)

_START = re.compile(r"([^|]*)\|(?:MMI?|AA|UA)\|(?:(\d+(?:\.\d+)?)\|(?=.*\|\[))?")
_CONCEPT = re.compile(
    r"[^|]*\|MMI?\|[^|]*\|(?P<name>.*?)\|(?P<cui>C\w{7})\|\[(?P<types>[\w, ]*)\]\|"
    r'(?P<triggers>.*"[^"|]*)\|(?:[A-Za-z][^|]*\||\|)?'
    r"(?P<positions>\[?\d+[/:]\d+(?:\]?[,;|]\[?\d+[/:]\d+)*)\]?(?P<rest>\|.*)?"
)
_TRIGGER = re.compile(r'"(.*?)"-\w+-\d+-"(.*?)"(?:-[^",]*?(?:-([01]))?)?(?=,"|\]?$)')
_POSITION = re.compile(r"(\d+)[/:](\d+)")
_BAD_LINE = "is cut short, or is not fielded MMI with positions"


def read_mmi(stream: IO[str]) -> Iterator[Record]:
    record: Record | None = None
    name, rank = "", 0.0
    for number, line in enumerate(map(str.strip, stream), 1):
        start = _START.match(line)
        if not start and not (record and "|" in line):
            continue  # MetaMap's banner and its messages
        if start:
            # A text's concepts are ranked, so where all texts lack an id a rise begins the next.
            previous, rank = rank, float(start[2]) if start[2] else rank
            if not record or start[1] != name or (rank > previous > 0 and not own_id(name)):
                if record:
                    yield _finished(record)
                name, record = start[1], Record(own_id(start[1]), number, complete=False)
                rank = float(start[2] or 0)
        assert record
        try:
            _add(record, check_decoded(line))
        except ValueError:  # More digits than Python takes for a number.
            record.problem = record.problem or f"line {number} {_BAD_LINE}"
        except S3casError as error:
            record.problem = record.problem or f"line {number} {error}"
    if record:
        yield _finished(record)


def _add(record: Record, line: str) -> None:
    fields = line.split("|")
    if len(fields) > 4 and fields[1] in ("AA", "UA"):
        record.abbreviations[fields[2]] = fields[3]
        return
    found = _CONCEPT.fullmatch(line)
    triggers = _TRIGGER.findall(found["triggers"]) if found else []
    # A field always follows `start/length`, so without one the last number may be incomplete.
    if not found or not triggers or ("/" in found["positions"] and not found["rest"]):
        raise S3casError(_BAD_LINE)
    groups = re.split("[;|]", found["positions"])
    if len(groups) == 1 and "[" not in groups[0] and groups[0].count(",") + 1 == len(triggers):
        groups = groups[0].split(",")
    mentions = [(n, each) for n, group in enumerate(groups) for each in group.split("],[")]
    types = re.findall(r"\w+", found["types"])
    for number, (group, positions) in enumerate(mentions):
        spans = sorted(span(*each) for each in _POSITION.findall(positions))
        own = triggers
        if len(triggers) in (len(mentions), len(groups)):
            own = [triggers[number if len(triggers) == len(mentions) else group]]
        flags = {flag for _, _, flag in own}
        negated = {"0": False, "1": True}.get(flags.pop()) if len(flags) == 1 else None
        texts = [text for _, text, _ in (*own, *triggers[:20])]
        record.matches.append(
            Match(
                spans,
                found["cui"],
                found["name"],
                types,
                matched=own[0][0],
                negated=negated,
                words="\n".join(dict.fromkeys(texts)),
            )
        )


def _finished(record: Record) -> Record:
    record.text = scattered_text([piece for match in record.matches for piece in _pieces(match)])
    return record


def _pieces(match: Match) -> list[tuple[Span, str]]:
    """The spans with their words, from the first trigger that has the right lengths."""
    lengths = [end - begin for begin, end in match.spans]
    for text in match.words.split("\n"):
        words = text.split(" ") if len(lengths) > 1 else [text]
        if list(map(len, words)) == lengths:
            return list(zip(match.spans, words, strict=True))
    return [(each, "") for each in match.spans]
