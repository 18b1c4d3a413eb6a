"""Annotations that may be discontinuous."""

from collections.abc import Iterable, Sequence
from typing import Any

from cassis import Cas

from s3cas.framework.cas import Structure, annotate, arrays, elements
from s3cas.framework.typesystem import full_name

Span = tuple[int, int]
Pieces = tuple[Span, ...]


def fragments(annotation: Structure) -> Pieces:
    """The begin and end of each piece; a continuous annotation has one."""
    pieces = elements(getattr(annotation, "fragments", None)) or [annotation]
    return tuple(sorted((piece.begin, piece.end) for piece in pieces))


def fragment_array(cas: Cas, pieces: Iterable[tuple[int, int]]) -> Structure:
    """They are left out of the index, so that they go when their annotation does."""
    fragment, sofa = cas.typesystem.get_type(full_name("Fragment")), cas.get_sofa()
    parts = [fragment(begin=begin, end=end, sofa=sofa) for begin, end in pieces]
    return arrays(cas, "FS", [parts])[0]


def annotate_pieces(
    cas: Cas, type_name: str, spans: Sequence[Pieces], **features: Iterable[Any]
) -> list[Structure]:
    """As `annotate`, for a type with `fragments`. Each annotation covers all its pieces."""
    column = [fragment_array(cas, span) if len(span) > 1 else None for span in spans]
    begins, ends = [span[0][0] for span in spans], [max(end for _, end in span) for span in spans]
    return annotate(cas, type_name, begins, ends, fragments=column, **features)
