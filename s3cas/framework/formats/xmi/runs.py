"""Writing a layer's plain features: its primitive values and its arrays of strings.

They are formatted a run of features at a time, since whole runs of values recur. Features that
were given as coded rows make runs of their own, and real numbers, which seldom recur, divide the
others. The arrays of strings come last, because they are child elements and so end the element.
The text is the same however the features are divided.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from s3cas.framework.annotations.features import primitive_kind
from s3cas.framework.annotations.layers import Layer
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.formats.xmi.values import FORMATTERS, STRINGS, Field, run_formatter

Names = tuple[str | None, ...]

_PLACING = ("uima.cas.AnnotationBase", "uima.tcas.Annotation")


class _Run(NamedTuple):
    names: list[str]
    source: Names | None
    """The names of the coded rows that hold all these features, if any do."""


class _Plan(NamedTuple):
    runs: list[tuple[_Run, Callable[[Iterable[Any]], list[str]]]]
    """Each run with its formatter."""
    others: list[Any]
    """The features that are not plain."""


def plain_features(layer: Layer, tag: str) -> tuple[list[str | Sequence[str]], list[Any]]:
    """The rest of each structure's element, as columns of text, and the features left unwritten."""
    coded = {each.names: each.rows for each in layer.coded_rows()}
    plan = _plan(id(layer.type), layer.type, tag, layer.filled(), tuple(coded))
    columns: list[str | Sequence[str]] = []
    for (names, source), format in plan.runs:
        if source:
            columns.append(format(coded[source]))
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
    kinds, written_names = {}, {each.name: feature_name(each) for each in features}
    for each in features:
        kind = STRINGS if inline_kind(cas_type, each) == "String" else primitive_kind(each)
        if kind == STRINGS or kind in FORMATTERS:
            kinds[each.name] = kind
    runs, planned = _divide(kinds, coded), []
    for run in runs:
        row = run.source or run.names
        fields = tuple(Field(row.index(n), written_names[n], kinds[n]) for n in run.names)
        planned.append((run, run_formatter(fields, len(row), tag if run is runs[-1] else None)))
    return _Plan(planned, [each for each in features if each.name not in kinds])


def _divide(kinds: dict[str, str], coded: Sequence[Names]) -> list[_Run]:
    """The runs for features of these kinds, of which some are in `coded` rows."""
    sources = {name: names for names in coded for name in names}
    strings = [name for name in kinds if kinds[name] == STRINGS]
    primitive = (name for name in kinds if kinds[name] != STRINGS)
    alike = groupby(primitive, lambda name: (sources.get(name), kinds[name] in ("Float", "Double")))
    runs = [_Run(list(names), source) for (source, _), names in alike]
    if strings:
        first, *others = set(map(sources.get, strings))
        source = None if others else first
        before = runs.pop().names if runs and runs[-1].source == source else []
        runs.append(_Run(before + strings, source))
    return runs
