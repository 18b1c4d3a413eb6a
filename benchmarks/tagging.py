"""Accuracy and speed of the shipped taggers, beside NLTK's perceptron and HanTa (pip: HanTa)."""

import argparse
import random
import time
from pathlib import Path

from benchmarks.results import print_heading, print_row
from recipes import mtsamples, tag_labels, tagger_de, tagger_en
from s3cas.framework.store import locate
from s3cas.tagging.annotator import PartsOfSpeech
from s3cas.tagging.gold import read_gold
from s3cas.tagging.lexicon import LexiconTagger
from s3cas.tagging.model import Sentence, open_tagger

NOTES, REPEATS = 100, 5


def shipped(name: str) -> LexiconTagger:
    return LexiconTagger(open_tagger(locate(name))[0], {})


def accuracy(gold: list[Sentence], found: list[list[str]], words_only: bool = False) -> str:
    right = [
        tag == guess
        for sentence, tags in zip(gold, found, strict=True)
        for word, tag, guess in zip(*sentence, tags, strict=True)
        if not words_only or any(map(str.isalpha, word))
    ]
    return f"{sum(right) / len(right):.4f}"


def english(data: Path) -> None:
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    # The very sentences that ours learned from, the clinical ones too. It cannot use raw text.
    training, _ = tagger_en.corpora(data)
    peer = PerceptronTagger(load=False)
    peer.train([list(zip(*sentence, strict=True)) for sentence in training])
    print_heading("Accuracy", "Tokens", "s3cas", "NLTK")
    for name, gold in {
        "CRAFT dev": read_gold(data / "craft" / "dev.trees.gz").sentences,
        "MTSamples, model-labelled": tag_labels.labelled(data, "mtsamples", "test"),
    }.items():
        words = [sentence.words for sentence in gold]
        ours = shipped("tagger-en").tag_sentences(words)
        theirs = [[tag for _, tag in peer.tag(sentence)] for sentence in words]
        print_row(name, sum(map(len, words)), accuracy(gold, ours), accuracy(gold, theirs))

    texts = [text for _, text in mtsamples.notes(data, held_out=True)[:NOTES]]
    documents = list(tag_labels.segmenter("en").pipe(texts))
    sentences = [words for cas in documents for words in tag_labels.sentence_words(cas)]
    ours, theirs = [], []
    for _ in range(REPEATS):
        annotator = PartsOfSpeech(model=locate("tagger-en"))
        annotator.load({})
        annotator.process(documents[0])
        started = time.process_time()
        for cas in documents:
            annotator.process(cas)
        ours.append(time.process_time() - started)
        peer.tag_sents(sentences)
        theirs.append(time.process_time() - started - ours[-1])
    size = sum(len(text.split()) for text in texts) / 1e6
    print(
        f"\nCPU microseconds a word on {NOTES} notes, best of {REPEATS}: s3cas "
        f"{min(ours) / size:.2f} (CAS read and written, cache empty at the start), NLTK "
        f"{min(theirs) / size:.1f} (on lists): {min(theirs) / min(ours):.1f} times as fast\n"
    )


def german(data: Path) -> None:
    from HanTa.HanoverTagger import HanoverTagger

    peer = HanoverTagger("morphmodel_ger.pgz")
    print_heading("Accuracy", "Tokens", "s3cas", "HanTa", "s3cas, words only", "HanTa, words only")
    for name, gold in {
        "KONVENS 2019": read_gold(data / "german" / "konvens2019").sentences,
        "GraSCCo, model-labelled": tag_labels.labelled(data, "grascco", "test"),
    }.items():
        gold = [Sentence(words, tagger_de.plain_tags(tags)) for words, tags in gold]
        words = [sentence.words for sentence in gold]
        ours = shipped("tagger-de").tag_sentences(words)
        theirs = [tagger_de.plain_tags(list(map(stts, peer.tag_sent(s, 0)))) for s in words]
        scores = [accuracy(gold, tags, only) for only in (False, True) for tags in (ours, theirs)]
        print_row(name, sum(map(len, words)), *scores)


def stts(tag: str) -> str:
    """HanTa writes VVFIN as VV(FIN), and has kinds of NN for adjectives and infinitives."""
    if tag in ("NNA", "NNI"):
        return "NN"
    return tag if tag.startswith("$") else tag.replace("(", "").replace(")", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", choices=("english", "german"))
    options = parser.parse_args()
    for language in (english, german):
        if options.only in (None, language.__name__):
            language(options.data)


if __name__ == "__main__":
    main()
