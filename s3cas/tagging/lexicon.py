"""The backup lexicon: a user's words with their possible tags, applied without retraining."""

import csv
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

from s3cas.framework.annotations.columns import Places, as_array
from s3cas.framework.codebook import Codebook, Coded
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, check_decoded, open_text, suffix
from s3cas.framework.formats.delimited import Table, column_key
from s3cas.tagging.model import Tagger, flatten, sentence_ranges

log = logging.getLogger(__name__)

TagLexicon = Mapping[str, Sequence[str]]
"""For each word, the tags that it may have."""
_HEADER = re.compile(r"(?i)(word|token|form)s? (tag|x?pos)s?")
_WORD = ("word", "words", "token", "tokens", "form", "forms")
_TAGS = ("tag", "tags", "pos", "xpos")
_COUNT = re.compile(r"[\d.]*\d")


def read_lexicon(path: str | Path | None) -> dict[str, list[str]]:
    """Read a file with a word and its tags on each line. TnT's counts between them are ignored."""
    if path is None:
        return {}
    entries: dict[str, list[str]] = {}
    with blaming(path):
        for number, cells in _rows(Path(path)):
            with blaming(f"line {number}"):
                if not cells or cells[0].startswith(("#", "%%")):
                    continue
                if _HEADER.fullmatch(" ".join(cells)):
                    continue
                tags = [cell for cell in cells[1:] if not _COUNT.fullmatch(cell)]
                if not tags:
                    raise S3casError("expected a word and then its tags, divided by white space")
            entries.setdefault(normalize("NFC", cells[0]), []).extend(tags)
    return entries


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its cells, the word first.

    A table that names its columns may have them in any order, and others beside them.
    """
    table = Table.open(path, _WORD + _TAGS)
    keys = list(map(column_key, table.header))
    places = [keys.index(key) for names in (_WORD, _TAGS) for key in names if key in keys]
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            with blaming(f"line {number}"):
                check_decoded(line)
            if len(places) != 2:
                yield number, _cells(line, suffix(path) == ".csv")
            elif number > table.header_line:
                cells = next(csv.reader([line], delimiter=table.separator)) + [""] * len(keys)
                unnamed = [cell for cell, key in zip_longest(cells, keys) if not key]
                yield number, _cells("\t".join([cells[p] for p in places] + unnamed), False)


def _cells(line: str, is_table: bool) -> list[str]:
    """Split a line into its word and its tags."""
    if is_table:
        separator = next((mark for mark in "\t;" if mark in line), ",")
        line = "\t".join(next(csv.reader([line], delimiter=separator), []))
    word, _, tags = line.strip().partition("\t")
    return [word.strip(), *tags.split()] if tags else line.split()


class LexiconTagger:
    """A tagger that keeps to a lexicon. Context still decides among a word's listed tags."""

    def __init__(self, tagger: Tagger, lexicon: TagLexicon) -> None:
        self.tagger, self.lexicon = tagger, lexicon
        self._numbers = {tag: number for number, tag in enumerate(tagger.tags)}
        self._tags = Codebook(tagger.tags)
        """The model's tags, and after them any others that the lexicon has given."""

    def entry(self, word: str) -> Sequence[str] | None:
        """The word's listed tags. An entry in small letters serves spellings that have none."""
        word = normalize("NFC", word)
        return self.lexicon.get(word) or self.lexicon.get(word.lower())

    def tag(self, words: Sequence[str], bounds: Places) -> list[str]:
        """A tag for each word. `bounds` holds each sentence's start, then the last end."""
        return list(self.coded_tags(words, bounds))

    def coded_tags(self, words: Sequence[str], bounds: Places) -> Coded[str]:
        """As `tag`, with the tags' codes."""
        allowed, fixed = {}, {}
        for place, entry in enumerate(map(self.entry, words) if self.lexicon else ()):
            if entry and (known := [self._numbers[t] for t in entry if t in self._numbers]):
                allowed[place] = known
            elif entry:
                fixed[place] = entry[0]
        codes = as_array(self.tagger.choose(words, bounds, allowed))
        codes[list(fixed)] = self._tags.codes(fixed.values())
        return Coded(self._tags, codes)

    def tag_sentences(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        words, bounds = flatten(sentences)
        tags = self.tag(words, bounds)
        return [tags[start:stop] for start, stop in sentence_ranges(bounds)]

    def warn_of_new_tags(self) -> None:
        new = sorted({tag for tags in self.lexicon.values() for tag in tags} - set(self._numbers))
        if new:
            log.warning(
                f"the lexicon has tags that the model lacks: {', '.join(new[:10])}. "
                "A word with no other tag gets its first one"
            )
