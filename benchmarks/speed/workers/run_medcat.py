"""MedCAT."""

import csv
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from medcat.cat import CAT
from medcat.cdb import CDB
from medcat.components.types import CoreComponentType
from medcat.config import Config
from medcat.model_creation.cdb_maker import CDBMaker
from medcat.vocab import Vocab

from benchmarks.speed.workers.stopwatch import Work, on_texts, read_notes, timed

SPACY_MODEL = "en_core_web_md"
TOKENIZERS = {
    "regex": {"provider": "regex"},
    "spacy": {"provider": "spacy", "faster_spacy_tokenization": True},
}


def build() -> Work:
    return timed()(lambda rrf: len(_database(rrf).cui2info))


def build_trained(sample: str, pack: str) -> Work:
    """Save a self-trained model pack: an untrained one would skip disambiguation."""

    def work(rrf: Path) -> None:
        texts, database, folder = read_notes(Path(sample, "many")), _database(rrf), Path(pack)
        cat = CAT(database, _word_vectors(texts), database.config)
        cat.trainer.train_unsupervised(texts)
        cat.save_model_pack(
            str(folder.parent), folder.name, make_archive=False, add_hash_to_pack_name=False
        )

    return work


def annotate(tokenizer: str, pack: str) -> Work:
    cat = CAT.load_model_pack(pack, _settings(tokenizer))
    # Calling the model skips the dictionaries that get_entities would make of its result.
    return on_texts(lambda texts: sum(len(cat(text).linked_ents) for text in texts))


def step(component: str, pack: str) -> Work:
    cat = CAT.load_model_pack(pack, _settings("spacy"))
    kind = type(cat.pipe.get_component(CoreComponentType[component]))
    kind.__call__ = timed()(kind.__call__)
    return lambda folder: sum(len(cat(text).linked_ents) for text in read_notes(folder))


def train(tokenizer: str, pack: str) -> Work:
    cat = CAT.load_model_pack(pack, _settings(tokenizer))
    cat.cdb.reset_training()
    return on_texts(cat.trainer.train_unsupervised)


def _settings(tokenizer: str) -> dict[str, dict[str, object]]:
    return {"general": {"nlp": TOKENIZERS[tokenizer]}}


def _database(rrf: Path) -> CDB:
    config = Config()
    config.general.spell_check = False  # "makes things much slower, use only if necessary"
    config.general.nlp.modelname = SPACY_MODEL
    config.merge_config(_settings("spacy"))
    # Without a lemmatizer the other version of a name is made of empty lemmas, and matches junk.
    config.cdb_maker.name_versions = ["LOWER"]
    return CDBMaker(config).prepare_csvs([_names(rrf)])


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
