"""Fitting the CRF with CRFsuite, whose weights are then read out as plain arrays."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from s3cas.disorders import labels
from s3cas.disorders.crf import WINDOW, Weights
from s3cas.disorders.features import REACH, Features
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.errors import S3casError

L1, L2 = 0.05, 0.3


def fit_crf(
    examples: Iterable[tuple[Passage, list[Pieces]]],
    features: Features,
    shareable: Callable[[str], bool],
    iterations: int,
) -> Weights:
    """Learn from passages and their mentions in tokens, with the `shareable` features alone."""
    try:
        import pycrfsuite
    except ImportError:  # The plain install leaves it out where it would need a compiler.
        raise S3casError("this needs `pip install python-crfsuite`") from None
    numbers: dict[str, int] = {}

    # CRFsuite is given numbers, so that its scratch file holds no word of any note.
    @cache
    def attributes(feature: str, reach: int) -> list[tuple[int, bytes]]:
        if not shareable(feature):
            return []
        first = numbers.setdefault(feature, len(numbers)) * WINDOW + REACH
        return [(offset, b"%d" % (first + offset)) for offset in range(-reach, reach + 1)]

    @cache
    def of_word(word: str) -> list[tuple[int, bytes]]:
        return [each for feature in features.of_word(word) for each in attributes(*feature)]

    trainer = pycrfsuite.Trainer(verbose=False)
    for passage, spans in examples:
        tags = labels.encode(spans, len(passage.words))
        columns = features.of_passage(passage)
        for start, stop in pairwise(passage.bounds):
            items: list[list[bytes]] = [[] for _ in range(stop - start + 2 * REACH)]
            for place in range(start, stop):
                given = list(of_word(passage.words[place]))
                for name, reach, values in columns:
                    if values[place]:
                        given += attributes(f"{name}={values[place]}", reach)
                for offset, attribute in given:
                    items[place - start + REACH - offset].append(attribute)
            trainer.append(items[REACH:-REACH], tags[start:stop])
    trainer.set_params(
        {"c1": L1, "c2": L2, "max_iterations": iterations, "feature.possible_transitions": True}
    )
    with TemporaryDirectory() as scratch:
        trainer.train(path := str(Path(scratch, "crf")))
        try:
            with pycrfsuite.Tagger().open(path) as tagger:
                found = tagger.info()
        except ValueError:  # CRFsuite does not report a write that failed.
            raise S3casError(f"cannot write in {Path(scratch).parent}; is its disk full?") from None
    names = sorted({*found.labels, labels.OUTSIDE})
    states = np.zeros((len(numbers) * WINDOW, len(names)), np.float16)
    for (attribute, label), weight in found.state_features.items():
        states[int(attribute), names.index(label)] = weight
    transitions = np.zeros((len(names), len(names)), np.float32)
    for (one, other), weight in found.transitions.items():
        transitions[names.index(one), names.index(other)] = weight
    by_feature = states.reshape(-1, WINDOW, len(names))
    # In alphabetical order, as the order of first sight would spell out the notes.
    used = np.count_nonzero(by_feature, axis=(1, 2))
    kept = sorted(feature for feature, number in numbers.items() if used[number])
    return Weights(names, kept, by_feature[[numbers[each] for each in kept]], transitions)
