"""Words as loose matching sees them: each has a code for its meaning, and a role in the phrase.

Words with one stem share a code, and so do a site and its adjective, a Greek letter and its name,
and the others in `wordlists/interchangeable.txt`. A name's loose key is the sum of its words'
codes, so their order does not count. Keys are stored: a change to the codes changes the format.
"""

import re
from collections.abc import Callable, Sequence
from hashlib import blake2b

from s3cas.framework.files import read_list, read_words
from s3cas.vocabulary import words
from s3cas.vocabulary.stems import WORDLISTS, stem

# A role is one character, so that a phrase's roles are a string that patterns can match.
SITE, ADJECTIVE, MODIFIER, NUMBER, WITH, OTHER = "samdwn"
GLUE, LINK, AND, COMMA, SLASH, COLON, STOP = "gl&,/:."
IN_NAMES = SITE + ADJECTIVE + MODIFIER + NUMBER + WITH + OTHER
"""The roles of the words that count towards a key."""
MAX_WORDS = 6
"""In a name that is matched loosely, not counting `of`, `the` and their like."""

SITES = [line.split() for line in read_list(WORDLISTS / "anatomy.txt")]
_SITE_FORMS = frozenset(words.singular(word) for line in SITES for word in line)
_MODIFIERS = read_words(WORDLISTS / "modifiers.txt")
_SAME = {
    stem(word): stem(line[0])
    for line in (*SITES, *map(str.split, read_list(WORDLISTS / "interchangeable.txt")))
    for word in line
}
_ROLES = {
    word: role
    for role, listed in {
        GLUE: "of the in on at to a an his her their its over involving",
        LINK: "is are was were be been not appear appears appeared appearing remain remains "
        "remained seem seems looks looking feels became",
        AND: "and or nor &",
        ADJECTIVE: "upper lower middle mid inner outer great deep low high big small large long "
        "short wide broad narrow thin thick new old red",
        WITH: "with",
        COMMA: ",",
        SLASH: "/ +",
        COLON: ":",
    }.items()
    for word in listed.split()
}
_ADJECTIVE = re.compile(r".{3,}(?:al|ic|ar|ary|ous|ive|ile|ior|ed|ing|ent|ant|ute|oid|ate)")
_ADVERB = re.compile(r".{3,}(?<!mega)(?<!acty)(?<!epha)(?<!noma)(?<!fami)ly")
_SHORTEST = 3  # letters in a name's longest word. In `L5` or `O2`, the order is all that tells.
# Written so in a name, these are no function words: HER2, bundle of His, AT III.
_ONLY_AS_WRITTEN = frozenset(("HER", "Her", "HIS", "His", "AT"))
_ORDINAL = frozenset(("st", "nd", "rd", "th"))


def role(word: str) -> str:
    small = words.fold(word)
    if word in ("A", "ST") or small == "without":  # These tell names apart, as in hepatitis A.
        return OTHER
    if small in _MODIFIERS or _ADVERB.fullmatch(small):
        return MODIFIER
    if small in _ROLES:
        return _ROLES[small]
    if small in _ORDINAL:
        return GLUE
    if small[:1].isdigit() or stem(small).isdigit():
        return NUMBER
    if small in words.FUNCTION_WORDS or not small[:1].isalpha():
        return STOP
    if words.singular(word) in _SITE_FORMS:
        return SITE
    return ADJECTIVE if _ADJECTIVE.fullmatch(small) else OTHER


def code(word: str) -> int:
    meaning = stem(word)
    meaning = _SAME.get(meaning, meaning)
    return int.from_bytes(blake2b(meaning.encode(), digest_size=8).digest(), "little")


def name_key(
    parts: Sequence[str], is_drug: bool, describe: Callable[[str], tuple[str, int]]
) -> int | None:
    """The loose key of a name with these words, or None if it can only be matched as written.

    `describe` gives a word's role and code. The ingredients of a drug may be joined in any way.
    """
    if max(map(len, parts), default=0) < _SHORTEST or not _ONLY_AS_WRITTEN.isdisjoint(parts):
        return None
    if parts[0] == "IV":
        return None  # It is the route, and `started 4` is no `IV start`.
    key, count, before = 0, 0, GLUE
    for word in parts:
        kind, number = describe("A" if word == "a" and before != GLUE else word)
        before = kind
        if kind == GLUE or (is_drug and kind in (AND, SLASH, WITH)):
            continue
        if kind not in IN_NAMES:
            return None
        key, count = key + number, count + 1
    return key & 0xFFFF_FFFF_FFFF_FFFF if 0 < count <= MAX_WORDS else None


SITE_CODES = frozenset(code(line[0]) for line in SITES)


def describe(word: str) -> tuple[str, int]:
    """A word's role and code."""
    return role(word), code(word)
