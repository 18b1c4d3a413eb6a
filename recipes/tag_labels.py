"""Model-labelled parts of speech for MTSamples and GraSCCo, kept as ids, offsets and tags."""

import csv
import tempfile
from pathlib import Path

from cassis import Cas

import s3cas
from recipes import mtsamples
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.tagging.model import Sentence, sentence_ranges

LABELS = Path(__file__).parent / "labels"
LANGUAGES = {"mtsamples": "en", "grascco": "de"}


def texts(data: Path, corpus: str, held_out: bool) -> dict[str, str]:
    if corpus == "mtsamples":
        return dict(mtsamples.notes(data, held_out))
    files = sorted((data / corpus).glob("*.txt"))
    found = {path.name: path.read_bytes().decode("utf-8-sig") for path in files}
    return {name: text for name, text in found.items() if mtsamples.is_held_out(text) == held_out}


def labelled(data: Path, corpus: str, part: str) -> list[Sentence]:
    """A row is a sentence, and a token is `begin:end:tag` from the row's offset.

    The `test` part comes from the held-out documents, `train` and `dev` from the others.
    Labels in a note that nearly repeats a training note are no test, and are left out.
    """
    documents = texts(data, corpus, held_out=part == "test")
    sentences = []
    with (LABELS / f"{corpus}-tags.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["part"] == part and (part != "test" or row["document"] in documents):
                text = documents[row["document"]][int(row["offset"]) :]
                tokens = [token.split(":", 2) for token in row["tokens"].split()]
                words = [text[int(begin) : int(end)] for begin, end, _ in tokens]
                sentences.append(Sentence(words, [tag for _, _, tag in tokens]))
    return sentences


def segmenter(language: str) -> s3cas.Pipeline:
    """`sentences` alone, since the shipped pipelines need the taggers that are being built."""
    with tempfile.TemporaryDirectory() as folder:
        descriptor = Path(folder, "sentences.yaml")
        descriptor.write_text(f"language: {language}\nannotators: [sentences]\n", encoding="utf-8")
        return s3cas.load(descriptor)


def untagged(data: Path, corpus: str) -> list[list[str]]:
    """The sentences of the documents that are not held out."""
    documents = segmenter(LANGUAGES[corpus]).pipe(texts(data, corpus, held_out=False).values())
    return [words for cas in documents for words in sentence_words(cas)]


def sentence_words(cas: Cas) -> list[list[str]]:
    tokens = s3cas.select(cas, "Token")
    bounds = sentence_bounds(cas, [token.begin for token in tokens])
    return [[token.get_covered_text() for token in tokens[a:b]] for a, b in sentence_ranges(bounds)]
