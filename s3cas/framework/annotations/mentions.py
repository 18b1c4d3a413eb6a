"""What readers, writers and scorers all need to know of a Mention."""

import re
from collections.abc import Sequence
from typing import Any

from s3cas.framework.cas import is_reviewed

FLAGS = ("negated", "uncertain", "historical", "conditional")
"""The features of an assertion that are true or false."""
NOT_PATIENT = "not_patient"
"""Labelled corpora have the experiencer as one more flag."""
DISORDERS = "DISO"
"""The `group` of a mention that a finder or a corpus marked as a disorder."""
PRESENT, PAST, ABSENT, POSSIBLE, HYPOTHETICAL, ALLERGY, FAMILY, OTHER = STATUSES = (
    "present",
    "past",
    "absent",
    "possible",
    "hypothetical",
    "allergy",
    "family",
    "other",
)
"""The values of `status`, which answers whether the patient has it."""
STATUS_SOURCES = ("status", "assessed", *FLAGS, "experiencer", "section", "cue")
"""The features that `stated_status` takes, in its order."""


def stated_status(row: Sequence[Any]) -> str | None:
    """The status of a mention with these `STATUS_SOURCES`, or None if it was not assessed.

    Other tools, labelled corpora and format 1 have flags only, so their status is derived.
    """
    status, assessed, negated, uncertain, historical, conditional, experiencer, section, cue = row
    if status or not assessed:
        return str(status) if status else None
    if experiencer not in (None, "patient"):
        return FAMILY if experiencer == FAMILY else OTHER
    if negated:
        return ABSENT
    if conditional:
        allergic = section == "allergies" or re.search("allerg|intoleran", (cue or "").lower())
        return ALLERGY if allergic else HYPOTHETICAL
    return POSSIBLE if uncertain else PAST if historical else PRESENT


def has_reviewed_assertion(mention: Any) -> bool:
    """Whether a person gave the status or flags. `assertion` fills in those that nobody gave."""
    given = mention.assessed or mention.status
    return bool(given) and is_reviewed(mention) and not mention.statusUnreviewed


def status_of(mention: Any) -> str | None:
    """`stated_status` for a Mention structure."""
    return stated_status([getattr(mention, name) for name in STATUS_SOURCES])
