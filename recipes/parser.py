"""The English parser: GENIA and CRAFT first, and then clinical trees mixed with them."""

from pathlib import Path

from recipes import clinical_trees, craft_trees
from s3cas.framework.garbage import collector_paused
from s3cas.parsing.descent import fit
from s3cas.parsing.examples import Source
from s3cas.parsing.model import Parser
from s3cas.parsing.treebank import SentenceTagger, read_treebank

_SOURCES = "GENIA (train), CRAFT (train), model-labelled trees of invented and MTSamples sentences"


def build(data: Path, out: Path) -> None:
    with collector_paused():
        corpora = general_corpora(data)
        general = fit(corpora, SentenceTagger(), epochs=12, progress=True)
        adapted(general, corpora, data).save(out, {"trained_on": _SOURCES})


def general_corpora(data: Path) -> list[Source]:
    genia, craft = (read_treebank(data / name / "train.trees.gz") for name in ("genia", "craft"))
    return [Source(genia), Source(craft_trees.as_in_genia(craft), 0.3)]


def adapted(general: Parser, corpora: list[Source], data: Path) -> Parser:
    written = clinical_trees.written(held_out=False) + clinical_trees.sampled(data, "train")
    mixture = [
        *(Source(trees, 0.6 * weight) for trees, weight in corpora),
        Source(clinical_trees.generated(32_000), 0.25),
        Source(written, 4),
    ]
    return fit(mixture, SentenceTagger(), start=general, epochs=4, progress=True)
