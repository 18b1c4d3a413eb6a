"""Training the model: from nothing, as the recipe does, or onwards from a trained one."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion import network as net
from s3cas.assertion.evidence import Evidence, Note, Section, gather
from s3cas.assertion.natures import SORTS, Nature
from s3cas.assertion.network import Network, Part
from s3cas.assertion.readings import READINGS, STATUS_OF, by_rules, is_answered
from s3cas.assertion.scope import Clause
from s3cas.framework.store import Array
from s3cas.neural.backend import Weights

_VECTOR, _STATE, _HIDDEN = 32, 40, 96
_LENGTHS = (12, 24, 48, net.LONGEST)
_WORDS_IN_BATCH, _MENTIONS_IN_BATCH = 1152, 256
# Shares that are hidden in training, so that the model leans on no single sort of evidence.
_WORD_DROPOUT, _MENTION_WORD_DROPOUT, _MARK_DROPOUT, _RULE_DROPOUT = 0.08, 0.5, 0.15, 0.3
_UNIT_DROPOUT = 0.15
_LEAST_HELD_OUT = 100


class Lesson(NamedTuple):
    """A note, and for some of its mentions, by number, the readings that may be right."""

    note: Note
    readings: Mapping[int, Collection[str]]
    weight: float = 1.0

    def to_json(self) -> str:
        return json.dumps([self.note, list(self.readings.items())])

    @classmethod
    def from_json(cls, line: str) -> "Lesson":
        (text, begins, ends, natures, sentences, sections), readings = json.loads(line)
        natures, sections = map(Nature._make, natures), map(Section._make, sections)
        note = Note(text, begins, ends, list(natures), list(map(tuple, sentences)), list(sections))
        return cls(note, dict(readings))


class Example(NamedTuple):
    """A sentence with its labelled mentions, or one mention of a sentence that is not read."""

    clause: Clause | None
    natures: Sequence[Nature]
    labelled: dict[int, tuple[Evidence, Collection[str]]]
    """By the mention's place in the sentence."""
    weight: float


def examples_of(
    lessons: Iterable[Lesson], cues: c.Cues, every_sentence: bool = False
) -> list[Example]:
    examples = []
    for note, readings, weight in lessons:
        evidence, clauses = gather(note, cues, every_sentence)
        left = dict(readings)
        for first, clause in clauses:
            numbers = range(first, first + len(clause.firsts))
            labelled = {k - first: (evidence[k], left.pop(k)) for k in numbers if k in left}
            if labelled:
                examples.append(
                    Example(clause, note.natures[first : numbers.stop], labelled, weight)
                )
        examples += [Example(None, (), {0: (evidence[k], left[k])}, weight) for k in left]
    return examples


def untrained(examples: Sequence[Example], least: int, seed: int = 0) -> Network:
    """A network with random weights, for the words that `least` of these sentences have."""
    places = [*product(c.KINDS, c.POSITIONS), *(("", role) for role in c.GRAMMAR)]
    features = [
        "",
        *(f"ending {ending}" for ending in net.ENDINGS),
        *(f"sort {sort}" for sort in SORTS),
        *(name for role in places for name in net.role_features([role])),
        *sorted(set(map(net.word_feature, frequent_words(examples, least)))),
    ]
    seen = (evidence for each in examples for evidence, _ in each.labelled.values())
    facts = sorted({name for evidence in set(seen) for name in net.fact_features(evidence)})
    random = np.random.default_rng(seed)

    def drawn(scale: float, *shape: int) -> Array:
        return random.normal(0, scale, shape).astype(np.float32)

    weights = {
        "vectors": drawn(0.3, len(features), _VECTOR),
        "entry": drawn(_VECTOR**-0.5, 2, _VECTOR, 4 * _STATE),
        "loop": drawn(0.5 * _STATE**-0.5, 2, _STATE, 4 * _STATE),
        "bias": np.zeros((2, 1, 4 * _STATE), np.float32),
        "states": drawn((4 * _STATE) ** -0.5, 4 * _STATE, _HIDDEN),
        "facts": drawn(0.1, len(facts), _HIDDEN),
        "output": drawn(_HIDDEN**-0.5, _HIDDEN, len(READINGS)),
    }
    weights["vectors"][0] = 0
    weights["bias"][..., _STATE : 2 * _STATE] = 0.7  # The forget gates start open.
    return Network(
        features, facts, weights, {"temperature": 1.0, "rule_bonus": 0.0, "every_sentence": False}
    )


