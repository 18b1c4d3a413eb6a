"""Write concepts in the UMLS's Rich Release Format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Name(NamedTuple):
    text: str
    source: str
    language: str = "ENG"
    suppress: str = "N"
    code: str | None = None
    term_type: str | None = None


class Relation(NamedTuple):
    """What another concept, given by its serial number, is to this one."""

    other: int
    rel: str
    rela: str
    source: str


class Concept(NamedTuple):
    names: list[Name]  # the preferred one first
    types: list[str]  # TUIs
    relations: Sequence[Relation] = ()


def write_rrf(concepts: Iterable[Concept], folder: Path) -> None:
    """Write MRCONSO, MRSTY and MRREL. The identifiers are serial numbers, not the UMLS's."""
    folder.mkdir()
    atom = 0
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as mrconso,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as mrsty,
        (folder / "MRREL.RRF").open("w", encoding="utf-8") as mrrel,
    ):
        for number, concept in enumerate(concepts, 1):
            cui = f"C{number:07}"
            for rank, (text, source, language, suppress, code, term_type) in enumerate(
                concept.names
            ):
                atom += 1
                status, kind = ("S", "SY") if rank else ("P", "PT")
                mrconso.write(
                    f"{cui}|{language}|{status}|L{atom:08}|PF|S{atom:08}|Y|A{atom:08}||{number}||"
                    f"{source}|{term_type or kind}|{code or number}|{text}|0|{suppress}|256|\n"
                )
            mrsty.writelines(f"{cui}|{tui}|||AT{number:08}|256|\n" for tui in concept.types)
            mrrel.writelines(
                f"{cui}|A{atom:08}|SCUI|{rel}|C{other:07}|A{other:08}|SCUI|{rela}|R{number:09}||"
                f"{source}|{source}||N|N||\n"
                for other, rel, rela, source in concept.relations
            )
