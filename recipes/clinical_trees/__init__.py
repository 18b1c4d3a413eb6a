"""Model-labelled clinical trees: patterns to fill, invented sentences, and MTSamples sentences."""

import hashlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

from recipes import mtsamples
from s3cas.framework.annotations.trees import MISSING, ROOT, Tree, escape, leaf, missing_word
from s3cas.framework.files import read_list
from s3cas.parsing.treebank import SentenceTagger
from s3cas.segmentation.tokens import tokenize

_HERE = Path(__file__).parent
_TERMS = {
    **{"drug": "drugs", "finding": "findings", "disorder": "disorders"},
    **{"procedure": "procedures", "part": "anatomy"},
}
_SLOT = re.compile(r"\{(\w+)(\??)\}")
_PIECE = re.compile(r"\[[A-Z]+|\]|[^\s\]]+")
_PLAIN_TERM = re.compile(r"(?!.*\b(?:of|in|on|with|and|to|the|at|for)\b)[A-Za-z-]+( [a-z]+){0,2}")


def written(held_out: bool) -> list[Tree]:
    trees = _tagged(map(from_notation, read_list(_HERE / "sentences.txt")))
    digests = (hashlib.sha256(" ".join(tree.words()).encode()).digest() for tree in trees)
    return [tree for tree, digest in zip(trees, digests, strict=True) if digest[0] % 2 == held_out]


def sampled(data: Path, *parts: str) -> list[Tree]:
    """MTSamples sentences, whose words are kept as offsets. `test` is of the held-out notes."""
    notes = {
        key: text for held_out in (True, False) for key, text in mtsamples.notes(data, held_out)
    }
    trees = []
    for row in read_list(_HERE / "mtsamples.tsv"):
        part, note, offset, notation = row.split("\t")
        # A test note is missing if it nearly repeats a training note.
        if part in parts and (part != "test" or note in notes):
            trees.append(from_notation(notation, lambda piece: [piece]))
            for token in trees[-1].tokens():
                begin, end = (int(offset) + int(n) for n in (token.word or "").split(":"))
                token.word = escape(notes[note][begin:end])
    return _tagged(trees)


def generated(count: int) -> list[Tree]:
    random, choices = Random(0), _choices()

    def fill(slot: re.Match[str]) -> str:
        is_left_out = slot[2] and random.random() < (0.25 if slot[1] == "end" else 0.6)
        return "" if is_left_out else _SLOT.sub(fill, random.choice(choices[slot[1]]))

    trees = [from_notation(_SLOT.sub(fill, "{sentence}")) for _ in range(count)]
    for tree in trees:
        _capitalise(tree.tokens(), random)
    return _tagged(trees)


def _as_in_pipeline(piece: str) -> list[str]:
    return [piece] if piece.endswith(".") else tokenize(piece).words


def from_notation(line: str, split: Callable[[str], list[str]] = _as_in_pipeline) -> Tree:
    """`[NP the pain]` as a tree without tags."""
    stack = [Tree(ROOT)]
    for piece in _PIECE.findall(line):
        if piece == "]":
            stack.pop()
        elif piece.startswith("["):
            stack.append(Tree(piece[1:]))
            stack[-2].children.append(stack[-1])
        elif piece == MISSING:
            stack[-1].children.append(missing_word())
        else:
            stack[-1].children += [leaf(None, word) for word in split(piece)]
    [tree] = stack
    return tree


def _choices() -> dict[str, list[str]]:
    choices: dict[str, list[str]] = {}
    for line in read_list(_HERE / "patterns.txt"):
        head, _, body = line.partition(": ")
        name, _, weight = head.partition(" ")
        choices.setdefault(name, []).extend(body.split(" | ") * int(weight or 1))
    for name, file in _TERMS.items():
        rows = read_list(_HERE.parent / "starter" / "terms" / f"{file}.tsv")
        terms = (row.split("\t")[1] for row in rows)
        plain = [term for term in terms if _PLAIN_TERM.fullmatch(term)]
        choices[name] = [term.lower() if term[1:].islower() else term for term in plain]
    choices["drug"] += [name.capitalize() for name in choices["drug"][::2]]
    return choices


def _capitalise(tokens: list[Tree], random: Random) -> None:
    """As notes have it: mostly a first capital, and now and then a heading in capitals."""
    words = [token.word or "" for token in tokens]
    colon = words.index(":") if ":" in words[:6] else 0
    styles: list[Callable[[str], str]] = [str.upper, str.upper, str.capitalize, str, str]
    style = random.choice(styles)
    words[:colon] = [word if word.isupper() else style(word) for word in words[:colon]]
    starts = [next((n for n, word in enumerate(words[:3]) if word.isalpha()), 0)]
    for place in starts + ([colon + 1] if colon and random.random() < 0.6 else []):
        if place < len(words) and words[place].islower() and random.random() < 0.85:
            words[place] = words[place].capitalize()
    for token, word in zip(tokens, words, strict=True):
        token.word = word


def _tagged(untagged: Iterable[Tree]) -> list[Tree]:
    trees = list(untagged)
    for tree, sentence in zip(
        trees, SentenceTagger()([tree.words() for tree in trees]), strict=True
    ):
        for token, tag in zip(tree.tokens(), sentence.tags, strict=True):
            token.label = tag
    return trees
