"""Suggestions for INCEpTION's external recommender, on whichever layer and feature it names."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from cassis import Cas

from s3cas.external.annotation_tools.offsets import Offsets
from s3cas.framework.annotations.entries import assertion
from s3cas.framework.annotations.foreign import DKPRO_SENTENCE, DKPRO_TOKEN
from s3cas.framework.annotations.mentions import FLAGS, status_of
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import Structure, offsets, select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.formats.delimited import column_key
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.pipeline import Pipeline
from s3cas.service.bodies import read_xmi
from s3cas.service.messages import PredictionRequest, Target
from s3cas.vocabulary.semantic_types import GROUP, TUI
from s3cas.writers.mappings import mentions

_PREDICTED = "inception_internal_predicted"


def _flag(feature: str) -> Callable[[Structure], Any]:
    return lambda mention: bool(getattr(mention, feature)) if mention.assessed else None


def _concept(mention: Structure) -> str | None:
    both = mention.name and mention.conceptId
    return f"{mention.name} ({mention.conceptId})" if both else mention.conceptId


LABELS: dict[str, Callable[[Structure], Any]] = {
    "concept": _concept,
    **{
        name: attrgetter(name)
        for name in ("conceptId", "codingScheme", "cui", "name", "semanticType", "confidence")
    },
    "choice": attrgetter("conceptId"),  # What `s3cas review` reads as an answer.
    "tui": lambda mention: TUI.get(mention.semanticType),
    "group": lambda mention: GROUP.get(mention.semanticType),
    "status": status_of,
    **{name: _flag(name) for name in FLAGS},
    "assertion": lambda mention: ", ".join(assertion(mention)) or None,
    "experiencer": lambda mention: mention.experiencer if mention.assessed else None,
    "section": attrgetter("section"),
}
"""What a suggestion can say of a mention. Where that is None, nothing is suggested."""


def predict(pipeline: Pipeline, request: PredictionRequest, label: str | None = None) -> str:
    """The request's XMI with the suggestions added, and nothing else changed."""
    target = request.metadata
    cas = read_xmi(pipeline, request.document.xmi, request.typeSystem)
    layer, feature = _layer(cas, target)
    value_of = _labeller(feature, label)
    anchor = _Anchors(cas, target)
    best: dict[tuple[Span, Any], Structure] = {}
    for mention in sorted(
        mentions(pipeline(Document(cas.sofa_string, verbatim=True))).structures(),
        key=_score,
        reverse=True,
    ):
        if (value := value_of(mention)) is not None and (span := anchor(mention)):
            best.setdefault((span, value), mention)
    for ((begin, end), value), mention in best.items():
        if feature.rangeType.name == "uima.cas.StringArray":
            value = feature.rangeType(elements=[value])
        extras = {
            _PREDICTED: True,
            f"{target.feature}_score": _score(mention),
            f"{target.feature}_score_explanation": _explanation(mention),
        }
        declared = {name: each for name, each in extras.items() if layer.get_feature(name)}
        cas.add(layer(begin=begin, end=end, **{feature.name: value}, **declared))
    return to_xmi(cas).decode()


def _layer(cas: Cas, target: Target) -> tuple[Any, Any]:
    types = cas.typesystem
    if not types.contains_type(target.layer):
        raise S3casError(f"the type system has no layer '{target.layer}'")
    layer = types.get_type(target.layer)
    if not layer.get_feature("begin") or layer.get_feature("Governor"):
        raise S3casError(f"'{target.layer}' is not a span layer")
    reserved = target.feature in ("type", "self")  # cassis adds an underscore to these.
    feature = layer.get_feature(target.feature + "_" * reserved)
    if feature is None:
        raise unknown("feature", target.feature, (each.name for each in layer.all_features))
    return layer, feature


def _labeller(feature: Any, label: str | None) -> Callable[[Structure], Any]:
    """The function that gives a mention its label: the one that was asked for, or else the one
    named like the feature, or else the concept."""
    named = {column_key(name): name for name in LABELS}
    if label and column_key(label) not in named:
        raise unknown("label", label, LABELS)
    label = named.get(column_key(label or feature.name), "concept")
    value_of, kind = LABELS[label], feature.rangeType.name.removeprefix("uima.cas.")
    if kind in ("String", "StringArray"):
        return lambda mention: _text(value_of(mention))
    is_flag = label in FLAGS
    if (kind == "Boolean" and is_flag) or (kind in ("Float", "Double") and label == "confidence"):
        return value_of
    raise S3casError(
        f"the feature '{feature.name}' is a {kind}, which cannot hold the label '{label}'; "
        "end the recommender's URL with another, such as /label/negated"
    )


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else str(value).lower()


def _score(mention: Structure) -> float:
    return mention.confidence or 0.0


def _explanation(mention: Structure) -> str:
    """The text beside a suggestion. It shows if the note denies the concept, whatever the label."""
    stated = [status_of(mention), *assertion(mention)] if mention.assessed else ["not assessed"]
    return ", ".join(filter(None, [_concept(mention), mention.semanticType, *stated]))


class _Anchors:
    """Fits a mention to the layer's rules. INCEpTION's tokens and sentences need not be ours."""

    def __init__(self, cas: Cas, target: Target) -> None:
        self._target = target
        self._tokens, self._sentences = _offsets(cas, DKPRO_TOKEN), _offsets(cas, DKPRO_SENTENCE)
        self._java = Offsets(cas.sofa_string)

    def __call__(self, mention: Structure) -> Span | None:
        span = mention.begin, mention.end
        mode, within = self._target.anchoringMode, self._target.range
        begin, end = map(self._java.outward, span)
        if within and within.begin >= 0 and (end <= within.begin or begin >= within.end):
            return None
        by_token, tokens = _widened(span, self._tokens)
        by_sentence, sentences = _widened(span, self._sentences)
        if (mode == "singleToken" and tokens > 1) or (
            sentences > 1 and not self._target.crossSentence
        ):
            return None
        return {"tokens": by_token, "singleToken": by_token, "sentences": by_sentence}.get(
            mode, span
        )


def _offsets(cas: Cas, name: str) -> tuple[list[int], list[int]]:
    known = cas.typesystem.contains_type(name)
    return offsets(select(cas, name) if known else [])


def _widened(span: Span, units: tuple[list[int], list[int]]) -> tuple[Span, int]:
    """The span of the units that it touches, and how many they are."""
    begins, ends = units
    first, stop = bisect_right(ends, span[0]), bisect_left(begins, span[1])
    return ((begins[first], ends[stop - 1]) if first < stop else span), stop - first
