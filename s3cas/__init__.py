"""Clinical notes in, disambiguated UIMA documents out."""

from importlib import import_module
from pathlib import Path
from typing import Any

# The wheel holds the type system, descriptors and readers inside this package. A checkout has
# them beside it, and they must be found there under the same names.
_checkout = Path(__file__).parent.parent
if not (Path(__file__).parent / "descriptors").is_dir():
    __path__.append(str(_checkout))

# Imported on first use, so that a command loads only what it needs.
_PUBLIC = {
    "Assertion": "assertion.annotator",
    "Concepts": "vocabulary.annotator",
    "Constituents": "parsing.annotator",
    "Disorders": "disorders.annotator",
    "Features": "senses.terms",
    "Measurements": "facts.measurements.annotator",
    "Medications": "facts.medications.annotator",
    "PartsOfSpeech": "tagging.annotator",
    "S3": "senses.annotator",
    "Sections": "segmentation.sections",
    "Sentences": "segmentation.annotator",
    "evaluate_disorders": "disorders.evaluation",
    "train_disorders": "disorders.training",
    "Annotator": "framework.annotator",
    "parameter": "framework.annotator",
    "annotate": "framework.cas",
    "select": "framework.cas",
    "add_layer": "framework.annotations.layers",
    "layer": "framework.annotations.layers",
    "Layer": "framework.annotations.layers",
    "read": "framework.running.corpus",
    "Document": "framework.documents",
    "Reader": "framework.documents",
    "S3casError": "framework.errors",
    "Pipeline": "framework.pipeline",
    "load": "framework.pipeline",
    "run": "framework.running.runner",
    "find_cohort": "cohort.command",
    "profile": "profiling.command",
    "trees_in": "framework.annotations.constituents",
    "Writer": "framework.writer",
    "cross_validate_parser": "parsing.experiments",
    "evaluate_parser": "parsing.experiments",
    "compare_trees": "parsing.measures",
    "train_parser": "parsing.training",
    "evaluate_tagger": "tagging.evaluation",
    "tagger_learning_curves": "tagging.evaluation",
    "train_tagger": "tagging.training",
    "review_agreement": "review.agreement",
    "export_conflicts": "review.conflicts",
    "export_review": "review.export",
    "write_gold": "review.gold",
    "evaluate_assertion": "assertion.evaluation",
    "train_assertion": "assertion.adapting",
    "evaluate_sentences": "segmentation.evaluation",
    "train_sentences": "segmentation.training",
    "evaluate_senses": "senses.evaluation",
    "suggest_changes": "senses.suggestions",
    "train_schema": "senses.training",
    "Vocabulary": "vocabulary",
    "build_vocabulary": "vocabulary.build",
    "to_fhir": "writers.fhir.resources",
    "to_html": "writers.html",
    "mapping_rows": "writers.rows",
    "table_rows": "writers.rows",
    "to_xmi": "framework.formats.xmi.serializer",
}
__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 's3cas' has no attribute '{name}'")
    return getattr(import_module(f"s3cas.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
