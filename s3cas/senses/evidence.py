"""The evidence for each rival of each ambiguous term, as one column for each kind."""

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses import cues, features, patterns, short_forms, vectors
from s3cas.senses.codes import TYPES, code
from s3cas.senses.passage import Passage
from s3cas.senses.schema import USUAL_SHARES, WEIGHT_STEP, Sublanguage, Tables, Weights
from s3cas.senses.tables import Table, group_starts, pair, runs, softmax_within

Evidence = dict[str, Array]

_OF_REVIEWS = ("reviewed_concept", "reviewed_type", "reviewed_topic")
_GUESSES_AT_SHARES = (
    *("type_frequency", "type_breadth", "concept_frequency", "term_prior"),
    *("form", "same_stems", "same_starts", "same_head"),
)
"""The evidence that is the same for every use of a term. Usual shares take its place."""
_CLOSE_SCORE = 100
# In a topic, a concept's name counts as 1.5 of its mentions, and the concept as 8 uses of the term.
_NAME_WEIGHT, _CONCEPT_WEIGHT = 1.5, 8


class AmbiguousTerms:
    """The ambiguous terms of a passage. It gives the evidence that a schema has for their rivals.

    The features that depend on no schema are computed once, here.
    """

    def __init__(self, passage: Passage, paper_features: bool = False) -> None:
        self.passage, self.rivals = passage, passage.rivals
        self.terms, self.group = runs(passage.rivals.term)
        """The ambiguous terms, and for each rival its term's place among them."""
        self.forms = [passage.terms.forms[term] for term in self.terms.tolist()]
        self.form_codes = np.fromiter(map(code, self.forms), np.uint32)
        self.windows = features.neighbour_types(passage, self.terms)
        self.context = features.context_features(passage, self.terms, paper_features)
        self.senses = pair(self.form_codes[self.group], self.rivals.concept)
        """For each rival, a key for its term's form and its concept. The next two have the
        concept's preferred name and its type instead."""
        self.named_senses = pair(self.form_codes[self.group], self.rivals.name[:, 0])
        self.typed_senses = pair(self.form_codes[self.group], self.rivals.type)
        first = group_starts(self.group)[self.group]
        names, scores = self.rivals.name[:, 0], self.rivals.score
        differs = (names != names[first]) & (scores >= scores[first] - _CLOSE_SCORE)
        self.distinct = (np.bincount(self.group, differs) > 0)[self.group].astype(np.intp)
        """For each rival, 1 if its term's best rivals differ in preferred name, and not just in
        type. Only then is there evidence about concepts, which outweighs that about types."""
        self._patterns: dict[int, Array] = {}

    def pattern_probabilities(
        self, tables: Tables, sublanguage: Sublanguage | None = None
    ) -> Array:
        """The probability of each rival's type under each format of pattern.

        Where the sublanguage lacks a pattern, the general tables give it.
        """
        if id(tables) not in self._patterns:
            self._patterns[id(tables)] = patterns.probabilities(
                tables.patterns, self.windows, self.group, self.rivals.type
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
        """Each kind of evidence by its name, with a number for each rival."""
        found = self._local(tables) | self._of_form(tables) | self._of_note(tables)
        if sublanguage:
            for name, column in self._local(sublanguage.tables).items():
                found[name] = sublanguage.blend(found[name], column)
        found["concept_in_type"] = self._affinity(tables, sublanguage)
        found |= self._of_topic(tables) | self._of_cues(tables) | self.of_reviews(tables)
        found["type_preference"] = tables.type_preferences[self.rivals.type] * (1 - self.distinct)
        found["score"], found["defined"] = self.rivals.score / 100, self.rivals.defined
        has_no_shares = self.kinds(tables) != USUAL_SHARES
        for name in _GUESSES_AT_SHARES:
            found[name] = found[name] * has_no_shares
        # A term tends to keep its sense throughout a note.
        notes = self.passage.units.note[self.passage.terms.unit[self.rivals.term]]
        senses = pair(np.sort(self.senses).searchsorted(self.senses), notes)
        same = np.sort(senses).searchsorted(senses)
        for name in ("context", "topic", "nearby_cues"):
            found[f"{name}_in_note"] = (
                np.bincount(same, found[name])[same] / np.bincount(same)[same]
            )
        return found

    def probabilities(
        self, tables: Tables, weights: Weights, sublanguage: Sublanguage | None = None
    ) -> Array:
        """Each rival's probability among its term's rivals."""
        return softmax_within(self.votes(tables, weights, sublanguage).sum(axis=0), self.group)

    def votes(
        self, tables: Tables, weights: Weights, sublanguage: Sublanguage | None = None
    ) -> Array:
        """The weighted evidence: a row for each kind, in the order of `weights`."""
        evidence = self.evidence(tables, sublanguage)
        columns = np.array([evidence[name] for name in weights], np.float64)
        return columns * np.array(list(weights.values()))[:, self.kinds(tables)]

    def kinds(self, tables: Tables) -> Array:
        """For each rival, which of the three weights of each kind of evidence its term takes."""
        has_shares = short_forms.usual_shares(tables.usual, self.named_senses, self.group)[1]
        return np.where(has_shares & (self.distinct > 0), USUAL_SHARES, self.distinct)

    def surroundings(self, tables: Tables, rivals: Array) -> Array:
        """The vectors around the terms of the given rivals."""
        terms, places = runs(self.rivals.term[rivals])
        return vectors.surroundings(tables.word_vectors, self.passage, terms)[places]

    def topics(self, tables: Tables, rivals: Array) -> Array:
        """The topic of each given rival's concept: its mentions' surroundings, and its name."""
        names = vectors.of_names(tables.word_vectors, self.rivals.name[rivals])
        return vectors.unit(
            tables.concept_vectors[self.rivals.name[rivals, 0]] + _NAME_WEIGHT * names
        )

    def of_reviews(self, tables: Tables, without: Tables | None = None) -> Evidence:
        """What reviewers chose for the term, leaving out the choices in `without`."""

        def lookup(name: str, keys: Array) -> Array:
            found = getattr(tables, name)[keys].astype(np.float32)
            return found - getattr(without, name)[keys] if without else found

        if not len(tables.reviewed.keys):
            return dict.fromkeys(_OF_REVIEWS, np.zeros(len(self.group)))
        chosen, fit = lookup("reviewed", self.senses), np.zeros(len(self.group))
        if len(known := np.flatnonzero(chosen)):
            usual = lookup("reviewed_vectors", self.senses[known])
            fit[known] = vectors.similarity(usual, self.surroundings(tables, known))
        counts = np.log1p(5 * chosen), np.log1p(5 * lookup("reviewed", self.typed_senses))
        return dict(zip(_OF_REVIEWS, (*counts, fit), strict=True))

    def _affinity(self, tables: Tables, sublanguage: Sublanguage | None) -> Array:
        """How much more often than in general this note type names the concept."""
        if not sublanguage:
            return np.zeros(len(self.group))
        local, general, concepts = sublanguage.tables.concepts, tables.concepts, self.rivals.concept
        expected = general[concepts] * local.values.sum() / max(general.values.sum(), 1)
        return np.log((local[concepts] + 1) / (expected + 1))

    def _of_topic(self, tables: Tables) -> Evidence:
        """How like a term's surroundings are to those of each rival's concept, and sense."""
        of_concept, of_sense = np.zeros((2, len(self.group)))
        if len(rivals := np.flatnonzero(self.distinct)):
            around, topics = self.surroundings(tables, rivals), self.topics(tables, rivals)
            uses = tables.sense_vectors[self.senses[rivals]] + _CONCEPT_WEIGHT * topics
            of_concept[rivals] = vectors.similarity(topics, around)
            of_sense[rivals] = vectors.similarity(uses, around)
        return {"topic": of_concept, "sense_topic": of_sense}

    def _of_cues(self, tables: Tables) -> Evidence:
        """How well the words around a term fit each rival, and how usual that sense is."""
        fit = np.zeros((len(self.group), 2))
        if len(rivals := np.flatnonzero(self.distinct)):
            terms, places = runs(self.rivals.term[rivals])
            names, around = self.rivals.name[rivals, 0], cues.around(self.passage, terms)[places]
            fit[rivals] = cues.fit(tables.written_cues, tables.counted_cues, names, around)
        shares, _ = short_forms.usual_shares(tables.usual, self.named_senses, self.group)
        return {"nearby_cues": fit[:, 0], "adjacent_cues": fit[:, 1], "usual_share": np.log(shares)}

    def _local(self, tables: Tables) -> Evidence:
        """The evidence that differs from one note type to another."""
        found = self.pattern_probabilities(tables)
        prior = found[:, :1] + 1e-4
        # A format counts only where it knows some rival of the term.
        known = np.logical_or.reduceat(found[:, 1:] > 0, group_starts(self.group))[self.group]
        lift = np.log(0.5 + 0.5 * found[:, 1:] / prior) * known
        return {
            "type_frequency": np.log(prior[:, 0]),
            "context": _classify(tables.context, self.context, self.group, self.rivals.type),
            "pattern": lift.sum(axis=1) / np.sqrt(1 + known.sum(axis=1)),
            "concept_frequency": np.log(tables.concepts[self.rivals.concept] + 0.5),
            "term_prior": np.log(tables.senses[self.senses] + 0.02),
        }

    def _of_form(self, tables: Tables) -> Evidence:
        """Score each rival by its term's spelling.

        It is computed once for each pair of form and type, since most pairs recur.
        """
        _, firsts, alike = np.unique(self.typed_senses, return_index=True, return_inverse=True)
        terms, group = np.unique(self.group[firsts], return_inverse=True)
        forms, types = [self.forms[term] for term in terms.tolist()], self.rivals.type[firsts]
        own = _classify(tables.form, features.form_features(forms), group, types)
        votes = np.log(tables.families[pair(features.families(forms)[group], types[:, None])] + 0.3)
        names = ("same_stems", "same_starts", "same_head", "type_breadth")
        return {"form": own[alike], **dict(zip(names, votes[alike].T, strict=True))}

    def _of_note(self, tables: Tables) -> Evidence:
        """Whether the rest of the note has a rival's type, its concept or its name's words."""
        passage, terms, rivals = self.passage, self.passage.terms, self.rivals
        # A note's number and a type's fit into one half of a key.
        notes = passage.units.note[terms.unit].astype(np.intp) << 8
        here = notes[rivals.term]
        in_note = np.bincount(notes + terms.type, minlength=here[-1] + len(TYPES))[
            here + rivals.type
        ]
        name = rivals.name[:, 1:]
        own = passage.units.word[terms.unit[rivals.term], None]
        words = pair(passage.words, passage.word_notes)
        name_words = _among(pair(name, here[:, None] >> 8), words) & (name != own)
        heads = pair(terms.head, notes + terms.type)
        return {
            "type_in_note": np.log(in_note / (tables.patterns[rivals.type] + 1e-4) + 10),
            "head_in_note": _among(pair(terms.head[rivals.term], here + rivals.type), heads),
            "concept_in_note": _among(pair(rivals.concept, here), pair(terms.concept, notes)),
            "name_in_note": name_words.sum(axis=1) / np.maximum((name != 0).sum(axis=1), 1),
        }


def _classify(classifier: Table, vectors: Array, group: Array, types: Array) -> Array:
    """A classifier's score for each of `types`, given the feature vector that `group` names."""
    vectors = vectors[:, vectors.any(axis=0)]
    rows = classifier.rows(vectors) * len(TYPES)  # No feature has the key 0.
    cells = rows.take(group, axis=0)
    cells += types[:, None]
    return classifier.values.ravel().take(cells).sum(axis=1, dtype=np.int32) * WEIGHT_STEP


def _among(wanted: Array, present: Array) -> Array:
    """As np.isin, without its overhead on small arrays."""
    if not len(present):
        return np.zeros(wanted.shape, bool)
    ordered = np.sort(present)
    return ordered.take(ordered.searchsorted(wanted), mode="clip") == wanted
