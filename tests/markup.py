"""Texts with spans marked as {text} or {text=value}, and pipelines to try them on."""

import re

from support import write

import s3cas

_MARK = re.compile(r"\{([^{}=]*)(?:=([^{}]*))?\}")


def unmark(case):
    """The plain text, and (begin, end, value) for each span."""
    pieces = _MARK.split(case)
    text, spans = pieces[0], []
    for inside, value, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans.append((len(text), len(text) + len(inside), value))
        text += inside + after
    return text, spans


def by_language(folder, annotators):
    content = "language: {}\nannotators: [{}]"
    return {
        language: s3cas.load(
            write(folder / f"{language}.yaml", content.format(language, annotators))
        )
        for language in ("en", "de")
    }
