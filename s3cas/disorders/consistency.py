"""What the rest of a document says about a mention: its abbreviations, and its repeats."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from s3cas.disorders.passage import Passage, Span, places
from s3cas.vocabulary.words import common_words

_SHORT_FORM = re.compile(r"(?=.*[A-Z].*[A-Z\d])[A-Za-z][\w/-]{1,9}")
_WORD = re.compile(r"\w+(?:-\w\b)*")
_BRACKETED = re.compile(r" ?\((\w+)\)")
_MAX_TOKENS, _MAX_LONG = 8, 200


def short_forms(passage: Passage, spans: Collection[Span]) -> dict[str, str]:
    """The short forms in brackets after these mentions, as in `myotonic dystrophy (DM)`."""
    found: dict[str, str] = {}
    words = passage.words
    for span in spans:
        start = span[-1][1] + 1
        if words[start - 1 : start] != ["("]:
            continue
        closers = (i for i, word in enumerate(words[start : start + 6], start) if word in ");,")
        if (stop := next(closers, start)) > start:
            short, long = passage.covered(((start, stop),)), passage.covered(span)
            letters = set(filter(str.isalpha, short.lower()))
            fits = 2 * len(letters.intersection(long.lower())) > len(letters)
            if _SHORT_FORM.fullmatch(short) and len(short) + 2 < len(long) < _MAX_LONG and fits:
                found.setdefault(short, long)
    return found


def expand(mention: str, definitions: Mapping[str, str]) -> str:
    """The mention with its abbreviations written out, once each."""
    if not definitions:
        return mention

    def long_form(found: re.Match[str]) -> str:
        return definitions.get(found[0]) or definitions.get(found[0].removesuffix("s"), found[0])

    mention = _BRACKETED.sub(lambda found: "" if found[1] in definitions else found[0], mention)
    return _WORD.sub(long_form, definitions.get(mention, mention))


def harmonize(passage: Passage, spans: list[Span]) -> list[Span]:
    """Make a short form a mention where its long form is one, and only there, and find the
    repeats of each mention."""
    defined = short_forms(passage, spans)
    texts = {span: passage.covered(span) for span in spans}
    endings = {text.split()[-1].lower() for text in texts.values()}
    others = {
        short
        for short, long in passage.definitions.items()
        if short not in defined and long.lower().rpartition(" ")[2] not in endings
    }
    kept = [span for span in spans if texts[span] not in others]
    repeated = {texts[s] for s in kept if len(s) == 1 and _is_distinctive(texts[s])}
    return sorted([*kept, *_occurrences(passage, {*defined, *repeated}, places(kept))])


def _is_distinctive(text: str) -> bool:
    """One everyday word, such as `signs`, may be something else in another place."""
    return len(text) > 2 and text.lower() not in common_words()


def _occurrences(passage: Passage, texts: Collection[str], taken: set[int]) -> Iterator[Span]:
    openings = defaultdict(set)
    for text in texts:
        if first := re.match(r"\w+", text):
            openings[first[0]].add(text)
    for start in [place for place, word in enumerate(passage.words) if word in openings]:
        if start in taken:
            continue
        wanted = openings[passage.words[start]]
        for stop in range(min(start + _MAX_TOKENS, len(passage.words)), start, -1):
            if taken.isdisjoint(range(start, stop)) and passage.covered(((start, stop),)) in wanted:
                taken.update(range(start, stop))
                yield ((start, stop),)
