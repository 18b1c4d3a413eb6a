"""LOINC's table: Loinc.csv, or the smaller LoincTableCore.csv."""

from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.vocabulary.codes import LOINC, standard_code
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.rows import Columns

TABLE, CORE_TABLE = "Loinc.csv", "LoincTableCore.csv"

_REQUIRED = "LOINC_NUM LONG_COMMON_NAME COMPONENT SYSTEM STATUS"
_OPTIONAL = "CLASSTYPE COMMON_TEST_RANK SHORTNAME DisplayName"
# CLASSTYPE is 1 for the laboratory, 2 for clinical measures, 3 for claims and 4 for surveys.
_TYPES = {"2": "clna", "3": "inpr", "4": "inpr"}
_BLOOD = {"Bld", "Ser", "Plas", "PPP"}


def read_loinc(path: Path) -> list[Concept]:
    """A concept for each term that is not deprecated.

    A note says `creatinine` and means the usual blood test. So the component is a name too, but
    only of the blood test for it that LOINC ranks as the commonest.
    """
    concepts = []
    commonest: dict[str, tuple[int, Concept]] = {}
    for row in filter(any, Columns(path, _REQUIRED, _OPTIONAL).rows()):
        number, name, component, system, status, kind, rank, *synonyms = row
        code = standard_code(f"{LOINC}:{number}")
        if code is None:
            raise S3casError(
                f"'{number[:20]}' is not a LOINC number. A spreadsheet turns some into dates, so "
                "use the table as it was downloaded"
            )
        if status.upper() == "DEPRECATED" or not name:
            continue
        types = (_TYPES.get(kind, "lbpr"),)
        concept = Concept(code, name, types, (LOINC,), list(filter(None, synonyms)), codes=(code,))
        concepts.append(concept)
        place = int(rank) if rank.isdecimal() else 0  # A term without a rank has 0.
        is_ranked_blood_test = place and not _BLOOD.isdisjoint(system.split("/"))
        if is_ranked_blood_test and (component not in commonest or place < commonest[component][0]):
            commonest[component] = place, concept
    for component, (_, concept) in commonest.items():
        concept.synonyms.append(component)
    return concepts
