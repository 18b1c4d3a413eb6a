"""medspaCy, with the rules that it ships."""

from pathlib import Path

import medspacy
import spacy
from loguru import logger
from spacy.language import Language

from benchmarks.speed.workers.run_spacy import name_matcher
from benchmarks.speed.workers.stopwatch import Work, on_texts, read_notes, timed

logger.disable("PyRuSH")  # By default it logs every sentence.


def sentences() -> Work:
    nlp = _load("pyrush")
    return on_texts(lambda texts: sum(len(list(doc.sents)) for doc in nlp.pipe(texts)))


def sections() -> Work:
    nlp = _load("sectionizer")
    sectionizer = timed()(nlp.get_pipe("medspacy_sectionizer"))
    return lambda folder: sum(
        len(sectionizer(nlp.make_doc(text))._.sections) for text in read_notes(folder)
    )


def context(rrf: str) -> Work:
    nlp = _load("pyrush", "context")
    # Matching is by the words' hashes, so the names can go through the faster tokenizer.
    names = name_matcher(spacy.blank("en", vocab=nlp.vocab), rrf)
    judge = timed()(nlp.get_pipe("medspacy_context"))

    def work(folder: Path) -> int:
        mentions = 0
        for doc in nlp.pipe(read_notes(folder), disable=["medspacy_context"]):
            doc.ents = spacy.util.filter_spans(names(doc, as_spans=True))
            mentions += len(judge(doc).ents)
        return mentions

    return work


def _load(*components: str) -> Language:
    return medspacy.load(medspacy_enable=[f"medspacy_{c}" for c in ("tokenizer", *components)])
