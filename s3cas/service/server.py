"""Checking where the service may listen, and running it."""

import logging
import re
import socket
import ssl
from dataclasses import dataclass, field

import uvicorn

from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline
from s3cas.service.app import make_app
from s3cas.service.guard import Guard, is_loopback

_CONNECTIONS = 256
_LARGEST_BODY = 1000


@dataclass(frozen=True)
class Settings:
    """Where the service listens, and its limits."""

    host: str
    port: int
    token: str | None = field(repr=False)
    megabytes: float
    certificate: str | None = None
    key: str | None = None

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise S3casError(
                f"other machines could reach '{self.host}', so it needs a token: "
                "set S3CAS_TOKEN or give --token"
            )
        if self.token and not re.fullmatch(r"[\w.~-]{16,}", self.token, re.ASCII):
            raise S3casError(
                "a token has at least 16 characters, all of them letters, digits or -._~; "
                'make one with python -c "import secrets; print(secrets.token_hex(16))"'
            )
        if not 0 <= self.port <= 65535:
            raise S3casError(f"--port must be from 0 to 65535, not {self.port}")
        if not 0 < self.megabytes <= _LARGEST_BODY:
            raise S3casError(f"--max-body must be above 0 and at most {_LARGEST_BODY} megabytes")
        if self.key and not self.certificate:
            raise S3casError("--key needs --certificate")


def serve(pipeline: Pipeline, settings: Settings) -> None:
    """Print the address and answer requests until interrupted."""
    config = uvicorn.Config(
        Guard(make_app(pipeline), settings.token, int(settings.megabytes * 1e6)),
        # Java's client offers HTTP/2 with every request, at which httptools loses the body.
        http="h11",
        ws="none",
        lifespan="off",
        # The guard logs instead, since uvicorn would log the path, which may hold the token.
        access_log=False,
        log_config=None,
        log_level="error",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_CONNECTIONS,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        ssl_certfile=settings.certificate,
        ssl_keyfile=settings.key,
    )
    try:
        config.load()
    except (ssl.SSLError, FileNotFoundError):
        raise S3casError("--certificate and --key must name a matching pair of PEM files") from None
    logging.getLogger("s3cas.service").setLevel(logging.INFO)
    with _listen(settings.host, settings.port) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        address = f"{'https' if config.is_ssl else 'http'}://{host}:{listener.getsockname()[1]}"
        print(f"Serving {pipeline.descriptor.name} at {address}", flush=True)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise S3casError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port"
        ) from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
