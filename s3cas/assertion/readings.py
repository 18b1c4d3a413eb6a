"""The ways to read a mention, and the reading that the rules alone give.

A reading is a status, told a little more finely so that the flags follow from it.
"""

from typing import NamedTuple

from s3cas.assertion import cues as c
from s3cas.assertion import natures as n
from s3cas.assertion.evidence import Evidence
from s3cas.framework.annotations import mentions as m
from s3cas.framework.memo import memo

CHRONIC, RESOLVED, DONE = "chronic", "resolved", "done"
STATUS_OF = {
    m.PRESENT: m.PRESENT,
    CHRONIC: m.PRESENT,  # Told as history, and still there.
    m.PAST: m.PAST,
    RESOLVED: m.PAST,  # Said to have gone.
    DONE: m.PAST,  # A procedure or study of this episode of care.
    **{status: status for status in m.STATUSES[2:]},
}
READINGS = tuple(STATUS_OF)

_PROBLEMS = (n.DISEASE, n.SYMPTOM, n.UNKNOWN)
_ACTS = (n.PROCEDURE, n.STUDY)
_SORTS_REACHED = {
    c.UNCERTAIN: set(n.SORTS) - {n.DRUG},
    c.RISK: {*_PROBLEMS, n.NEITHER},
    c.RESOLVED: {*_PROBLEMS},
    c.STOPPED: {n.DRUG, n.PROCEDURE, n.DEVICE, n.UNKNOWN},
    c.CONSIDERED: {n.DRUG, n.DEVICE, n.TEST, *_ACTS},
    c.PLANNED: {n.TEST, *_ACTS},
    c.ALLERGY: {n.DRUG, n.DEVICE, n.UNKNOWN, n.NEITHER},
}
"""The kinds of cue that mean something for some sorts of mention only."""
_BY_PRIORITY = (
    (c.OTHER, m.OTHER),
    (c.FAMILY, m.FAMILY),
    (c.NEGATED, m.ABSENT),
    (c.ALLERGY, m.ALLERGY),
    (c.CONDITIONAL, m.HYPOTHETICAL),
    (c.RISK, m.HYPOTHETICAL),
    (c.STOPPED, m.PAST),
    (c.RESOLVED, RESOLVED),
    (c.CONSIDERED, m.HYPOTHETICAL),
    (c.PLANNED, m.HYPOTHETICAL),
    (c.UNCERTAIN, m.POSSIBLE),
)
KINDS_BEHIND = {
    reading: [kind for kind, given in _BY_PRIORITY if given == reading] for reading in READINGS
}
"""The kinds of cue that can be the reason for each reading."""
for _reading in (CHRONIC, m.PAST):
    KINDS_BEHIND[_reading].append(c.HISTORICAL)
_ASKING = (c.NEGATED, c.UNCERTAIN, c.CONDITIONAL, c.RISK)


class Verdict(NamedTuple):
    """A status, with the flags and the cue that go with it."""

    status: str
    negated: bool
    uncertain: bool
    historical: bool
    conditional: bool
    experiencer: str
    cue: str | None
    assessed: bool = True


def _meaningful(evidence: Evidence) -> dict[str, str]:
    """The kinds of cue that mean something for this mention, each with its words."""
    sort, course = evidence.nature
    if course == c.DENIAL:
        return {}
    cues = [
        cue
        for cue in evidence.cues
        # Everything in a list of allergies is about one, even the rash that a drug gave.
        if sort in _SORTS_REACHED.get(cue.kind, n.SORTS)
        or (cue.kind == c.ALLERGY and cue.source != c.SENTENCE)
    ]
    if is_answered(evidence):
        # The answer settles what the wording of the question, or of the instruction, left open.
        asking = (*_ASKING, c.PLANNED, c.CONSIDERED) if sort == n.TEST else _ASKING
        cues = [cue for cue in cues if cue.source == c.ANSWER or cue.kind not in asking]
    return {cue.kind: " ".join(cue.text.split()) for cue in cues}


def _is_answered(evidence: Evidence) -> bool:
    """Whether a box, an answer, a column or the name itself says outright what holds."""
    sort, course = evidence.nature
    return course == c.DENIAL or any(
        cue.source == c.ANSWER and sort in _SORTS_REACHED.get(cue.kind, n.SORTS)
        for cue in evidence.cues
    )


meaningful, is_answered = memo(_meaningful), memo(_is_answered)


def by_rules(evidence: Evidence) -> str:
    """The reading that the cues give, without the model."""
    kinds, (sort, course) = meaningful(evidence), evidence.nature
    for kind, reading in _BY_PRIORITY:
        if kind in kinds:
            return reading
    if c.HISTORICAL in kinds:
        if sort == n.DRUG or course == c.ONGOING:
            # Under the heading of a medical history, it is the treatment of a chronic disease.
            return m.PRESENT if _sources(evidence, c.HISTORICAL) == {c.SECTIONS} else m.PAST
        is_former = c.ANSWER in _sources(evidence, c.HISTORICAL) and course != c.CHRONIC
        return m.PAST if is_former or course == c.EPISODIC or sort in _ACTS else CHRONIC
    return DONE if sort in _ACTS and course != c.ONGOING else m.PRESENT


def _sources(evidence: Evidence, kind: str) -> set[str]:
    return {cue.source for cue in evidence.cues if cue.kind == kind}


def verdict(evidence: Evidence, reading: str) -> Verdict:
    """The features for a reading."""
    kinds, status = meaningful(evidence), STATUS_OF[reading]
    is_others = status in (m.FAMILY, m.OTHER)
    shown = set(KINDS_BEHIND[reading])
    if is_others:
        shown |= {c.NEGATED, c.UNCERTAIN} if c.NEGATED not in kinds else {c.NEGATED}
    elif status in (m.ABSENT, m.POSSIBLE) and not kinds.get(c.HISTORICAL, "")[-1:].isdigit():
        shown.add(c.HISTORICAL)  # "No history of", but not "no fever on May 5, 2020".
    held = [kind for kind in c.KINDS if kind in shown and kind in kinds]
    words = [kinds[kind] for kind in held]
    return Verdict(
        status,
        negated=reading in (m.ABSENT, RESOLVED) or c.NEGATED in held,
        uncertain=reading == m.POSSIBLE or c.UNCERTAIN in held,
        historical=reading in (CHRONIC, m.PAST) or c.HISTORICAL in held,
        conditional=reading in (m.HYPOTHETICAL, m.ALLERGY),
        experiencer=status if is_others else "patient",
        cue="; ".join(dict.fromkeys(words)) or None,
    )
