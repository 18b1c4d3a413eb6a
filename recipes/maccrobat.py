"""MACCROBAT's case reports with their labelled spans. A quarter of `train` is the dev part."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import s3cas
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.hashing import text_hash
from s3cas.vocabulary.kinds import DRUG, PROBLEM, PROCEDURE, SITE

_KINDS = {
    "Sign_symptom": PROBLEM,
    "Disease_disorder": PROBLEM,
    "Medication": DRUG,
    "Diagnostic_procedure": PROCEDURE,
    "Therapeutic_procedure": PROCEDURE,
    "Biological_structure": SITE,
}


class Label(NamedTuple):
    pieces: Pieces
    name: str
    """The corpus's own class."""
    kind: str | None


def reports(data: Path, part: str) -> Iterator[tuple[str, list[Label]]]:
    """The texts and labels of `train`, `dev` or `test`."""
    for report in s3cas.read(data / "maccrobat" / ("test" if part == "test" else "train")):
        if part == "test" or (text_hash(report.id) % 4 == 0) == (part == "dev"):
            labels = [
                Label(each.pieces, each.type, _KINDS.get(each.type)) for each in report.labels
            ]
            yield report.text, labels
