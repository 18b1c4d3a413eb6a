"""Judging by its wording whether a span that the recognizer marks is a medical term.

The network goes much by the place of a word in its sentence, so it also marks `carrots` after
`no`. A span that no name confirms therefore needs a word that is medical in itself.
"""

import re
from collections.abc import Callable

from s3cas.framework.files import read_words
from s3cas.vocabulary import words
from s3cas.vocabulary.kinds import DRUG, PROCEDURE, SITE
from s3cas.vocabulary.loose_words import ADJECTIVE, MODIFIER, NUMBER, role
from s3cas.vocabulary.loose_words import SITE as SITE_ROLE
from s3cas.vocabulary.spelling import is_real_word, may_be_surname
from s3cas.vocabulary.stems import WORDLISTS

LIKELY, SURE = 0.5, 0.8
"""How sure the network must be of a term, and of one whose wording says little for it."""
_LONGEST_SHORTHAND, _SHORTEST_LONE_WORD = 3, 8
_VAGUE_HEADS = read_words(WORDLISTS / "vague_heads.txt")
_MEDICAL_ENDING = re.compile(
    r".{3,}(?:ectom|otom|ostom|plast|scop|graph|metr|pex|rrhaph|path|troph)(?:y|ies)|"
    r".{3,}(?:ogram|itis|osis|oma|emia|uria|algia|plasia|penia|paresis|plegia|cele|lysis|desis)s?|"
    r".{3,}(?:listhesis|malacia|ectasi[as]|megaly|rrhea|rrhagia|dynia|phagia|esthesia|iasis|pnea)"
)
_MEDICAL_ADJECTIVE = re.compile(
    r"(?!clinical|surgical|medical|bilateral|diagnostic|abnormal|internal|additional|automatic)"
    r".{5,}(?:al|ic|ar|ary|oid)"
)
_DIRECTION = re.compile(r"\w*(?:medial|lateral|basal|apical|proximal|terminal|peripheral)")
# Unknown capitals are a test if a result follows. Otherwise they may be anybody's initials.
_RESULT = re.compile(r"[ :=(<>+-]*(?:(?:of|was|is|were) )?(?:\d|[Pp]os|[Nn]eg|[+)])")
_MID_SENTENCE = re.compile(r"[a-z,] $")


def may_be_term(text: str, begin: int, end: int, kind: str) -> bool:
    """Whether a span is not plainly something else: a person, a maker, a heading or shorthand."""
    parts = words.split(text[begin:end])[1::2]
    if may_be_surname(text, begin, end) or not any(len(p) > 1 and p.isalpha() for p in parts):
        return False
    last = parts[-1]
    if len(last) <= _LONGEST_SHORTHAND and last.isalpha() and last.islower():
        return False  # Such as "gtt" or "tol".
    if text[end : end + 1] == ":" and text[begin:end].isupper() and not words.is_acronym(last):
        return False
    is_proper_name = len(parts) == 1 and last.istitle() and kind != DRUG
    return not (is_proper_name and _MID_SENTENCE.search(text, max(0, begin - 2), begin))


def is_medical(
    text: str, begin: int, end: int, kind: str, chance: float, is_in_names: Callable[[str], bool]
) -> bool:
    """Whether a span that no name matches is worth a row, given the network's `chance`.

    `is_in_names` tells whether a word occurs in any of the vocabulary's names.
    """
    parts = [part for part in words.split(text[begin:end])[1::2] if part[0].isalnum()]
    if len(parts) == 1 and words.is_acronym(parts[0]):
        return kind == PROCEDURE and _RESULT.match(text, end) is not None
    *modifiers, head = map(str.lower, parts)
    if words.singular(head) in _VAGUE_HEADS or role(head) in MODIFIER + NUMBER:
        return False
    if _MEDICAL_ENDING.fullmatch(head):
        return True
    is_rare = head not in words.common_words()
    if role(head) == ADJECTIVE and kind != DRUG:
        # A verb or a mere quality is no term, but an adjective of place names its site.
        is_place = _MEDICAL_ADJECTIVE.fullmatch(head) and not _DIRECTION.fullmatch(head)
        return bool(kind == SITE and is_place and not modifiers and (is_rare or chance > LIKELY))
    if kind == DRUG and not modifiers:
        # A missed drug costs more than a stray row, so a coined word needs little else.
        return is_rare and head.isalpha() and (chance > LIKELY or not is_real_word(head))
    if chance < LIKELY:
        return False

    def is_technical(word: str) -> bool:
        is_uncommon = word not in words.common_words() and word.isalpha()
        return is_uncommon and (is_in_names(word) or not is_real_word(word))

    if modifiers:
        return is_technical(head) or any(
            role(word) == SITE_ROLE
            or _MEDICAL_ADJECTIVE.fullmatch(word)
            or _MEDICAL_ENDING.fullmatch(word)
            or is_technical(word)
            for word in modifiers
        )
    is_long = len(head) >= _SHORTEST_LONE_WORD and parts[0].islower()
    return is_long and is_technical(head) and (is_in_names(head) or chance > SURE)
