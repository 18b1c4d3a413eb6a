"""What the rest of a document says about a mention: its abbreviations, and its repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from s3cas.disorders.passage import Passage, places
from s3cas.framework.annotations.spans import Pieces
from s3cas.vocabulary import short_forms
from s3cas.vocabulary.words import common_words

_WORD = re.compile(r"\w+(?:-\w\b)*")
_BRACKETED = re.compile(r" ?\((\w+)\)")
_MAX_TOKENS = 8
_MAX_REPEATS = 2
"""For each time that the CRF found a text, how often it may have passed it over."""


def defined_after(passage: Passage, spans: Collection[Pieces]) -> dict[str, str]:
    """The long form of each short form in brackets after one of these mentions."""
    mentions = ((passage.covered(span), passage.characters(span)[-1][1]) for span in spans)
    return short_forms.defined_after(passage.text, mentions)


def expand(mention: str, definitions: Mapping[str, str]) -> str:
    """The mention with its abbreviations written out, once each."""
    if not definitions:
        return mention

    def long_form(found: re.Match[str]) -> str:
        return definitions.get(found[0]) or definitions.get(found[0].removesuffix("s"), found[0])

    mention = _BRACKETED.sub(lambda found: "" if found[1] in definitions else found[0], mention)
    return _WORD.sub(long_form, definitions.get(mention, mention))


def harmonize(passage: Passage, spans: list[Pieces]) -> list[Pieces]:
    """The spans, made to agree with the rest of the document.

    A short form is a mention if its long form is one, and not otherwise. A mention's repeats are
    mentions too.
    """
    texts = {span: passage.covered(span) for span in spans}
    spans = [span for span in spans if texts[span].count("(") == texts[span].count(")")]
    defined = defined_after(passage, spans)
    endings = {text.split()[-1].lower() for text in texts.values()}
    # `von Hippel-Lindau (VHL) disease` leaves it open what VHL alone is.
    inside = {word for text in texts.values() for word in text.lower().split()}
    others = {
        short
        for short, long in passage.definitions.items()
        if short not in defined
        and long.lower().rpartition(" ")[2] not in endings
        and not inside.issuperset(long.lower().split())
    }
    kept = [span for span in spans if texts[span] not in others]
    repeated = {texts[s] for s in kept if len(s) == 1 and _is_distinctive(texts[s])}
    missed = {
        s: passage.covered(s) for s in _occurrences(passage, {*defined, *repeated}, places(kept))
    }
    ayes, noes = Counter(map(texts.get, kept)), Counter(missed.values())
    added = (
        s
        for s, text in missed.items()
        if text in defined or noes[text] <= _MAX_REPEATS * ayes[text]
    )
    return sorted([*kept, *added])


def _is_distinctive(text: str) -> bool:
    """Whether a text means the same wherever it stands. An everyday word such as `signs` may
    not."""
    return len(text) > 2 and text.lower() not in common_words()


def _occurrences(passage: Passage, texts: Collection[str], taken: set[int]) -> Iterator[Pieces]:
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