def frequent_words(examples: Sequence[Example], least: int) -> list[str]:
    """The words that at least `least` of the sentences have outside their mentions.

    A medical term says little about scope, and a model that knew it would learn it by heart.
    """
    counts = Counter[str]()
    for clause in (each.clause for each in examples if each.clause):
        inside = {
            place
            for span in zip(clause.firsts, clause.stops, strict=True)
            for place in range(*span)
        }
        counts.update({word for place, word in enumerate(clause.words) if place not in inside})
    return [word for word, count in counts.items() if count >= least]


def fit(
    network: Network,
    examples: Sequence[Example],
    epochs: int,
    rate: float,
    vector_rate: float,
    *,
    seed: int = 0,
    progress: bool = False,
) -> Network:
    """A network with the same features, trained on from these weights."""
    from s3cas.neural import descent

    def loss(weights: Weights, vectors: Array, data: Any) -> Array:
        lengths, places, is_read, facts, allowed, weight, kept = data
        from_sentence = net.score(descent.JAX, weights, vectors, lengths, places)
        hidden = (from_sentence * is_read[:, None] + facts @ weights["facts"]) * kept
        scores = net.decide(descent.JAX, weights, hidden)
        # A label may allow several readings, and asks only that together they be likely.
        losses = descent.logsumexp(scores, 1) - descent.logsumexp(scores + allowed, 1)
        return (losses * weight).sum()

    random = np.random.default_rng(seed)
    maker = _Batches(network, examples, random)
    plans = [plan for _ in range(epochs) for plan in maker.plan()]
    batches = (
        descent.Batch(
            rows,
            (*data, descent.dropout_mask((_MENTIONS_IN_BATCH, _HIDDEN), _UNIT_DROPOUT, random)),
        )
        for rows, data in map(maker.make, plans)
    )
    settings = descent.Settings(rate, vector_rate, weight_decay=0.02)
    weights = descent.minimise(loss, network.weights, batches, len(plans), settings, progress)
    return Network(network.features, network.facts, weights, network.settings)


class _Target(NamedTuple):
    facts: list[int]
    facts_without_rules: list[int]
    allowed: Array
    """0 for each reading that may be right, and a large negative number for the others."""
    weight: float


