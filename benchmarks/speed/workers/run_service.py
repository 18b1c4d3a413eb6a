"""s3cas through `s3cas serve` on loopback."""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.service import server
from benchmarks.speed.workers.stopwatch import Work, at_end, count_children, timed


def post(pipeline: str, format: str, *settings: str) -> Work:
    port = at_end.enter_context(server("-p", pipeline, *(f"--set={each}" for each in settings)))
    count_children()

    def work(folder: Path) -> None:
        bodies = [json.dumps(message).encode() for message in _messages(folder)]
        with timed(), closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            for body in bodies:
                headers = {"Content-Type": "application/json"}
                connection.request("POST", f"/annotate?format={format}", body, headers)
                reply = connection.getresponse()
                content = reply.read()
                if reply.status != 200:
                    sys.exit(f"{reply.status}: {content.decode()}")

    return work


def _messages(folder: Path) -> list[dict[str, str]]:
    files = {path: path.read_bytes().decode() for path in sorted(folder.glob("[!.]*"))}
    if types := files.pop(folder / "TypeSystem.xml", None):
        return [{"xmi": xmi, "typeSystem": types} for xmi in files.values()]
    return [{"id": path.stem, "text": text} for path, text in files.items()]
