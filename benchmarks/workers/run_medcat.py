"""MedCAT, in the peers' environment: `build RRF NOTES PACK` or `annotate|train MODE PACK NOTES`."""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
from medcat.cat import CAT
from medcat.config import Config
from medcat.model_creation.cdb_maker import CDBMaker
from medcat.vocab import Vocab

from benchmarks.workers.timing import read_notes, report

SPACY_MODEL = "en_core_web_md"
MODES = {
    "regex tokenizer": {"provider": "regex"},
    "spaCy tokenizer": {"provider": "spacy", "faster_spacy_tokenization": True},
    "spaCy pipeline": {"provider": "spacy", "faster_spacy_tokenization": False},
}


def build(rrf: str, notes: str, pack: str) -> None:
    """Save a self-trained model pack: an untrained one would skip disambiguation."""
    config = Config()
    config.general.spell_check = False  # "makes things much slower, use only if necessary"
    config.general.nlp.modelname = SPACY_MODEL
    config.merge_config(_settings("spaCy tokenizer"))
    # Without a lemmatizer the other version of a name is made of empty lemmas, and matches junk.
    config.cdb_maker.name_versions = ["LOWER"]
    texts = read_notes(Path(notes))
    cat = CAT(CDBMaker(config).prepare_csvs([_names(Path(rrf))]), _word_vectors(texts), config)
    cat.trainer.train_unsupervised(texts)
    folder = Path(pack)
    cat.save_model_pack(
        str(folder.parent), folder.name, make_archive=False, add_hash_to_pack_name=False
    )


def annotate(mode: str, pack: str, notes: str) -> None:
    cat = CAT.load_model_pack(pack, _settings(mode))
    # Calling the model skips the dictionaries that get_entities would make of its result.
    report(lambda texts: sum(len(cat(text).linked_ents) for text in texts), Path(notes))


def train(mode: str, pack: str, notes: str) -> None:
    cat = CAT.load_model_pack(pack, _settings(mode))
    cat.cdb.reset_training()
    report(cat.trainer.train_unsupervised, Path(notes))


def _settings(mode: str) -> dict[str, dict[str, object]]:
    return {"general": {"nlp": MODES[mode]}}


def _names(rrf: Path) -> pd.DataFrame:
    layout = {"sep": "|", "header": None, "quoting": csv.QUOTE_NONE, "na_filter": False}
    names = pd.read_csv(rrf / "MRCONSO.RRF", dtype=str, **layout)
    types = pd.read_csv(rrf / "MRSTY.RRF", dtype=str, **layout).groupby(0)[1].agg("|".join)
    return pd.DataFrame(
        {
            "cui": names[0],
            "name": names[14],
            "name_status": names[2].replace("S", "A"),
            "type_ids": names[0].map(types),
        }
    )


def _word_vectors(texts: list[str]) -> Vocab:
    import spacy  # here, so that the regex mode does not pay for it at start-up

    vectors = spacy.load(SPACY_MODEL).vocab
    vocab = Vocab()
    for word, count in Counter(re.findall(r"\w+", " ".join(texts).lower())).items():
        vocab.add_word(word, count, vectors.get_vector(word) if vectors.has_vector(word) else None)
    vocab.init_cumsums()
    return vocab


if __name__ == "__main__":
    {"build": build, "annotate": annotate, "train": train}[sys.argv[1]](*sys.argv[2:])
