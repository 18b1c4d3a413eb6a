"""An annotator with a parameter and a type of its own, to copy and change."""

import re
from dataclasses import dataclass
from pathlib import Path

from cassis import Cas

import s3cas

DOSE = "org.example.Dose"
AMOUNT = re.compile(r" +(\d+(?:\.\d+)?) ?mg\b")


@dataclass
class Doses(s3cas.Annotator):
    """Marks the amount in milligrams that follows a drug."""

    reads = ("Mapping",)
    writes = (DOSE,)
    typesystem = Path(__file__).with_name("types.xml")

    drug_type: str = s3cas.parameter("phsu", "The semantic type of drugs.")

    def process(self, cas: Cas) -> None:
        Dose = cas.typesystem.get_type(DOSE)
        for mapping in s3cas.select(cas, "Mapping"):
            found = AMOUNT.match(cas.sofa_string, mapping.end)
            if found and mapping.semanticType == self.drug_type:
                begin, end, milligrams = found.start(1), found.end(), float(found[1])
                cas.add(Dose(begin=begin, end=end, milligrams=milligrams, drug=mapping.name))
