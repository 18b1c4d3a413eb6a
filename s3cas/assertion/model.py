"""The status of each mention in some notes, from the rules and, if there is one, the model."""

from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from s3cas.assertion.cues import Cues
from s3cas.assertion.evidence import Evidence, Gathered, Note, gather
from s3cas.assertion.network import IN_STATUS, Network, Part
from s3cas.assertion.readings import (
    KINDS_BEHIND,
    READINGS,
    Verdict,
    by_rules,
    is_answered,
    meaningful,
    verdict,
)
from s3cas.assertion.scope import Clause
from s3cas.framework.memo import memo

_HIGHEST_CONFIDENCE = 0.999


@memo
def _ruled(evidence: Evidence) -> Verdict:
    return verdict(evidence, by_rules(evidence))


@memo
def _learned(choice: tuple[Evidence, int]) -> Verdict:
    """The verdict for the reading with this number."""
    return verdict(choice[0], READINGS[choice[1]])


class Assessed(NamedTuple):
    """The result for each mention of one note."""

    verdicts: list[Verdict]
    confidences: list[float | None]


class Assessor:
    """Gives mentions their verdicts.

    `shipped` are the cues without a site's own, if it has any. Where the site's rules change what
    the cues say of a mention, they decide, since the model has never seen them.
    """

    def __init__(
        self, cues: Cues, network: Network | None = None, shipped: Cues | None = None
    ) -> None:
        self.cues, self.network, self._shipped = cues, network, shipped

    def assess(self, notes: Sequence[Note]) -> list[Assessed]:
        every_sentence = bool(self.network and self.network.settings["every_sentence"])
        gathered = [gather(note, self.cues, every_sentence) for note in notes]
        evidence = [each for found in gathered for each in found.evidence]
        confidences: list[float | None] = [None] * len(evidence)
        if self.network and evidence:
            verdicts, confidences = self._by_model(self.network, notes, gathered, evidence)
        else:
            verdicts = list(map(_ruled, evidence))
        results, start = [], 0
        for note in notes:
            stop = start + len(note.begins)
            results.append(Assessed(verdicts[start:stop], confidences[start:stop]))
            start = stop
        return results

    def _by_model(
        self,
        network: Network,
        notes: Sequence[Note],
        gathered: Sequence[Gathered],
        evidence: Sequence[Evidence],
    ) -> tuple[list[Verdict], list[float | None]]:
        parts, clauses = read_clauses(network, notes, gathered)
        shares = network.probabilities(evidence, parts)
        of_statuses = shares @ IN_STATUS
        chosen = (shares * IN_STATUS.T[of_statuses.argmax(1)]).argmax(1).tolist()
        surest = np.minimum(of_statuses.max(1).astype(float), _HIGHEST_CONFIDENCE)
        confidences: list[float | None] = surest.round(3).tolist()
        verdicts = list(map(_learned, zip(evidence, chosen, strict=True)))
        for number, (clause, place) in clauses.items():
            if not verdicts[number].cue and (kinds := KINDS_BEHIND[READINGS[chosen[number]]]):
                nearest = clause.nearest_cue(place, kinds, self.cues)
                verdicts[number] = verdict(evidence[number], READINGS[chosen[number]], nearest)
        answered = compress(count(), map(is_answered, evidence))
        for number in (*answered, *self._changed_by_site(notes, evidence)):
            verdicts[number] = _ruled(evidence[number])
            confidences[number] = network.settings["rule_confidence"]
        return verdicts, confidences

    def _changed_by_site(self, notes: Sequence[Note], evidence: Sequence[Evidence]) -> list[int]:
        if self._shipped is None:
            return []
        usual = [each for note in notes for each in gather(note, self._shipped).evidence]
        return [
            number
            for number, (ours, theirs) in enumerate(zip(usual, evidence, strict=True))
            if meaningful(ours).keys() != meaningful(theirs).keys()
        ]


def read_clauses(
    network: Network, notes: Sequence[Note], gathered: Sequence[Gathered]
) -> tuple[list[Part], dict[int, tuple[Clause, int]]]:
    """The sentences that the network reads, and for their mentions the sentence and place in it.

    Mentions are numbered through all the notes.
    """
    parts: list[Part] = []
    clauses: dict[int, tuple[Clause, int]] = {}
    start = 0
    for note, found in zip(notes, gathered, strict=True):
        for first, clause in found.clauses:
            size = len(clause.firsts)
            parts += network.parts(clause, note.natures[first : first + size], start + first)
            for place in range(size):
                clauses[start + first + place] = clause, place
        start += len(note.begins)
    return parts, clauses
