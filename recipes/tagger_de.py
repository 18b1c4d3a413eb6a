"""The German tagger: EmpiriST, UD German GSD and model-labelled letters, all in plain STTS."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from recipes import tag_labels
from s3cas.framework.store import pack_lines
from s3cas.neural import forms
from s3cas.tagging.descent import train_network
from s3cas.tagging.gold import read_gold
from s3cas.tagging.model import Sentence
from s3cas.tagging.privacy import Privacy

CLINICAL_WEIGHT = 2
# EmpiriST's further tags, and other names for the same thing. A contraction counts as its host.
STTS = {
    **dict.fromkeys(["PTKIFG", "PTKMA", "PTKMWL", "ADVART"], "ADV"),
    **dict.fromkeys(["EMOASC", "EMOIMG", "HST", "URL", "EML"], "XY"),
    **dict.fromkeys(["AKW", "ONO"], "ITJ"),
    **{"ADR": "NE", "DM": "KON", "KOUSPPER": "KOUS", "PPERPPER": "PPER"},
    **{"VVPPER": "VVFIN", "VAPPER": "VAFIN", "VMPPER": "VMFIN"},
    **{"PIDAT": "PIAT", "PROAV": "PAV"},
}


def build(data: Path, out: Path) -> None:
    german = data / "german"
    general = read_gold([german / "empirist.vrt.gz", *sorted(german.glob("gsd-*"))]).sentences
    sentences = mix(general, tag_labels.labelled(data, "grascco", "train"))
    tagger = train_network(sentences, Privacy(), tag_labels.untagged(data, "grascco"), epochs=20)
    sources = "EmpiriST, UD German GSD (dev and test), GraSCCo (four fifths)"
    tagger.save(out, {"trained_on": sources}, common=pack_lines(common_words(sentences)))


def mix(general: list[Sentence], clinical: list[Sentence]) -> list[Sentence]:
    chance = random.Random(0).random
    plain = [Sentence(words, plain_tags(tags)) for words, tags in general]
    mixed = [s for s in plain if not any("+" in tag for tag in s.tags)] + clinical * CLINICAL_WEIGHT
    shouted = [sentence for sentence in mixed if len(sentence.words) < 6 and chance() < 0.2]
    return mixed + [Sentence([word.upper() for word in words], tags) for words, tags in shouted]


def plain_tags(tags: Sequence[str]) -> list[str]:
    return [STTS.get(tag, tag) for tag in tags]


def common_words(sentences: list[Sentence]) -> list[str]:
    """The German words that a user's tagger may hold: those that are seldom if ever a name."""
    names: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for sentence in sentences:
        for word, tag in zip(*sentence, strict=True):
            (names if tag in ("NE", "XY", "FM") else others)[forms.form(word).lower()] += 1
    return sorted(word for word, count in others.items() if count > 10 * names[word])
