"""spaCy."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.matcher import PhraseMatcher

from benchmarks.speed.workers.stopwatch import (
    Work,
    new_folder,
    on_texts,
    read_blocks,
    read_notes,
    timed,
)


def sentences() -> Work:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return on_texts(lambda texts: sum(len(list(doc.sents)) for doc in nlp.pipe(texts)))


def component(name: str) -> Work:
    # The recognizer has an embedding layer of its own.
    nlp = spacy.load("en_core_web_sm", enable=[name] if name == "ner" else ["tok2vec", name])

    def work(folder: Path) -> int:
        docs = list(map(nlp.make_doc, read_notes(folder)))
        with timed():
            return sum(len(doc.ents) for doc in nlp.pipe(docs, batch_size=8))

    return work


def lookup(rrf: str) -> Work:
    nlp = spacy.blank("en")
    matcher = name_matcher(nlp, rrf)

    def work(folder: Path) -> int:
        docs = list(map(nlp.make_doc, read_notes(folder)))
        with timed():
            return sum(len(matcher(doc)) for doc in docs)

    return work


def html() -> Work:
    def work(folder: Path) -> None:
        out, pages = new_folder(), []
        for title, abstract, *mentions in read_blocks(folder):
            text = " ".join(line.split("|", 2)[2] for line in (title, abstract))
            rows = (line.split("\t") for line in mentions)
            spans = [{"start": int(row[1]), "end": int(row[2]), "label": row[5]} for row in rows]
            pages.append({"text": text, "ents": spans})
        with timed():
            for number, page in enumerate(pages):
                content = spacy.displacy.render(page, "ent", page=True, manual=True)
                (out / f"{number}.html").write_bytes(content.encode())

    return work


def name_matcher(nlp: Language, rrf: str) -> PhraseMatcher:
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    with Path(rrf, "many", "MRCONSO.RRF").open(encoding="utf-8") as lines:
        for row in (line.split("|") for line in lines):
            matcher.add(row[0], [nlp.make_doc(row[14])])
    return matcher
