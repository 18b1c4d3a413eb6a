"""Labelled brackets, scored as Sekine and Collins's evalb scores them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.framework.annotations.trees import NULL, OUTER_LABELS, Tree
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming, read_list
from s3cas.framework.scores import ratio

SIDE_BY_SIDE = " "
"""The label of a node that only holds several trees together, and is no bracket."""
_VALUES = {"EQ_LABEL": 2, "EQ_WORD": 2, "DELETE_LABEL": 1, "DELETE_LABEL_FOR_LENGTH": 1}
_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")


@dataclass
class Parameters:
    """The settings of an evalb parameter file."""

    deleted: set[str] = field(default_factory=set)
    """A phrase with such a label is not counted, and a word with such a tag is taken out."""
    not_in_length: set[str] = field(default_factory=set)
    equal_labels: list[set[str]] = field(default_factory=list)
    equal_words: list[set[str]] = field(default_factory=list)
    labelled: bool = True
    cutoff: int = 40

    @classmethod
    def read(cls, path: str | Path | None) -> "Parameters":
        """Read a parameter file. The default is COLLINS.prm, with any outer bracket deleted."""
        if path is None:
            return cls({*OUTER_LABELS, NULL, ",", ":", "``", "''", "."}, {NULL}, [{"ADVP", "PRT"}])
        given: dict[str, list[list[str]]] = {key: [] for key in (*_VALUES, *_NUMBERS)}
        with blaming(path):
            for key, *values in map(str.split, read_list(Path(path))):
                if key not in given:
                    raise unknown("evalb parameter", key[:30], given)
                if key in _NUMBERS and not (values and values[0].isdecimal()):
                    raise S3casError(f"{key} needs a whole number")
                if len(values) < _VALUES.get(key, 1):
                    raise S3casError(f"{key} needs {'two values' if 'EQ' in key else 'a label'}")
                given[key].append(values)
        numbers = {key: int(values[0]) for key in _NUMBERS for values in given[key]}
        return cls(
            {values[0] for values in given["DELETE_LABEL"]},
            {values[0] for values in given["DELETE_LABEL_FOR_LENGTH"]},
            [set(values[:2]) for values in given["EQ_LABEL"]],
            [set(values[:2]) for values in given["EQ_WORD"]],
            bool(numbers.get("LABELED", 1)),
            numbers.get("CUTOFF_LEN", 40),
        )


class _Bracketing(NamedTuple):
    """A tree as evalb sees it: the words that count, and the labels over each span of them."""

    leaves: list[Tree]
    labels: dict[tuple[int, int], list[str]]


def score(pairs: Iterable[tuple[Tree, Tree]], parameters: Parameters) -> dict[str, Any]:
    """evalb's figures for pairs of gold and test trees.

    `short` holds the same figures for the sentences up to the cut-off length.
    """
    everything, short, mismatched = Counter[str](), Counter[str](), []
    for number, (gold, test) in enumerate(pairs, 1):
        counts = _compare(_bracketing(gold, parameters), _bracketing(test, parameters), parameters)
        everything.update(counts, sentences=1)
        length = sum(leaf.label not in parameters.not_in_length for leaf in gold.leaves())
        if length <= parameters.cutoff:
            short.update(counts, sentences=1)
        if "errors" in counts:
            mismatched.append(number)
    return {
        **_figures(everything),
        "short": {"cutoff": parameters.cutoff, **_figures(short)},
        "mismatched": mismatched,
    }


def precision_recall(matched: int, gold: int, found: int) -> dict[str, float]:
    return {
        "precision": ratio(matched, found),
        "recall": ratio(matched, gold),
        "f1": ratio(2 * matched, gold + found),
    }


def _bracketing(tree: Tree, parameters: Parameters) -> _Bracketing:
    found = _Bracketing([], {})

    def visit(node: Tree) -> None:
        if node.word is not None:
            if node.label not in parameters.deleted:
                found.leaves.append(node)
            return
        start = len(found.leaves)
        for child in node.children:
            visit(child)
        is_counted = node.label != SIDE_BY_SIDE and node.category not in parameters.deleted
        if is_counted and start < len(found.leaves):
            found.labels.setdefault((start, len(found.leaves)), []).append(node.category)

    visit(tree)
    return found


def _compare(gold: _Bracketing, test: _Bracketing, parameters: Parameters) -> dict[str, int]:
    """The counts that one sentence adds to the totals."""
    if not test.leaves:
        return {"skipped": 1}
    words = list(zip(gold.leaves, test.leaves, strict=False))
    if len(gold.leaves) != len(test.leaves) or not all(
        _equal(ours.word, theirs.word, parameters.equal_words) for ours, theirs in words
    ):
        return {"errors": 1}
    matched = crossing = 0
    for (start, end), labels in test.labels.items():
        unmatched = list(gold.labels.get((start, end), ()))
        if not unmatched and any(
            a < start < b < end or start < a < end < b for a, b in gold.labels
        ):
            crossing += len(labels)
        for label in labels:
            for other in unmatched:
                if not parameters.labelled or _equal(label, other, parameters.equal_labels):
                    unmatched.remove(other)
                    matched += 1
                    break
    in_gold, in_test = (sum(map(len, each.labels.values())) for each in (gold, test))
    return {
        "valid": 1,
        "matched": matched,
        "gold": in_gold,
        "test": in_test,
        "complete": matched == in_gold == in_test,
        "crossing": crossing,
        "no_crossing": crossing == 0,
        "few_crossing": crossing <= 2,
        "words": len(words),
        "tags": sum(_equal(a.label, b.label, parameters.equal_labels) for a, b in words),
    }


def _equal(one: str | None, other: str | None, equivalent: list[set[str]]) -> bool:
    return one == other or {one, other} in equivalent


def _figures(counts: Counter[str]) -> dict[str, float]:
    valid = max(counts["valid"], 1)
    return {
        **{key: counts[key] for key in ("sentences", "errors", "skipped", "valid")},
        **precision_recall(counts["matched"], counts["gold"], counts["test"]),
        "complete_match": counts["complete"] / valid,
        "average_crossing": counts["crossing"] / valid,
        "no_crossing": counts["no_crossing"] / valid,
        "two_or_less_crossing": counts["few_crossing"] / valid,
        "tagging_accuracy": ratio(counts["tags"], counts["words"]),
    }
