"""Annotations that may be discontinuous."""

from collections.abc import Iterable, Sequence
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.layers import Layer
from s3cas.framework.cas import Structure, annotate, arrays, elements, type_named

Span = tuple[int, int]
Pieces = tuple[Span, ...]


def fragments(annotation: Structure) -> Pieces:
    """The begin and end of each piece. A continuous annotation has one."""
    return pieces(elements(getattr(annotation, "fragments", None)) or [annotation])


def pieces_column(annotations: Layer) -> list[Pieces]:
    """As `fragments`, for each annotation in a layer."""
    return [
        pieces(parts) if parts else ((begin, end),)
        for begin, end, parts in annotations.rows("begin", "end", "fragments")
    ]


def new_fragments(cas: Cas, span: Pieces) -> tuple[Structure, ...] | None:
    """The value of `fragments` in a layer's column, which is None for a continuous span.

    Fragments are left out of the index, so that they go when their annotation does.
    """
    if len(span) == 1:
        return None
    fragment, sofa = type_named(cas, "Fragment"), cas.get_sofa()
    return tuple(fragment(begin=begin, end=end, sofa=sofa) for begin, end in span)


def fragment_array(cas: Cas, span: Pieces) -> Structure | None:
    """The value of `fragments` in a structure, which is None for a continuous span."""
    parts = new_fragments(cas, span)
    return parts and arrays(cas, "FS", [parts])[0]


def extent(span: Pieces) -> Span:
    """The begin and end that cover all the pieces."""
    return span[0][0], max(end for _, end in span)


def annotate_pieces(
    cas: Cas, type_name: str, spans: Sequence[Pieces], **features: Iterable[Any]
) -> list[Structure]:
    """As `annotate`, for a type with `fragments`."""
    column = [fragment_array(cas, span) for span in spans]
    begins, ends = ([extent(span)[side] for span in spans] for side in (0, 1))
    return annotate(cas, type_name, begins, ends, fragments=column, **features)


def pieces(parts: Iterable[Structure]) -> Pieces:
    """The offsets of some Fragments, in order."""
    return tuple(sorted((part.begin, part.end) for part in parts))


def first_difference(one: str, other: str) -> int:
    """The offset at which two texts differ, which is the length of the start that they share."""
    offset = 0
    for mine, theirs in zip(one, other, strict=False):
        if mine != theirs:
            break
        offset += 1
    return offset
