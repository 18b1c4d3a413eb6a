"""Common German words, spelt as inside a sentence: no names, and no short forms."""

import re
from collections import Counter
from pathlib import Path

import s3cas
from s3cas.framework.files import read_words
from s3cas.framework.store import pack_lines, save_model

_WORD = re.compile(r"(?<![\w.-])([^\W\d_]{2,})(?![\w-])(\.?)")
# Endings that mark a common noun, and that surnames lack.
_NOUN = re.compile(
    r"....(?:ung|ungen|heit|keit|ion|ionen|ie|ien|itis|ose|osen|tät|nis|ur|om|ome|enz|anz|ik|ax"
    r"|ismus|ment|um|amm|ation|isch(?:e[nmrs]?)?|lich(?:e[nmrs]?)?|ige[nms]?)$"
)
_ARTICLE = re.compile(
    r"\b(?:[Ii]m|[Zz]u[mr]|des|[Dd]as|[Kk]?[Ee]ine?[nmrs]?) (?:[a-zäöü]+e[nmrs]? )?$"
)


def build(data: Path, out: Path) -> None:
    words: Counter[str] = Counter()
    names: Counter[str] = Counter()
    for document in s3cas.read(sorted((data / "german").glob("*.gz"))):
        cas = document.to_cas()
        for token in s3cas.select(cas, "Token"):
            word = token.get_covered_text()
            if token.pos == "NE":
                names[word] += 1
            elif word.isalpha() and len(word) > 1 and token.pos not in ("FM", "XY"):
                words[word.capitalize() if token.pos == "NN" else word.lower()] += 1
    for document in s3cas.read(sorted((data / "grascco").glob("*.txt"))):
        words.update(_clinical_words(document.text))
    common = [word for word, count in words.items() if count > names[word.capitalize()]]
    common += read_words(Path(__file__).with_name("labels") / "clinical-words-de.txt")
    details = {"trained_on": "EmpiriST, UD German GSD and GraSCCo"}
    save_model(out, "word list", 1, details, {"words": pack_lines(sorted(set(common)))})


def _clinical_words(text: str) -> list[str]:
    """Words without a period that are in small letters, or are plainly common nouns."""
    return [
        found[1]
        for found in _WORD.finditer(text)
        if not found[2]
        and len(found[1]) > 3
        and found[1][1:].islower()
        and (
            found[1].islower()
            or _NOUN.search(found[1])
            or _ARTICLE.search(text, max(found.start() - 40, 0), found.start())
        )
    ]
