"""The HTTP server of the review page. It listens on loopback, and gives each person a secret link.

It serves a few people and one page, which the standard library's server does well enough.
"""

import hmac
import json
import logging
import secrets
import sys
import threading
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec

from s3cas.framework.errors import S3casError, explain, unknown
from s3cas.framework.output import as_private_as
from s3cas.review.folder import RECORD, Review
from s3cas.review.serving.actions import respond
from s3cas.review.serving.requests import AnyRequest, Request
from s3cas.review.serving.seats import AdjudicatorSeat, ReviewerSeat, Seat
from s3cas.review.serving.senses import Senses
from s3cas.review.serving.view import review_page

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_OWN_NAMES = (_LOOPBACK, "localhost")
_MAX_BODY = 16_384
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class ReviewServer(ThreadingHTTPServer):
    """Serves a review to the named reviewers and the adjudicator or, if none is named, to all."""

    # On Windows this option would let another program take over the port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(
        self,
        folder: str | Path,
        port: int = 0,
        reviewers: Sequence[str] = (),
        adjudicator: bool = False,
    ) -> None:
        self._review = review = Review.open(folder)
        self._senses = Senses(review.settings["vocabulary"])
        if not self._senses.vocabulary:
            log.warning("the review's vocabulary is not at hand, so a search finds types only")
        self._seats = {secrets.token_hex(16): s for s in _seats(review, reviewers, adjudicator)}
        for seat in self._seats.values():
            seat.reload()
        self._lock = threading.Lock()
        if not 0 <= port <= 65535:
            raise S3casError(f"--port must be from 0 to 65535, not {port}")
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise S3casError(
                f"cannot listen on port {port}: {error.strerror}; choose another --port"
            ) from None

    def links(self) -> list[tuple[str, str]]:
        """Each person's name and link. The links last until the server stops."""
        address = f"http://{_LOOPBACK}:{self.server_port}"
        return [(seat.name, f"{address}/{token}/") for token, seat in self._seats.items()]

    def seat_at(self, path: str) -> Seat | None:
        """The seat whose token this path is."""
        given = path.strip("/").encode()
        known = self._seats.items()
        return next((s for token, s in known if hmac.compare_digest(token.encode(), given)), None)

    def respond(self, seat: Seat, request: Request) -> dict[str, Any]:
        with self._lock, as_private_as([self._review.folder / RECORD], seat.log.path.parent):
            return respond(seat, self._senses, request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Log a fault without its message, which may quote a note."""
        error = sys.exc_info()[1]
        if error and not isinstance(error, ConnectionError):
            log.error(explain(error))


def _seats(review: Review, names: Sequence[str], adjudicator: bool) -> list[Seat]:
    desks = review.reviewers()
    by_small_name = {name.casefold(): name for name in desks}
    for name in names:
        if name.casefold() not in by_small_name:
            raise unknown("reviewer", name, desks)
    if not names and not adjudicator:
        names, adjudicator = list(desks), len(desks) != 1
    chosen = dict.fromkeys(by_small_name[name.casefold()] for name in names)
    seats: list[Seat] = [ReviewerSeat(review, name, desks[name]) for name in chosen]
    return [*seats, AdjudicatorSeat(review)] if adjudicator else seats


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        self.status, self.reason = status, reason


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30
    disable_nagle_algorithm = True  # Otherwise a reply's body waits 40 ms behind its headers.

    def do_GET(self) -> None:
        try:
            self._send(HTTPStatus.OK, "text/html", review_page(self._admitted()))
        except _RefusalError as refusal:
            self._send(refusal.status, "text/plain", refusal.reason)

    def do_POST(self) -> None:
        try:
            body = self._body()  # Read first, since a reply to an unread request may be lost.
            seat = self._admitted()
            reply = self.server.respond(seat, msgspec.json.decode(body, type=AnyRequest))
            self._send(HTTPStatus.OK, "application/json", json.dumps(reply))
        except _RefusalError as refusal:
            self._send(refusal.status, "text/plain", refusal.reason)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            self._send(
                HTTPStatus.BAD_REQUEST, "text/plain", "this is no request of the review page"
            )
        except S3casError as error:
            self._send(HTTPStatus.UNPROCESSABLE_ENTITY, "text/plain", str(error))
        except OSError as error:
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, "text/plain", explain(error))

    def _admitted(self) -> Seat:
        """The seat of whoever asks, if they have its token and are not another site's page.

        A site can point its own name at loopback, so the host must be one of loopback's names.
        Its port is free, since a tunnel may change that.
        """
        host = self.headers.get("Host", "")
        if host.partition(":")[0].lower() not in _OWN_NAMES:
            raise _RefusalError(HTTPStatus.FORBIDDEN, f"the host must be {' or '.join(_OWN_NAMES)}")
        origin = self.headers.get("Origin")
        if origin != f"http://{host}" and (origin or self.command == "POST"):
            raise _RefusalError(HTTPStatus.FORBIDDEN, "only the review page itself may ask")
        if seat := self.server.seat_at(self.path):
            return seat
        raise _RefusalError(HTTPStatus.FORBIDDEN, "open the link that `s3cas review serve` printed")

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or len(length) > 9 or int(length) > _MAX_BODY:
            reason = f"a request must state its length, of at most {_MAX_BODY:,} bytes"
            raise _RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        return self.rfile.read(int(length))

    def _send(self, status: HTTPStatus, kind: str, content: str) -> None:
        body = content.encode(errors="replace")
        self.send_response(status)
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (described | _HEADERS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log no request, since its path holds the token."""
