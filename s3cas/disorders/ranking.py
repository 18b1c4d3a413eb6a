"""Learning DNorm's weights by pairwise ranking."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, permutations
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import SGDClassifier

from s3cas.disorders.lexicon import Bag, Lexicon, bag_of
from s3cas.disorders.normalizer import CUI_LESS, Learned, Normalizer, Vector

MIN_CUI_LESS = 5
"""How often a mention must be CUI-less to become a name of that answer, as in the paper."""
RATE, MARGIN, RIVALS = 0.05, 0.4, 5
MAX_EPOCHS, PATIENCE = 10, 2
SUBSTITUTE = 0.8
_BLOCK = 50
"""How many mentions are ranked before the weights change."""
_NEGLIGIBLE, _MIN_SHARE, _MAX_FILLERS = 0.01, 0.04, 12


class Example(NamedTuple):
    """A mention's text, with the ids of its gold concepts."""

    text: str
    concepts: tuple[str, ...]


def learn_ranking(
    lexicon: Lexicon,
    training: Sequence[Example],
    dev: Sequence[Example],
    shareable: Callable[[str], bool],
    overrule: bool,
    seed: int,
    epochs: int = MAX_EPOCHS,
) -> tuple[Learned, list[float]]:
    """What was learned at the epoch that did best on `dev`, and the accuracy of each epoch.

    A mention with a stem that is not `shareable` is left out. With `overrule`, a mention keeps
    its gold concept even if the vocabulary gives that name to another.
    """
    senses: defaultdict[Bag, Counter[tuple[str, ...]]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    for text, ids in _known(lexicon, training):
        counts.update(ids)
        if (bag := bag_of(text)) and all(map(shareable, bag)):
            senses[bag][ids] += 1
    answers = {bag: found.most_common(1)[0][0] for bag, found in senses.items()}
    names = {
        bag: ids
        for bag, ids in answers.items()
        if (ids != (CUI_LESS,) or senses[bag][ids] >= MIN_CUI_LESS)
        and (overrule or not lexicon.named(bag))
    }
    best = Learned({}, names, dict(counts))
    normalizer = Normalizer(lexicon, best)
    spelling = list(normalizer.number)
    history = [_accuracy(normalizer, checks := Counter(_known(lexicon, dev)))]
    normalizer.weights = _substitutes(lexicon)
    lessons = [(bag, normalizer.resolve(ids[0])) for bag, ids in answers.items() if len(ids) == 1]
    shuffler = random.Random(seed)
    while len(history) <= epochs and (not checks or len(history) - np.argmax(history) <= PATIENCE):
        shuffler.shuffle(lessons)
        for first in range(0, len(lessons), _BLOCK):
            _learn(normalizer, lessons[first : first + _BLOCK])
        weights = {
            spelling[row]: {spelling[c]: w for c, w in values.items() if abs(w) > _NEGLIGIBLE}
            for row, values in normalizer.weights.items()
        }
        learned = Learned(weights, names, best.counts)
        history.append(_accuracy(Normalizer(lexicon, learned), checks))
        if history[-1] > max(history[:-1]) or not checks:
            best = learned
    return best, history


def _substitutes(lexicon: Lexicon) -> dict[int, Vector]:
    """Weights for stems that stand for each other in synonyms, as `tumor` and `neoplasm` do.

    A training set is too small to show most of these.
    """
    pairs: Counter[tuple[int, ...]] = Counter()
    concepts: Counter[int] = Counter()
    for bags in lexicon.bags():
        concepts.update(set(chain.from_iterable(bags)))
        fillers = defaultdict(set)
        for bag in bags:
            for place, filler in enumerate(bag if len(bag) > 1 else ()):
                if lexicon.stems[filler].isalpha():
                    fillers[bag[:place] + bag[place + 1 :]].add(filler)
        few = (found for found in fillers.values() if len(found) < _MAX_FILLERS)
        pairs.update({pair for found in few for pair in permutations(found, 2)})
    weights: dict[int, Vector] = {}
    for (one, other), count in sorted(pairs.items()):
        if count > 1 and (share := count / (concepts[one] + 3)) > _MIN_SHARE:
            weights.setdefault(one, {})[other] = SUBSTITUTE * share**0.5
    return weights


def _known(lexicon: Lexicon, examples: Iterable[Example]) -> Iterable[Example]:
    """The examples whose concepts the lexicon has, under its own ids."""
    for text, ids in examples:
        numbers = [number for number in map(lexicon.resolve, ids) if number is not None]
        if ids == (CUI_LESS,):
            yield Example(text, ids)
        elif numbers and len(numbers) == len(ids):
            yield Example(text, tuple(lexicon.concept(number).id for number in numbers))


def _learn(normalizer: Normalizer, lessons: Sequence[tuple[Bag, int | None]]) -> None:
    """Change W so that each mention's own concept leads its rivals by the margin.

    This is a ranking SVM, whose features are pairs of a mention's stem and a name's stem.
    """
    mistakes = [each for bag, concept in lessons for each in _mistakes(normalizer, bag, concept)]
    if not mistakes:
        return
    # scikit-learn's hinge loss starts from weights of 0 and asks for a margin of 1. So it learns
    # the change to W, from examples that are divided by the margin that they lack. Weighing each
    # by the same amount keeps the size of its step.
    lacking = np.array([each.lacking for each in mistakes])
    pairs = DictVectorizer(sort=False)
    examples = pairs.fit_transform(
        {pair: value / each.lacking for pair, value in each.difference.items()} for each in mistakes
    )
    # SGDClassifier refuses the 64-bit indices that DictVectorizer may give.
    examples.indices, examples.indptr = np.int32(examples.indices), np.int32(examples.indptr)
    svm = SGDClassifier(
        loss="hinge",
        penalty=None,
        fit_intercept=False,
        learning_rate="constant",
        eta0=RATE,
        shuffle=False,
    )
    svm.partial_fit(examples, np.ones(len(mistakes)), classes=[-1, 1], sample_weight=lacking)
    for (row, column), change in zip(pairs.feature_names_, svm.coef_[0].tolist(), strict=True):
        weights = normalizer.weights.setdefault(row, {})
        weights[column] = weights.get(column, 0.0) + change


class _Mistake(NamedTuple):
    """A wrong concept's best name n⁻ that scores too close to the right concept's n⁺, or above."""

    difference: dict[tuple[int, int], float]
    """The cells of m(n⁺ − n⁻)ᵀ."""
    lacking: float
    """By how much the lead of n⁺ falls short of the margin."""


def _mistakes(normalizer: Normalizer, bag: Bag, concept: int | None) -> Iterator[_Mistake]:
    """The mistakes that the present weights make on one mention of `concept`."""
    if not (mention := normalizer.vector(bag)):
        return
    scores = normalizer.scores(mention)
    # The mention is itself a name by now, and there is nothing to learn from that match.
    if bag in normalizer.added:
        scores[normalizer.added[bag]] = -np.inf
    rows = np.flatnonzero(normalizer.owners == concept)
    if not len(rows) or scores[right := rows[scores[rows].argmax()]] == -np.inf:
        return
    for rival, wrong in normalizer.leaders(scores, RIVALS).items():
        lacking = MARGIN - float(scores[right] - scores[wrong])
        if rival != concept and lacking > 0:
            names = normalizer.name_vector(right)
            for stem, value in normalizer.name_vector(wrong).items():
                names[stem] = names.get(stem, 0.0) - value
            cells = {(a, b): mention[a] * names[b] for a in mention for b in names}
            yield _Mistake(cells, lacking)


def _accuracy(normalizer: Normalizer, examples: Counter[Example]) -> float:
    """The share of distinct mentions that are ranked rightly.

    Counting repeats would let a few frequent mentions decide when training stops.
    """
    right = sum(
        normalizer.rank(text).best in map(normalizer.resolve, ids) for text, ids in examples
    )
    return right / max(len(examples), 1)
