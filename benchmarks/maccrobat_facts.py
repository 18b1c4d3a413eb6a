"""Score doses and test values on MACCROBAT's case reports, whose labels are by people.

    python -m benchmarks.maccrobat_facts DATA [train|dev|test] [--errors]

A dose counts for each Medication whose Dosage starts with an amount, and is right if its first
number is that amount. A value counts for each Diagnostic_procedure whose Lab_value starts with a
number, and is right if a row on that test has that number. Precision is over the rows with a
number that lie on a labelled test, and again over all rows other than sizes and stages of disease.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import s3cas
from benchmarks.results import print_heading, print_row
from s3cas.facts.words import NUMBER, number
from s3cas.framework.hashing import text_hash

_NUMBER = re.compile(NUMBER)
_NUMERIC = re.compile(rf"[\s<>≤≥~=]*({NUMBER})")


def reports(data, part):
    """Each text, with the labelled words that modify each drug's or test's span."""
    for path in sorted((data / "maccrobat" / part.replace("dev", "train")).glob("*.ann")):
        if part != "test" and (text_hash(path.stem) % 4 == 0) != (part == "dev"):
            continue
        lines = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
        spans = {}
        for name, about, *words in (line for line in lines if line[0][:1] == "T"):
            kind, *offsets = re.split("[ ;]", about)
            spans[name] = kind, int(offsets[0]), int(offsets[-1]), words[0]
        for name, about, *_ in (line for line in lines if line[0][:1] == "E"):
            spans[name] = spans[about.split()[0].split(":")[1]]
        related = defaultdict(list, {span[:3]: [] for span in spans.values()})
        for line in lines:
            if pair := line[0][:1] == "R" and re.match(r"MODIFY Arg1:(\w+) Arg2:(\w+)", line[1]):
                first, second = spans[pair[1]], spans[pair[2]]
                related[second[:3]].append(first)
                related[first[:3]].append(second)
        yield path.with_suffix(".txt").read_bytes().decode(), related


def _on(rows, begin, end):
    return [row for row in rows if row["begin"] < end and begin < row["end"]]


def _around(text, begin, end):
    return repr(f"{text[max(0, begin - 25) : begin]}«{text[begin:end]}»{text[end : end + 60]}")


def score(data, part, errors=False):
    pipeline, counts = s3cas.load(), Counter()
    for text, related in reports(data, part):
        cas = pipeline(text)
        drugs = s3cas.table_rows(cas, "medications")
        rows = zip(
            s3cas.table_rows(cas, "measurements"), s3cas.select(cas, "Measurement"), strict=True
        )
        values = [row for row, each in rows if row["value"] is not None and not each.aspect]
        on_tests, right_rows = set(), set()
        for (kind, begin, end), others in related.items():
            wanted = {"Medication": "Dosage", "Diagnostic_procedure": "Lab_value"}.get(kind)
            said = [words for other, _, _, words in others if other == wanted]
            amounts = [number(found[1]) for found in map(_NUMERIC.match, said) if found]
            if kind == "Medication":
                given = [
                    float(_NUMBER.match(r["dose"])[0]) for r in _on(drugs, begin, end) if r["dose"]
                ]
            elif kind == "Diagnostic_procedure":
                own = _on(values, begin, end)
                given = [abs(row["value"]) for row in own]
                numbers = {number(each) for words in said for each in _NUMBER.findall(words)}
                on_tests.update(map(id, own))
                right_rows.update(id(row) for row in own if abs(row["value"]) in numbers)
            if amounts:
                right = not set(amounts).isdisjoint(given)
                counts.update({kind: 1, f"right {kind}": right})
                if errors and not right:
                    print("missed", said, given, _around(text, begin, end))
        counts.update(rows=len(values), on_tests=len(on_tests), right_rows=len(right_rows))
        for row in values if errors else ():
            if id(row) not in right_rows:
                where = "wrong" if id(row) in on_tests else "unlabelled"
                print(where, row["value"], _around(text, row["begin"], row["end"]))
    return counts


def main(data, part="dev", *flags):
    if flags and part == "test":
        sys.exit("the errors of the test part are not to be read")
    counts = score(Path(data), part, bool(flags))
    print_heading("Measure", "Of", "Share")
    for name, right, total in (
        ("Right dose", "right Medication", "Medication"),
        ("Recall of values", "right Diagnostic_procedure", "Diagnostic_procedure"),
        ("Precision on labelled tests", "right_rows", "on_tests"),
        ("Precision of all rows", "right_rows", "rows"),
    ):
        print_row(name, counts[total], f"{counts[right] / counts[total]:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
