"""The arithmetic that every evaluation shares."""


def ratio(part: float, whole: float) -> float:
    """`part` divided by `whole`, or 0 where there is nothing to count."""
    return part / whole if whole else 0.0


def ratio_or_none(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def f_score(precision: float, recall: float) -> float:
    return ratio(2 * precision * recall, precision + recall)
