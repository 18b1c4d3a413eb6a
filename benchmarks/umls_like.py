"""Make a vocabulary whose words and ambiguity are like the UMLS's: `DATA NAMES FOLDER`.

Invented words never meet a note, so they say nothing of lookup's speed. This vocabulary has the
real names of MeSH, MedMentions and the starter, further senses for the short ones, and longer
names made of real ones, so that a note is full of rivals and of names that almost match.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common_vocabulary
from benchmarks.generated_vocabulary import Generator
from benchmarks.rrf import Concept, Name, write_rrf
from s3cas import Vocabulary
from s3cas.vocabulary.semantic_types import TUI

FURTHER_SENSE = 0.5
"""The chance that a real name of one word gets one more concept, and then of one more again."""
RARE = 0.4
"""The share of the new concepts that have an invented word, as organisms and chemicals do."""


class Recombiner(Generator):
    """Makes new names by putting the words of real names before and after a real one."""

    def __init__(self, real: list[str], names: int) -> None:
        super().__init__(names, seed=0)
        self.real = [name.lower().replace(",", "").split() for name in real]
        self.real_words = [word for name in self.real for word in name]
        self.words = iter(lambda: self.random.choice(self.real_words), None)

    def _phrase(self) -> list[str]:
        words = list(self.random.choice(self.real))
        for _ in range(self.random.choice([1, 1, 2, 2, 3, 4])):
            words.insert(self.random.choice([0, 0, len(words)]), next(self.words))
        if self.random.random() < RARE:
            words[self.random.randrange(len(words))] = self.random.choice(self.stock)
        return words


def real_concepts(data: Path) -> Iterator[Concept]:
    yield from common_vocabulary.concepts(data)
    for concept in Vocabulary.open().concepts():
        yield Concept([Name(name, "NCI") for name in concept.names], [TUI[concept.types[0]]])


def concepts(data: Path, names: int) -> Iterator[Concept]:
    real = list(real_concepts(data))
    texts = sorted({name.text for concept in real for name in concept.names})
    generator, types = Recombiner(texts, names), sorted(TUI.values())
    for text in texts:
        while " " not in text and generator.random.random() < FURTHER_SENSE:
            real.append(Concept([Name(text, "LNC")], [generator.random.choice(types)]))
    generator.names -= sum(len(concept.names) for concept in real)
    yield from real
    # Relations have no bearing on lookup, and would be most of the files.
    yield from (concept._replace(relations=()) for concept in generator.concepts())


if __name__ == "__main__":
    write_rrf(concepts(Path(sys.argv[1]), int(sys.argv[2])), Path(sys.argv[3]))
