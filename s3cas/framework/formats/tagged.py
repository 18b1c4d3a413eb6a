"""The reader contract for tagged corpora, whose documents have Sentences and tagged Tokens."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.cas import annotate
from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, check_expansion, open_text, suffix
from s3cas.framework.running.corpus import Corpus

MAX_SENTENCES = 2000
"""A corpus that marks no documents is cut into parts of this size."""
_HEAD = 200  # lines
_SILENT = ("#", "%%", "<", "*x*", "====")
"""Comments and markup, which say little about the format."""


class Word(NamedTuple):
    """A token of a tagged corpus."""

    text: str
    tag: str | None
    after: str = " "


class NewDocument(NamedTuple):
    """The mark at which a corpus's next document begins."""

    id: str = ""


Item = tuple[int, list[Word] | NewDocument | S3casError]
"""A line number, and the sentence, boundary or fault that is there."""


@dataclass
class TaggedDocument(Document):
    """A document of a tagged corpus, with its tokens and tags."""

    sentences: list[list[Word]] = field(default_factory=list)

    @classmethod
    def of(cls, sentences: list[list[Word]], identifier: str, origin: str) -> "TaggedDocument":
        text = "".join(word.text + word.after for sentence in sentences for word in sentence)
        return cls(text.rstrip(" \n"), identifier, origin=origin, sentences=sentences)

    def to_cas(self, *plugin_types: Path) -> Cas:
        cas = super().to_cas(*plugin_types)
        begins, ends, tags, firsts, lasts = [], [], [], [], []
        place = 0
        for sentence in self.sentences:
            firsts.append(place)
            for text, tag, after in sentence:
                begins.append(place)
                ends.append(place + len(text))
                tags.append(tag)
                place += len(text) + len(after)
            lasts.append(ends[-1])
        annotate(cas, "Sentence", firsts, lasts)
        annotate(cas, "Token", begins, ends, pos=tags)
        return cas


@dataclass
class TaggedReader(Reader):
    """The base of the readers of tagged corpora."""

    annotated = True

    expected: bool = False
    """Whether it takes files by their content, whatever they are called."""

    @abstractmethod
    def items(self, lines: Iterable[str]) -> Iterator[Item]: ...

    @abstractmethod
    def fits(self, line: str) -> bool:
        """Whether a line that is neither blank nor a comment is typical of this format."""

    def accepts(self, path: Path) -> bool:
        if not self.expected:
            return super().accepts(path)
        if suffix(path) in (".xmi", ".xml"):
            return False
        with open_text(path, self.options.encoding) as stream:
            head = islice(iter(lambda: stream.readline(100_000), ""), _HEAD)
            lines = [line for line in head if line.strip() and not line.startswith(_SILENT)]
        return sum(map(self.fits, lines)) > 0.6 * len(lines)

    def read(self, path: Path) -> Iterator[Document]:
        identifier, first, parts = "", 0, 0
        sentences: list[list[Word]] = []
        following: NewDocument | None = None

        def finish(last: bool = False) -> Iterator[Document]:
            nonlocal identifier, sentences, parts
            if sentences:
                name = identifier or ("" if last and not parts else f"{path.name}-line-{first}")
                yield TaggedDocument.of(sentences, name, f"line {first}")
                identifier, sentences, parts = "", [], parts + 1

        check_expansion(path)
        with open_text(path, self.options.encoding) as stream:
            for number, item in self.items(stream):
                if isinstance(item, S3casError):
                    yield Unreadable(origin=f"line {number}", problem=str(item))
                elif isinstance(item, NewDocument):
                    following = item
                elif item:
                    if following or len(sentences) == MAX_SENTENCES:
                        yield from finish()
                        identifier, following = following.id if following else "", None
                    first = first if sentences else number
                    sentences.append(item)
        yield from finish(last=True)


def expecting_tags(corpus: Corpus) -> Corpus:
    """The corpus, with the readers of tagged text asked first.

    Tagged corpora often come as .txt or .conll, which are otherwise read as something else.
    """
    tagged = (reader for reader in corpus.readers if isinstance(reader, TaggedReader))
    return corpus.preferring(*(replace(reader, expected=True) for reader in tagged))


class Collector:
    """Gathers a sentence that takes several lines. One bad line costs that sentence alone."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self._first = 0
        self._fault: Item | None = None

    def add(self, number: int, word: Word) -> None:
        self._first = self._first if self.words else number
        try:
            check_decoded(word.text + (word.tag or ""))
        except S3casError as error:
            self.refuse(number, str(error))
        self.words.append(word)

    def refuse(self, number: int, problem: str) -> None:
        self._fault = self._fault or (number, S3casError(problem))

    def take(self) -> Item:
        words, fault = self.words, self._fault
        self.words, self._fault = [], None
        if words:
            words[-1] = words[-1]._replace(after="\n")
        return fault or (self._first, words)
