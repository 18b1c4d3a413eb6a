"""Bringing a document that an earlier release stored up to the present types."""

from cassis import Cas

from s3cas.framework.annotations.mentions import status_of
from s3cas.framework.annotations.spans import fragment_array, fragments
from s3cas.framework.cas import Structure, arrays, elements, indexed, select, type_named
from s3cas.framework.errors import S3casError
from s3cas.framework.typesystem import FORMAT_VERSION

_FINDERS = ("concepts", "metamap", "ctakes")


def migrate(cas: Cas) -> None:
    """Fill in the features that the document's format version did not have."""
    for about in indexed(cas, "Metadata"):
        version = about.formatVersion or 1
        if version > FORMAT_VERSION:
            raise S3casError(
                f"has format {version}, and this s3cas reads up to {FORMAT_VERSION}. Upgrade s3cas"
            )
        if version == 1:
            _from_version_1(cas, elements(about.annotators))
        about.formatVersion = FORMAT_VERSION


def _from_version_1(cas: Cas, annotators: list[str]) -> None:
    """In version 1, a Mapping's rivals were those of the Term with its offsets, and a Disorder
    listed its own in arrays of strings. Mentions had flags, and no status."""
    for mention in select(cas, "Mention"):
        mention.status = status_of(mention)
    finder = next((name for name in annotators if name in _FINDERS), None)
    for candidate in indexed(cas, "Candidate"):
        candidate.finder = finder
    terms = {(term.begin, term.end): term for term in select(cas, "Term")}
    for mapping in select(cas, "Mapping"):
        if term := terms.get((mapping.begin, mapping.end)):
            [mapping.candidates] = arrays(cas, "FS", [elements(term.candidates)])
    for disorder in select(cas, "Disorder"):
        disorder.group = "DISO"
        if disorder.rivals is not None:
            [disorder.candidates] = arrays(cas, "FS", [_listed_candidates(cas, disorder)])


def _listed_candidates(cas: Cas, disorder: Structure) -> list[Structure]:
    """A Disorder's own concept and its runners-up, as Candidates outside the index."""
    listed = map(elements, (disorder.rivals, disorder.rivalNames, disorder.rivalScores))
    concepts = [(disorder.conceptId, disorder.name, disorder.score), *zip(*listed, strict=False)]
    candidate, pieces = type_named(cas, "Candidate"), fragments(disorder)
    return [
        candidate(
            sofa=cas.get_sofa(),
            begin=disorder.begin,
            end=disorder.end,
            fragments=fragment_array(cas, pieces),
            finder="disorders",
            conceptId=identifier,
            name=name,
            similarity=similarity,
        )
        for identifier, name, similarity in concepts
        if identifier
    ]
