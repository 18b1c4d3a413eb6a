"""Writing a layer's plain features: its primitive values and its arrays of strings.

They are formatted a run of features at a time, since whole runs of values recur. Columns that
have codes are runs of their own, and real numbers, which seldom recur, divide the others. The run
with the arrays of strings comes last, because these are child elements and so end the element.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from s3cas.framework.annotations.features import primitive_kind
from s3cas.framework.annotations.layers import Layer
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.formats.xmi.values import FORMATTERS, STRINGS, run_formatter

Names = tuple[str | None, ...]

_PLACING = ("uima.cas.AnnotationBase", "uima.tcas.Annotation")


class _Plan(NamedTuple):
    runs: list[tuple[Any, Callable[[Iterable[Any]], list[str]]]]
    """The names of each run's features, and its formatter."""
    others: list[Any]
    """The features that are not plain."""


def plain_features(layer: Layer, tag: str) -> tuple[list[str | Sequence[str]], list[Any]]:
    """The rest of each structure's element, as columns of text, and the features left unwritten."""
    coded = {each.names: each.rows for each in layer.coded_rows()}
    plan = _plan(id(layer.type), layer.type, tag, layer.filled(), tuple(coded))
    columns: list[str | Sequence[str]] = []
    for names, format in plan.runs:
        if names in coded:
            columns.append(format(coded[names]))
        else:
            columns.append(format(layer.rows(*names) if len(names) > 1 else layer[names[0]]))
    return columns or ["/>\n"], plan.others


@lru_cache(maxsize=1024)
def _plan(
    _identity: int, cas_type: Any, tag: str, given: frozenset[str], coded: tuple[Names, ...]
) -> _Plan:
    """How to write a type of which only the features in `given` may have values."""
    features = [each for each in cas_type.all_features if each.domainType.name not in _PLACING]
    features = [each for each in features if each.name in given]
    plain: dict[str | None, tuple[str, str]] = {}
    for each in features:
        kind = STRINGS if inline_kind(cas_type, each) == "String" else primitive_kind(each)
        if kind == STRINGS or kind in FORMATTERS:
            plain[each.name] = feature_name(each), kind
    runs = _divide({name: kind for name, (_, kind) in plain.items()}, coded)
    formatters = [
        run_formatter(tuple(map(plain.get, run)), tag if run is runs[-1] else None) for run in runs
    ]
    others = [each for each in features if each.name not in plain]
    return _Plan(list(zip(runs, formatters, strict=True)), others)


def _divide(kinds: dict[str | None, str], coded: Sequence[Names]) -> list[Names]:
    """The runs for features of these kinds, of which some are in `coded` rows."""
    strings = {name for name, kind in kinds.items() if kind == STRINGS}
    whole = [names for names in coded if all(name in kinds for name in names if name)]
    first = [names for names in whole if strings.isdisjoint(names)]
    last = [names for names in whole if strings and strings.issubset(names)]
    taken = set(chain(*first, *last))
    rest = [name for name in kinds if name not in taken]
    primitive = (name for name in rest if name not in strings)
    runs = [(*run,) for _, run in groupby(primitive, lambda n: kinds[n] in ("Float", "Double"))]
    if strings and not last:
        runs[-1:] = [(*chain(*runs[-1:]), *(name for name in rest if name in strings))]
    return [*first, *runs, *last]
