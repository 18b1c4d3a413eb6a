"""Negation on the NegEx test kit and the cTAKES notes, each divided by a hash.

The cues are tuned on the dev parts only.
"""

import argparse
from pathlib import Path

import s3cas
from benchmarks.halves import half
from s3cas.assertion.evaluation import Outcome, assertion_pipeline, judge, score
from s3cas.assertion.gold import Gold, with_kit
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.documents import Document


def part_of(document: Document) -> str:
    """By note name; or by sentence, since the kit repeats one for each of its phrases."""
    if isinstance(document, Gold):
        return half(" ".join(document.text.lower().split()))
    return half(document.id.rpartition("/")[2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds negex and ctakes-notes")
    data = parser.parse_args().data
    pipeline = assertion_pipeline(read_descriptor(DEFAULT))
    for corpus in ("negex", "ctakes-notes"):
        parts: dict[str, list[Outcome]] = {"dev": [], "test": []}
        for document in with_kit(s3cas.read(data / corpus)):
            if document.text:
                parts[part_of(document)] += judge(pipeline, document)
        for part, outcomes in (parts | {"whole": parts["dev"] + parts["test"]}).items():
            for flag, row in score(outcomes)["flags"].items():
                shares = (f"{key} {row[key] or 0:.3f}" for key in ("precision", "recall", "f1"))
                print(f"{corpus:13}{part:6}{flag:12}{row['gold']:4} of {len(outcomes):4}", *shares)


if __name__ == "__main__":
    main()