class _Batches:
    """Deals examples into batches of a few fixed shapes, with part of the evidence hidden."""

    def __init__(
        self, network: Network, examples: Sequence[Example], random: np.random.Generator
    ) -> None:
        self._network, self._random = network, random
        self._parts: list[tuple[Part, list[_Target]]] = []
        self._unread: list[_Target] = []
        for example in examples:
            targets = {k: self._target(*v, example.weight) for k, v in example.labelled.items()}
            if example.clause is None:
                self._unread += targets.values()
            for part in _labelled_parts(network, example):
                self._parts.append((part, [targets[number] for number, _, _ in part.mentions]))
        rows = {name: row for row, name in enumerate(network.features)}
        self._stand_ins = np.array(
            [
                rows[net.ending_feature(name)] if name.startswith("word ") else row
                for name, row in rows.items()
            ]
        )

    def _target(self, evidence: Evidence, readings: Collection[str], weight: float) -> _Target:
        outside = tuple(cue for cue in evidence.cues if cue.source != c.SENTENCE)
        facts = map(self._network.fact_rows, (evidence, evidence._replace(cues=outside)))
        allowed = np.array([0 if each in readings else -1e4 for each in READINGS], np.float32)
        return _Target(next(facts), next(facts), allowed, weight)

    def plan(self) -> list[tuple[int, list[int], list[int]]]:
        """One pass. For each batch: its length, and its sentences and unread mentions by number."""
        open_batches: dict[int, tuple[list[int], int]] = {}
        plans: list[tuple[int, list[int], list[int]]] = []
        for number in self._random.permutation(len(self._parts)).tolist():
            part, targets = self._parts[number]
            length = next(each for each in _LENGTHS if each * net.WIDTH >= len(part.rows))
            members, mentions = open_batches.get(length, ([], 0))
            is_full = len(members) == _WORDS_IN_BATCH // length
            if not members or is_full or mentions + len(targets) > _MENTIONS_IN_BATCH - 32:
                members, mentions = [], 0
                plans.append((length, members, []))
            members.append(number)
            open_batches[length] = members, mentions + len(targets)
        needed = -(-len(self._unread) // 32)
        plans += [(_LENGTHS[0], [], []) for _ in range(needed - len(plans))]
        for turn, number in enumerate(self._random.permutation(len(self._unread)).tolist()):
            plans[turn % len(plans)][2].append(number)
        return [plans[number] for number in self._random.permutation(len(plans))]

    def make(self, plan: tuple[int, list[int], list[int]]) -> tuple[Array, tuple[Array, ...]]:
        length, members, unread = plan
        parts = [self._parts[number][0] for number in members]
        rows, lengths, read_places = net.pad(parts, length, _WORDS_IN_BATCH // length)
        targets = [target for number in members for target in self._parts[number][1]]
        targets += [self._unread[number] for number in unread]
        size, random = _MENTIONS_IN_BATCH, self._random.random
        places = np.zeros((size, 3), np.int32)
        places[: len(read_places)] = read_places
        is_read = (np.arange(size) < len(read_places)).astype(np.float32)
        facts = np.zeros((size, len(self._network.facts)), np.float32)
        allowed, weight = np.zeros((size, len(READINGS)), np.float32), np.zeros(size, np.float32)
        for row, (target, draw) in enumerate(zip(targets, random(size).tolist(), strict=False)):
            facts[row, target.facts_without_rules if draw < _RULE_DROPOUT else target.facts] = 1
            allowed[row], weight[row] = target.allowed, target.weight
        words, marks = rows[..., 0], rows[..., 1]
        hidden = random(words.shape) < np.where(marks, _MENTION_WORD_DROPOUT, _WORD_DROPOUT)
        words[hidden] = self._stand_ins[words[hidden]]
        marks[:, random(marks.shape[1]) < _MARK_DROPOUT] = 0
        return rows, (lengths, places, is_read, facts, allowed, weight)


def _labelled_parts(network: Network, example: Example) -> Iterator[Part]:
    """The example's sentence as the network takes it, with its labelled mentions only."""
    for part in network.parts(example.clause, example.natures, 0) if example.clause else ():
        if mentions := [each for each in part.mentions if each[0] in example.labelled]:
            yield Part(part.rows, mentions[: net.LONGEST])


def calibrate(network: Network, held_out: Sequence[Example]) -> Network:
    """The network with confidences fitted to examples that it was not trained on.

    Too few of them leave the settings as they are.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax, logsumexp

    labelled: list[tuple[Evidence, Collection[str]]] = []
    parts = []
    for example in held_out:
        numbers = {place: len(labelled) + k for k, place in enumerate(example.labelled)}
        labelled += example.labelled.values()
        for part in _labelled_parts(network, example):
            parts.append(Part(part.rows, [(numbers[k], *span) for k, *span in part.mentions]))  # type: ignore[misc]
    if len(labelled) < _LEAST_HELD_OUT:
        return network
    statuses = [{STATUS_OF[each] for each in readings} for _, readings in labelled]
    right = np.array([[STATUS_OF[each] in given for each in READINGS] for given in statuses])
    answered = np.array([is_answered(evidence) for evidence, _ in labelled])
    scores = network.scores([evidence for evidence, _ in labelled], parts)

    agrees = net.agrees_with_rules([evidence for evidence, _ in labelled])

    def surprise(values: Array) -> float:
        temperature, bonus = values
        shares = logsumexp(
            log_softmax(scores.astype(float) / temperature + bonus * agrees, 1), 1, right
        )
        return -float(np.maximum(shares, -20)[~answered].sum())

    by_form = [
        STATUS_OF[by_rules(evidence)] in given
        for (evidence, _), given in zip(labelled, statuses, strict=True)
        if is_answered(evidence)
    ]
    settings = dict(network.settings)
    # Where the model is unsure, the rules are often right, so their status gets a bonus.
    best = minimize(surprise, [1, 0.5], bounds=[(0.5, 4), (0, 2)]).x.round(3).tolist()
    settings["temperature"], settings["rule_bonus"] = best
    if len(by_form) >= 20:
        settings["rule_confidence"] = round((sum(by_form) + 1) / (len(by_form) + 2), 3)
    return Network(network.features, network.facts, network.weights, settings)
