"""The status of each mention in some notes, from the rules and, if there is one, the model."""

from itertools import compress, count
from typing import NamedTuple

import numpy as np

from s3cas.assertion.cues import Cues
from s3cas.assertion.evidence import Evidence, Gathered, gather
from s3cas.assertion.features import Features
from s3cas.assertion.network import IN_STATUS, Network
from s3cas.assertion.notes import JoinedNotes
from s3cas.assertion.readings import (
    KINDS_BEHIND,
    READINGS,
    Verdict,
    by_rules,
    is_answered,
    meaningful,
    verdict,
)
from s3cas.framework.memo import memo

_HIGHEST_CONFIDENCE = 0.999
_NEEDS_CUE = np.array([bool(KINDS_BEHIND[reading]) for reading in READINGS])


@memo
def _ruled(evidence: Evidence) -> Verdict:
    return verdict(evidence, by_rules(evidence))


@memo
def _learned(choice: tuple[Evidence, int]) -> Verdict:
    """The verdict for the reading with this number."""
    return verdict(choice[0], READINGS[choice[1]])


class Assessed(NamedTuple):
    """The result for each mention of a batch."""

    verdicts: list[Verdict]
    confidences: list[float | None]
    categories: list[str | None]
    """Those of their sections."""


class Assessor:
    """Gives mentions their verdicts.

    `shipped` are the cues without a site's own, if it has any. Where the site's rules change what
    the cues say of a mention, they decide, since the model has never seen them.
    """

    def __init__(
        self, cues: Cues, network: Network | None = None, shipped: Cues | None = None
    ) -> None:
        self.cues, self._network, self._shipped = cues, network, shipped
        if network:
            self._features = Features(network.features, network.facts, cues)

    def assess(self, batch: JoinedNotes) -> Assessed:
        gathered = gather(batch, self.cues)
        evidence, network = gathered.evidence, self._network
        if not (network and evidence):
            ruled = list(map(_ruled, evidence))
            return Assessed(ruled, [None] * len(evidence), gathered.categories)
        result = self._by_model(network, gathered)
        answered = compress(count(), map(is_answered, evidence))
        for number in (*answered, *self._changed_by_site(gathered)):
            result.verdicts[number] = _ruled(evidence[number])
            result.confidences[number] = network.settings["rule_confidence"]
        return result

    def _by_model(self, network: Network, gathered: Gathered) -> Assessed:
        """The likeliest status of each mention, and within it the likeliest reading."""
        evidence, inputs = gathered.evidence, self._features.of(gathered)
        shares = network.probabilities(network.scores(inputs), inputs.facts)
        of_statuses = shares @ IN_STATUS
        statuses = of_statuses.argmax(1)
        chosen = (shares * IN_STATUS.T[statuses]).argmax(1)
        surest = of_statuses[np.arange(len(statuses)), statuses].astype(float)
        confidences = np.minimum(surest, _HIGHEST_CONFIDENCE).round(3).tolist()
        verdicts = list(map(_learned, zip(evidence, chosen.tolist(), strict=True)))
        for number in np.flatnonzero(_NEEDS_CUE[chosen]).tolist():
            if not verdicts[number].cue:
                reading = READINGS[chosen[number]]
                if nearest := gathered.scopes.nearest_cue(number, KINDS_BEHIND[reading]):
                    verdicts[number] = verdicts[number]._replace(cue=" ".join(nearest.split()))
        return Assessed(verdicts, confidences, gathered.categories)

    def _changed_by_site(self, gathered: Gathered) -> list[int]:
        if self._shipped is None:
            return []
        usual = gather(gathered.batch, self._shipped).evidence
        return [
            number
            for number, (ours, theirs) in enumerate(zip(usual, gathered.evidence, strict=True))
            if ours is not theirs and meaningful(ours).keys() != meaningful(theirs).keys()
        ]
