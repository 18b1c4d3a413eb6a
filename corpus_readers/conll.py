"""CoNLL files with a token first and a BIO tag last on each line, as MedMentions is converted."""

import re
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, check_expansion, open_text

from .shared.labelled import Label, LabelledDocument

_TAG = re.compile(r"O|[BI]-\S+")


class ConllReader(Reader):
    """Gold: a token and a BIO tag on each line, documents divided by -DOCSTART-"""

    suffixes = (".conll",)

    def read(self, path: Path) -> Iterator[Document]:
        check_expansion(path)
        with open_text(path, self.options.encoding) as stream:
            identifier, lines = "", list[tuple[int, str]]()
            for number, line in enumerate(stream, 1):
                if line.startswith("-DOCSTART-"):
                    yield from _document(identifier, lines)
                    named = re.search(r"\((.+)\)", line)
                    identifier, lines = named[1] if named else f"line-{number}", []
                else:
                    lines.append((number, line))
            yield from _document(identifier, lines)


def _document(identifier: str, lines: list[tuple[int, str]]) -> Iterator[Document]:
    """The document of some lines. Tokens are joined by a space, and sentences by a blank line."""
    pieces: list[str] = []
    labels: list[Label] = []
    end, gap = 0, ""
    for number, line in lines:
        try:
            fields = check_decoded(line).split()
            if fields and (len(fields) < 2 or not _TAG.fullmatch(fields[-1])):
                raise S3casError("expected a token first and O, B-type or I-type last")
        except S3casError as error:
            yield Unreadable(origin=f"line {number}", problem=str(error))
            return
        if not fields:
            gap = gap and "\n\n"
            continue
        token, (position, _, kind) = fields[0], fields[-1].partition("-")
        continues = position == "I" and labels and labels[-1][1:3] == (end, kind) and gap == " "
        pieces += [gap, token]
        end, gap = end + len(gap) + len(token), " "
        if position != "O":
            labels.append(Label(labels.pop().begin if continues else end - len(token), end, kind))
    if pieces:
        yield LabelledDocument(
            "".join(pieces), identifier, origin=f"line {lines[0][0]}", labels=labels
        )
