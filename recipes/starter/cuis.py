"""CUIs, by a vote among the ontologies' cross-references and two labelled collections."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recipes.starter import lists, names
from recipes.starter.draft import Draft
from recipes.starter.source_terms import Agreement, SourceTerms
from s3cas.framework.files import open_text
from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept, is_cui
from s3cas.vocabulary.semantic_types import GROUP, abbreviation, is_type

_WEIGHTS = {Agreement.SAME_NAME: 1.0, Agreement.SYNONYM: 0.6}
_MEDMENTIONS, _VANDERBILT = 1.2, 0.45
"""The first was labelled by people. The second was matched by a program, and has no types."""


class Vote(NamedTuple):
    cui: str
    weight: float
    source: str
    title: str


def add_to(draft: Draft, sources: SourceTerms, data: Path) -> None:
    """Give each concept the CUI with the most weight. No two concepts get the same one."""
    labelled = _medmentions(data / "medmentions" / "train-cuis.pubtator.gz")
    senses = _vanderbilt(data / "vocabularies" / "abbreviations")
    winners = []
    for concept in draft.concepts:
        concept.cui = None
        votes = [*_cross_references(concept, sources), *_uses(concept, draft, labelled, senses)]
        totals: defaultdict[str, float] = defaultdict(float)
        for vote in votes:
            totals[vote.cui] += vote.weight
        best = [cui for cui, total in totals.items() if total == max(totals.values())]
        if len(best) == 1:
            vote = max((vote for vote in votes if vote.cui == best[0]), key=lambda v: v.weight)
            winners.append((totals[vote.cui], concept, vote))
    for name, group, cui, source in lists.rows("codes/cuis.tsv", 4):
        draft.assign(draft.get(name, group), cui, source, "")
    taken = {concept.cui for concept in draft.concepts}
    for _, concept, vote in sorted(winners, key=lambda winner: -winner[0]):
        if not concept.cui and vote.cui not in taken:
            taken.add(vote.cui)
            draft.assign(concept, vote.cui, vote.source, vote.title)


def _cross_references(concept: Concept, sources: SourceTerms) -> Iterator[Vote]:
    for source in ("MONDO", "HP", "DOID"):
        for agreement, term in sources.surest(concept, source):
            cuis = list(filter(is_cui, term.xrefs))
            for cui in cuis:
                weight = _WEIGHTS[agreement] / len(cuis)
                yield Vote(cui, weight, f"cross-reference of {term.id}", term.name)


def _uses(
    concept: Concept,
    draft: Draft,
    labelled: dict[tuple[str, str], Counter[str]],
    senses: dict[str, set[str]],
) -> Iterator[Vote]:
    """Votes from the labelled uses of the preferred name, or of a measurement's name without it."""
    name = concept.name
    if uses := labelled.get((names.key(name), names.group(concept))):
        for cui, count in uses.items():
            yield Vote(cui, _MEDMENTIONS * count / (uses.total() + 0.5), "MedMentions", name)
    cuis = senses.get(names.key(name), set())
    if len(draft.holders(name)) == 1 and draft.is_written(concept):
        for cui in sorted(cuis):
            yield Vote(cui, _VANDERBILT / len(cuis), "Vanderbilt's abbreviation senses", name)


def _medmentions(path: Path) -> dict[tuple[str, str], Counter[str]]:
    """How often each text, within each semantic group, was given each CUI."""
    uses: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with open_text(path) as stream:
        mentions = [cells for line in stream if len(cells := line.rstrip().split("\t")) == 6]
    for *_, text, tuis, cui in mentions:
        tui = tuis.split(",")[0]
        if is_cui(cui) and is_type(tui) and not words.is_acronym(text):
            uses[names.key(text), GROUP[abbreviation(tui)]][cui] += 1
    return uses


def _vanderbilt(folder: Path) -> dict[str, set[str]]:
    """The CUIs of each spelt-out sense."""
    senses: defaultdict[str, set[str]] = defaultdict(set)
    for path in sorted(folder.glob("vanderbilt_*")):
        with open_text(path) as stream:
            for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
                senses[names.key(row["sense"])].update(
                    filter(is_cui, row["CUI"].upper().split("|"))
                )
    return senses
