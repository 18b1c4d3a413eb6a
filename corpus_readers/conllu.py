"""CoNLL-U and CoNLL-X. The tag is the corpus's own (XPOS), or else the universal one."""

import re
from collections.abc import Iterable, Iterator

from s3cas.framework.formats.tagged import Collector, Item, NewDocument, TaggedReader, Word

_ID = re.compile(r"(\d+)(?:-(\d+)|(\.\d+))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
_CONTRACTIONS = {"APPR+ART": "APPRART"}


class ConlluReader(TaggedReader):
    """Gold: tagged sentences in CoNLL-U, documents divided by `# newdoc`"""

    suffixes = (".conllu", ".conllx")

    def fits(self, line: str) -> bool:
        cells = _cells(line)
        return len(cells) >= 8 and bool(_ID.fullmatch(cells[0]))

    def items(self, lines: Iterable[str]) -> Iterator[Item]:
        sentence = Collector()
        whole, start, last = Word("", None), 0, ""
        for number, line in enumerate(lines, 1):
            if not line.strip():
                yield sentence.take()
                last = ""
                continue
            if line.startswith("#"):
                if found := _NEW_DOCUMENT.match(line):
                    yield sentence.take()
                    yield number, NewDocument((found[1] or "").strip())
                continue
            cells = _cells(line)
            place = _ID.fullmatch(cells[0])
            if not place or len(cells) < 5 or not cells[1]:
                sentence.refuse(number, "expected ID, FORM, LEMMA, UPOS and XPOS, divided by tabs")
                continue
            tag = next((tag for tag in (cells[4], cells[3]) if tag not in ("_", "")), None)
            word = Word(cells[1], tag, "" if "SpaceAfter=No" in cells[-1] else " ")
            if place[2]:
                whole, start, last = word, len(sentence.words), place[2]
            elif not place[3]:
                sentence.add(number, word)
                if place[1] == last:
                    sentence.words[start:] = _contraction(whole, sentence.words[start:])
        yield sentence.take()


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)]


def _contraction(whole: Word, parts: list[Word]) -> list[Word]:
    """The words of a token that stands for several.

    `don't` stays two tokens, since the text holds both. German `im` holds neither `in` nor `dem`.
    """
    if "".join(part.text for part in parts) == whole.text:
        glued = [part._replace(after="") for part in parts[:-1]]
        return [*glued, parts[-1]._replace(after=whole.after)]
    tag = "+".join(part.tag for part in parts if part.tag)
    return [whole._replace(tag=_CONTRACTIONS.get(tag, tag) or None)]
