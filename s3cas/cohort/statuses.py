"""Which statuses count for a criterion that names none."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import s3cas.assertion
from s3cas.framework.annotations.mentions import PAST, PRESENT
from s3cas.framework.formats.rules import read_rules
from s3cas.vocabulary import Concept
from s3cas.vocabulary.semantic_types import main_type

_PROCEDURE_TYPES = ("topp", "diap")


def default_statuses(concepts: Sequence[Concept]) -> tuple[str, ...]:
    """`present`, and for procedures also `past`, which is the status of one that was done."""
    return (PRESENT, PAST) if all(map(_is_done_once, concepts)) else (PRESENT,)


def _is_done_once(concept: Concept) -> bool:
    """Whether it is a procedure such as an operation, and no treatment that goes on."""
    words = re.findall(r"\w+", concept.name.lower())
    return main_type(concept.types) in _PROCEDURE_TYPES and _ongoing().isdisjoint(words)


@cache
def _ongoing() -> frozenset[str]:
    """The words by which `assertion` knows a treatment that goes on, such as dialysis."""
    rules = read_rules([Path(s3cas.assertion.__file__).with_name("rules") / "en.txt"])
    return frozenset(phrase for heading, phrase in rules if heading == "ongoing")
