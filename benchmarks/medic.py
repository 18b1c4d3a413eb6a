"""MEDIC 2012 as a vocabulary, and the NCBI Disease corpus in its primary ids."""

import gzip
import random
import re
from pathlib import Path

from s3cas.vocabulary import Concept, Vocabulary
from s3cas.vocabulary.indexing import write_vocabulary

PARTS = ("train", "dev", "test")


def prepare(data: Path, work: Path) -> None:
    """Write `work/medic` and `work/<part>.pubtator`."""
    corpus = data / "ncbi-disease"
    concepts, primary = [], {}
    with gzip.open(corpus / "medic-2012.txt.gz", "rt", encoding="utf-8") as lines:
        for line in lines:
            ids, names = (half.split("|") for half in line.strip().split("||"))
            concepts.append(Concept(ids[0], names[0], ("dsyn",), ("MEDIC",), names[1:]))
            for other in ids[1:]:
                primary.setdefault(other, ids[0])
    primary |= {concept.id: concept.id for concept in concepts}
    write_vocabulary(concepts, work / "medic")

    def convert(line: str) -> str:
        fields = line.split("\t")
        if len(fields) == 6:
            ids = (each.strip().rpartition(":")[2] for each in re.split(r"[|+]", fields[5]))
            fields[5] = "|".join(primary.get(each, each) for each in ids)
        return "\t".join(fields)

    for part in PARTS:
        text = (corpus / f"{part}.pubtator").read_text(encoding="utf-8")
        converted = "\n".join(map(convert, text.split("\n")))
        (work / f"{part}.pubtator").write_text(converted, encoding="utf-8")


def grow(medic: Path, out: Path, names: int) -> None:
    """Add copies of the concepts, each with two words of other names, until there are `names`."""
    originals = list(Vocabulary.open(medic).concepts())
    words = [word for concept in originals for word in concept.name.split()]
    concepts, chance = list(originals), random.Random(0)
    count = sum(len(concept.names) for concept in concepts)
    while count < names:
        added, copied = " ".join(chance.sample(words, 2)), chance.choice(originals)
        first, *others = (f"{added} {name}" for name in copied.names)
        concepts.append(Concept(f"X{len(concepts)}", first, copied.types, copied.sources, others))
        count += len(copied.names)
    write_vocabulary(concepts, out)
