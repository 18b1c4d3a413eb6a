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
    """One record for each text that MetaMap processed, as far as the lines show where one ends."""
    text: _Text | None = None
    for number, line in enumerate(map(str.strip, stream), 1):
        start = _START.match(line)
        if not start and not (text and "|" in line):
            continue  # MetaMap's banner and its messages
        content = _read_line(line, number)
        rank = float(start[2]) if start and start[2] else None
        if start and (text is None or not text.goes_on_with(start[1], rank, content)):
            if text:
                yield text.finished()
            text = _Text(start[1], number)
        assert text
        text.add(rank, content)
    if text:
        yield text.finished()


class _Text:
    """The lines of one text so far."""

    def __init__(self, given_id: str, line: int) -> None:
        self._given_id, self._rank = given_id, 0.0
        self._record = Record(own_id(given_id), line, complete=False)
        self._cuis: set[str] = set()
        self._letters: dict[int, str] = {}
        """What the triggers say that the text has at each offset."""

    def goes_on_with(self, given_id: str, rank: float | None, line: Record) -> bool:
        """Whether the next line belongs to this text.

        Without ids, a new text shows by what one text cannot have: a rise in rank, a second line
        for a concept, or other words at the same offsets.
        """
        if given_id != self._given_id:
            return False
        if self._record.id:
            return True
        rises = rank is not None and rank > self._rank > 0
        repeats = any(match.cui in self._cuis for match in line.matches)
        contradicts = any(self._letters.get(at, each) != each for at, each in _letters(line))
        return not (rises or repeats or contradicts)

    def add(self, rank: float | None, line: Record) -> None:
        record = self._record
        record.matches += line.matches
        record.abbreviations |= line.abbreviations
        record.problem = record.problem or line.problem
        self._rank = self._rank if rank is None else rank
        if not record.id:
            self._cuis.update(match.cui for match in line.matches)
            self._letters.update(_letters(line))

    def finished(self) -> Record:
        pieces = [piece for match in self._record.matches for piece in _pieces(match)]
        self._record.text = scattered_text(pieces)
        return self._record


def _letters(line: Record) -> Iterator[tuple[int, str]]:
    for match in line.matches:
        for (begin, _), words in _pieces(match):
            yield from enumerate(words.lower(), begin)


def _read_line(line: str, number: int) -> Record:
    """What one line says, as a record of its own."""
    content = Record(complete=False)
    try:
        _add(content, check_decoded(line))
    except ValueError:  # More digits than Python takes for a number.
        content.problem = f"line {number} {_BAD_LINE}"
    except S3casError as error:
        content.problem = f"line {number} {error}"
    return content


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


def _pieces(match: Match) -> list[tuple[Span, str]]:
    """The spans with their words, from the first trigger that has the right lengths."""
    lengths = [end - begin for begin, end in match.spans]
    for text in match.words.split("\n"):
        words = text.split(" ") if len(lengths) > 1 else [text]
        if list(map(len, words)) == lengths:
            return list(zip(match.spans, words, strict=True))
    return [(each, "") for each in match.spans]
