"""MTSamples sentences with disorders labelled by the default pipeline and a few rules.

Labels that merely copied the vocabulary would teach the CRF to copy it too. So a site joins the
disorder after it, some mentions are disguised or gapped, and sentences with a word that may be an
unlisted disorder are left out.
"""

import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from cassis import Cas

import s3cas
from recipes import mtsamples
from s3cas.disorders.annotator import read_passage
from s3cas.disorders.evaluation import GENERIC
from s3cas.disorders.gold import Labelled, Mentions
from s3cas.disorders.lexicon import Lexicon
from s3cas.disorders.lookup import NameLookup
from s3cas.disorders.passage import Passage, places
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.files import read_list
from s3cas.framework.pipeline import Pipeline
from s3cas.vocabulary.semantic_types import GROUP
from s3cas.vocabulary.words import normal_form

LEFT_OUT = GENERIC | set(map(normal_form, read_list(Path(__file__).with_name("not_disorders.txt"))))
_SIDES = ("left", "right", "bilateral", "body", "system")
_DISORDER_LIKE = re.compile(r"(?:itis|osis|oma|emia|pathy|algia|uria|[ps]ia|penia|cele|ism)s?$")
# The chance of keeping a sentence with a mention, and one without. Gapped mentions are all kept.
KEPT_WITH, KEPT_WITHOUT = 0.3, 0.06
MISSPELT, RECASED = 0.02, 0.06
# The chance that a word keeps only its ending, in a mention and outside one.
DISGUISED, DISGUISED_OTHERS = 0.1, 0.01
_VOWELS = "aeiouy"


def labelled_notes(data: Path, upstream: Pipeline) -> Iterator[Labelled]:
    lookup = s3cas.load(settings={"concepts.recognize": "never", "s3.context_words": True})
    chance = random.Random(0)
    lexicon = Lexicon.build(s3cas.Vocabulary.open())
    matcher = NameLookup(s3cas.Vocabulary.open(), lexicon)
    for _, note in mtsamples.notes(data, held_out=False):
        cas = lookup(note)
        passage = read_passage(cas)
        found = _mentions(cas, passage, lexicon, matcher)
        text, mentions = "", Mentions()
        for start, stop in pairwise(passage.bounds):
            inside = {span: ids for span, ids in found.items() if start <= span[0][0] < stop}
            rate = KEPT_WITH if inside else KEPT_WITHOUT
            wanted = any(len(span) > 1 for span in inside) or chance.random() < rate
            if wanted and not _may_lack_labels(passage, start, stop, places(inside)):
                shift = len(text) - passage.begins[start]
                text += _varied(passage, start, stop, list(inside), chance) + "\n\n"
                for span, ids in inside.items():
                    moved = tuple((b + shift, e + shift) for b, e in passage.characters(span))
                    mentions[moved] = ids
        if text:
            yield Labelled(read_passage(upstream(text)), mentions)


def _mentions(cas: Cas, passage: Passage, lexicon: Lexicon, matcher: NameLookup) -> Mentions:
    """In tokens. Only an abbreviation has its concept, which tells how common each sense is."""
    found: Mentions = {}
    sites = set()
    for mapping in s3cas.select(cas, "Mapping"):
        if mapping.fragments or mapping.nested or not mapping.conceptId:
            continue
        [(start, stop)] = span = passage.tokens(((mapping.begin, mapping.end),))
        text = passage.covered(span)
        if GROUP[mapping.semanticType] == "ANAT" and stop - start == 1:
            sites |= set() if text.lower() in _SIDES else {start}
        elif lexicon.resolve(mapping.conceptId) is not None:
            forms = {normal_form(text), normal_form(mapping.name)}
            is_heading = text.isupper() and passage.words[stop : stop + 1] == [":"]
            if is_heading or forms & LEFT_OUT:
                continue
            joined = start - 1 in sites and passage.sentence[start - 1] == passage.sentence[start]
            if joined and stop - start == 1 and not text.endswith(("ed", "tender")):
                start -= 1
            is_short = text.isupper() and len(text) < 5 and span[0][0] == start
            for run in _listed(passage, start, stop):
                found[(run,)] = (mapping.conceptId,) if is_short else ()
    ends = {span[0][1]: span for span in found}
    for first, second in (span for span in matcher.find(passage).gapped if len(span) == 2):
        whole = ends.get(second[1])
        if passage.words[first[1]] in ("and", "or", ",", "/"):
            if whole and first[1] - 1 in sites:
                found[first, second] = ()
        elif first[1] - 1 in sites and second[1] - second[0] == 1:
            found.pop(whole or (), None)
            found[first, second] = ()
    return found


def _listed(passage: Passage, start: int, stop: int) -> list[tuple[int, int]]:
    """`nausea and vomiting` is one name of the vocabulary, and two disorders."""
    words = passage.words[start:stop]
    items = [
        i for i, word in enumerate(words, start) if word.lower() not in ("and", "or", ",", "/")
    ]
    if len(items) > 1 and all(b - a > 1 for a, b in pairwise(items)):
        return [(item, item + 1) for item in items]
    return [(start, stop)]


def _may_lack_labels(passage: Passage, start: int, stop: int, labelled: set[int]) -> bool:
    words = (passage.words[i].lower() for i in range(start, stop) if i not in labelled)
    return any(_DISORDER_LIKE.search(word) and word not in _HARMLESS for word in words)


_HARMLESS = {
    "diagnosis",
    "prognosis",
    "anesthesia",
    "anastomosis",
    "mechanism",
    "stoma",
    "organism",
}


def _varied(
    passage: Passage, start: int, stop: int, spans: list[Pieces], chance: random.Random
) -> str:
    """The sentence, perhaps with slips, made-up words or another case, at the same length."""
    offset = passage.begins[start]
    letters = list(passage.text[offset : passage.ends[stop - 1]])
    labelled = places(spans)
    for place in range(start, stop):
        word, first = passage.words[place], passage.begins[place] - offset
        if len(word) < 7 or not word.isalpha():
            continue
        if chance.random() < (DISGUISED if place in labelled else DISGUISED_OTHERS):
            slips = list(range(1, len(word) - 4))
        else:
            slips = [chance.randrange(1, len(word))] if chance.random() < MISSPELT else []
        for slip in slips:
            letters[first + slip] = chance.choice(
                _VOWELS if word[slip] in _VOWELS else "bcdglmnprst"
            )
    text = "".join(letters)
    if text.isascii() and chance.random() < RECASED:
        return chance.choice((str.upper, str.lower))(text)
    return text
