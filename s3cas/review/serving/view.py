"""What the review page shows, as plain data: the progress, one note, and the current term.

The pipeline's own choice is never part of it, so that it cannot sway a reviewer.
"""

from html import escape
from pathlib import Path
from typing import Any

from s3cas.external.annotation_tools.marks import Sense
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.review.answer_log import Answer
from s3cas.review.answers import as_answer
from s3cas.review.serving.seats import Seat
from s3cas.review.serving.senses import Senses
from s3cas.review.serving.terms import Term, Terms
from s3cas.vocabulary.semantic_types import full_name
from s3cas.writers.html.markup import Wrap, direction, label, marked
from s3cas.writers.html.page import ASSETS, embedded, page

_STATUS_KEYS = dict(zip("phamilfo", STATUSES, strict=True))
"""The key for each status. `h` is for had, `m` for maybe and `i` for if."""
_HERE = Path(__file__).parent


def review_page(seat: Seat) -> str:
    """The empty page, whose script asks for the rest."""
    body = (_HERE / "review.html").read_text(encoding="utf-8")
    data = embedded({"person": seat.name, "statusKeys": _STATUS_KEYS})
    assets = ASSETS / "note.css", *(_HERE / n for n in ("review.css", "spans.js", "review.js"))
    return page("Review", body + data, assets, served=True)


def view(seat: Seat, senses: Senses, terms: Terms, current: Term) -> dict[str, Any]:
    """The page's whole state, with the note of the current term."""
    text = seat.review.notes[current.note].text
    own = terms.of_note(current.note)
    return {
        "progress": {
            "answered": terms.answered.total(),
            "total": terms.assigned.total(),
            "withoutStatus": terms.without_status,
        },
        "notes": [(name, terms.waiting_in(name)) for name in seat.review.notes],
        "note": current.note,
        "language": seat.review.settings.get("language", ""),  # Unknown in a review of 0.1.0.
        "direction": direction(text),
        "html": marked(text, (wrap for term in own for wrap in _wraps(term))),
        "current": current.item[1],
        "terms": {term.item[1]: _term_view(seat, senses, term) for term in own},
    }


def offered(seat: Seat, senses: Senses, term: Term) -> list[Sense]:
    """The term's rivals, the concepts that its words name if they are new, and the chosen one."""
    question, options = seat.questions[term.note].get(term.item[1]), []
    if question is None or question.span != term.span:
        options += senses.named(seat.review.notes[term.note].text[slice(*term.span)])
    options += [*(question.rivals if question else ()), term.answer.sense or Sense()]
    distinct: dict[str, Sense] = {}
    for sense in options:
        if sense.identity:
            distinct.setdefault(sense.identity, sense)
    return list(distinct.values())


def sense_view(sense: Sense) -> dict[str, str | None]:
    type_name = sense.type and full_name(sense.type)
    unnamed = "The type alone" if sense.type else "No concept fits"
    name = sense.name or sense.id or unnamed
    return {"id": sense.id, "type": sense.type, "name": name, "typeName": type_name}


def _term_view(seat: Seat, senses: Senses, term: Term) -> dict[str, Any]:
    text, answer = seat.review.notes[term.note].text, term.answer
    votes = seat.votes.get(term.item, {})
    return {
        "span": term.span,
        "isTerm": answer.span is not None,
        "options": list(map(sense_view, offered(seat, senses, term))),
        "chosen": answer.sense and sense_view(answer.sense),
        "status": answer.status,
        "votes": [(name, _said(text, term, as_answer(vote))) for name, vote in votes.items()],
    }


def _said(text: str, term: Term, answer: Answer) -> str:
    """A reviewer's answer in words, for the adjudicator."""
    if answer.span is None or answer.sense is None:
        return "not a term"
    sense = sense_view(answer.sense)
    other_words = answer.span != term.span and f"for “{text[slice(*answer.span)]}”"
    parts = sense["name"], not answer.sense.id and sense["typeName"], answer.status, other_words
    return ", ".join(part for part in parts if isinstance(part, str))


def _wraps(term: Term) -> list[Wrap]:
    if term.answer.span is None:
        state = "negated"
    else:
        state = "answered" if term.answer.is_given else "waiting" if term.is_assigned else ""
    mark = Wrap(*term.span, f'class="mark {state}" data-key="{escape(term.item[1])}"')
    return (
        [mark, label(term.span[1], "status", term.answer.status)] if term.answer.status else [mark]
    )
