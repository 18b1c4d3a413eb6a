"""What the review page may ask of the server. msgspec checks each body against these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Words = Annotated[str, Meta(max_length=200)]


class Request(Struct, tag_field="action", forbid_unknown_fields=True):
    """Its `action` is the name of one of the classes below."""


class Start(Request):
    """The page has been loaded: go on where the person stopped."""


class Undo(Request):
    """Take back the last change."""


class Search(Request):
    query: Words


class Open(Request):
    note: str


class Add(Request):
    """Mark a term that was missed."""

    note: str
    span: tuple[int, int]


class AboutTerm(Request):
    note: str
    key: str


class Move(AboutTerm):
    """Go to the term before (-1) or after (1) this one, or to the next that is unanswered (0)."""

    step: Literal[-1, 0, 1]


class Choose(AboutTerm):
    """Give a concept, or a type alone. With neither, no concept fits."""

    id: Words | None = None
    type: Words | None = None


class SetStatus(AboutTerm):
    status: Words


class SetSpan(AboutTerm):
    """Mend the span. None says that it is not a term."""

    span: tuple[int, int] | None


AnyRequest = Start | Undo | Search | Open | Add | Move | Choose | SetStatus | SetSpan
