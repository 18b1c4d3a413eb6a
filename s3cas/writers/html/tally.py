"""What the index needs to know of one document. It is plain data, so a worker can send it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.entries import Entry
from s3cas.framework.annotations.mentions import status_of
from s3cas.framework.cas import elements, metadata
from s3cas.framework.pipeline import pipeline_of
from s3cas.framework.store import MANIFEST, SHIPPED, read_manifest
from s3cas.vocabulary.groups import group_of

NOT_ASSESSED = "not assessed"


class Tally(NamedTuple):
    note_type: str
    vocabulary: str | None
    """The folder of the vocabulary that its concepts came from, if that is known."""
    mentions: dict[tuple[str, str], int]
    """How many it has of each concept id with each status."""
    concepts: dict[str, tuple[str, str, list[str], list[str]]]
    """For each id: the name, the group, the CUI and codes, and the note's words for it."""


def tally(cas: Cas, entries: Sequence[Entry]) -> Tally:
    mentions: Counter[tuple[str, str]] = Counter()
    concepts: dict[str, tuple[str, str, list[str], list[str]]] = {}
    for entry in entries:
        if (mention := entry.mention) and (concept := mention.conceptId):
            mentions[concept, status_of(mention) or NOT_ASSESSED] += 1
            codes = list(filter(None, (mention.cui, *elements(mention.codes))))
            about = mention.name or concept, group_of(entry), codes, list[str]()
            words = " ".join(cas.sofa_string[begin:end] for begin, end in entry.spans)
            concepts.setdefault(concept, about)[3].append(words)
    return Tally(metadata(cas).noteType or "", _vocabulary(cas), dict(mentions), concepts)


def _vocabulary(cas: Cas) -> str | None:
    """That of the pipeline or, for a document annotated earlier, the shipped one that it names."""
    pipeline = pipeline_of(cas)
    if pipeline and "vocabulary" in pipeline.models:
        return str(pipeline.models["vocabulary"].folder)
    for model in elements(metadata(cas).models):
        name, _, fingerprint = model.partition(".vocabulary=")[2].partition("@")
        is_shipped = name.isidentifier() and (SHIPPED / name / MANIFEST).exists()
        if is_shipped and read_manifest(SHIPPED / name)["fingerprint"] == fingerprint:
            return str(SHIPPED / name)
    return None
