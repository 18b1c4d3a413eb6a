"""The model-written shares and cues of starter/senses, as tables of a schema."""

import re
from collections import Counter, defaultdict

import numpy as np

from recipes.starter import lists, short_forms
from s3cas.senses import codes, cues
from s3cas.senses.schema import Tables
from s3cas.senses.tables import Table, pair
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import GROUP

Cue = tuple[int, int]
"""A slot, and the code of a word or type."""

_CUE = re.compile(r"([<>]?)(?:\[(\w+)\]|(.+))")
_FEWEST = {cues.NEARBY: 25}
"""A slot's cues are taken to be among at least this many, or 6, so that a lone one is not all."""


def tables() -> Tables:
    """Tables that have only `usual` and `written_cues`, for the starter vocabulary's concepts."""
    starter, sets = Vocabulary.open(), dict(lists.rows("senses/cue_sets.tsv", 2))
    senses, shares = [], []
    written: defaultdict[int, Counter[Cue]] = defaultdict(Counter)
    for sense in short_forms.read():
        name = codes.name_code(_preferred_name(starter, sense))
        for form in sense.forms:
            senses.append((codes.code(codes.describe_terms([form])["form"][0]), name))
            shares.append(sense.share)
        for cue in sense.cues:
            if cue.startswith("@"):
                written[name].update(map(_parse, sets[cue[1:]].split()))
            else:
                written[name][_parse(cue)] += 2  # A sense's own cue counts for more than a set's.
    # Two spellings of one short form, such as "D/C" and "d/c", may be one form to a schema.
    usual = dict(zip(senses, shares, strict=True))
    return Tables(
        usual=Table.summing(pair(*np.array(list(usual)).T), np.array(list(usual.values()))),
        written_cues=_cue_shares(written),
    )


def _preferred_name(starter: Vocabulary, sense: short_forms.Sense) -> str:
    """The starter's name for a sense, which is the table's unless the concept had another."""
    named = {hit.concept.id for hit in starter.named(sense.name)}
    concepts = [hit.concept for hit in starter.named(sense.forms[0])]
    concepts = [each for each in concepts if each.id in named or each.name == sense.name]
    if not concepts:
        raise LookupError(f"the starter lacks '{sense.name}' as a sense of {sense.forms[0]}")
    return min(concepts, key=lambda each: GROUP[each.types[0]] != GROUP[sense.semantic_type]).name


def _parse(cue: str) -> Cue:
    side, semantic_type, word = _CUE.findall(cue)[0]
    if semantic_type:
        slot = cues.TYPE_BEFORE if side == "<" else cues.TYPE_AFTER
        return slot, codes.TYPE_NUMBER[semantic_type]
    slot = {"": cues.NEARBY, "<": cues.WORD_BEFORE, ">": cues.WORD_AFTER}[side]
    return slot, codes.cue_word(word)


def _cue_shares(written: dict[int, Counter[Cue]]) -> Table:
    """By concept and cue, the cue's share of the concept's cues in that slot."""
    rows, shares = [], []
    for name, counts in written.items():
        totals: Counter[int] = Counter()
        for (slot, _), count in counts.items():
            totals[slot] += count
        for (slot, code), count in counts.items():
            rows.append((name, slot, code))
            shares.append(count / max(totals[slot], _FEWEST.get(slot, 6)))
    names, slots, cue_codes = np.array(rows, np.uint32).T
    return Table.summing(pair(names, cues.cue_codes(cue_codes, slots)), np.array(shares))
