"""The starter vocabulary: public vocabularies, a model-written list and general words."""

from pathlib import Path

from recipes.starter import (
    clinical_list,
    context,
    cuis,
    drugs,
    general_words,
    merging,
    mesh,
    names,
    ontologies,
    parents,
    problems,
    pruning,
    short_forms,
)
from recipes.starter.draft import Draft
from recipes.starter.rxnorm import RxNorm
from recipes.starter.source_terms import SourceTerms, snapshot
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.indexing import write_vocabulary
from s3cas.vocabulary.sources.icd10cm import read_icd10cm

BUILT_FROM = [
    "MeSH",
    "Mondo",
    "DOID",
    "HPO 2025-01-16",
    "RxNorm",
    "FDA products",
    "ICD-10-CM 2026",
    "model-written list",
    "MedMentions train",
]


def build(data: Path, out: Path) -> None:
    """Write the vocabulary to `out`. `data` holds `vocabularies` and `medmentions`."""
    concepts = assemble(data).concepts
    context.mark(concepts)
    write_vocabulary(concepts, out, {"built_from": BUILT_FROM})


def assemble(data: Path) -> Draft:
    """The concepts, with the origin of each code."""
    folder = data / "vocabularies"
    draft, terms = _merge_names(folder)
    rxnorm = RxNorm(folder)
    coded_drugs = drugs.add_to(draft, rxnorm, names.ordinary_language(data))
    short_forms.add_missing_concepts(draft)
    sources = SourceTerms(terms, draft)
    problems.add_checked_codes(draft)
    problems.add_snomed(draft, sources)
    tabular_list = read_icd10cm(folder / "icd10cm-tabular-2026-04.xml.gz", inclusion_terms=False)
    problems.add_icd10cm(draft, sources, list(tabular_list))
    parents.add_to(draft, sources, coded_drugs, rxnorm)
    short_forms.add_to(draft, data)
    for concept in general_words.learn(data / "medmentions" / "train.conll.gz", draft.concepts):
        draft.add(concept)
    cuis.add_to(draft, sources, data)
    for concept in draft.concepts:
        names.prefer_spoken_order(concept)
        if concept.name.lower().endswith(" cancer"):
            # MeSH has one heading for both, but an `ovarian neoplasm` must not count as a cancer.
            concept.synonyms = [
                name
                for name in concept.synonyms
                if draft.is_listed(name) or not names.is_only_a_tumour(name)
            ]
    return draft


def _merge_names(folder: Path) -> tuple[Draft, dict[str, Concept]]:
    """The public sources and the list as one set of concepts, and the sources' own terms."""
    sources = [
        mesh.read(folder / "mesh_id_label_mappings.tsv.gz"),
        ontologies.read_json(folder / "mondo.json.gz"),
        ontologies.read_json(folder / "doid.json.gz"),
        ontologies.read_hpo(folder / "hp.obo.gz"),
    ]
    terms = snapshot(sources)
    for source in sources:
        for concept in source:
            concept.codes = concept.parents = ()  # They come later, from the snapshot.
    concepts = merging.merge_public([pruning.prune(source) for source in sources])
    return Draft(clinical_list.add_to(concepts), clinical_list.read()), terms
