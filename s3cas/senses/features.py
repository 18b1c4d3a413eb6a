"""Feature vectors, for training and inference alike. Each is a row of keys, padded with 0."""

import re
from array import array
from collections.abc import Iterable

import numpy as np

from s3cas.framework.memo import memo
from s3cas.framework.store import Array
from s3cas.senses.codes import code
from s3cas.senses.passage import Passage
from s3cas.senses.tables import pair
from s3cas.vocabulary.words import singular

WINDOW = np.array([-3, -2, -1, 1, 2, 3])
_OUTSIDE = code("<outside>")
_FORM_WIDTH = 16
_DERIVATION = re.compile(
    r"(?<=...)(?:ations?|ions?|ments?|ing|ed|ly|ies|es|al|ity|ive|ic|ness|[esy])$"
)


def neighbours(passage: Passage, terms: Array) -> tuple[Array, Array]:
    """The units in each term's window, and which of them lie within its sentence."""
    sentence, centre = passage.units.sentence, passage.terms.unit[terms, None]
    places = centre + WINDOW
    clipped = np.minimum(np.maximum(places, 0), len(sentence) - 1)
    return clipped, (clipped == places) & (sentence[clipped] == sentence[centre])


def neighbour_types(passage: Passage, terms: Array) -> Array:
    """The types of the units in each term's window; 0 where there is none or it is ambiguous."""
    places, inside = neighbours(passage, terms)
    return passage.units.type[places] * inside


def context_features(passage: Passage, terms: Array, paper: bool) -> Array:
    """The paper's vector: the term's tag and syntax type, and for three units on either side the
    words, tag, syntax type and, where unambiguous, semantic type, preferred name and sources.

    Unless `paper`, also the edge of the sentence, adjoining punctuation and the section.
    """
    units, centre = passage.units, passage.terms.unit[terms]
    places, inside = neighbours(passage, terms)
    columns = [units.word, units.pos, units.syntax, units.type, units.name]
    blocks = [column[places] * inside for column in columns]
    blocks.append(np.stack((units.pos[centre], units.syntax[centre]), axis=1))
    extra = (
        ~inside * np.uint32(_OUTSIDE),
        passage.terms.marks[terms],
        passage.terms.section[terms, None],
    )
    blocks += [block * (not paper) for block in extra]
    codes = np.concatenate(blocks, axis=1)
    slots = np.arange(codes.shape[1])
    if width := units.sources.shape[1]:
        sources = (units.sources[places] * inside[:, :, None]).reshape(
            len(terms), len(WINDOW) * width
        )
        slots = np.append(slots, len(slots) + np.arange(len(WINDOW)).repeat(width))
        codes = np.concatenate((codes, sources), axis=1)
    return pair(codes, slots) * (codes != 0)


def form_features(forms: Iterable[str]) -> Array:
    """Each term's own words and the affixes of its last one."""
    return np.frombuffer(b"".join(map(_form_features, forms)), np.uint32).reshape(-1, _FORM_WIDTH)


def families(forms: Iterable[str]) -> Array:
    """The groups of related terms that each term belongs to: those with the same stems, the same
    first letters or the same last word, and all terms."""
    return np.frombuffer(b"".join(map(_families, forms)), np.uint32).reshape(-1, 4)


@memo
def _form_features(form: str) -> bytes:
    words = form.lower().split() or [""]
    head = words[-1]
    features = [
        f"head {head}",
        f"lemma {singular(head)}",
        f"length {min(len(words), 3)}",
        *(f"suffix {head[-length:]}" for length in (2, 3, 4, 5) if len(head) > length),
        *(f"prefix {head[:length]}" for length in (3, 4, 5, 6, 7) if len(head) >= length),
        *(f"word {singular(word)}" for word in dict.fromkeys(reversed(words))),
    ]
    return array("I", [*map(code, features), *[0] * _FORM_WIDTH][:_FORM_WIDTH]).tobytes()


@memo
def _families(form: str) -> bytes:
    words = form.lower().split() or [""]
    groups = (
        f"stems {' '.join(_DERIVATION.sub('', word) for word in words)}",
        f"starts {' '.join(singular(word)[:5] for word in words)}",
        f"head {singular(words[-1])}",
        "all",
    )
    return array("I", map(code, groups)).tobytes()
