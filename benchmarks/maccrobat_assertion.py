"""Negation and uncertainty of problems in MACCROBAT's human-labelled case reports.

The spans of the signs, symptoms and disorders are given. The corpus marks a problem that has gone
as negated too. Only totals are printed, so that nothing can be tuned on the test part.
"""

import argparse
import re
from pathlib import Path

from benchmarks.results import print_heading, print_row
from s3cas.assertion.evaluation import Outcome, assertion_pipeline, judge, score
from s3cas.assertion.gold import Gold, Label
from s3cas.framework.descriptor import DEFAULT, read_descriptor

PROBLEM = re.compile(r"^(T\d+)\t(?:Sign_symptom|Disease_disorder) (?:[\d ]+;)*(\d+) (\d+)\t", re.M)
EVENT = re.compile(r"^(E\d+)\t\w+:(T\d+)", re.M)
POLARITY = re.compile(r"^A\d+\tPOLARITY (\w+) (\w+)", re.M)
UNCERTAIN = ("UNCERTAIN", "MAYBE_POS", "MAYBE_NEG")


def read_report(path: Path) -> Gold:
    """A report with its problems. A polarity is attached to an event, which names the span."""
    standoff = path.read_text(encoding="utf-8")
    span_of = dict(EVENT.findall(standoff))
    polarity = {span_of.get(target, target): value for target, value in POLARITY.findall(standoff)}
    labels = []
    for span, begin, end in PROBLEM.findall(standoff):
        value = polarity.get(span)
        flags = {"negated": value == "NEG", "uncertain": value in UNCERTAIN}
        labels.append(Label(int(begin), int(end), flags))
    labels.sort(key=lambda label: (label.begin, -label.end))
    return Gold(path.with_suffix(".txt").read_bytes().decode(), path.stem, labels=labels)


def with_hypotheticals(outcome: Outcome) -> Outcome:
    """The corpus has one label for what is suspected and for what might happen."""
    found = outcome.found
    return Outcome(outcome.gold, found | {"uncertain": found["uncertain"] or found["conditional"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds maccrobat")
    parser.add_argument("--dev", action="store_true", help="leave the test part unread")
    arguments = parser.parse_args()
    pipeline = assertion_pipeline(read_descriptor(DEFAULT))
    print_heading("Part", "Problems", "Flag", "Gold", "Precision", "Recall", "F1")
    for part in ("train",) if arguments.dev else ("train", "test"):
        reports = map(read_report, sorted((arguments.data / "maccrobat" / part).glob("*.ann")))
        outcomes = [with_hypotheticals(each) for one in reports for each in judge(pipeline, one)]
        for flag, row in score(outcomes)["flags"].items():
            shares = (f"{row[key] or 0:.3f}" for key in ("precision", "recall", "f1"))
            print_row(part, f"{len(outcomes):,}", flag, row["gold"], *shares)


if __name__ == "__main__":
    main()
