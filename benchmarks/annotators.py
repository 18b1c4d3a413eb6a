"""CPU time of each annotator of the default pipeline on held-out MTSamples notes."""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import s3cas
from recipes import mtsamples
from s3cas.framework.pipeline import collector_paused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds mtsamples")
    parser.add_argument("--notes", type=int, help="how many to time (default: all)")
    arguments = parser.parse_args()
    texts = [text for _, text in mtsamples.notes(arguments.data, held_out=True)][: arguments.notes]
    pipeline, seconds = s3cas.load(), defaultdict[str, float](float)
    for text in texts:
        with collector_paused():
            cas = pipeline.to_cas(text)
            for name, annotator in pipeline.annotators.items():
                started = time.process_time()
                annotator.process(cas)
                seconds[name] += time.process_time() - started
    words = sum(len(text.split()) for text in texts)
    for name, spent in seconds.items():
        print(f"{name:<12}{spent / words * 1e6:5.2f} microseconds a word")


if __name__ == "__main__":
    main()
