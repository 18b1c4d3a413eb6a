"""The evidence for each rival of each open term, as one column for each kind."""

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses import features, patterns
from s3cas.senses.codes import TYPES, code
from s3cas.senses.passage import Passage
from s3cas.senses.schema import WEIGHT_STEP, Sublanguage, Tables
from s3cas.senses.tables import Table, group_starts, pair, softmax_within

Evidence = dict[str, Array]

_PROFILE_SMOOTHING = 300


class Contest:
    """The open terms of a passage, with the features that do not depend on any schema."""

    def __init__(self, passage: Passage, paper_features: bool = False) -> None:
        self.passage, self.rivals = passage, passage.rivals
        self.terms, self.group = np.unique(passage.rivals.term, return_inverse=True)
        """The open terms, and for each rival its term's place among them."""
        self.forms = [passage.terms.forms[term] for term in self.terms.tolist()]
        self.form_codes = np.fromiter(map(code, self.forms), np.uint32)
        self.windows = features.neighbour_types(passage, self.terms)
        self.context = features.context_features(passage, self.terms, paper_features)
        self.surroundings = features.surroundings(passage, self.terms)
        self.senses = pair(self.form_codes[self.group], self.rivals.concept)
        self.typed_senses = pair(self.form_codes[self.group], self.rivals.type)
        self._patterns: dict[int, Array] = {}

    def pattern_probabilities(
        self, tables: Tables, sublanguage: Sublanguage | None = None
    ) -> Array:
        """For each rival and format. What the sublanguage lacks, the general tables give."""
        if id(tables) not in self._patterns:
            windows = self.windows[self.group]
            self._patterns[id(tables)] = patterns.probabilities(
                tables.patterns, windows, self.rivals.type
            )
        general = self._patterns[id(tables)]
        if not sublanguage:
            return general
        local = self.pattern_probabilities(sublanguage.tables)
        return np.where(local > 0, sublanguage.blend(general, local), general)

    def classifier_probabilities(
        self, tables: Tables, sublanguage: Sublanguage | None = None
    ) -> Array:
        """The paper's classifier: the probability of each rival's type among all types."""
        prior = tables.patterns[np.arange(len(TYPES))]
        scores = tables.context[self.context].sum(axis=1) * WEIGHT_STEP
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * prior
        general = (odds / (odds.sum(axis=1, keepdims=True) + 1e-30))[self.group, self.rivals.type]
        if not sublanguage:
            return general
        return sublanguage.blend(general, self.classifier_probabilities(sublanguage.tables))

    def evidence(self, tables: Tables, sublanguage: Sublanguage | None = None) -> Evidence:
        found = self._local(tables) | self._of_form(tables) | self._of_note(tables)
        found["concept_context"] = self._profile_fit(tables)
        if sublanguage:
            for name, column in self._local(sublanguage.tables).items():
                found[name] = sublanguage.blend(found[name], column)
        # A term tends to keep its sense throughout a note.
        _, same = np.unique(self.senses, return_inverse=True)
        for name in ("context", "concept_context"):
            found[f"{name}_in_note"] = (np.bincount(same, found[name]) / np.bincount(same))[same]
        found["score"] = self.rivals.score / 100
        found["defined"] = self.rivals.defined
        return found | reviewed_evidence(
            tables.reviewed[self.senses], tables.reviewed[self.typed_senses]
        )

    def attested(self, tables: Tables) -> Array:
        """For each rival, 1 if the notes name one of its term's best rivals in another way.

        Only then is there evidence about concepts, which then outweighs that about types.
        """
        starts = group_starts(self.group)
        best = self.rivals.score == self.rivals.score[starts][self.group]
        named = best & (tables.concepts[self.rivals.concept] > 0)
        return np.logical_or.reduceat(named, starts)[self.group].astype(np.intp)

    def probabilities(
        self,
        tables: Tables,
        weights: dict[str, list[float]],
        sublanguage: Sublanguage | None = None,
    ) -> Array:
        scores = weigh(self.evidence(tables, sublanguage), weights, self.attested(tables))
        return softmax_within(scores, self.group)

    def _local(self, tables: Tables) -> Evidence:
        """The evidence that differs from one note type to another."""
        found = self.pattern_probabilities(tables)
        prior = found[:, :1] + 1e-4
        # A format counts only where it knows some rival of the term.
        known = np.logical_or.reduceat(found[:, 1:] > 0, group_starts(self.group))[self.group]
        lift = np.log(0.5 + 0.5 * found[:, 1:] / prior) * known
        return {
            "type_frequency": np.log(prior[:, 0]),
            "context": self._classify(tables.context, self.context),
            "pattern": lift.sum(axis=1) / np.sqrt(1 + known.sum(axis=1)),
            "concept_frequency": np.log(tables.concepts[self.rivals.concept] + 0.5),
            "term_prior": np.log(tables.senses[self.senses] + 0.02),
        }

    def _of_form(self, tables: Tables) -> Evidence:
        own, groups = features.form_features(self.forms), features.families(self.forms)[self.group]
        votes = np.log(tables.families[pair(groups, self.rivals.type[:, None])] + 0.3)
        names = ("same_stems", "same_starts", "same_head", "type_breadth")
        return {"form": self._classify(tables.form, own), **dict(zip(names, votes.T, strict=True))}

    def _of_note(self, tables: Tables) -> Evidence:
        terms, rivals = self.passage.terms, self.rivals
        prior = tables.patterns[rivals.type] + 1e-4
        in_note = np.bincount(terms.type, minlength=len(TYPES))[rivals.type]
        heads = terms.head
        name_words = _among(rivals.name, self.passage.words) & (
            rivals.name != self.passage.units.word[terms.unit[rivals.term], None]
        )
        return {
            "type_in_note": np.log(in_note / prior + 10),
            "head_in_note": _among(pair(heads[rivals.term], rivals.type), pair(heads, terms.type)),
            "concept_in_note": _among(rivals.concept, terms.concept),
            "name_in_note": name_words.sum(axis=1) / np.maximum((rivals.name != 0).sum(axis=1), 1),
        }

    def _profile_fit(self, tables: Tables) -> Array:
        """How much likelier the surrounding words are near this concept than near any."""
        totals = tables.profiles[pair(self.rivals.concept, 0)]
        fit, profiled = np.zeros(len(totals)), np.flatnonzero(totals)
        expected = tables.background[self.surroundings][self.group[profiled]] * _PROFILE_SMOOTHING
        seen = tables.profiles[
            pair(self.rivals.concept[profiled, None], self.surroundings[self.group[profiled]])
        ]
        known = expected > 0
        ratio = (1 + seen / np.where(known, expected, 1)) / (
            1 + totals[profiled, None] / _PROFILE_SMOOTHING
        )
        fit[profiled] = (np.log(ratio) * known).sum(axis=1) / np.sqrt(1 + known.sum(axis=1))
        return fit

    def _classify(self, classifier: Table, vectors: Array) -> Array:
        rows = classifier.rows(vectors)[self.group]
        return classifier.values[rows, self.rivals.type[:, None]].sum(axis=1) * WEIGHT_STEP


def reviewed_evidence(of_concept: Array, of_type: Array) -> Evidence:
    """From how often reviewers chose the rival, and its type, for this term."""
    return {
        "reviewed_concept": np.log1p(of_concept / 0.2),
        "reviewed_type": np.log1p(of_type / 0.2),
    }


def weigh(evidence: Evidence, weights: dict[str, list[float]], attested: Array) -> Array:
    columns = np.array([evidence[name] for name in weights], np.float64)
    return (columns * np.array(list(weights.values()))[:, attested]).sum(axis=0)


def _among(wanted: Array, present: Array) -> Array:
    """As np.isin, without its overhead on small arrays."""
    if not len(present):
        return np.zeros(wanted.shape, bool)
    ordered = np.sort(present)
    return ordered.take(ordered.searchsorted(wanted), mode="clip") == wanted
