"""The English tagger: CRAFT, EWT, GENIA, and MTSamples both model-labelled and raw."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from recipes import tag_labels
from s3cas.tagging.descent import train_network
from s3cas.tagging.gold import read_gold
from s3cas.tagging.model import Sentence
from s3cas.tagging.privacy import Privacy

CLINICAL_WEIGHT = 6
_PREFIXES = {"anti", "co", "intra", "non", "post", "pre", "re", "semi", "sub", "un"}


def build(data: Path, out: Path) -> None:
    tagged, raw = corpora(data)
    sources = "CRAFT (train), UD English EWT, GENIA (train), MTSamples (four fifths)"
    train_network(tagged, Privacy(), raw).save(out, {"trained_on": sources})


def corpora(data: Path) -> tuple[list[Sentence], list[Sequence[str]]]:
    """The tagged sentences and the untagged ones that the tagger learns from."""
    craft = read_gold(data / "craft" / "train.trees.gz").sentences
    ewt = read_gold(data / "ewt").sentences
    genia = read_gold(data / "genia" / "train.trees.gz").sentences
    clinical = [
        s for part in ("train", "dev") for s in tag_labels.labelled(data, "mtsamples", part)
    ]
    raw = [*tag_labels.untagged(data, "mtsamples"), *(sentence.words for sentence in genia)]
    return mix(craft, ewt, clinical) + list(_genia_as_in_craft(genia)), raw


def mix(craft: list[Sentence], ewt: list[Sentence], clinical: list[Sentence]) -> list[Sentence]:
    """One corpus in CRAFT's conventions, with the other spellings and tokens that notes have."""
    chance = random.Random(0).random
    ewt = [_ewt_as_in_craft(sentence) for sentence in ewt if not {"GW", "XX"} & set(sentence.tags)]
    mixed = [_retokenised(s) if chance() < 0.5 else s for s in craft + ewt]
    mixed += clinical * CLINICAL_WEIGHT
    shouted = [*clinical, *(sentence for sentence in mixed if chance() < 0.02)]
    return mixed + [Sentence([word.upper() for word in words], tags) for words, tags in shouted]


def _genia_as_in_craft(genia: list[Sentence]) -> Iterator[Sentence]:
    """GENIA does not split at hyphens, so such sentences are left out. Its `to` is always TO."""
    for words, tags in genia:
        if not any(len(word) > 1 and set(word) & set("-/()+") for word in words):
            pairs = zip(tags, [*tags[1:], ""], strict=True)
            yield Sentence(
                words, ["IN" if t == "TO" and n not in ("VB", "RB") else t for t, n in pairs]
            )


def _ewt_as_in_craft(sentence: Sentence) -> Sentence:
    pairs = zip(*sentence, strict=True)
    return Sentence(sentence.words, [":" if word == ";" else tag for word, tag in pairs])


def _retokenised(sentence: Sentence) -> Sentence:
    """`don't` and `cannot` as one token with the verb's tag, and `non-focal` as three."""
    words: list[str] = []
    tags: list[str] = []
    for word, tag in zip(*sentence, strict=True):
        prefix, _, rest = word.partition("-")
        if words and (word in ("n't", "n’t") or (words[-1].lower(), word) == ("can", "not")):
            words[-1] += word
        elif prefix.lower() in _PREFIXES and rest.isalnum():
            words += [prefix, "-", rest]
            tags += ["AFX", "HYPH", tag]
        else:
            words.append(word)
            tags.append(tag)
    return Sentence(words, tags)
