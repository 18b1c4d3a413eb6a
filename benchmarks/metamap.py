"""The speed of reading MetaMap's XML, against bare lxml passes over the same file."""

import argparse
import gzip
import re
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

import s3cas


def one_document(data: Path, copies: int) -> bytes:
    """The longest sample, repeated within one root so that lxml can read it too."""
    sample = gzip.decompress((data / "metamap" / "2010-concatenated.xml.gz").read_bytes())
    records = b"\n".join(re.findall(rb"<MMO>.*?</MMO>", sample, re.DOTALL))
    return b"<MMOs>\n" + records * copies + b"\n</MMOs>\n"


def streaming_pass(path: Path) -> None:
    for _, element in etree.iterparse(path):
        element.clear()


def passes(path: Path) -> dict[str, Callable[[], object]]:
    pipeline = s3cas.load("metamap")
    return {
        "lxml iterparse": lambda: streaming_pass(path),
        "lxml parse": lambda: etree.parse(path),
        "s3cas, to documents": lambda: sum(1 for _ in s3cas.read(path)),
        "s3cas, to CASes": lambda: sum(1 for each in s3cas.read(path) if each.to_cas()),
        "s3cas, to Mappings": lambda: sum(1 for _ in pipeline.pipe(s3cas.read(path))),
    }


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--copies", type=int, default=8)
    options = parser.parse_args()
    indented = one_document(options.data, options.copies)
    layouts = {"indented": indented, "unindented": re.sub(rb">\s+<", b"><", indented)}
    with TemporaryDirectory() as scratch:
        for layout, content in layouts.items():
            path = Path(scratch, f"{layout}.xml")
            path.write_bytes(content)
            work = passes(path)
            rounds = [{name: cpu_seconds(each) for name, each in work.items()} for _ in range(5)]
            best = {name: min(each[name] for each in rounds) for name in work}
            print(f"{layout}, {len(content) / 1e6:.0f} MB: MB/s, of iterparse, of parse")
            for name, seconds in best.items():
                print(
                    f"  {name:<21}{len(content) / 1e6 / seconds:6.1f}"
                    f"{best['lxml iterparse'] / seconds:6.2f}{best['lxml parse'] / seconds:6.2f}"
                )


if __name__ == "__main__":
    main()
