"""How long `s3cas review serve` takes to start and to answer, on one note and on a large review.

The notes are held-out MTSamples. The review's own server runs in this process, on loopback.
"""

import argparse
import json
import statistics
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import s3cas
from benchmarks.results import print_heading, print_row
from recipes import mtsamples
from s3cas.review.serving.server import ReviewServer

_TIMED_ANSWERS = 50


def ask(link: str, **request: Any) -> tuple[dict[str, Any], float]:
    """Send a request as the page does. Give the reply, and the milliseconds that it took."""
    address, started = urlsplit(link), time.perf_counter()
    with closing(HTTPConnection(address.netloc, timeout=60)) as connection:
        headers = {"Origin": f"http://{address.netloc}"}
        connection.request("POST", address.path, json.dumps(request), headers)
        reply = json.load(connection.getresponse())
    return reply, (time.perf_counter() - started) * 1000


def measure(review: Path, answers: int) -> list[object]:
    started = time.perf_counter()
    with ReviewServer(review, reviewers=["reviewer1"]) as server:
        opening = time.perf_counter() - started
        Thread(target=server.serve_forever, daemon=True).start()
        [(_, link)] = server.links()
        state, loading = ask(link, action="Start")
        times = []
        for _ in range(min(answers, state["progress"]["total"])):
            term = {"note": state["note"], "key": state["current"]}
            option = [*state["terms"][term["key"]]["options"], {"id": None, "type": None}][0]
            ask(link, action="Choose", id=option["id"], type=option["type"], **term)
            state, taken = ask(link, action="SetStatus", status="present", **term)
            times.append(taken)
        searches = [ask(link, action="Search", query=words)[1] for words in ("heart", "renal fail")]
        server.shutdown()
    milliseconds = loading, statistics.median(times[-_TIMED_ANSWERS:]), *searches
    counts = (f"{state['progress'][name]:,}" for name in ("total", "answered"))
    return [*counts, f"{opening:.2f}", *(f"{each:.0f}" for each in milliseconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds mtsamples")
    parser.add_argument("--notes", type=int, nargs="+", default=[1, 400])
    parser.add_argument("--terms", type=int, default=5_000, help="in the sample, at most")
    parser.add_argument("--answers", type=int, default=300, help="how many terms to answer")
    arguments = parser.parse_args()
    notes, pipeline = mtsamples.notes(arguments.data, held_out=True), s3cas.load()
    times = ("Loading the page", "An answer", "The first search", "Another search")
    print_heading("Notes", "Terms", "Answered", "Starting, s", *(f"{each}, ms" for each in times))
    for count in arguments.notes:
        with TemporaryDirectory() as scratch:
            export, review = Path(scratch, "notes.jsonl"), Path(scratch, "review")
            rows = (json.dumps({"note_id": key, "text": text}) for key, text in notes[:count])
            export.write_text("\n".join(rows), encoding="utf-8")
            s3cas.export_review(export, review, pipeline, size=arguments.terms)
            print_row(f"{count:,}", *measure(review, arguments.answers))


if __name__ == "__main__":
    main()
