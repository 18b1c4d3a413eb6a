"""What the default pipeline finds in MACCROBAT's case reports and BioCreative VIII's exam lines."""

import argparse
import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import s3cas
from recipes import maccrobat
from s3cas.framework.annotations.spans import Pieces, fragments
from s3cas.framework.files import open_text
from s3cas.framework.scores import ratio
from s3cas.vocabulary.kinds import KIND


class Row(NamedTuple):
    """A mention that the pipeline wrote."""

    pieces: Pieces
    kind: str | None
    nested: bool


def overlap(one: Pieces, other: Pieces) -> bool:
    return any(begin < e and b < end for begin, end in one for b, e in other)


def rows_of(cas) -> list[Row]:
    return [
        Row(fragments(each), KIND.get(each.semanticType), bool(each.nested))
        for each in s3cas.select(cas, "Mention")
    ]


def count_report(rows: list[Row], labels: list[maccrobat.Label]) -> Counter[str]:
    gold = {(label.pieces, label.kind) for label in labels if label.kind}
    found = {(row.pieces, row.kind) for row in rows}
    # A nested mention counts only when it is right.
    proposed = {(row.pieces, row.kind) for row in rows if row.kind and not row.nested}
    return Counter(
        gold=len(gold),
        covered=sum(any(r.kind == k and overlap(r.pieces, p) for r in rows) for p, k in gold),
        rows=len(rows),
        labelled=sum(any(overlap(row.pieces, each.pieces) for each in labels) for row in rows),
        exact=len(gold & found),
        proposed=len(proposed | (gold & found)),
    )


def case_reports(data: Path, part: str, pipeline: s3cas.Pipeline) -> dict[str, float]:
    totals: Counter[str] = Counter()
    for text, labels in maccrobat.reports(data, part):
        totals += count_report(rows_of(pipeline(text)), labels)
    return {
        "overlapped by a mention of the right group": ratio(totals["covered"], totals["gold"]),
        "rows that overlap a labelled span": ratio(totals["labelled"], totals["rows"]),
        "exact span and group, F1": ratio(2 * totals["exact"], totals["gold"] + totals["proposed"]),
    }


def exam_lines(data: Path, part: str) -> Iterator[tuple[str, set[str]]]:
    """Each line with the HPO terms that it affirms."""
    terms: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    with open_text(data / "biocreative8" / f"{part}.tsv.gz") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            affirmed = row["Term"] != "NA" and row["Negated"] != "X"
            terms[row["StringID"], row["Text"]].update([row["Term"]] * affirmed)
    return ((text, found) for (_, text), found in terms.items())


def affirmed_in(cas) -> set[str]:
    rows = s3cas.mapping_rows(cas)
    return {row["concept_id"] for row in rows if not row["negated"] and not row["nested"]} - {None}


def examinations(data: Path, part: str, pipeline: s3cas.Pipeline) -> dict[str, float]:
    texts, gold = zip(*exam_lines(data, part), strict=True)
    found = list(map(affirmed_in, pipeline.pipe(texts)))
    right = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
    proposed, wanted = sum(map(len, found)), sum(map(len, gold))
    return {
        "precision": ratio(right, proposed),
        "recall": ratio(right, wanted),
        "F1": ratio(2 * right, proposed + wanted),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("--test", action="store_true", help="score the test parts, not dev")
    arguments = parser.parse_args()
    data, part = arguments.data, "test" if arguments.test else "dev"
    results = {"MACCROBAT": case_reports(data, part, s3cas.load())}
    with TemporaryDirectory() as folder:
        hpo = Path(folder, "hpo")
        s3cas.build_vocabulary(data / "vocabularies" / "hp.obo.gz", hpo)
        results["BioCreative VIII"] = examinations(data, part, s3cas.load(vocabulary=hpo))
    for corpus, figures in results.items():
        for name, value in figures.items():
            print(f"{corpus} {part}, {name}: {value:.3f}")


if __name__ == "__main__":
    main()
