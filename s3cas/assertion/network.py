"""The learned model: an LSTM reads a sentence both ways, and a small layer weighs what it read
at a mention together with the other evidence.

Not every sentence is read; see `Gathered.clauses`. The mentions of the others are judged by the
other evidence alone, in training too.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion import natures as n
from s3cas.assertion.evidence import Evidence
from s3cas.assertion.readings import READINGS, STATUS_OF, by_rules
from s3cas.assertion.scope import Clause
from s3cas.framework.annotations.mentions import POSSIBLE, STATUSES
from s3cas.framework.hashing import text_hash
from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model
from s3cas.neural.backend import NUMPY, Backend, Weights
from s3cas.neural.lstm import bidirectional_lstm

KIND, VERSION = "assertion model", 1
WEIGHTS = ("vectors", "entry", "loop", "bias", "states", "facts", "output")
LONGEST = 96
"""Words that are read at a time. A longer sentence is read in parts."""
ROLES_PER_WORD = 3
WIDTH = 2 + ROLES_PER_WORD
"""The features of a word: itself, the sort of mention that it is in, and its phrase's roles."""
ENDINGS = ("ed", "ing", "ly", "s", "al", "ic", "ion", "")
_UNMARKED = (n.NEITHER, n.TEST, n.DEVICE)
"""Finders differ most in these sorts, so the sentence is read the same with or without them."""
_WORDS_IN_BATCH, _BUCKETS = 4000, 4096
IN_STATUS = np.array([[STATUS_OF[r] == status for status in STATUSES] for r in READINGS], "f4")


def word_feature(word: str) -> str:
    return f"word {'9' if word.isdigit() and word != '0' else word}"


def ending_feature(word: str) -> str:
    """What stands for a word that the model does not know."""
    return f"ending {next(filter(word.endswith, ENDINGS))}"


def bucket_feature(word: str) -> str:
    """What stands for a word that a site taught. Many words share it, so it gives none away."""
    return f"{ending_feature(word)} bucket {text_hash(word) % _BUCKETS}"


def role_features(roles: Sequence[c.Role]) -> list[str]:
    ranked = sorted(roles, key=lambda role: (not role[0] or role[1] == c.STOP, role))
    return [f"role {kind} {position}" for kind, position in ranked[:ROLES_PER_WORD]]


def fact_features(evidence: Evidence) -> list[str]:
    """A mention's evidence as names of features."""
    sort, course = evidence.nature
    facts = ["bias", f"sort {sort}", f"course {course}", f"rules {by_rules(evidence)}"]
    facts += [f"{cue.source} {cue.kind}" for cue in evidence.cues]
    return [*dict.fromkeys(facts), f"section {evidence.section}"]


def agrees_with_rules(evidence: Sequence[Evidence]) -> Array:
    """For each mention and reading, 1 if the reading has the status that the rules give."""
    return IN_STATUS.T[list(map(_status_by_rules, evidence))]


@memo
def _status_by_rules(evidence: Evidence) -> int:
    return STATUSES.index(STATUS_OF[by_rules(evidence)])


class Part(NamedTuple):
    """A sentence, or a part of a long one, as the network takes it."""

    rows: list[int]
    """For each word, `WIDTH` rows of the table of vectors."""
    mentions: list[tuple[int, int, int]]
    """Each mention's number, and the places of its first and last word."""


def score(
    backend: Backend, weights: Weights, vectors: Array, lengths: Array, places: Array
) -> Array:
    """What the sentences add to each mention's hidden layer.

    `vectors` is indexed by place and sentence. `places` has a row for each mention: its sentence,
    first word and last word.
    """
    states = bidirectional_lstm(
        backend, vectors, lengths, weights["entry"], weights["loop"], weights["bias"]
    )
    sentence, first, last = places.T
    both = backend.xp.concatenate([states[first, sentence], states[last, sentence]], axis=1)
    return both @ weights["states"]


def decide(backend: Backend, weights: Weights, hidden: Array) -> Array:
    """The score of each reading, from the sum of what the sentence and the facts give."""
    return backend.relu(hidden) @ weights["output"]


def pad(parts: Sequence[Part], length: int, count: int) -> tuple[Array, Array, Array]:
    """The arguments of `score` for some parts, but with rows of the table in place of vectors."""
    rows = np.zeros((count, length * WIDTH), np.int32)
    lengths = np.zeros(count, np.int32)
    for number, part in enumerate(parts):
        rows[number, : len(part.rows)] = part.rows
        lengths[number] = len(part.rows) // WIDTH
    places = [(k, first, last) for k, part in enumerate(parts) for _, first, last in part.mentions]
    by_place = rows.reshape(count, length, WIDTH).transpose(1, 0, 2)
    return by_place, lengths, np.array(places, np.int32).reshape(-1, 3)


