"""Which of a CAS's mentions can name a drug or a test."""

from collections.abc import Sequence

from s3cas.facts.patterns import pattern
from s3cas.framework.annotations.layers import Layer

_NUMBER = pattern(r"(?<!\w)\d")


def usable_types(text: str, mentions: Layer) -> Sequence[str | None]:
    """The semantic type of each mention, or None for one whose pieces have a number between them.

    Such a mention would hide the very dose or value that is looked for.
    """
    types = mentions["semanticType"]
    if not mentions.may_have("fragments") or not any(fragments := mentions["fragments"]):
        return types
    return [
        None if pieces and _NUMBER.search(text, pieces[0].end, pieces[-1].begin) else each
        for each, pieces in zip(types, fragments, strict=True)
    ]
