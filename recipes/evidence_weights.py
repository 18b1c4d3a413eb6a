"""The weight of each kind of evidence, which every schema starts from.

These few dozen numbers are all that labels contribute to a schema trained without any: the first
of each pair is fitted to the training part of MedMentions, the second mostly to the dev part of
labels/mtsamples-senses.tsv.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import s3cas
from recipes import clinical_senses, mtsamples
from s3cas.framework.store import save_model
from s3cas.senses import weighting
from s3cas.senses.evidence import Contest
from s3cas.senses.learning import Settings
from s3cas.senses.schema import Tables
from s3cas.senses.training import Learner, contested_concepts, observe, term_pipeline

FOLDS = 3
# Where the labels say little or nothing, a weight stays at its value here.
START = {
    "type_frequency": [0.6, 0.2],
    "type_breadth": [-0.6, -0.2],
    "type_in_note": [0.2, 0.1],
    "pattern": [0.2, 0.4],
    "context": [0.1, 0.3],
    "context_in_note": [0.1, 0.0],
    "form": [0.2, 0.0],
    "same_stems": [0.7, 0.2],
    "same_starts": [0.6, 0.1],
    "same_head": [0.4, 0.2],
    "head_in_note": [0.9, 0.3],
    "concept_frequency": [0.0, 0.1],
    "concept_in_type": [0.3, 0.3],
    "concept_in_note": [0.5, 0.7],
    "name_in_note": [0.0, 0.5],
    "topic": [0.0, 0.1],
    "topic_in_note": [0.0, 0.5],
    "sense_topic": [0.0, 0.7],
    "term_prior": [0.0, 0.2],
    "score": [3.0, 3.0],
    "defined": [6.0, 10.0],
    "reviewed_concept": [0.3, 0.7],
    "reviewed_type": [0.6, 0.2],
    "reviewed_topic": [0.3, 0.3],
}


def build(data: Path, out: Path) -> None:
    with TemporaryDirectory() as name:
        scratch, abstracts = Path(name), data / "medmentions"
        s3cas.build_vocabulary([abstracts / "inventory.tsv"], scratch / "inventory")
        dev = list(s3cas.read(clinical_senses.write_gold(data, "dev", scratch)))
        labelled = {document.id for document in dev}
        rest = [s3cas.Document(t) for i, t in mtsamples.notes(data, False) if i not in labelled]
        parts = [
            *_folds(list(s3cas.read(abstracts / "train.conll.gz")), scratch / "inventory"),
            *_folds(dev + rest, "starter"),
        ]
        weights = weighting.fit_weights(parts, START)
    save_model(out, weighting.KIND, weighting.VERSION, {"weights": weights}, {})


def _folds(
    documents: list[s3cas.Document], vocabulary: str | Path
) -> Iterator[tuple[weighting.Reviewed, Tables]]:
    """Labelled notes, with tables learned from the text of all but them."""
    pipeline, _ = term_pipeline("clinical-en", {"vocabulary": vocabulary})
    notes = [observe(pipeline, True, document)[0] for document in documents]
    for fold in range(FOLDS):
        learner, held_out = Learner(Settings()), []
        for note in notes:
            if note.chosen is not None and note.chosen.any() and note.rank[0] % FOLDS == fold:
                held_out.append((Contest(note.passage), note.chosen))
            else:
                learner.general.add(note)
        yield held_out, learner.learn(contested_concepts(pipeline), START).general
