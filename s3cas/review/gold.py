"""`s3cas review gold`: what the reviewers settled, as XMI with reviewed Mappings."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Any

from s3cas.external.annotation_tools.marks import Sense, add_reviewed
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.store import MANIFEST
from s3cas.framework.typesystem import FILE_NAME
from s3cas.review.folder import Review
from s3cas.review.outcome import Outcome
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import main_type
from s3cas.writers.xmi import XmiWriter

log = logging.getLogger(__name__)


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
    labels: defaultdict[str, dict[Span, Sense]] = defaultdict(dict)
    for (name, _), (span, sense) in settlement.settled.items():
        if span:
            labels[name][span] = sense
    if not labels:
        raise S3casError(
            f"nothing is settled yet: {settlement.waiting:,} terms wait for a reviewer and "
            f"{len(settlement.conflicts):,} are in conflict. See `s3cas review agreement`, and "
            "--min-reviewers"
        )
    known = _known(review, {s.id for each in labels.values() for s in each.values() if s.id})
    target.mkdir(parents=True, exist_ok=True)
    writer, written, mappings = XmiWriter(target, [review.folder / "source" / FILE_NAME]), 0, 0
    for name in review.notes:
        # A note with nothing settled is written only to replace gold that no longer holds.
        if name not in labels and not (target / f"{name}.xmi").exists():
            continue
        try:
            cas, chosen = review.source(name), labels.get(name, {})
            for earlier in select(cas, "Mapping"):
                if (earlier.begin, earlier.end) in chosen:
                    cas.remove(earlier)
            add_reviewed(cas, [(span, known.get(s.id, s)) for span, s in sorted(chosen.items())])
            writer.write(Document("", name=name), to_xmi(cas))
            written, mappings = written + 1, mappings + len(chosen)
        except S3casError as error:
            outcome.problems.append(explain(error))
            log.error(outcome.problems[-1])
    counts = {"documents": written, "mappings": mappings}
    return counts | settlement.counts() | {"problems": outcome.problems}


def _known(review: Review, wanted: set[str]) -> dict[str | None, Sense]:
    """The full record of each chosen id: from the rivals or, if it was typed, the vocabulary."""
    known = {
        rival.id: rival
        for note in review.notes.values()
        for question in note.questions.values()
        for rival in question.rivals
    }
    missing, folder = wanted - known.keys(), review.settings["vocabulary"]
    if missing and folder and Path(folder, MANIFEST).exists():
        for each in Vocabulary.open(Path(folder)).concepts():
            if typed := missing & {each.id, each.cui}:
                sense = Sense(
                    each.id, each.name, main_type(each.types), each.coding_scheme, each.cui
                )
                known |= dict.fromkeys(typed, sense)
                if not (missing := missing - typed):
                    break
    if missing:
        log.warning(
            f"{len(missing):,} typed concept ids are not in the vocabulary, and stay as typed"
        )
    return known
