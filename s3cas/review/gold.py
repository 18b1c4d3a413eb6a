"""`s3cas review gold`: what the reviewers settled, as XMI with reviewed Mappings."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cassis import Cas

from s3cas.external.annotation_tools.marks import Reviewed, Sense, add_reviewed
from s3cas.external.annotation_tools.project import checksum
from s3cas.framework.annotations.mentions import has_reviewed_assertion, status_of
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import Structure, is_reviewed, select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, explain, plural
from s3cas.framework.files import blaming
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.output import as_private_as, make_folder, write_file
from s3cas.framework.running.corpus import read
from s3cas.framework.typesystem import FILE_NAME
from s3cas.review.concepts import as_sense, open_vocabulary
from s3cas.review.folder import RECORD, Review
from s3cas.review.outcome import Outcome
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.catalogue import Catalogue
from s3cas.writers.xmi import XmiWriter

log = logging.getLogger(__name__)

_WRITTEN = "gold.json"


def write_gold(
    folder: str | Path,
    output: str | Path,
    *,
    min_reviewers: int | None = None,
    by_type: bool = False,
) -> dict[str, Any]:
    """Write the terms that were adjudicated, or agreed by `min_reviewers` (default: by all)."""
    outcome, target = Outcome(folder), Path(output)
    review, settlement = outcome.review, outcome.settle(min_reviewers, by_type)
    inside = [review.folder / part for part in ("source", "reviewers", "conflicts")]
    if any(map(target.resolve().is_relative_to, map(Path.resolve, inside))):
        raise S3casError(f"{target} is part of the review; choose another folder for the gold")
    labels: defaultdict[str, dict[Span, Reviewed]] = defaultdict(dict)
    for (name, _), (span, sense, status) in settlement.settled.items():
        if span:
            labels[name][span] = Reviewed(span, sense, status)
    if not labels:
        raise S3casError(
            f"nothing is settled yet: {settlement.waiting:,} terms wait for a reviewer and "
            f"{len(settlement.conflicts):,} are in conflict. See `s3cas review agreement`, and "
            "--min-reviewers"
        )
    senses = [label.sense for each in labels.values() for label in each.values()]
    vocabulary = open_vocabulary(review.settings["vocabulary"])
    known = _known(review, vocabulary, {sense.id for sense in senses if sense.id})
    codes = _codes(vocabulary, known)
    files, mappings, written = {}, 0, _written_before(review)
    for name in review.notes:
        path = target / f"{name}.xmi"
        is_own = path.is_file() and checksum(path.read_bytes()) in written
        # A note with nothing settled is written only to replace gold that no longer holds.
        if name not in labels and not is_own:
            continue
        chosen = {
            span: label._replace(
                sense=known.get(label.sense.id, label.sense), codes=codes.get(label.sense.id, ())
            )
            for span, label in labels.get(name, {}).items()
        }
        try:
            cas = _gold(review.source(name), chosen)
        except S3casError as error:
            outcome.problems.append(explain(error))
            log.error(outcome.problems[-1])
            continue
        if path.exists() and not is_own:
            _check_nothing_is_lost(path, cas)
        files[name], mappings = to_xmi(cas), mappings + len(chosen)
    with as_private_as([review.folder / RECORD], target):
        # The checksums go first, so that a kill cannot make our own gold look like another's.
        checksums = sorted(written.union(map(checksum, files.values())))
        write_file(review.folder, _WRITTEN, json.dumps(checksums).encode())
        make_folder(target)
        writer = XmiWriter(target, [review.folder / "source" / FILE_NAME])
        for name, xmi in files.items():
            writer.write(Document("", name=name), xmi)
    counts = {"documents": len(files), "mappings": mappings}
    return counts | settlement.counts() | {"problems": outcome.problems}


def _gold(cas: Cas, chosen: dict[Span, Reviewed]) -> Cas:
    for earlier in select(cas, "Mapping"):
        if (earlier.begin, earlier.end) in chosen:
            cas.remove(earlier)
    add_reviewed(cas, [chosen[span] for span in sorted(chosen)])
    return cas


def _check_nothing_is_lost(path: Path, cas: Cas) -> None:
    """Refuse to replace a file whose reviewed Mappings the new gold does not all have."""
    with blaming(path):
        [document] = read(path)
        if lost := _reviewed(document.to_cas()) - _reviewed(cas):
            raise S3casError(
                f"holds {plural(len(lost), 'reviewed Mapping')} that this review did not write "
                "and would replace; choose another folder for its gold"
            )


def _reviewed(cas: Cas) -> set[tuple[Any, ...]]:
    return {
        (each.begin, each.get_covered_text(), each.conceptId, each.semanticType, _status(each))
        for each in select(cas, "Mention")
        if is_reviewed(each)
    }


def _status(mention: Structure) -> str | None:
    """The status that a person gave, which must not be lost. The pipeline's own may be."""
    return status_of(mention) if has_reviewed_assertion(mention) else None


def _written_before(review: Review) -> set[str]:
    """The checksums of the gold files that this review has written, wherever they lie now."""
    try:
        return set(json.loads((review.folder / _WRITTEN).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()


def _known(
    review: Review, vocabulary: Vocabulary | None, wanted: set[str]
) -> dict[str | None, Sense]:
    """The full record of each chosen id: from the rivals or, if it was typed, the vocabulary."""
    known = {
        rival.id: rival
        for note in review.notes.values()
        for question in note.questions.values()
        for rival in question.rivals
    }
    if vocabulary:
        catalogue = Catalogue(vocabulary.stored)
        for typed in wanted - known.keys():
            # A bare number could be the code of anything, so a code needs its system.
            for concept in map(catalogue.read, catalogue.identify(typed)):
                if typed in (concept.id, concept.cui, *concept.other_ids, *concept.codes):
                    known.setdefault(typed, as_sense(concept))
    if missing := wanted - known.keys():
        log.warning(
            f"{len(missing):,} typed concept ids are not in the vocabulary, and stay as typed"
        )
    return known


def _codes(
    vocabulary: Vocabulary | None, known: dict[str | None, Sense]
) -> dict[str | None, Sequence[str]]:
    """The standard codes of each known id, where the review's vocabulary is still at hand."""
    if vocabulary is None:
        return {}
    concepts = {key: vocabulary.concept(sense.id) for key, sense in known.items() if sense.id}
    return {key: concept.codes for key, concept in concepts.items() if concept}
