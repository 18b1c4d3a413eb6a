"""Invent a vocabulary with the size and shape of the UMLS: `NAMES SEED FOLDER`."""

import random
import string
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.rrf import Concept, Name, Relation, write_rrf

NAMES_PER_CONCEPT = 9 / 3.3
NAMES_PER_WORD = 9
OTHER_RELATIONS = 16
"""For each concept. With them MRREL has about 60 million rows. A build uses few of them."""
FUNCTION_WORDS = ["of", "and", "with", "in", "to", "mg", "or", "by"]
ONSETS = [*"bcdfghklmnprstvxz", "ch", "ph", "th", "tr", "st", "pl", "gl", ""]
VOWELS = [*"aeiouaeioy", "ia"]
ENDINGS = ["", "", "", "s", "n", "l", "r", "c", "ne", "se", "tis", "ma"]
SOURCES = ["NCBI", "SNOMEDCT_US", "MEDCIN", "MSH", "LNC", "NCI", "RXNORM", "ICD10CM", "GO", "HPO"]
TYPES = ["T047", "T121", "T061", "T033", "T109", "T116", "T023", "T028", "T204", "T037", "T184"]


class Generator:
    def __init__(self, names: int, seed: int) -> None:
        self.names = names
        self.random = random.Random(seed)
        self.stock = self._stock(max(names // NAMES_PER_WORD, 100))
        self.words = self._zipfian_words(seed)
        self.recent: deque[str] = deque(maxlen=100_000)

    def concepts(self) -> Iterator[Concept]:
        """Give exactly `names` English, unsuppressed names, and others for a build to leave out."""
        left, number = self.names, 0
        while left:
            number += 1
            count = 1
            while count < left and self.random.random() > 1 / NAMES_PER_CONCEPT:
                count += 1
            left -= count
            words = self._phrase()
            preferred = " ".join(words).capitalize()
            texts = [preferred, *(self._synonym(words) for _ in range(count - 1))]
            self.recent.append(preferred)
            names = [self._name(text, number) for text in texts]
            if self.random.random() < 0.3:
                names.append(Name(f"{preferred} NOS", "SNOMEDCT_US", suppress="O"))
            if self.random.random() < 0.5:
                names.append(Name(" ".join(self._phrase()) + "ón", "MSHSPA", language="SPA"))
            types = self.random.sample(TYPES, 1 + (self.random.random() < 0.15))
            yield Concept(names, types, self._relations(number, names[0].source))

    def _name(self, text: str, number: int) -> Name:
        """A name from any source, with a made-up code in that source's form."""
        source = self.random.choice(SOURCES)
        if source == "RXNORM":
            return Name(text, source, term_type="IN" if number % 10 == 0 else "SCD")
        codes = {
            "SNOMEDCT_US": f"{number}000006",
            "LNC": f"{number}-0",
            "ICD10CM": f"{string.ascii_uppercase[number % 26]}{number % 99:02}.{number % 9973}",
        }
        return Name(text, source, code=codes.get(source), term_type="PT")

    def _relations(self, number: int, source: str) -> list[Relation]:
        """One to three parents, in a hierarchy about ten deep that has a few cycles."""
        relations = [Relation(number, "RO", "has_finding_site", source)] * OTHER_RELATIONS
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
            parent = self.random.randint(number // 8, number // 2) or 1
            if self.random.random() < 0.001:
                parent = number * 4
            if source == "RXNORM":
                relations.append(Relation(parent // 10 * 10, "RO", "has_ingredient", source))
            else:
                relations.append(Relation(parent, "PAR", "inverse_isa", source))
        return relations

    def _phrase(self) -> list[str]:
        length = 1 + int(self.random.gammavariate(2, 2.3))
        words = [next(self.words) for _ in range(length)]
        # One rare word keeps thousands of concepts from being called by the commonest ones.
        words[self.random.randrange(length)] = self.random.choice(self.stock)
        return words

    def _synonym(self, words: list[str]) -> str:
        draw = self.random.random()
        if draw < 0.25:  # the same name, from another source
            return " ".join(words)
        if draw < 0.40 and len(words) > 1:  # inverted
            return f"{' '.join(words[1:]).capitalize()}, {words[0]}"
        if draw < 0.50:  # qualified
            return f"{' '.join(words)} ({next(self.words)})"
        if draw < 0.55 and len(words) > 2:  # an acronym, which many concepts may share
            return "".join(word[0] for word in words).upper()
        if draw < 0.58 and self.recent:  # another concept's name
            return self.random.choice(self.recent)
        if draw < 0.80:  # one word changed
            return " ".join([self.random.choice(self.stock), *words[1:]])
        return " ".join(self._phrase())

    def _stock(self, size: int) -> list[str]:
        stock = dict.fromkeys(FUNCTION_WORDS)
        while len(stock) < size:
            stock[self._word()] = None
        return list(stock)

    def _word(self) -> str:
        choose, draw = self.random.choice, self.random.random()
        if draw < 0.08:  # like a gene's symbol
            letters = "".join(self.random.choices(string.ascii_uppercase, k=3))
            return f"{letters}{self.random.randrange(100)}"
        if draw < 0.12:
            return str(self.random.randrange(1000))
        if draw < 0.16:
            return f"{self._word()}-{self._word()}"
        syllables = (choose(ONSETS) + choose(VOWELS) for _ in range(choose([2, 2, 3, 3, 4])))
        return "".join(syllables) + choose(ENDINGS)

    def _zipfian_words(self, seed: int) -> Iterator[str]:
        weights = 1 / (np.arange(len(self.stock)) + 3)
        draws = np.random.default_rng(seed)
        while True:
            ranks = draws.choice(len(weights), 1_000_000, p=weights / weights.sum())
            yield from (self.stock[rank] for rank in ranks.tolist())


if __name__ == "__main__":
    write_rrf(Generator(int(sys.argv[1]), int(sys.argv[2])).concepts(), Path(sys.argv[3]))
