"""Write concepts in the UMLS's Rich Release Format."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Name(NamedTuple):
    text: str
    source: str
    language: str = "ENG"
    suppress: str = "N"


class Concept(NamedTuple):
    names: list[Name]  # the preferred one first
    types: list[str]  # TUIs


def write_rrf(concepts: Iterable[Concept], folder: Path) -> None:
    """Write MRCONSO.RRF and MRSTY.RRF. The identifiers are serial numbers, not the UMLS's."""
    folder.mkdir()
    atom = 0
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as mrconso,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as mrsty,
    ):
        for number, concept in enumerate(concepts, 1):
            cui = f"C{number:07}"
            for rank, (text, source, language, suppress) in enumerate(concept.names):
                atom += 1
                status, kind = ("S", "SY") if rank else ("P", "PT")
                mrconso.write(
                    f"{cui}|{language}|{status}|L{atom:08}|PF|S{atom:08}|Y|A{atom:08}||{number}||"
                    f"{source}|{kind}|{number}|{text}|0|{suppress}|256|\n"
                )
            mrsty.writelines(f"{cui}|{tui}|||AT{number:08}|256|\n" for tui in concept.types)
