"""Checking MetaMap's offsets against a note, and moving them where they count differently."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby
from string import punctuation

from s3cas.external.metamap.builder import PIECE, blanked
from s3cas.external.metamap.record import Record
from s3cas.framework.annotations.spans import Span, first_difference
from s3cas.framework.cas import FORBIDDEN_IN_XML
from s3cas.framework.errors import S3casError

Mover = Callable[[Span], Span]
Mention = tuple[Span, frozenset[str]]

_VISIBLE = re.compile(r"\S")
_WORD = re.compile(r"[^\W_]+")
_RUNS = re.compile(r"([^\0-\x7f]*)([\0-\x7f]*)")
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n")
_LOOSE = re.compile(r"""[^ -~]|['"&<>]|  """)
_DRIFT = 8
"""How far one such character may move what follows: a dash may have been given as `&#8212;`."""
_LONGEST_SPELLING = 20
"""MetaMap takes only ASCII, so its input may have had `degrees` for one character of the note."""


def align(records: Sequence[Record], note: str) -> Record:
    """Join a note's records into one, with the note's offsets. MetaMap makes a record of each
    paragraph."""
    merged = Record(text=note, complete=all(record.complete for record in records))
    if merged.complete:
        placed = list(zip(records, _by_text(records, note), strict=True))
    else:
        placed = list(_by_words(records, note))
    for record, move in placed:
        merged.sentences += map(move, record.sentences)
        merged.phrases += map(move, record.phrases)
        merged.tags += [(move((at, at + 1))[0], syntax, pos) for at, syntax, pos in record.tags]
        merged.matches += [m._replace(spans=list(map(move, m.spans))) for m in record.matches]
        merged.abbreviations |= record.abbreviations
    return merged


def _mismatch(offset: int) -> S3casError:
    return S3casError(
        f"MetaMap's output does not match the note at offset {offset}; it was made from another "
        "text, or is cut short"
    )


def _by_text(records: Sequence[Record], note: str) -> list[Mover]:
    """Align records that have their text.

    Their utterances must spell the note, except for white space and characters beyond ASCII.
    """
    plain = blanked(note)
    if len(records) == 1 and not _WORD.search(note, len(records[0].text)):
        text = records[0].text
        if all(plain[begin:end] == text[begin:end] for begin, end in records[0].sentences):
            return [lambda span: span]
    visible = [_visible(FORBIDDEN_IN_XML.sub(" ", record.text)) for record in records]
    output = "".join(characters for characters, _ in visible)
    characters, places = _visible(note)
    places.append(len(note))
    # For each visible character of the output, where it begins and ends in the note.
    begins: list[int] = []
    ends: list[int] = []
    for run in _RUNS.finditer(characters):
        foreign, wanted, at = len(run[1]), run[2], len(begins)
        is_last = run.end() == len(characters)
        if is_last:  # A closing rule makes no utterance.
            closing = output[len(output.rstrip(punctuation)) :]
            wanted = wanted[: len(wanted.rstrip(punctuation)) + len(closing)]
        limit = at + foreign * _LONGEST_SPELLING + len(wanted)
        found = (output.rfind if is_last else output.find)(wanted, at, limit)
        if found < 0:
            same = first_difference(wanted, output[at:limit])
            raise _mismatch(places[run.start(2) + same])
        first = run.start()
        if found - at != foreign:
            begins += [places[first]] * (found - at)
            ends += [places[run.start(2) - 1] + 1] * (found - at)
            first = run.start(2)
        copied = places[first : run.start(2) + len(wanted)]
        begins += copied
        ends += [place + 1 for place in copied]
    if len(begins) < len(output):
        raise _mismatch(len(note))

    def mover(own: list[int], before: int) -> Mover:
        def move(span: Span) -> Span:
            last = before + max(bisect_left(own, span[1]) - 1, 0)
            return begins[min(before + bisect_left(own, span[0]), last)], ends[last]

        return move

    starts = accumulate((len(own) for _, own in visible), initial=0)
    return [mover(own, before) for (_, own), before in zip(visible, starts, strict=False)]


def _visible(text: str) -> tuple[str, list[int]]:
    return "".join(_VISIBLE.findall(text)), [found.start() for found in _VISIBLE.finditer(text)]


def _by_words(records: Sequence[Record], note: str) -> Iterator[tuple[Record, Mover]]:
    """Align records that lack their text.

    Each concept's words must be at its offsets, in the note or in one of its paragraphs.
    """
    starts, current = [0, *(found.end() for found in _PARAGRAPH.finditer(note))], 0
    for record in records:
        try:
            paragraph, places = _in_paragraph(record, note, starts, current)
            yield record, _looked_up(places)
        except S3casError:
            # Without ids, the lines of several paragraphs can pass for those of one.
            if record.id or len(starts) == 1:
                raise
            paragraph = current
            for _, matches in groupby(record.matches, key=lambda match: match.cui):
                line = replace(record, matches=list(matches))
                paragraph, places = _in_paragraph(line, note, starts, paragraph)
                yield line, _looked_up(places)
        current = paragraph + 1


def _in_paragraph(
    record: Record, note: str, starts: list[int], first: int
) -> tuple[int, dict[Span, Span]]:
    """The paragraph, from `first` on, whose words the record has, and its spans in the note.
    Last of all, its offsets are tried as those of the whole note."""
    mentions, problem = _mentions(record), None
    for paragraph in chain(range(first, len(starts)), [0]):
        try:
            return paragraph, _locate(mentions, note, starts[paragraph])
        except S3casError as error:
            problem = problem or error
    raise problem or _mismatch(0)


def _looked_up(places: dict[Span, Span]) -> Mover:
    return lambda span: places[span[0], span[1]]


def _mentions(record: Record) -> list[Mention]:
    """The spans in text order, each with the words of one concept's triggers. Concepts do not
    pool their words, or one concept's would vouch for another's offsets."""
    short_forms = PIECE.findall(" ".join(record.abbreviations).casefold())
    mentions = {
        ((begin, end), frozenset([*PIECE.findall(match.words.casefold()), *short_forms])): None
        for match in record.matches
        for begin, end in match.spans
    }
    return sorted(mentions, key=lambda mention: mention[0])


def _locate(mentions: list[Mention], note: str, start: int) -> dict[Span, Span]:
    """Find where each match lies in the note.

    Offsets may drift, but only past a character that tools count or spell in different ways.
    """
    places, shift, previous = {}, start, start
    for number, ((begin, end), words) in enumerate(mentions):
        if not (found := _fit(note, begin + shift, end + shift, words)):
            loose = len(_LOOSE.findall(note, previous, begin + shift + _DRIFT)) + (not number)
            shifts = (shift + change for change in _nearest_first(loose * _DRIFT))
            fitting = [each for each in shifts if _fit(note, begin + each, end + each, words)]
            if not fitting:
                raise _mismatch(min(begin + shift, len(note)))
            ahead = mentions[number + 1 : number + 4]
            support = [
                sum(bool(_fit(note, b + each, e + each, w)) for (b, e), w in ahead)
                for each in fitting
            ]
            shift = fitting[support.index(max(support))]
            found = _fit(note, begin + shift, end + shift, words)
        assert found
        places[begin, end], previous = found, found[0]
    return places


def _nearest_first(limit: int) -> list[int]:
    return sorted(range(-limit, limit + 1), key=abs)


def _fit(note: str, begin: int, end: int, words: frozenset[str]) -> Span | None:
    """The span, if whole words fill it and they are among those expected."""
    first = PIECE.search(note, max(begin, 0), max(end, 0))
    if begin < 0 or not first or note[begin].isspace() or _splits_word(note, begin):
        return None
    # For an abbreviation MetaMap lists the words of the long form.
    is_short = first[0][:2].isupper() and any(word[0] == first[0][0].lower() for word in words)
    if first[0].casefold() not in words and not is_short:
        return None
    is_loose = _LOOSE.search(note, begin, end)
    later = (word for word in PIECE.findall(note, first.end(), end) if word.isalpha())
    if not is_loose and not all(word.casefold() in words or word[:2].isupper() for word in later):
        return None
    for change in _nearest_first(_DRIFT if is_loose else 0):
        stop = end + change
        if begin < stop <= len(note) and note[stop - 1].strip() and not _splits_word(note, stop):
            return begin, stop
    return None


def _splits_word(note: str, offset: int) -> bool:
    return 0 < offset < len(note) and note[offset - 1 : offset + 1].isalpha()
