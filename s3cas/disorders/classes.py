"""Which of a corpus's labels mean a disorder."""

import re
from pathlib import Path

from s3cas.vocabulary.semantic_types import GROUP

WORDS = Path(__file__).with_name("words")
DISORDER_TYPES = tuple(name for name, group in GROUP.items() if group == "DISO" and name != "fndg")
"""The eleven semantic types of the ShARe guidelines."""

_CLASS = re.compile(
    r".*(?:disease|disorder|symptom|problem).*|diso|modifier|compositemention|diagnosis|condition",
    re.IGNORECASE,
)


def is_disorder_label(label: str | None) -> bool:
    """Whether a semantic type, or a class such as `SpecificDisease` or `Sign_symptom`, is one."""
    return label in DISORDER_TYPES or _CLASS.fullmatch(label or "") is not None
