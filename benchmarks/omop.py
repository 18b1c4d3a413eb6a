"""The share of disease and drug mentions that get a standard OMOP concept, with the starter."""

import argparse
import csv
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import s3cas
from benchmarks.results import print_heading, print_row
from recipes import mtsamples
from s3cas.vocabulary.codes import ICD10CM, LOINC, RXNORM, SNOMED

KINDS = {
    "Diseases and symptoms": {"dsyn", "neop", "mobd", "cgab", "acab", "inpo", "patf", "sosy"},
    "Drugs, with their classes": {"phsu", "antb", "clnd", "vita", "horm"},
}
VOCABULARIES = {SNOMED: "SNOMED", RXNORM: "RxNorm", ICD10CM: "ICD10CM", LOINC: "LOINC"}


def write_stand_in(folder: Path) -> Path:
    """An Athena folder in which every code of the starter is standard, under a made-up id.

    It gives an upper bound, since a real download lacks some codes and has retired others.
    """
    codes = {code for concept in s3cas.Vocabulary.open().concepts() for code in concept.codes}
    lines = ["concept_id\tvocabulary_id\tconcept_code\tstandard_concept"]
    for number, code in enumerate(sorted(codes), 1):
        system, _, value = code.partition(":")
        lines.append(f"{number}\t{VOCABULARIES[system]}\t{value}\tS")
    folder.mkdir()
    (folder / "CONCEPT.csv").write_text("\n".join(lines), encoding="utf-8")
    header = "concept_id_1\tconcept_id_2\trelationship_id\tinvalid_reason\n"
    (folder / "CONCEPT_RELATIONSHIP.csv").write_text(header, encoding="utf-8")
    return folder


def count(table: Path) -> Counter[tuple[str, bool]]:
    """The mentions of each kind that have a concept, and that have none."""
    mentions = {}
    with table.open(encoding="utf-8-sig", newline="") as stream:
        for row in csv.DictReader(stream):
            modifiers = dict(pair.split("=") for pair in row["term_modifiers"].split(";"))
            for kind, types in KINDS.items():
                if modifiers.get("semantic_type") in types:
                    # A combination has a row for each ingredient, and is counted once.
                    place = row["note_id"], row["offset"], modifiers["end"]
                    mentions[place] = kind, row["note_nlp_concept_id"] != "0"
    return Counter(mentions.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--athena", type=Path, help="a real download (default: a stand-in)")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        with (work / "notes.csv").open("w", encoding="utf-8", newline="") as stream:
            notes = mtsamples.notes(arguments.data, held_out=True)
            csv.writer(stream).writerows([("id", "text"), *notes])
        options = {"athena": arguments.athena or write_stand_in(work / "athena")}
        s3cas.run(work / "notes.csv", work / "out", format="omop", options=options)
        counts = count(work / "out" / "note_nlp.csv")
    print_heading(f"In {len(notes)} held-out MTSamples notes", "Mentions", "With a concept id")
    for name, kinds in [*((kind, [kind]) for kind in KINDS), ("Both", list(KINDS))]:
        found, missed = (sum(counts[kind, has] for kind in kinds) for has in (True, False))
        print_row(name, f"{found + missed:,}", f"{found / (found + missed):.3f}")


if __name__ == "__main__":
    main()
