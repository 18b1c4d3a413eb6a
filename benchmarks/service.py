"""Time `s3cas serve` on loopback, and check its answers under concurrent clients."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import s3cas
from benchmarks.process import ONE_THREAD, S3CAS
from benchmarks.results import markdown
from recipes import mtsamples

WORDS = 500
NOTES = 200
SECONDS = 120  # No phase runs for longer.


@contextmanager
def server(*options: str) -> Iterator[int]:
    """Start the service on a free loopback port, and give the port."""
    with subprocess.Popen(
        [S3CAS, "serve", "--port", "0", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | ONE_THREAD | {"S3CAS_TOKEN": ""},
    ) as child:
        try:
            yield int(child.stdout.readline().rpartition(b":")[2])
        finally:
            child.terminate()


def cut(text: str) -> str:
    """The first WORDS words, with their layout."""
    return text[: -len(text.split(None, WORDS)[-1])]


def ask(port: int, notes: list[str], format: str) -> list[tuple[str, bytes, float]]:
    """Send the notes over one connection. Give each with its reply and the seconds taken."""
    answers, deadline = [], time.perf_counter() + SECONDS
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        for note in notes:
            if (started := time.perf_counter()) > deadline:
                break
            headers = {"Content-Type": "text/plain"}
            connection.request("POST", f"/annotate?format={format}", note.encode(), headers)
            reply = connection.getresponse().read()
            answers.append((note, reply, time.perf_counter() - started))
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds mtsamples")
    held_out = mtsamples.notes(parser.parse_args().data, held_out=True)
    notes = [cut(text) for _, text in held_out if len(text.split()) > WORDS][:NOTES]
    pipeline = s3cas.load()
    expected = {
        note: {"json": {"mappings": s3cas.mapping_rows(cas)}, "xmi": s3cas.to_xmi(cas)}
        for note in notes
        for cas in [pipeline(note)]
    }
    rows = [["Reply", "Clients", "Requests", "Median, ms", "95%, ms", "Notes a second", "Wrong"]]
    faults = 0
    for format, clients in (("json", 1), ("xmi", 1), ("json", 16), ("xmi", 16)):
        # A new server each time, so that it has met none of the notes before.
        with server() as port, ThreadPoolExecutor(clients) as pool:
            started = time.perf_counter()
            shares = [pool.submit(ask, port, notes[n::clients], format) for n in range(clients)]
            answers = [answer for share in shares for answer in share.result()]
            seconds = time.perf_counter() - started
        read = json.loads if format == "json" else bytes
        wrong = sum(read(reply) != expected[note][format] for note, reply, _ in answers)
        cuts = statistics.quantiles([taken * 1000 for _, _, taken in answers], n=20)
        figures = (f"{figure:.1f}" for figure in (cuts[9], cuts[18], len(answers) / seconds))
        rows.append([format, str(clients), str(len(answers)), *figures, str(wrong)])
        faults += wrong
    print(f"Notes of {WORDS} words; times are by the clock, at the client.\n")
    print(markdown(list(zip(*rows, strict=True))))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
