"""An OHDSI Athena download: CONCEPT, CONCEPT_SYNONYM, CONCEPT_ANCESTOR and CONCEPT_RELATIONSHIP."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from s3cas.vocabulary.codes import ICD10CM, LOINC, RXNORM, SNOMED, most_specific, standard_code
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import keep_only
from s3cas.vocabulary.merge import absorb, name_forms
from s3cas.vocabulary.sources import snomed_tags
from s3cas.vocabulary.sources.icd10cm import code_type, plain_title
from s3cas.vocabulary.sources.release import Release
from s3cas.vocabulary.sources.rows import Columns
from s3cas.vocabulary.sources.rxnorm import ingredient_codes

OMOP = "OMOP"
"""The prefix of a concept_id, as in `OMOP:316139`."""

_ENGLISH = "4180186"
_SYSTEMS = {"SNOMED": SNOMED, "RxNorm": RXNORM, "LOINC": LOINC, "ICD10CM": ICD10CM}
# The domains that notes speak of. The last three give the harmless senses of short forms.
_DOMAIN_TYPES = {
    **{"Condition": "dsyn", "Drug": "phsu", "Procedure": "topp", "Measurement": "lbpr"},
    **{"Observation": "fndg", "Device": "medd", "Spec Anatomic Site": "bpoc", "Specimen": "bdsu"},
    **{"Unit": "qnco", "Route": "ftcn", "Meas Value": "qlco"},
}
_DRUG_NAMES = ("Brand Name", "Precise Ingredient", "Multiple Ingredients")
# The parts of questionnaires, whose `Asthma` is an answer and not the disease.
_FORM_PARTS = ("Answer", "Question", "Survey", "Value", "Variable", "NAACCR Value")
_UPWARDS = ("Maps to", "Brand name of", "Form of")


@dataclass
class _Download:
    """What has been read so far. Every key is a concept_id."""

    concepts: dict[str, Concept] = field(default_factory=dict)
    not_standard: set[str] = field(default_factory=set)
    ingredients: dict[str, tuple[str, ...]] = field(default_factory=dict)
    parents: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def table_pattern(name: str) -> str:
    """The pattern of a table's file name. Athena calls its tab-separated files `.csv`."""
    return rf"{name}\.(?:csv|tsv|tab|psv)"


def open_table(release: Release, name: str, columns: str) -> Columns:
    """Some columns of one table of the download."""
    return Columns(release.path(table_pattern(name), f"{name}.csv"), columns)


def read_athena(release: Release) -> list[Concept]:
    """The standard concepts, the drug classes, RxNorm's brands and salts, and ICD-10-CM."""
    table = partial(open_table, release)
    columns = "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept"
    concepts = table("CONCEPT", f"{columns} concept_code invalid_reason")
    synonyms = table("CONCEPT_SYNONYM", "concept_id concept_synonym_name language_concept_id")
    ancestors = table(
        "CONCEPT_ANCESTOR", "ancestor_concept_id descendant_concept_id min_levels_of_separation"
    )
    relationships = table(
        "CONCEPT_RELATIONSHIP", "concept_id_1 concept_id_2 relationship_id invalid_reason"
    )
    download = _read_concepts(concepts)
    _add_synonyms(download.concepts, synonyms)
    _read_parents(download, ancestors, relationships)
    for key, concept in download.concepts.items():
        if concept.sources == (RXNORM,):
            concept.codes = ingredient_codes(key, download.parents, download.ingredients)
        above = (download.concepts[parent].id for parent in download.parents.get(key, ()))
        concept.parents = tuple(dict.fromkeys(above))
    _fold_icd10cm(download)
    # ATC's `warfarin` would only be a rival, without a code, of RxNorm's.
    coded = {each.name.casefold() for each in download.concepts.values() if each.codes}
    return keep_only(
        download.concepts.values(),
        lambda each: each.sources[0] != OMOP or each.name.casefold() not in coded,
    )


def _read_concepts(table: Columns) -> _Download:
    download = _Download()
    for key, name, domain, vocabulary, kind, standard, code, invalid in table.rows():
        is_standard = standard == "S" or (standard == "C" and domain == "Drug")
        wanted = (is_standard and kind not in _FORM_PARTS) or vocabulary == "ICD10CM"
        if vocabulary == "RxNorm":
            wanted = wanted or kind in _DRUG_NAMES
        elif vocabulary == "RxNorm Extension":  # Two million products from other countries.
            wanted = wanted and kind == "Ingredient"
        if not wanted or not name or invalid in ("D", "U") or domain not in _DOMAIN_TYPES:
            continue
        system, omop_id = _SYSTEMS.get(vocabulary), f"{OMOP}:{key}"
        concept = Concept(omop_id, name, (_DOMAIN_TYPES[domain],), (OMOP, vocabulary))
        if system and (own := standard_code(f"{system}:{code}")):
            concept.id, concept.sources = own, (system,)
            concept.codes, concept.other_ids = (own,), (omop_id,)
        if system == SNOMED and domain in ("Condition", "Observation"):
            concept.types = (snomed_tags.TYPES.get(kind.lower(), concept.types[0]),)
        elif system == RXNORM and kind == "Ingredient":
            download.ingredients[key] = concept.codes
        elif system == RXNORM and kind not in _DRUG_NAMES:
            concept.types = ("clnd",)
        elif system == ICD10CM:
            concept.name, concept.synonyms = plain_title(name), [name]
            concept.types = (code_type(code),)
        download.concepts[key] = concept
        if not is_standard:
            download.not_standard.add(key)
    return download


def _add_synonyms(concepts: Mapping[str, Concept], table: Columns) -> None:
    for key, name, language in table.rows():
        # A LOINC term's loosely related words come as one synonym, divided by semicolons.
        if key in concepts and language == _ENGLISH and name and name.count(";") < 2:
            concepts[key].synonyms.append(name)
    for concept in concepts.values():
        if concept.sources == (SNOMED,):
            concept.synonyms += snomed_tags.short_forms(concept.names)


def _read_parents(download: _Download, ancestors: Columns, relationships: Columns) -> None:
    """A concept that is not standard has no ancestors, and lies under those that it maps to."""
    concepts, parents = download.concepts, download.parents
    # ATC classes are joined to their drugs at a distance of 0.
    for parent, child, distance in ancestors.rows():
        if distance in ("0", "1") and parent != child and child in concepts and parent in concepts:
            parents[child].append(parent)
    for child, parent, relationship, invalid in relationships.rows():
        is_upwards = relationship in _UPWARDS and invalid not in ("D", "U")
        if is_upwards and child in download.not_standard and parent in concepts:
            parents[child].append(parent)


def _fold_icd10cm(download: _Download) -> None:
    """Join an ICD-10-CM concept to the standard one that it maps to, if they share a name.

    `Maps to` often leads to something broader, whose own code this is not.
    """
    for key in [key for key in download.concepts if key in download.not_standard]:
        concept, targets = download.concepts[key], set(download.parents.get(key, ()))
        if concept.sources == (ICD10CM,) and len(targets) == 1:
            twin = download.concepts.get(targets.pop())
            if twin and name_forms([concept.name]) & name_forms(twin.names):
                concept.parents = ()
                absorb(twin, download.concepts.pop(key))
                twin.codes = most_specific(twin.codes)
