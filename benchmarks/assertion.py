"""Negation on the NegEx test kit and the cTAKES notes, each divided by a hash.

The cues are tuned on the dev parts only. Run as `python -m benchmarks.assertion DATA`.
"""

import hashlib
import sys
from pathlib import Path

import s3cas
from s3cas.assertion.evaluation import Outcome, assertion_pipeline, judge, score
from s3cas.assertion.gold import Gold, GoldCorpus
from s3cas.framework.descriptor import DEFAULT, read_descriptor


def is_dev(document: Gold) -> bool:
    """By note name; or by sentence, since the kit repeats one for each of its phrases."""
    named = document.id.endswith(".xml")
    key = document.id.partition(".")[0] if named else " ".join(document.text.lower().split())
    return hashlib.sha256(key.encode()).digest()[0] % 2 == 0


def main(data: Path) -> None:
    pipeline = assertion_pipeline(read_descriptor(DEFAULT))
    for corpus in ("negex", "ctakes-notes"):
        parts: dict[str, list[Outcome]] = {"dev": [], "test": []}
        for document in GoldCorpus(s3cas.read(data / corpus)):
            if isinstance(document, Gold):
                parts["dev" if is_dev(document) else "test"] += judge(pipeline, document)
        for part, outcomes in (parts | {"whole": parts["dev"] + parts["test"]}).items():
            for flag, row in score(outcomes)["flags"].items():
                shares = (f"{key} {row[key] or 0:.3f}" for key in ("precision", "recall", "f1"))
                print(f"{corpus:13}{part:6}{flag:12}{row['gold']:4} of {len(outcomes):4}", *shares)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
