"""Carrying out the page's requests: each records a change, if any, and says what to show next."""

from typing import Any

from s3cas.external.annotation_tools.marks import key_of
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError, unknown
from s3cas.review.answer_log import Answer, Item
from s3cas.review.answers import ADDED
from s3cas.review.serving import requests
from s3cas.review.serving.seats import Seat
from s3cas.review.serving.senses import Senses
from s3cas.review.serving.terms import Term, Terms
from s3cas.review.serving.view import offered, sense_view, view

MAX_TERM_LENGTH = 500


def respond(seat: Seat, senses: Senses, request: requests.Request) -> dict[str, Any]:
    """The reply to a request. A change is on disk before this returns."""
    if isinstance(request, requests.Search):
        return {"results": list(map(sense_view, senses.search(request.query)))}
    if isinstance(request, requests.Start):
        seat.reload()
    terms = Terms(seat)
    if isinstance(request, requests.Start):
        current = _resumed(terms, seat.log.latest)
    elif isinstance(request, requests.Open):
        current = terms.first_in(request.note)
    elif isinstance(request, requests.Move):
        term = _term(terms, request)
        current = terms.beside(term, request.step) if request.step else terms.next_waiting(term)
    else:
        item, moves_on = _change(seat, senses, terms, request)
        terms = Terms(seat)
        current = terms.find(item) or terms.first_in(item[0])  # An added term may be gone again.
        if moves_on and current.item == item:
            current = terms.next_waiting(current)
    return view(seat, senses, terms, current)


def _term(terms: Terms, request: requests.AboutTerm) -> Term:
    if term := terms.find((request.note, request.key)):
        return term
    raise S3casError("the review has no such term; reload the page")


def _resumed(terms: Terms, latest: Item | None) -> Term:
    """The term that was left half answered, or else the next that waits."""
    term = terms.find(latest) if latest else None
    if term is None:
        return terms.first()
    return term if term.answer.lacks_status or term.is_waiting else terms.next_waiting(term)


def _change(
    seat: Seat, senses: Senses, terms: Terms, request: requests.Request
) -> tuple[Item, bool]:
    """Record a change. Return its term, and whether the next term should come up."""
    if isinstance(request, requests.Add):
        span = _checked(seat, terms, (request.note, ""), request.span)
        item = request.note, ADDED + key_of(span)
        while terms.find(item):  # Another term was added at this span, and then mended.
            item = item[0], f"{item[1]}'"
        seat.log.record(item, Answer(span))
        return item, False
    if not isinstance(request, requests.AboutTerm):
        if undone := seat.log.undo():
            return undone, False
        raise S3casError("there is nothing to undo")
    term = _term(terms, request)
    answer = _changed_answer(seat, senses, terms, term, request)
    seat.log.record(term.item, answer)
    # Whoever corrects the concept of a term may want to correct its status too.
    is_correction = isinstance(request, requests.Choose) and term.answer.sense is not None
    return term.item, answer.is_given and not answer.lacks_status and not is_correction


def _changed_answer(
    seat: Seat, senses: Senses, terms: Terms, term: Term, request: requests.AboutTerm
) -> Answer:
    answer = term.answer._replace(span=term.span)
    if isinstance(request, requests.Choose):
        options = {(each.id, each.type): each for each in offered(seat, senses, term)}
        chosen = request.id, request.type
        return answer._replace(sense=options.get(chosen) or senses.identified(*chosen))
    if isinstance(request, requests.SetStatus):
        if request.status not in STATUSES:
            raise unknown("status", request.status, STATUSES)
        return answer._replace(status=request.status)
    if isinstance(request, requests.SetSpan) and request.span:
        # Other words may well mean another concept, so that is asked again.
        return Answer(_checked(seat, terms, term.item, request.span), None, answer.status)
    return Answer(None)


def _checked(seat: Seat, terms: Terms, item: Item, span: Span) -> Span:
    """The span without the spaces at its ends, if this term may have it."""
    others = [term.answer.span for term in terms.of_note(item[0]) if term.item != item]
    (begin, end), text = span, seat.review.notes[item[0]].text
    words = text[begin:end]
    if not (0 <= begin < end <= len(text) and 0 < len(words.strip()) <= MAX_TERM_LENGTH):
        raise S3casError(f"a term has from 1 to {MAX_TERM_LENGTH} characters of the note")
    begin += len(words) - len(words.lstrip())
    span = begin, begin + len(words.strip())
    if span in others:
        raise S3casError("another term has just these words")
    return span
