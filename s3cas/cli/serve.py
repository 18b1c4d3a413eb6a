"""`s3cas serve`"""

import os
from argparse import Namespace
from importlib.util import find_spec

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "serve", serve)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any but loopback needs a token (default: %(default)s)")
    add("--port", type=int, default=8533, help="0 takes a free one (default: %(default)s)")
    add("--token", help="what clients must send; the variable S3CAS_TOKEN keeps it out of `ps`")
    add("--max-body", type=float, default=16, metavar="MB", help="(default: %(default)s)")
    add("--certificate", metavar="PEM", help="serve HTTPS, with this certificate and its key")
    add("--key", metavar="PEM", help="the key, if the certificate's file does not hold it")
    shared.add_pipeline(parser)


def serve(options: Namespace) -> int:
    """Annotate over HTTP, for Java UIMA, INCEpTION and other programs."""
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise S3casError("this needs `pip install fastapi uvicorn`, or the extra 'serve'")
    from s3cas.service import server

    settings = server.Settings(
        options.host,
        options.port,
        options.token or os.environ.get("S3CAS_TOKEN", "").strip() or None,
        options.max_body,
        options.certificate,
        options.key,
    )
    server.serve(shared.pipeline(options), settings)
    return 0
