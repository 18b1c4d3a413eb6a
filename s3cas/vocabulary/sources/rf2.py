"""SNOMED CT in Release Format 2: the Snapshot files of an edition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from s3cas.framework.errors import S3casError
from s3cas.vocabulary.codes import SNOMED
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.release import Release
from s3cas.vocabulary.sources.rows import Columns
from s3cas.vocabulary.sources.snomed_tags import TYPES, short_forms, split_tag

ANY_FILE = r"x?sct2_.*\.txt"

_IS_A, _FULLY_SPECIFIED = "116680003", "900000000000003001"
_PREFERRED, _US_ENGLISH = "900000000000548007", "900000000000509007"
# The UMLS's codes, which `--language` takes, for the languages that have an edition.
_LANGUAGES = {
    **{"en": "ENG", "es": "SPA", "de": "GER", "fr": "FRE", "nl": "DUT"},
    **{"sv": "SWE", "da": "DAN", "no": "NOR", "et": "EST", "fi": "FIN"},
}


def read_rf2(release: Release, languages: Sequence[str] = ("ENG",)) -> Iterator[Concept]:
    """The active concepts, with their active descriptions and inferred is-a relationships."""
    concepts = _snapshot(release, "Concept", "id active")
    active = {code for code, is_active in concepts.rows() if is_active == "1"}
    parents: defaultdict[str, list[str]] = defaultdict(list)
    relationships = _snapshot(release, "Relationship", "active sourceId destinationId typeId")
    for is_active, child, parent, kind in relationships.rows(_IS_A):
        if is_active == "1" and kind == _IS_A:
            parents[child].append(f"{SNOMED}:{parent}")
    names, tags = _read_descriptions(release, languages)
    for code, ranked in names.items():
        tag = tags.get(code, "")
        if code in active and not tag.endswith(("metadata concept", "namespace concept")):
            identifier = f"{SNOMED}:{code}"
            name, *synonyms = [text for _, text in sorted(ranked)]
            synonyms += short_forms([name, *synonyms])
            concept = Concept(identifier, name, (TYPES.get(tag, "cnce"),), (SNOMED,), synonyms)
            concept.codes, concept.parents = (identifier,), tuple(dict.fromkeys(parents[code]))
            yield concept


def _read_descriptions(
    release: Release, languages: Sequence[str]
) -> tuple[dict[str, list[tuple[tuple[int, int], str]]], dict[str, str]]:
    """Each concept's names, with a rank that is lowest for the preferred one, and its tag."""
    preferred = _preferred_descriptions(release)
    places = {language: place for place, language in enumerate(languages or ["ENG"])}
    names: defaultdict[str, list[tuple[tuple[int, int], str]]] = defaultdict(list)
    tags: dict[str, str] = {}
    paths = release.paths(r"x?sct2_Description_.*Snapshot.*\.txt")
    if not paths:
        raise S3casError("holds no sct2_Description_Snapshot file")
    for path in paths:
        descriptions = Columns(path, "id active conceptId languageCode typeId term")
        for identifier, is_active, code, language, kind, text in descriptions.rows():
            if is_active != "1":
                continue
            language, rank = _LANGUAGES.get(language[:2], language), preferred.get(identifier, 3)
            if kind == _FULLY_SPECIFIED:
                (text, tag), rank = split_tag(text), 2
                if language == "ENG":  # Other languages translate the tag.
                    tags[code] = tag
            if not languages or language in places:
                names[code].append(((places.get(language, len(places)), rank), text))
    return names, tags


def _preferred_descriptions(release: Release) -> dict[str, int]:
    """The ids of the descriptions that a dialect prefers: 0 for US English, 1 for another."""
    ranks: dict[str, int] = {}
    for path in release.paths(r"x?der2_cRefset_.*Language.*Snapshot.*\.txt"):
        members = Columns(path, "active refsetId referencedComponentId acceptabilityId")
        for is_active, dialect, description, acceptability in members.rows(_PREFERRED):
            if is_active == "1" and acceptability == _PREFERRED:
                ranks[description] = min(ranks.get(description, 1), int(dialect != _US_ENGLISH))
    return ranks


def _snapshot(release: Release, content: str, columns: str) -> Columns:
    pattern, name = rf"x?sct2_{content}_.*Snapshot.*\.txt", f"sct2_{content}_Snapshot file"
    return Columns(release.path(pattern, name), columns)
