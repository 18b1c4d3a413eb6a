"""A site's own changes to a vocabulary: a small table that adds and blocks names.

action  name         concept          types
add     water pill   furosemide                Another name for a known concept.
add     Frailty Hub                   hcro     A new concept.
block   cold                                   No sense of this name.
block   MS           mitral stenosis           Not this sense of it.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming, suffix
from s3cas.framework.formats.delimited import SUFFIXES, as_id
from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import keep_only
from s3cas.vocabulary.index import readings
from s3cas.vocabulary.site_tables import WORKBOOKS, SiteTable
from s3cas.vocabulary.sources.table import parse_types

log = logging.getLogger(__name__)

SITE = "SITE"
"""The source of the concepts that a table of changes adds."""

_ADD, _BLOCK = "add", "block"
_COLUMNS = ("action", "name", "concept", "types")


class Change(NamedTuple):
    """One row of a table of changes."""

    place: str
    """The file and line, for messages."""
    action: str
    name: str
    concept: str
    types: tuple[str, ...]


def is_changes(path: Path, encoding: str | None = None) -> bool:
    """Whether a source is a table of changes, which has `action` where a vocabulary has `id`."""
    if not path.is_file() or suffix(path) not in (*SUFFIXES, *WORKBOOKS, ".txt"):
        return False
    with blaming(path):
        columns = set(SiteTable(path, _COLUMNS, encoding).columns)
    return "action" in columns and not {"id", "types"} <= columns


def read_changes(path: Path, encoding: str | None = None) -> Iterator[Change]:
    """The rows of a table of changes."""
    with blaming(path):
        table = SiteTable(path, _COLUMNS, encoding)
        # A misspelt `concept` would otherwise turn the block of one sense into a block of all.
        if any(table.columns.count(column) != 1 for column in _COLUMNS[:3]):
            raise S3casError("a table of changes needs one each of action, name and concept")
        for line, row in table:
            with blaming(line):
                action, name, concept, types = (row.get(column, "") for column in _COLUMNS)
                place = f"{path}: {line}"
                change = Change(place, action.lower(), name, as_id(concept), parse_types(types))
                _check(change)
            yield change


def _check(change: Change) -> None:
    if change.action not in (_ADD, _BLOCK):
        raise unknown("action", change.action, (_ADD, _BLOCK))
    if not any(map(str.isalpha, change.name)):
        raise S3casError("the name is empty or has no letter")
    if change.action == _ADD and not change.concept and not change.types:
        raise S3casError("give the concept that the name means, or the types of a new concept")


def apply_changes(concepts: list[Concept], changes: Sequence[Change]) -> list[Concept]:
    """Block names, and then add names, so that a name can be blocked and given one sense anew.

    A concept whose preferred name is blocked is shown by another of its names. One that has none
    left is removed.
    """
    if not changes:
        return concepts
    referred = _referred(concepts, {change.concept.casefold() for change in changes} - {""})
    blocks = [change for change in changes if change.action == _BLOCK]
    holders = _holders(concepts, {form for change in blocks for form in _forms(change.name)})
    blocked = []
    for change in blocks:
        with blaming(change.place):
            blocked += _blocked_names(change, holders, referred)
    for concept, name in blocked:
        concept.synonyms = [synonym for synonym in concept.synonyms if synonym != name]
    additions = [change for change in changes if change.action == _ADD]
    own = {concept.id: concept for concept in concepts if concept.id.startswith(f"{SITE}:")}
    known = len(own)
    # New concepts come first, so that other rows can add names to them.
    for change in sorted(additions, key=lambda change: bool(change.concept)):
        with blaming(change.place):
            concept = _one(change, referred) if change.concept else _new(change, own, referred)
        concept.synonyms.append(change.name)
    for concept, name in blocked:
        if name == concept.name and name not in concept.synonyms:
            concept.name = min(concept.synonyms, key=words.is_acronym, default="")
    return keep_only([*concepts, *list(own.values())[known:]], lambda concept: bool(concept.name))


def blocked_forms(changes: Sequence[Change], earlier: Iterable[str]) -> list[str]:
    """The `spelt_form` of each name that is to have no sense, with those blocked `earlier`.

    A vocabulary stores them, so that they are not found as a misspelling or as an unlisted term.
    """
    blocks = (each for each in changes if each.action == _BLOCK and not each.concept)
    added = {words.spelt_form(each.name) for each in changes if each.action == _ADD}
    return sorted({*earlier, *(words.spelt_form(each.name) for each in blocks)} - added)


Referred = dict[str, list[tuple[int, Concept]]]
"""The concepts that each cell of the column `concept` can mean, with how directly: 0 by id,
1 by CUI or code, 2 by preferred name and 3 by another name."""
Holders = dict[str, list[tuple[Concept, str]]]
"""For each form of a blocked name, the concepts that have such a name, and their spelling."""


def _referred(concepts: Iterable[Concept], cells: Collection[str]) -> Referred:
    referred: Referred = {cell: [] for cell in cells}
    for concept in concepts if cells else ():
        bare_codes = [code.partition(":")[2] for code in concept.codes]
        codes = [concept.cui or "", *concept.codes, *bare_codes]
        ways = [concept.id, *concept.other_ids], codes, [concept.name], concept.synonyms
        for directness, texts in enumerate(ways):
            for text in map(str.casefold, texts):
                if text in referred:
                    referred[text].append((directness, concept))
    return referred


def _holders(concepts: Iterable[Concept], forms: Collection[str]) -> Holders:
    holders: Holders = defaultdict(list)
    for concept in concepts if forms else ():
        for name in concept.names:
            for form in _forms(name):
                if form in forms:
                    holders[form].append((concept, name))
    return holders


def _blocked_names(
    change: Change, holders: Holders, referred: Referred
) -> list[tuple[Concept, str]]:
    """The names that the blocked one would match in a note. `all` does not match `ALL`."""
    matched = [
        (concept, name)
        for form in _forms(change.name)
        for concept, name in holders[form]
        if words.is_acronym(change.name) or not words.is_acronym(name)
    ]
    if not matched:
        log.warning(f"{change.place}: no concept has the name '{change.name}' to block")
    if not matched or not change.concept:
        return matched
    senses = {concept.id: concept for concept, _ in matched}
    meant = [each for each in referred[change.concept.casefold()] if each[1].id in senses]
    if not meant:
        raise S3casError(
            f"'{change.concept}' is no sense of '{change.name}', which can mean "
            + _listed(senses.values())
        )
    sense = _one(change, {change.concept.casefold(): meant})
    return [(concept, name) for concept, name in matched if concept is sense]


def _forms(name: str) -> set[str]:
    """What a name has in common with all that match it: `x ray` and `xray` for `X-rays`."""
    spellings = [reading for reading, _ in readings(name)]
    spellings += [re.sub(r"(?<=\w)[-.](?=\w)", "", each) for each in spellings]
    return set(map(words.normal_form, set(spellings)))


def _one(change: Change, referred: Referred) -> Concept:
    """The concept that a row refers to most directly."""
    found = referred[change.concept.casefold()]
    if not found:
        raise S3casError(f"no concept has the id, code or name '{change.concept}'")
    best = min(directness for directness, _ in found)
    meant = {concept.id: concept for directness, concept in found if directness == best}
    # An ingredient shares its code with the products that lie under it.
    uppermost = [each for each in meant.values() if meant.keys().isdisjoint(each.parents)]
    if len(uppermost) != 1:
        senses = _listed(meant.values())
        raise S3casError(f"'{change.concept}' can mean {senses}. Give the id of one")
    return uppermost[0]


def _new(change: Change, own: dict[str, Concept], referred: Referred) -> Concept:
    """A new concept, which joins the site's `own`, unless an earlier row or build has made it."""
    identifier = f"{SITE}:{'-'.join(words.split(change.name.lower())[1::2])}"
    if identifier in own:
        return own[identifier]
    concept = own[identifier] = Concept(identifier, change.name, change.types, (SITE,))
    for directness, text in ((0, identifier), (2, change.name)):
        referred.get(text.casefold(), []).append((directness, concept))
    return concept


def _listed(concepts: Iterable[Concept]) -> str:
    return ", ".join(f"{concept.name} ({concept.id})" for concept in concepts)
