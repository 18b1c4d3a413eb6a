"""PubTator files: a title, an abstract and their mentions."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, check_expansion, open_text

from .shared.labelled import Label, LabelledDocument

_PASSAGE = re.compile(r"[^|\t]+\|[ta]\|(.*)")
_MENTION = re.compile(r"[^\t]+\t(\d{1,18})\t(\d{1,18})\t([^\t]*)\t([^\t]*)\t?([^\t]*)")
_RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*(?:\t[^\t]*){2,3}")


class PubtatorReader(Reader):
    """Gold: titles and abstracts, each followed by its mentions; known by content, also as .txt"""

    suffixes = (".pubtator",)
    kinds = ("pubtator",)

    def read(self, path: Path) -> Iterator[Document]:
        check_expansion(path)
        with open_text(path, self.options.encoding) as stream:
            lines = ((n, line.rstrip("\r\n")) for n, line in enumerate(stream, 1) if line.strip())
            for identifier, group in groupby(lines, lambda item: re.split(r"[|\t]", item[1])[0]):
                yield _document(identifier, list(group))


def _document(identifier: str, lines: list[tuple[int, str]]) -> Document:
    passages, labels, quoted = [], [], []
    for number, line in lines:
        try:
            if passage := _PASSAGE.fullmatch(check_decoded(line)):
                passages.append(passage[1])
            elif mention := _MENTION.match(line):
                span = int(mention[1]), int(mention[2])
                labels.append(Label.of([span], mention[4], mention[5]))
                quoted.append(mention[3])
                if labels[-1].end >= sum(len(p) + 1 for p in passages):
                    raise S3casError(
                        f"the mention at {mention[1]}-{mention[2]} is outside the text"
                    )
            elif not passages or not _RELATION.fullmatch(line):
                raise S3casError("neither a title, an abstract nor a mention")
        except S3casError as error:
            return Unreadable(origin=f"line {number}", problem=str(error))

    def fit(text: str) -> int:
        return sum(text[a.begin : a.end] == words for a, words in zip(labels, quoted, strict=True))

    # The offsets may or may not count the spaces at the end of a title.
    text = max("\n".join(passages), "\n".join(map(str.rstrip, passages)), key=fit)
    origin = f"line {lines[0][0]}"
    if sum(map(bool, quoted)) > 1 and not fit(text):
        return Unreadable(
            origin=origin, problem="the text has other words at the mentions' offsets"
        )
    return LabelledDocument(text, identifier, origin=origin, labels=labels)
