"""The status and the flags on every labelled set.

The public corpora give their spans. The model-labelled notes are read from raw text, and a label is
compared with the mention that overlaps it most. Only totals are printed, so that nothing can be
tuned on a test part.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import s3cas
from benchmarks.halves import half
from benchmarks.results import print_heading, print_row
from recipes.statuses import corpora, measured_notes
from recipes.statuses.marked import Marked
from s3cas.assertion.evaluation import Outcome, assertion_pipeline, judge, outcome, score
from s3cas.assertion.gold import Gold, Label, with_kit
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.pipeline import Pipeline

_CONFIDENCE_BINS = (0.6, 0.8, 0.9, 0.97)


def part_of(document: Document) -> str:
    """By note name; or by sentence, since the kit repeats one for each of its phrases."""
    if isinstance(document, Gold):
        return half(" ".join(document.text.lower().split()))
    return half(document.id.rpartition("/")[2])


def case_report_outcomes(pipeline: Pipeline, reports: Iterable[Marked]) -> Iterator[Outcome]:
    """MACCROBAT has one label for what is suspected and what might happen. It also negates a
    problem that has gone, so `past` is right for its NEG too."""
    for report in reports:
        labels = [
            Label(
                begin,
                end,
                {"negated": given == corpora.DENIED, "uncertain": given == corpora.DOUBTED},
            )
            for begin, end, given in report.spans
        ]
        for each in judge(pipeline, Gold(report.text, labels=labels)):
            gone = each.status == "past" and each.gold.flags["negated"]
            doubted = each.found["uncertain"] or each.found["conditional"]
            yield each._replace(
                found={"negated": each.found["negated"] or gone, "uncertain": doubted}
            )


def raw_text_outcomes(pipeline: Pipeline, notes: Iterable[Marked]) -> Iterator[Outcome]:
    """An outcome for each label that a found mention overlaps."""
    for note in notes:
        mentions = s3cas.select(pipeline(note.text), "Mention")
        for label in note.as_gold().labels:
            shares = [
                (min(m.end, label.end) - max(m.begin, label.begin))
                / (max(m.end, label.end) - min(m.begin, label.begin))
                for m in mentions
            ]
            if shares and max(shares) > 0:
                yield outcome(label, mentions[shares.index(max(shares))])


def calibration_error(outcomes: list[Outcome]) -> float:
    """The mean gap between confidence and accuracy, over bands of confidence."""
    confidence = np.array([each.confidence for each in outcomes])
    gaps = confidence - [each.status == each.gold.status for each in outcomes]
    bands = np.digitize(confidence, _CONFIDENCE_BINS)
    return float(np.abs(np.bincount(bands, gaps)).sum() / len(outcomes))


def print_scores(corpus: str, part: str, outcomes: list[Outcome]) -> None:
    report = score(outcomes)
    for name, row in (report["statuses"] | report["flags"]).items():
        shares = (f"{row[key] or 0:.3f}" for key in ("precision", "recall", "f1"))
        print_row(corpus, part, f"{len(outcomes):,}", name, row["gold"], *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("--dev", action="store_true", help="leave the test parts unread")
    arguments = parser.parse_args()
    data, part = arguments.data, "dev" if arguments.dev else "test"
    given_spans, whole = assertion_pipeline(read_descriptor(DEFAULT)), s3cas.load()
    print_heading(
        "Corpus", "Part", "Mentions", "Status or flag", "Gold", "Precision", "Recall", "F1"
    )
    folder = "train" if arguments.dev else "test"
    reports = corpora.case_reports(data / "maccrobat" / folder)
    print_scores("MACCROBAT", folder, list(case_report_outcomes(given_spans, reports)))
    for corpus in ("negex/sentences.tsv", "negex/context.tsv", "ctakes-notes"):
        documents = [
            e for e in with_kit(s3cas.read(data / corpus)) if e.text and part_of(e) == part
        ]
        print_scores(corpus, part, [each for one in documents for each in judge(given_spans, one)])
    summaries = []
    for corpus, notes in measured_notes(data).items():
        notes = [each for each in notes if half(each.name) == part]
        outcomes = list(raw_text_outcomes(whole, notes))
        print_scores(corpus, part, outcomes)
        counts = len(notes), sum(len(each.spans) for each in notes), len(outcomes)
        shares = score(outcomes)["accuracy"], calibration_error(outcomes)
        summaries.append((corpus, *counts, *(f"{share:.3f}" for share in shares)))
    print_heading("Corpus", "Notes", "Labels", "Found", "Accuracy", "Calibration error")
    for summary in summaries:
        print_row(*summary)


if __name__ == "__main__":
    main()
