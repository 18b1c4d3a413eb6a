"""How many mentions get a standard code from the default pipeline, and how often the CUI is right.

Coverage is counted in the held-out MTSamples notes, and CUIs in the cTAKES example notes. Only
totals are printed unless you ask for `--pairs`, so that nothing can be tuned on them.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import s3cas
from benchmarks.halves import half
from benchmarks.results import print_heading, print_row
from recipes import mtsamples, starter
from recipes.starter import lists
from s3cas.framework.cas import elements
from s3cas.framework.files import read_list
from s3cas.framework.pipeline import Pipeline
from s3cas.vocabulary.words import common_words

DRUG_TYPES = {"phsu", "antb", "vita"}
GOLD_CLASSES = {"Disease_Disorder", "Sign_symptom"}
# An uncommon word before a dose is a drug, whether or not the vocabulary knows it.
_BEFORE_DOSE = re.compile(r"\b([A-Za-z]{5,}) \d[\d.]* ?(?:mg|mcg)\b")

Outcomes = Iterator[tuple[str, bool]]
"""For each thing that is counted: its row in the table, and whether it is a success."""


def classes_and_forms() -> set[str]:
    classes = {name for name, _ in lists.rows("parents/chem.tsv", 2)}
    others = read_list(Path(__file__).with_name("not_ingredients.txt"))
    return classes.union(*map(lists.values, others))


def coverage(text: str, rows: Sequence[dict[str, Any]], no_ingredient: set[str]) -> Outcomes:
    for row in rows:
        if row["semantic_type"] in DRUG_TYPES and row["name"] not in no_ingredient:
            yield "Ingredients and brands: RxNorm", bool(row["rxnorm"])
        elif row["group"] == "DISO":
            kind = "Other findings" if row["semantic_type"] == "fndg" else "Diseases and symptoms"
            yield f"{kind}: SNOMED CT or ICD-10-CM", bool(row["snomed"] or row["icd10cm"])
            if kind != "Other findings":
                yield f"{kind}: SNOMED CT", bool(row["snomed"])
                yield f"{kind}: ICD-10-CM", bool(row["icd10cm"])
        elif row["semantic_type"] == "lbpr":
            yield "Laboratory tests: LOINC", bool(row["loinc"])
    coded = [(row["begin"], row["end"]) for row in rows if row["rxnorm"]]
    for found in _BEFORE_DOSE.finditer(text):
        if found[1].lower() not in common_words():
            is_coded = any(begin <= found.start() < end for begin, end in coded)
            yield "Uncommon words before a dose, found or not: RxNorm", is_coded


def right_cuis(pipeline: Pipeline, folder: Path) -> Outcomes:
    """A gold mention that has a CUI is right if a mention with its very span has that CUI."""
    [note] = s3cas.read(folder)
    found = {(r["begin"], r["end"], r["cui"]) for r in s3cas.mapping_rows(pipeline(note.text))}
    for label in note.labels:
        if label.type in GOLD_CLASSES and re.fullmatch(r"C\d{7}", label.concept or ""):
            is_right = (label.begin, label.end, label.concept) in found
            yield f"cTAKES notes, {half(folder.name)} half: the gold CUI", is_right
            yield "cTAKES notes, all: the gold CUI", is_right


def outcomes(data: Path, dev: bool) -> Outcomes:
    pipeline, no_ingredient = s3cas.load(), classes_and_forms()
    notes = mtsamples.notes(data, held_out=not dev)
    for _, text in notes[::4] if dev else notes:
        yield from coverage(text, s3cas.mapping_rows(pipeline(text)), no_ingredient)
    for folder in sorted((data / "ctakes-notes" / "anafora_annotated").iterdir()):
        if folder.is_dir() and not (dev and half(folder.name) == "test"):
            yield from right_cuis(pipeline, folder)


def print_pairs(data: Path, dev: bool, size: int) -> None:
    """A sample of the distinct pairs of a note's words and their code, for a person to read."""
    pipeline, pairs = s3cas.load(), set()
    for _, text in mtsamples.notes(data, held_out=not dev):
        for mapping in s3cas.select(pipeline(text), "Mapping"):
            words = " ".join(mapping.get_covered_text().lower().split())
            pairs.update((words, mapping.conceptId, code) for code in elements(mapping.codes))
    origins = {(each.concept.id, each.code): each for each in starter.assemble(data).origins}
    print_heading("Words", "Concept", "Code", "The source's title", "Source")
    for words, concept_id, code in random.Random(0).sample(sorted(pairs), size):
        origin = origins[concept_id, code]
        print_row(words, origin.concept.name, code, origin.title, origin.source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds mtsamples and ctakes-notes")
    parser.add_argument("--dev", action="store_true", help="use training notes and the dev half")
    parser.add_argument("--pairs", type=int, metavar="N", help="print N names with their codes")
    arguments = parser.parse_args()
    if arguments.pairs:
        print_pairs(arguments.data, arguments.dev, arguments.pairs)
        return
    results: defaultdict[str, list[bool]] = defaultdict(list)
    for row, success in outcomes(arguments.data, arguments.dev):
        results[row].append(success)
    print_heading("Mentions and code", "Count", "Share")
    for row, successes in sorted(results.items()):
        print_row(row, f"{len(successes):,}", f"{sum(successes) / len(successes):.3f}")


if __name__ == "__main__":
    main()
