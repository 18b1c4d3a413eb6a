"""What stands before every route: who may ask, how much they may send, and the log."""

import hmac
import ipaddress
import logging
import re
import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from s3cas.framework.errors import explain

log = logging.getLogger(__name__)

_PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


def is_loopback(host: str) -> bool:
    """Whether a host is this machine. Names are not looked up, since DNS can change its answer."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """The middleware that checks and logs every request."""

    def __init__(self, app: ASGIApp, token: str | None, max_bytes: int) -> None:
        self._app, self._token, self._max_bytes = app, token, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_PRIVATE]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._refuse_web_pages(headers)
            self._authorize(scope, headers)
            self._check_size(int(headers.get("content-length", 0)))
            await self._app(scope, self._limited(receive), reply)
        except HTTPException as refusal:
            body = {"detail": refusal.detail}
            await JSONResponse(body, refusal.status_code, refusal.headers)(scope, receive, reply)
        except Exception as error:  # Already answered; uvicorn would log a message that may quote.
            log.error(explain(error))
        # The route's pattern, never the path or the query: those are the client's own words.
        route = getattr(scope.get("route"), "path", "-")
        log.info(f"{status} {route} {(time.perf_counter() - started) * 1000:.0f} ms")

    def _refuse_web_pages(self, headers: Headers) -> None:
        """Refuse a request that a web page made.

        Any page that the user visits can send requests to loopback, and read the replies if it
        points its own host name there. Browsers say who asks, and pages cannot change that.
        """
        if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
            raise HTTPException(403, "requests from web pages are refused")
        host = re.sub(r":\d*$", "", headers.get("host", "localhost")).strip("[]")
        if not self._token and not is_loopback(host):
            raise HTTPException(403, "without a token, the host must be localhost or its address")

    def _authorize(self, scope: Scope, headers: Headers) -> None:
        if not self._token:
            return
        prefix, _, rest = scope["path"].removeprefix("/").partition("/")
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if self._is_token(prefix):
            scope["path"], scope["raw_path"] = f"/{rest}", None
        elif scheme.lower() != "bearer" or not self._is_token(bearer.strip()):
            raise HTTPException(
                401,
                "send the token as `Authorization: Bearer TOKEN`, or start the path with /TOKEN",
                {"WWW-Authenticate": "Bearer"},
            )

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), str(self._token).encode())

    def _limited(self, receive: Receive) -> Receive:
        """Wrap `receive` so that it stops at the size limit. A chunked body does not tell its
        length."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counted

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413, f"the body is over {self._max_bytes:,} bytes; --max-body raises the limit"
            )