class Network:
    """A model's features and weights.

    `settings` holds `temperature` and `rule_bonus`, which calibrate the probabilities,
    `rule_confidence`, the
    share of answers in forms that were right, and `every_sentence`, which says that
    all sentences are read.
    """

    def __init__(
        self,
        features: Sequence[str],
        facts: Sequence[str],
        weights: Weights,
        settings: Mapping[str, Any],
    ) -> None:
        self.features, self.facts, self.weights, self.settings = features, facts, weights, settings
        self._rows = {name: row for row, name in enumerate(features)}
        self._fact_rows = {name: row for row, name in enumerate(facts)}
        self._word_row = memo(self._find_word_row)
        self._role_rows = memo(self._find_role_rows)
        self._fact_vector = memo(self._sum_facts)

    @classmethod
    def open(cls, folder: Path) -> tuple["Network", Stored]:
        stored = open_model(folder, KIND, VERSION)
        weights = {name: stored.array(name).astype(np.float32) for name in WEIGHTS}
        names = stored.lines("feature_names"), stored.lines("fact_names")
        return cls(*names, weights, stored.manifest["settings"]), stored

    def save(self, folder: Path, trained_on: Mapping[str, Any], rehearsal: Sequence[str]) -> None:
        """`rehearsal` holds invented sentences, which adapting repeats so as not to forget."""
        arrays = {name: self.weights[name].astype(np.float16) for name in WEIGHTS}
        names = {"feature_names": pack_lines(self.features), "fact_names": pack_lines(self.facts)}
        names["rehearsal"] = pack_lines(rehearsal)
        details = {"settings": self.settings, "trained_on": trained_on}
        save_model(folder, KIND, VERSION, details, arrays | names, compressed=["rehearsal"])

    def parts(self, clause: Clause, natures: Sequence[n.Nature], first_number: int) -> list[Part]:
        """A sentence's features. `natures` are its mentions', which count from `first_number`."""
        if not (count := len(clause.words)):
            return []
        rows = [0] * (count * WIDTH)
        rows[::WIDTH] = map(self._word_row, clause.words)
        for first, stop, roles in clause.phrases.values():
            found = self._role_rows(tuple(roles))
            for start in range(first * WIDTH + 2, stop * WIDTH, WIDTH):
                rows[start : start + len(found)] = found
        mentions = []
        for number, (first, stop) in enumerate(zip(clause.firsts, clause.stops, strict=True)):
            first = min(first, count - 1)
            stop = min(max(stop, first + 1), first - first % LONGEST + LONGEST)
            mentions.append((first_number + number, first, stop - 1))
            if (sort := natures[number].sort) not in _UNMARKED:
                marks = [self._rows[f"sort {sort}"]] * (stop - first)
                rows[first * WIDTH + 1 : stop * WIDTH : WIDTH] = marks
        if count <= LONGEST:
            return [Part(rows, mentions)]
        parts = [
            Part(rows[start * WIDTH : (start + LONGEST) * WIDTH], [])
            for start in range(0, count, LONGEST)
        ]
        for number, first, last in mentions:
            parts[first // LONGEST].mentions.append((number, first % LONGEST, last % LONGEST))
        return [part for part in parts if part.mentions]

    def fact_rows(self, evidence: Evidence) -> list[int]:
        rows = self._fact_rows
        return [rows[name] for name in fact_features(evidence) if name in rows]

    def probabilities(self, evidence: Sequence[Evidence], parts: Sequence[Part]) -> Array:
        """For each mention, the probability of each reading."""
        scores = self.scores(evidence, parts) / self.settings["temperature"]
        scores += self.settings["rule_bonus"] * agrees_with_rules(evidence)
        shares = np.exp(scores - scores.max(1, keepdims=True))
        return shares / shares.sum(1, keepdims=True)

    def scores(self, evidence: Sequence[Evidence], parts: Sequence[Part]) -> Array:
        hidden = np.array(list(map(self._fact_vector, evidence)))
        # Sentences of like length are read together, so that little of the work is padding.
        ordered, start = sorted(parts, key=lambda part: -len(part.rows)), 0
        while start < len(ordered):
            length = len(ordered[start].rows) // WIDTH
            batch = _cut_at_half(ordered[start : start + max(_WORDS_IN_BATCH // length, 1)])
            rows, lengths, places = pad(batch, length, len(batch))
            table = self.weights["vectors"]
            vectors = sum(table.take(rows[..., column], axis=0) for column in range(WIDTH))
            numbers = [number for part in batch for number, _, _ in part.mentions]
            hidden[numbers] += score(NUMPY, self.weights, vectors, lengths, places)  # type: ignore[arg-type]
            start += len(batch)
        scores = decide(NUMPY, self.weights, hidden)
        scores[[each.nature.sort == n.DRUG for each in evidence], READINGS.index(POSSIBLE)] = -1e4
        return scores

    def _find_word_row(self, word: str) -> int:
        known = self._rows.get(word_feature(word)) or self._rows.get(bucket_feature(word))
        return known or self._rows[ending_feature(word)]

    def _find_role_rows(self, roles: tuple[c.Role, ...]) -> list[int]:
        return [self._rows.get(name, 0) for name in role_features(roles)]

    def _sum_facts(self, evidence: Evidence) -> Array:
        return self.weights["facts"][self.fact_rows(evidence)].sum(0)


def _cut_at_half(batch: Sequence[Part]) -> Sequence[Part]:
    """Leave the parts that are under half the first one's length to the next batch, if that saves
    more padding than another pass of the LSTM costs."""
    long = sum(2 * len(part.rows) > len(batch[0].rows) for part in batch)
    return batch[:long] if len(batch) - long > 12 else batch
