"""NLTK. Its own models are a separate download, so its tagger is trained here."""

from pathlib import Path

from nltk.tag import PerceptronTagger, TnT
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from benchmarks.speed.workers.stopwatch import Work, on_texts, read_blocks, read_notes, timed

PUNKT, WORDS = PunktSentenceTokenizer(), NLTKWordTokenizer()


def sentences() -> Work:
    return on_texts(lambda texts: len(_split(texts)))


def tagger(gold: str) -> Work:
    model = PerceptronTagger(load=False)
    model.train(_tagged(Path(gold, "many")), nr_iter=1)

    def work(folder: Path) -> None:
        timed()(model.tag_sents)(_split(read_notes(folder)))

    return work


def train_punkt() -> Work:
    @timed()
    def work(folder: Path) -> None:
        lines = (line for block in read_blocks(folder) for line in block)
        PunktSentenceTokenizer(" ".join(x[9:] for x in lines if x.startswith("# text = ")))

    return work


def train_tnt() -> Work:
    return timed()(lambda folder: TnT().train(_tagged(folder)))


def train_perceptron() -> Work:
    return timed()(lambda folder: PerceptronTagger(load=False).train(_tagged(folder)))


def _split(texts: list[str]) -> list[list[str]]:
    return [WORDS.tokenize(sentence) for text in texts for sentence in PUNKT.tokenize(text)]


def _tagged(folder: Path) -> list[list[tuple[str, str]]]:
    blocks = ([line.split("\t") for line in block] for block in read_blocks(folder))
    return [[(row[1], row[4]) for row in rows if row[0].isdecimal()] for rows in blocks]
