"""Score `medications` and `measurements` on the model-labelled passages.

python -m benchmarks.facts DATA [dev|test] [--errors]
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import s3cas
from benchmarks.halves import half
from benchmarks.results import print_heading, print_row
from recipes import mtsamples
from s3cas.facts.words import plain

LABELS = Path(__file__).parent.parent / "recipes" / "labels"
ROUTES = {
    **{"po": "oral", "iv": "intravenous", "sc": "subcutaneous", "im": "intramuscular"},
    **{"sl": "sublingual", "inh": "inhaled", "top": "topical", "td": "transdermal"},
    **{"pr": "rectal", "eye": "ophthalmic", "tube": "enteral"},
}
FIELDS = ("dose", "route", "frequency", "as needed", "name with value")


def passages(data, part):
    """Each passage's source, its note's text, its offsets, and its labels with their offsets."""
    texts = dict(mtsamples.notes(data, held_out=True))
    for line in (LABELS / "facts-mtsamples.tsv").read_text(encoding="utf-8").splitlines():
        note, *cells = line.split("\t")
        if line[0] != "#" and half(note) == part:
            rows = [re.fullmatch(r"(\d+)-(\d+)(.*)", cell).groups() for cell in cells]
            whole, *labels = [(int(begin), int(end), label) for begin, end, label in rows]
            yield "MTSamples", texts[note], whole[:2], labels
    notes = (LABELS / "facts-notes.txt").read_text(encoding="utf-8").split("\n==== ")[1:]
    for name, _, marked in (note.partition("\n") for note in notes):
        if half(name) == part:
            text, labels = "", []
            for before, term, label in re.findall(r"([^«]*)(?:«([^|=»]+)([^»]*)»)?", marked):
                text += before + term
                labels += [(len(text) - len(term), len(text), label)] if term else []
            yield "hospital styles", text, (0, len(text)), labels


def labelled(label):
    """The fields that a label states, each with its answer."""
    if label.startswith("="):
        return [("name with value", value.lower()) for value in label[1:].split(",")]
    _, dose, route, rate, *_ = *label.split("|"), "", "", ""
    answers = dose, ROUTES.get(route, route), rate.rstrip("p"), "p" * rate.endswith("p")
    return [(field, answer) for field, answer in zip(FIELDS, answers, strict=False) if answer]


def found(cas):
    """The offsets, field and answer of all that the pipeline says. A taper's first step counts."""
    seen = set()
    for row in s3cas.table_rows(cas, "medications"):
        if row["begin"] not in seen:
            seen.add(row["begin"])
            dose = f"{row['dose'] or ''} {(row['dose_unit'] or '').strip('{}')}".strip()
            rate = row["times_per_day"]
            rate = plain(round(rate, 2)) if rate else row["frequency"] and "~"
            answers = dose, row["route"], rate, "p" * row["as_needed"]
            for field, answer in zip(FIELDS, answers, strict=False):
                yield from [(row["begin"], row["end"], field, answer)] if answer else []
    for row in s3cas.table_rows(cas, "measurements"):
        numbers = "..".join(plain(row[n]) for n in ("value", "value_high") if row[n] is not None)
        word = row["result"] if "+" not in (row["result"] or "") or not numbers else None
        answer = word or (row["comparator"] or "") + numbers
        yield row["begin"], row["end"], "name with value", answer.lower()


def score(data, part, errors=False):
    """The counts of right, found and labelled answers, by source and field."""
    pipeline, counts = s3cas.load(), defaultdict(Counter)
    for source, text, (start, stop), labels in passages(data, part):
        missing = [(b, e, *each) for b, e, label in labels for each in labelled(label)]
        for _, _, field, _ in missing:
            counts[source, field]["labelled"] += 1
        for begin, end, field, answer in found(pipeline(text)):
            if start <= begin < stop:
                same = (
                    m for m in missing if m[2:] == (field, answer) and m[0] < end and begin < m[1]
                )
                match = next(same, None)
                counts[source, field].update(found=1, right=match is not None)
                if match:
                    missing.remove(match)
                elif errors:
                    print(f"wrong  {field} {answer}: {text[begin : end + 60]!r}")
        for begin, end, field, answer in missing if errors else ():
            print(f"missed {field} {answer}: {text[begin : end + 60]!r}")
    return counts


def main(data, part="dev", *flags):
    if flags and part == "test":
        sys.exit("the errors of the test half are not to be read")
    counts = score(Path(data), part, bool(flags))
    print_heading("Field", "Notes", "Labelled", "Precision", "Recall", "F1")
    for field in FIELDS:
        own = {source: each for (source, name), each in counts.items() if name == field}
        for source, each in {**own, "both": sum(own.values(), Counter())}.items():
            right, found, labelled = each["right"], each["found"], each["labelled"]
            shares = right / max(found, 1), right / labelled, 2 * right / (found + labelled)
            print_row(field, source, labelled, *(f"{share:.3f}" for share in shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
