"""Gold disorders: reviewed Disorders, and reviewed Mappings of a disorder's type or class."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.disorders.annotator import NAME, Disorders, read_passage
from s3cas.disorders.classes import is_disorder_label
from s3cas.disorders.normalizer import CUI_LESS
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.spans import Pieces, fragments
from s3cas.framework.cas import is_reviewed, select
from s3cas.framework.dataflow import written
from s3cas.framework.descriptor import Descriptor, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline

log = logging.getLogger(__name__)

NO_GOLD = (
    "the input has no gold disorders; give PubTator, brat, Anafora or ShARe pipe files, or XMI "
    "with reviewed Disorders"
)

Mentions = dict[Pieces, tuple[str, ...]]
"""The ids of each mention's concepts, by its characters."""


class Labelled(NamedTuple):
    """A document for training or scoring."""

    passage: Passage
    mentions: Mentions


def gold_mentions(cas: Cas) -> Mentions:
    """The gold disorders of a document, with their concepts' ids.

    A mention with no concept is CUI-less, unless none of the document's mentions has a concept.
    """
    mappings = [each for each in select(cas, "Mapping") if is_disorder_label(each.semanticType)]
    ids: dict[Pieces, list[str]] = {}
    reviewed = list(filter(is_reviewed, [*select(cas, "Disorder"), *mappings]))
    for each in reviewed:
        given = re.split(r"\s*[|+]\s*", each.conceptId or each.cui or "")
        ids.setdefault(fragments(each), []).extend(filter(None, given))
    unknown = (CUI_LESS,) if any(m.conceptId is not None or m.cui for m in reviewed) else ()
    return {span: tuple(dict.fromkeys(found)) or unknown for span, found in sorted(ids.items())}


def read_labelled(pipeline: Pipeline, document: Document) -> Labelled | None:
    return labelled_in(pipeline(document), document)


def labelled_in(cas: Cas, document: Document) -> Labelled | None:
    """A document's passage and gold. None if nobody has labelled it, which is not the same as
    having no disorders."""
    if hasattr(document, "labels") or any(map(is_reviewed, select(cas, "Mention"))):
        return Labelled(read_passage(cas), gold_mentions(cas))
    return None


def warn_of_unlabelled(count: int) -> None:
    if count:
        log.warning(f"{count:,} documents come without labels and were passed over")


def split_pipeline(
    pipeline: str | Path, settings: Mapping[str, Any]
) -> tuple[Pipeline, Descriptor]:
    """The annotators before `disorders`, and the whole descriptor."""
    descriptor = read_descriptor(pipeline, settings)
    if NAME not in descriptor.annotators:
        raise S3casError(f"the pipeline '{descriptor.name}' has no `{NAME}`; try -p {NAME}")
    upstream = Pipeline(descriptor.before(NAME))
    for need in Disorders.reads:
        if not upstream.dataflow.provides(written(upstream.descriptor.steps().values()), need):
            upstream.needs.setdefault(need, NAME)
    return upstream, descriptor
