"""Ill-formed sentences with gold trees, made by damaging well-formed ones (Foster's method).

Each function changes a simplified tree in place, and says whether the tree gave it the chance.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from random import Random

from s3cas.framework.annotations.trees import NULL, Tree, missing_word
from s3cas.framework.files import read_words

KINDS = dict.fromkeys(("verb", "subject", "auxiliary", "preposition"), 1)
"""What can be deleted, each kind with the same weight."""
# Nearly every sentence has a subject and a preposition to lose, and far fewer a light verb.
_FOR_TRAINING = {"verb": 8, "subject": 1, "auxiliary": 7, "preposition": 3}

_LIGHT_VERBS = read_words(Path(__file__).with_name("light_verbs.txt"))
_FINITE = ("VBZ", "VBP", "VBD")
_PREDICATES = ("NP", "ADJP", "PP")
_STRAY = [(":", ":"), (":", ":"), (":", ";"), (",", ","), ("SYM", "*"), ("DT", "the"), ("IN", "of")]

Place = tuple[Tree, int]
"""A phrase, and the number of one of its children."""


def delete(tree: Tree, random: Random, kinds: Mapping[str, int] = KINDS) -> str | None:
    """Replace one word or subject by a null element, and return its kind, or None if there is none.

    The kind is drawn from `kinds`, by weight.
    """
    places: dict[str, list[Place]] = {}
    for kind, place in _deletable(tree):
        if kind in kinds:
            places.setdefault(kind, []).append(place)
    if not places:
        return None
    [kind] = random.choices(list(places), [kinds[kind] for kind in places])
    phrase, number = random.choice(places[kind])
    first = tree.tokens()[0]
    phrase.children[number] = Tree("NP", [missing_word()]) if kind == "subject" else missing_word()
    _keep_capital(tree, first)
    return kind


def damage(tree: Tree, random: Random) -> None:
    """Give the tree one fault of the kinds that notes have, and often their terse style too."""
    [fault] = random.choices(list(_FAULTS), list(_FAULTS.values()))
    fault(tree, random)
    if random.random() < 0.25:
        _drop(tree, lambda node: (node.word or "").lower() in ("the", "a", "an"))
    if random.random() < 0.25:
        last = tree.tokens()[-1]
        _drop(tree, lambda node: node is last and node.label == ".")
    if random.random() < 0.05:
        for token in tree.tokens():
            token.word = (token.word or "").upper()


def _delete_subject_and_auxiliary(tree: Tree, random: Random) -> bool:
    """Delete both, as in `Admitted with fever.`"""
    return bool(delete(tree, random, {"subject": 1}) and delete(tree, random, {"auxiliary": 1}))


def _colon_for_verb(tree: Tree, random: Random) -> bool:
    """Put a colon for a light verb, as in `Abdomen: soft.`"""
    places = [place for kind, place in _deletable(tree) if kind == "verb"]
    if places:
        phrase, number = random.choice(places)
        phrase.children[number] = Tree(":", word=":")
    return bool(places)


def _insert(tree: Tree, random: Random) -> bool:
    """Insert a repeated word or a stray one, under X."""
    places = [
        (phrase, number)
        for phrase in tree.nodes()
        for number, child in enumerate(phrase.children)
        if (child.word or "").isalpha()
    ]
    if places:
        phrase, number = random.choice(places)
        before = phrase.children[number]
        is_repeated = random.random() < 0.35
        tag, word = (before.label, before.word) if is_repeated else random.choice(_STRAY)
        if is_repeated or number + 1 < len(phrase.children):
            phrase.children.insert(number + 1, Tree("X", [Tree(tag, word=word)]))
            return True
    return False


_FAULTS: dict[Callable[[Tree, Random], object], float] = {
    partial(delete, kinds=_FOR_TRAINING): 0.74,
    _delete_subject_and_auxiliary: 0.07,
    _colon_for_verb: 0.04,
    _insert: 0.15,
}


def _deletable(tree: Tree) -> Iterator[tuple[str, Place]]:
    """Each element that a note might leave out, with its kind."""
    for clause in _main_clauses(tree):
        labels = [child.label for child in clause.children]
        if "VP" not in labels or "NP" not in labels[: labels.index("VP")]:
            continue
        predicate = clause.children[labels.index("VP")]
        subject = max(n for n in range(labels.index("VP")) if labels[n] == "NP")
        has_subject = bool(clause.children[subject].tokens())
        # With neither subject nor verb, what is left is a fragment and not a clause.
        if has_subject and next(predicate.leaves()).label not in (NULL, ":"):
            yield "subject", (clause, subject)
        verb, *rest = predicate.children
        if verb.label in _FINITE and (verb.word or "").lower() in _LIGHT_VERBS:
            if any(child.label == "VP" for child in rest):
                yield "auxiliary", (predicate, 0)
            elif has_subject and any(child.label in _PREDICATES for child in rest):
                yield "verb", (predicate, 0)
    for phrase in tree.nodes():
        if phrase.label == "PP" and len(phrase.children) == 2:
            head, rest_of_it = phrase.children
            if head.label in ("IN", "TO") and rest_of_it.label == "NP" and rest_of_it.tokens():
                yield "preposition", (phrase, 0)


def _main_clauses(node: Tree) -> Iterator[Tree]:
    for child in node.children:
        if child.label == "S":
            yield child
            yield from _main_clauses(child)


def _drop(tree: Tree, is_unwanted: Callable[[Tree], bool]) -> None:
    """Remove the unwanted nodes without trace, unless that would leave a phrase with no word."""
    first = tree.tokens()[0]
    for phrase in tree.nodes():
        kept = [child for child in phrase.children if not is_unwanted(child)]
        if len(kept) < len(phrase.children) and any(child.tokens() for child in kept):
            phrase.children = kept
    _keep_capital(tree, first)


def _keep_capital(tree: Tree, former: Tree) -> None:
    """Capitalise a new first word, lest a small letter give away that the start was lost."""
    first = tree.tokens()[0]
    if first is not former and (former.word or "")[:1].isupper() and (first.word or "").islower():
        first.word = (first.word or "").capitalize()
