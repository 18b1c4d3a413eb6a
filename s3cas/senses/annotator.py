"""The `s3` annotator."""

import logging
import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import Structure
from s3cas.framework.store import Array, Stored
from s3cas.senses import decision, sublanguages
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import Contest
from s3cas.senses.gold import reviewed_mappings
from s3cas.senses.passage import read_passage
from s3cas.senses.patterns import FORMATS, LEVELS, pattern_types
from s3cas.senses.schema import Schema
from s3cas.senses.tables import best_within, group_starts, pair, softmax_within, sum_alike
from s3cas.senses.terms import SETTLED, SINGLE, score
from s3cas.vocabulary.semantic_types import main_type

log = logging.getLogger(__name__)

Choice = tuple[Structure, Structure, float, str]
"""A term, its chosen candidate, the confidence and the method."""


@dataclass
class S3(Annotator):
    """Chooses each term's concept with a sublanguage semantic schema."""

    reads = ("Sentence", "Token", "Term")
    uses = ("Token:pos", "Section", "Abbreviation")
    writes = ("Mapping", "Pattern", "Term:probabilities", "Term:evidence", "Metadata:sublanguage")

    schema: Path = parameter(
        help="A trained schema.", shipped={"en": "mtsamples", "de": "mtsamples"}
    )
    rule: Literal["model", "paper"] = parameter(
        "model",
        "`model` takes the most probable concept, with patterns as part of the evidence. "
        "`paper` lets patterns decide first, and the classifier only where none matches.",
    )
    features: Literal["all", "paper"] = parameter(
        "all", "`paper` uses only the classifier on the window of three terms."
    )
    level: int = parameter(
        2, "The lowest pattern level that the paper's rule tries; 3 tries none.", between=(0, 3)
    )
    threshold: float = parameter(
        0.0, "An ambiguous term whose best probability is lower gets no Mapping.", between=(0, 1)
    )
    patterns: Literal["strongest", "all", "none"] = parameter(
        "strongest", "Which known patterns to write for each ambiguous term."
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._schema, stored = Schema.open(self.schema)
        trained, used = stored.manifest["trained_on"]["vocabulary"], earlier.get("vocabulary")
        if trained and used and not trained.endswith(used.manifest["fingerprint"]):
            log.warning(
                f"the schema {stored.label} was trained with the vocabulary {trained}, not "
                f"{used.label}. It works, but one from `s3cas train schema` with yours does better"
            )
        return {"schema": stored}

    def process(self, cas: Cas) -> None:
        terms = cases.select(cas, "Term")
        choices = [_settled(term) for term in terms if term.test in SETTLED]
        if len(choices) < len(terms) or self._schema.sublanguages:
            choices += self._decide(cas, terms)
        if reviewed := reviewed_mappings(cas):
            choices = _outside(choices, reviewed)
        if not choices:
            return
        chosen_terms, winners, confidences, methods = zip(*choices, strict=True)
        mappings = cases.annotate(
            cas,
            "Mapping",
            *cases.offsets(chosen_terms),
            conceptId=[each.conceptId for each in winners],
            codingScheme=[each.codingScheme for each in winners],
            cui=[each.cui for each in winners],
            name=[each.name for each in winners],
            semanticType=[
                term.semanticType or main_type(cases.elements(winner.semanticTypes))
                for term, winner in zip(chosen_terms, winners, strict=True)
            ],
            confidence=confidences,
            method=methods,
            # What MetaMap or cTAKES said of negation stands until `assertion` runs.
            assessed=[each.assessed for each in winners],
            negated=[each.negated for each in winners],
            cue=[each.cue for each in winners],
        )
        _expand_abbreviations(cas, mappings)

    @staticmethod
    def retract(cas: Cas) -> None:
        for abbreviation in cases.select(cas, "Abbreviation"):
            if abbreviation.inferred:
                abbreviation.expansion = abbreviation.inferred = None

    def _decide(self, cas: Cas, terms: Sequence[Structure]) -> list[Choice]:
        passage, about, schema = read_passage(cas, terms), cases.metadata(cas), self._schema
        about.sublanguage = sublanguages.choose(schema, about.noteType, passage)
        if not len(passage.rivals.term):
            return []
        local = schema.sublanguages.get(about.sublanguage)
        contest = Contest(passage, self.features == "paper")
        patterns = contest.pattern_probabilities(schema.general, local)
        open_terms = [terms[place] for place in contest.terms.tolist()]
        if self.features == "paper":
            of_type = contest.classifier_probabilities(schema.general, local)
            probabilities = softmax_within(np.log(of_type + 1e-9), contest.group)
            reasons: Sequence[str | None] = ["neighbours"] * len(open_terms)
        else:
            votes = contest.votes(schema.general, schema.weights, local)
            probabilities = softmax_within(votes.sum(axis=0), contest.group)
            reasons = decision.reasons(votes, tuple(schema.weights), contest.group)
        if self.rule == "model":
            found = decision.by_model(contest, probabilities, self.threshold)
        else:
            if self.features == "all":
                of_type = sum_alike(probabilities, pair(contest.group, passage.rivals.type))
            found = decision.by_paper(contest, patterns, of_type, self.level, self.threshold)

        _write_probabilities(cas, open_terms, contest, probabilities, reasons)
        if self.patterns != "none":
            _write_patterns(cas, open_terms, contest, patterns, self.patterns == "all")
        rivals = [rival for term in open_terms for rival in term.candidates.elements]
        confidences = np.minimum(found.confidence, decision.MAX_CONFIDENCE).astype(float).round(3)
        columns = (found.rival, confidences, found.by_pattern, found.decided)
        return [
            (
                term,
                rivals[rival],
                confidence,
                term.test or (decision.PATTERN if pattern else decision.CLASSIFIER),
            )
            for term, rival, confidence, pattern, decided in zip(
                open_terms, *(column.tolist() for column in columns), strict=True
            )
            if decided
        ]


def _settled(term: Structure) -> Choice:
    candidates = term.candidates.elements
    if term.test == SINGLE:
        return term, candidates[0], 1.0, SINGLE
    # Each 40 points of score make a rival e times less likely.
    odds = sum(math.exp((score(each) - score(candidates[0])) / 40) for each in candidates)
    return term, candidates[0], round(min(1 / odds, decision.MAX_CONFIDENCE), 3), term.test


def _expand_abbreviations(cas: Cas, mappings: Sequence[Structure]) -> None:
    undefined = [each for each in cases.select(cas, "Abbreviation") if not each.expansion]
    at_begin = {mapping.begin: mapping for mapping in mappings} if undefined else {}
    for abbreviation in undefined:
        mapping = at_begin.get(abbreviation.begin)
        if mapping and mapping.end == abbreviation.end:
            abbreviation.expansion, abbreviation.inferred = mapping.name, True


def _write_probabilities(
    cas: Cas,
    terms: Sequence[Structure],
    contest: Contest,
    probabilities: Array,
    reasons: Sequence[str | None],
) -> None:
    flat = probabilities.round(3).tolist()
    bounds = pairwise([*group_starts(contest.group).tolist(), len(flat)])
    arrays = cases.arrays(cas, "Double", [flat[start:stop] for start, stop in bounds])
    for term, array, reason in zip(terms, arrays, reasons, strict=True):
        term.probabilities, term.evidence = array, reason


def _outside(choices: list[Choice], reviewed: list[Structure]) -> list[Choice]:
    """The choices that overlap nothing a reviewer has decided."""
    begins, ends = cases.offsets(reviewed)
    reach = [0, *accumulate(ends, max)]
    return [c for c in choices if reach[bisect_right(begins, c[0].end - 1)] <= c[0].begin]


def _write_patterns(
    cas: Cas, terms: Sequence[Structure], contest: Contest, probabilities: Array, every: bool
) -> None:
    """For the terms whose type is ambiguous. The strongest has the highest level, and then the
    highest probability."""
    group, types = contest.group, contest.rivals.type
    known = (probabilities > 0) & (contest.passage.terms.type[contest.rivals.term] == 0)[:, None]
    if every:
        _, firsts = np.unique(pair(group, types), return_index=True)
        rows, formats = np.nonzero(known[firsts])
        rows = firsts[rows]
    else:
        strength = (probabilities + 2 * LEVELS) * known
        rows = best_within(strength.max(axis=1), group)
        rows = rows[known[rows].any(axis=1)]
        formats = strength[rows].argmax(axis=1)
    chosen = [FORMATS[number] for number in formats.tolist()]
    own = types[rows].tolist()
    sequences = map(pattern_types, chosen, contest.windows[group[rows]].tolist(), own)
    cases.annotate(
        cas,
        "Pattern",
        *cases.offsets([terms[place] for place in group[rows].tolist()]),
        level=[each.level for each in chosen],
        format=[each.number for each in chosen],
        types=cases.arrays(cas, "String", sequences),
        semanticType=[TYPES[number] for number in own],
        probability=probabilities[rows, formats].astype(float).round(4).tolist(),
    )
