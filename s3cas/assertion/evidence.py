"""All that notes say of each of their mentions: in its sentence, its layout and its section."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion import natures as n
from s3cas.assertion.cues import Cue, Cues
from s3cas.assertion.forms import Form
from s3cas.assertion.lists import Lists, within
from s3cas.assertion.natures import Nature
from s3cas.assertion.notes import JoinedNotes
from s3cas.assertion.pronouns import referring_units
from s3cas.assertion.scope import Scopes
from s3cas.assertion.units import Units, drug_lines
from s3cas.framework.memo import memo
from s3cas.framework.store import Array

_SORT_NUMBERS = {sort: number for number, sort in enumerate(n.SORTS)}
_VALUE = re.compile(
    r"(?: is| was| of)?[ :=]{1,20}\d[\d./]{0,9}(?![\d./]| ?(?:h|d|w|mo|x|y)[a-z]*\b)"
)
_HEADING = re.compile(r"[^:\r\n]{1,70}")


@dataclass(frozen=True, eq=False)
class Evidence:
    """A mention's nature, and the cues that reach it.

    Many mentions share one, and what follows from it is cached by its identity.
    """

    nature: Nature
    cues: tuple[Cue, ...]


@memo
def evidence_of(parts: tuple[Nature, tuple[Cue, ...]]) -> Evidence:
    return Evidence(*parts)


class Gathered(NamedTuple):
    """What the rules found in a batch. The first three have an item for each mention."""

    evidence: list[Evidence]
    categories: list[str | None]
    """Those of their sections."""
    sorts: Array
    """Their places in `natures.SORTS`."""
    batch: JoinedNotes
    units: Units
    scopes: Scopes


def gather(batch: JoinedNotes, cues: Cues) -> Gathered:
    """Apply the rules to a batch of notes."""
    begins, ids = batch.begins.tolist(), cues.trie.ids(batch.words)
    numbers = map(_SORT_NUMBERS.__getitem__, map(itemgetter(0), batch.natures))
    sorts = np.fromiter(numbers, np.intp, len(begins))
    form, lists = Form(batch, begins, ids, cues), Lists(batch, ids, cues)
    drugs = batch.begins[sorts == _SORT_NUMBERS[n.DRUG]]
    units = Units(batch, [*lists.bounds, *form.cuts, *drug_lines(batch, drugs)])
    scopes = Scopes(batch, units, ids, cues)
    for span, handed_on in scopes.lead_ins().items():
        lists.add_instruction(span, handed_on)

    reaching = scopes.reached()
    for unit, cue in referring_units(batch, units):
        reaching.append((range(*units.mention_bounds[unit : unit + 2]), cue))
    for begin, end, cue in (*lists.governed(), *form.answers):
        reaching.append((within(begins, begin, end), cue))
    # A test with a value was done.
    tests = np.flatnonzero(sorts == _SORT_NUMBERS[n.TEST])
    ends = zip(tests.tolist(), batch.ends[tests].tolist(), strict=True)
    reaching.append(([test for test, end in ends if _VALUE.match(batch.small, end)], c.STATED))

    categories, found = _by_sections(batch, begins, cues)
    for reached, cue in reaching:
        for number in reached:
            found[number] += (cue,)
    evidence = list(map(evidence_of, zip(batch.natures, found, strict=True)))
    return Gathered(evidence, categories, sorts, batch, units, scopes)


def _by_sections(
    batch: JoinedNotes, begins: Sequence[int], cues: Cues
) -> tuple[list[str | None], list[tuple[Cue, ...]]]:
    """Each mention's section, and the cues that the heading gives it."""
    categories: list[str | None] = [None] * len(begins)
    found: list[tuple[Cue, ...]] = [()] * len(begins)
    for begin, end, category in batch.sections:
        first, stop = bisect_left(begins, begin), bisect_left(begins, end)
        categories[first:stop] = [category] * (stop - first)
        if first < stop and (kinds := cues.sections.get((category or "").lower())):
            heading = _HEADING.match(batch.text, begin)
            title = heading[0].strip("#*_=- \t") if heading else ""
            found[first:stop] = [tuple(Cue(k, title, c.SECTIONS) for k in kinds)] * (stop - first)
    return categories, found
