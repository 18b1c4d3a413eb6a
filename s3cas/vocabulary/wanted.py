"""Which chosen concepts get a mention: those of some semantic groups, or of a value set.

The question is asked after the sense is chosen. Were the other concepts removed beforehand, the
`MG` of `5 MG` would have no rival left but myasthenia gravis.
"""

import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from s3cas.framework.errors import S3casError, plural
from s3cas.framework.files import blaming
from s3cas.framework.formats.delimited import as_id
from s3cas.framework.store import Stored, damaged
from s3cas.vocabulary import semantic_types
from s3cas.vocabulary.catalogue import Catalogue
from s3cas.vocabulary.site_tables import SiteTable

log = logging.getLogger(__name__)

_ID_COLUMNS = ("id", "cui")


@dataclass(frozen=True)
class Wanted:
    """The concepts that have one of these semantic types, or one of these ids or CUIs."""

    types: frozenset[str]
    ids: frozenset[str]

    def __call__(
        self, concept_id: str | None, cui: str | None, types: Iterable[str] | None
    ) -> bool:
        return concept_id in self.ids or cui in self.ids or not self.types.isdisjoint(types or ())


def wanted_concepts(
    groups: str | Collection[str], value_set: Path | None, vocabulary: Stored | None
) -> Wanted | None:
    """The filter that a pipeline's settings give, or else the one that the vocabulary was built
    with. None means that every concept is wanted."""
    if isinstance(groups, str):
        groups = groups.replace(",", " ").split()
    if not groups and not value_set:
        groups = built_filter(vocabulary) if vocabulary else []
        if not groups:
            return None
    ids: frozenset[str] = frozenset()
    if value_set:
        with blaming(value_set):
            ids = value_set_members(value_set, vocabulary)
    return Wanted(frozenset(semantic_types.expand(groups)), ids)


def built_filter(vocabulary: Stored) -> list[str]:
    """The groups and types that `vocabulary build` was given."""
    settings = vocabulary.manifest.get("settings", {})
    types = settings.get("types", []) if isinstance(settings, dict) else None
    if not isinstance(types, list) or not all(isinstance(each, str) for each in types):
        raise damaged(vocabulary.folder, "the settings in its manifest cannot be read")
    return types


def value_set_members(value_set: Path, vocabulary: Stored | None) -> frozenset[str]:
    """The ids and CUIs in a value set, and the present ids of those that have been merged."""
    listed = frozenset(_read_ids(value_set))
    if not listed:
        raise S3casError("the value set is empty")
    if vocabulary is None:
        return listed
    catalogue = Catalogue(vocabulary)
    found = {each: catalogue.identify(each) for each in listed}
    numbers = {owners[0] for owners in found.values() if owners}
    if not numbers:
        raise S3casError(
            f"no member is in the vocabulary {vocabulary.label}; make the value set again with "
            "`s3cas vocabulary expand` and the same --vocabulary"
        )
    if absent := sorted(each for each, owners in found.items() if not owners):
        log.warning(
            f"{value_set}: the vocabulary {vocabulary.label} lacks {plural(len(absent), 'id')} of "
            f"the value set, such as {absent[0]}"
        )
    return listed.union(catalogue.read(number).id for number in numbers)


def _read_ids(value_set: Path) -> Iterator[str]:
    if not value_set.is_file():
        raise S3casError("no such file")
    table = SiteTable(value_set, _ID_COLUMNS)
    if set(table.columns).isdisjoint(_ID_COLUMNS):
        raise S3casError("a value set needs the column id or cui, as `vocabulary expand` writes")
    for _, row in table:
        yield from filter(None, (as_id(row.get(column, "")) for column in _ID_COLUMNS))
