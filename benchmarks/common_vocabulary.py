"""The vocabulary that all systems are timed with: MeSH plus the MedMentions inventory."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rrf import Concept, Name

# One type for each top branch of MeSH. That is coarse, but only speed is measured with it.
BRANCH_TYPES = {
    "A": "T023", "B": "T001", "C": "T047", "D": "T121", "E": "T061", "F": "T041",
    "G": "T039", "H": "T091", "I": "T054", "J": "T073", "K": "T090", "L": "T170",
    "M": "T098", "N": "T058", "V": "T170", "Z": "T083",
}  # fmt: skip
UNPLACED_TYPE = "T077"


def concepts(data: Path) -> Iterator[Concept]:
    yield from _mesh(data / "vocabularies" / "mesh_id_label_mappings.tsv.gz")
    yield from _inventory(data / "medmentions" / "inventory.tsv")


def _mesh(path: Path) -> Iterator[Concept]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            _, heading, synonyms, trees, *_ = line.rstrip("\n").split("\t")
            texts = dict.fromkeys([heading, *synonyms.split("|")])
            types = {BRANCH_TYPES.get(tree[:1], UNPLACED_TYPE) for tree in trees.split("|")}
            yield Concept([Name(text, "MSH") for text in texts if text], sorted(types))


def _inventory(path: Path) -> Iterator[Concept]:
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        _, text, tui = line.split("\t")
        yield Concept([Name(text, "MEDMENTIONS")], [tui])
