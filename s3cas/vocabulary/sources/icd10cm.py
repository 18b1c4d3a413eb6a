"""The ICD-10-CM tabular list, as the XML file that the CDC publishes."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from s3cas.framework.errors import S3casError
from s3cas.framework.files import (
    check_no_entities,
    checked_size,
    open_bytes,
    suffix,
    xml_errors,
    xml_root,
)
from s3cas.vocabulary.codes import ICD10CM
from s3cas.vocabulary.concept import Concept, tidy

ROOT = "ICD10CM.tabular"
FILE_NAME = r"icd.?10.?cm.*tabular.*\.xml"
"""Its name in the CDC's zip, which also has the indexes."""

# The type of a code follows from how it begins. The first pattern that fits counts.
_TYPES = {
    "neop": re.compile(r"C|D[0-4]"),
    "mobd": re.compile(r"F"),
    "cgab": re.compile(r"Q"),
    "sosy": re.compile(r"R[0-6]"),
    "fndg": re.compile(r"R|Z"),
    "inpo": re.compile(r"[STV-Y]"),
    "dsyn": re.compile(r""),
}
# Parentheses hold words that may be present or absent, and square brackets hold synonyms.
_ASIDE = re.compile(r" ?\([^()]*\)| ?\[[^\[\]]*\]")
_UNSPECIFIED = re.compile(
    r"^unspecified |,? NOS$|(?<=\d) unspecified$|, not elsewhere classified"
    r"|, (?:site |part )?(?:unspecified|not specified)"
    r"(?: (?:site|part|organism|type|side|eye|ear|laterality))?(?=,|$)",
    re.IGNORECASE,
)
_RESIDUAL = re.compile(r"\bother\b|classified elsewhere", re.IGNORECASE)


def is_tabular_list(path: Path) -> bool:
    return suffix(path) == ".xml" and xml_root(path).tag == ROOT


def code_type(code: str) -> str:
    """The semantic type of what a code such as I50.9 stands for."""
    return next(kind for kind, start in _TYPES.items() if start.match(code))


def read_icd10cm(path: Path, inclusion_terms: bool = True) -> Iterator[Concept]:
    """A concept for each category and code, under the one that encloses it.

    `Heart failure, unspecified` (I50.9) says no more than its category `Heart failure` (I50), so
    the two are one concept, with the longer code. Seventh characters are not added.
    """
    for category in _parse(path).iterfind("chapter/section/diag"):
        yield from _branch(category, (), inclusion_terms)


def plain_title(title: str) -> str:
    """A title as a note would have it: `Heart failure` for `Heart failure, unspecified`."""
    plain = tidy(_UNSPECIFIED.sub("", _ASIDE.sub("", title))) or title
    return plain[0].upper() + plain[1:]


def is_residual(title: str) -> bool:
    """Whether a title, such as `Other chest pain`, collects what has no code of its own."""
    return _RESIDUAL.search(title) is not None


def _branch(
    diag: etree._Element, parents: tuple[str, ...], inclusion_terms: bool
) -> Iterator[Concept]:
    code, title = _code_and_title(diag)
    kind = code_type(code)
    concept = Concept(f"{ICD10CM}:{code}", plain_title(title), (kind,), (ICD10CM,), parents=parents)
    same = [diag]
    narrower: list[etree._Element] = []
    for element in same:
        for child in element.iterfind("diag"):
            is_same = plain_title(_code_and_title(child)[1]).lower() == concept.name.lower()
            (same if is_same else narrower).append(child)
    for element in same:
        code, title = _code_and_title(element)
        concept.synonyms.append(title)
        concept.codes = (f"{ICD10CM}:{code}",)
        concept.other_ids += concept.codes if element is not diag else ()
        if inclusion_terms and not is_residual(title):
            notes = element.iterfind("inclusionTerm/note")
            concept.synonyms += [plain_title(note.text) for note in notes if note.text]
    yield concept
    for child in narrower:
        yield from _branch(child, (concept.id,), inclusion_terms)


def _code_and_title(diag: etree._Element) -> tuple[str, str]:
    code, title = tidy(diag.findtext("name", "")), tidy(diag.findtext("desc", ""))
    if not code or not title:
        raise S3casError(f"line {diag.sourceline}: a diag without a name or a desc")
    return code, title


def _parse(path: Path) -> etree._ElementTree:
    checked_size(path)
    with open_bytes(path) as stream, xml_errors():
        tree = etree.parse(stream, etree.XMLParser(resolve_entities=False))
    check_no_entities(tree.getroot())
    return tree
