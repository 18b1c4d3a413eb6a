"""The starter vocabulary: four public vocabularies, a model-written list and general words."""

from pathlib import Path

from recipes.starter import clinical_list, general_words, merging, mesh, ontologies, pruning
from s3cas.vocabulary.index import write_vocabulary

BUILT_FROM = ["MeSH", "Mondo", "DOID", "HPO 2025-01-16", "model-written list", "MedMentions train"]


def build(data: Path, out: Path) -> None:
    """Write the vocabulary to `out`. `data` holds `vocabularies` and `medmentions`."""
    folder = data / "vocabularies"
    sources = [
        mesh.read(folder / "mesh_id_label_mappings.tsv.gz"),
        ontologies.read_json(folder / "mondo.json.gz"),
        ontologies.read_json(folder / "doid.json.gz"),
        ontologies.read_hpo(folder / "hp.obo.gz"),
    ]
    concepts = merging.merge_public([pruning.prune(source) for source in sources])
    concepts = clinical_list.add_to(concepts)
    concepts += general_words.learn(data / "medmentions" / "train.conll.gz", concepts)
    write_vocabulary(concepts, out, {"built_from": BUILT_FROM})
