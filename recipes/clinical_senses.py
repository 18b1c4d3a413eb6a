"""The model-labelled senses in labels/mtsamples-senses.tsv, as gold XMI."""

import csv
from collections import defaultdict
from pathlib import Path

import s3cas
from recipes import mtsamples
from s3cas.framework.files import read_list

LABELS = Path(__file__).parent / "labels" / "mtsamples-senses.tsv"


def write_gold(data: Path, part: str, folder: Path) -> Path:
    """Write the notes of `dev` or `test` into a new folder within `folder`, and return it."""
    labels = defaultdict(list)
    for row in csv.DictReader(read_list(LABELS), delimiter="\t"):
        if row["part"] == part:
            labels[row["note"]].append(row)
    (folder / part).mkdir()
    for note, text in mtsamples.notes(data, held_out=part == "test"):
        if rows := labels.get(note):
            cas = s3cas.Document(text, note).to_cas()
            s3cas.annotate(
                cas,
                "Mapping",
                [int(row["begin"]) for row in rows],
                [int(row["end"]) for row in rows],
                conceptId=[None if row["concept"] == "none" else row["concept"] for row in rows],
                method=["reviewed"] * len(rows),
            )
            (folder / part / f"{note}.xmi").write_bytes(s3cas.to_xmi(cas))
    return folder / part
