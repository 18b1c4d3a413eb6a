"""One sentence a line, as `word_TAG` or, in Brill's way, `word/TAG`."""

from collections.abc import Iterable, Iterator

from s3cas.framework.annotations.trees import unescape
from s3cas.framework.formats.tagged import Collector, Item, TaggedReader, Word


class WordTagReader(TaggedReader):
    """Gold: one sentence on each line, as word_TAG or word/TAG"""

    suffixes = (".pos", ".tagged", ".tag", ".wordtag")

    def fits(self, line: str) -> bool:
        return _split(line) is not None

    def items(self, lines: Iterable[str]) -> Iterator[Item]:
        sentence = Collector()
        for number, line in enumerate(lines, 1):
            pairs = _split(line)
            if pairs is None and not line.startswith(("# ", "%%", "====")):
                sentence.refuse(
                    number, "expected every token as word_TAG, or every one as word/TAG"
                )
            for word, tag in pairs or ():
                sentence.add(number, Word(unescape(word), tag))
            yield sentence.take()


def _split(line: str) -> list[tuple[str, str]] | None:
    # The Penn Treebank's tagged files put bare square brackets around noun phrases.
    tokens = [token for token in line.split() if token not in ("[", "]")]
    for mark in "_/":
        pairs = [token.rpartition(mark)[::2] for token in tokens]
        if all(word and tag and (tag == "/" or "/" not in tag) for word, tag in pairs):
            return pairs
    return None
