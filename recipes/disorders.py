"""The default disorder model: NCBI Disease, BC5CDR and MTSamples, for the starter vocabulary."""

from pathlib import Path

from recipes.labelled_notes import labelled_notes
from s3cas.disorders.gold import Labelled, split_pipeline
from s3cas.disorders.training import Settings, learn, read_gold
from s3cas.framework.running.runner import Summary
from s3cas.vocabulary import Vocabulary

# The abstracts have MeSH's ids, which are coarser than the vocabulary's own senses.
SETTINGS = Settings(keep_words=True, overrule=False)


def build(data: Path, out: Path, with_dev: bool = True) -> None:
    """Without `with_dev`, BC5CDR's dev part is left out, so that it can be scored."""
    upstream, _ = split_pipeline("disorders", {})

    def read(*names: str) -> list[Labelled]:
        return read_gold(upstream, [data / name for name in names], Summary(), 1, False)

    parts = ["ncbi-disease/train.pubtator", "bc5cdr/train.pubtator.gz"]
    parts += ["bc5cdr/dev.pubtator.gz"] if with_dev else []
    training = [*read(*parts), *labelled_notes(data, upstream)]
    model, details = learn(training, read("ncbi-disease/dev.pubtator"), Vocabulary.open(), SETTINGS)
    model.save(out, details | {"built_from": [*parts, "MTSamples, labelled by vocabulary"]})
