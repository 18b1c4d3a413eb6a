"""The `s3` annotator."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from cassis import Cas

from s3cas.framework.annotator import Annotator, Explanation, parameter
from s3cas.framework.cas import metadata, select
from s3cas.framework.store import Stored
from s3cas.senses import decision, short_forms, sublanguages
from s3cas.senses.choices import Choices
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.explanation import explain
from s3cas.senses.passage import Passage, blocks
from s3cas.senses.reading import ReadNotes, read_passage
from s3cas.senses.results import Policy, write_results
from s3cas.senses.schema import Schema
from s3cas.senses.tables import group_starts, pair, softmax_within, sum_alike
from s3cas.vocabulary.wanted import wanted_concepts

log = logging.getLogger(__name__)


@dataclass
class S3(Annotator):
    """Chooses each term's concept with a sublanguage semantic schema."""

    reads = ("Sentence", "Token", "Term")
    uses = ("Token:pos", "Section", "Abbreviation")
    writes = (
        *("Mapping", "Disorder", "Pattern"),
        *("Term:probabilities", "Term:evidence", "Term:omitted", "Metadata:sublanguage"),
    )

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
        0.0, "An ambiguous term or short form of lower confidence gets no Mapping.", between=(0, 1)
    )
    patterns: Literal["strongest", "all", "none"] = parameter(
        "strongest", "Which known patterns to write for each ambiguous term."
    )
    groups: list[str] | str | None = parameter(
        None,
        "Only concepts of these semantic groups or types get a Mapping, such as `DISO,CHEM`. "
        "The others stay rivals. By default, those that the vocabulary was built with, or all.",
    )
    value_set: Path | None = parameter(
        None,
        "A file from `s3cas vocabulary expand`. Only its concepts, and those of `groups`, get a "
        "Mapping.",
    )
    context_words: bool = parameter(
        False, "Write Mappings also for words that only give context, such as `week` or a heading."
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._schema, stored = Schema.open(self.schema)
        trained, used = stored.manifest["trained_on"]["vocabulary"], earlier.get("vocabulary")
        wanted = wanted_concepts(self.groups or (), self.value_set, used)
        self._policy = Policy(wanted, self.context_words)
        # After `disorders`, which ranks by itself, the schema has only a few short forms to decide.
        ranked = any(each.manifest["kind"] == "disorder model" for each in earlier.values())
        if trained and used and not ranked and not trained.endswith(used.manifest["fingerprint"]):
            log.warning(
                f"the schema {stored.label} was trained with the vocabulary {trained}, not "
                f"{used.label}. It works, but one from `s3cas train schema` with yours does better"
            )
        return {"schema": stored}

    def process(self, cas: Cas) -> None:
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        by_sublanguage = defaultdict(list)
        for cas in batch:
            about = metadata(cas)
            about.sublanguage = sublanguages.choose(self._schema, about.noteType, cas)
            by_sublanguage[about.sublanguage].append(cas)
        for name, alike in by_sublanguage.items():
            if len((notes := ReadNotes(alike)).terms):
                write_results(notes, self._choose(notes, name), self._policy)

    def explain(self, cas: Cas) -> Mapping[tuple[int, int], Explanation]:
        by_all_evidence = (self.rule, self.features) == ("model", "all")
        return explain(cas, self._schema if by_all_evidence else None, self.threshold)

    @staticmethod
    def retract(cas: Cas) -> None:
        for abbreviation in select(cas, "Abbreviation"):
            if abbreviation.inferred:
                abbreviation.expansion = abbreviation.inferred = None

    def _choose(self, notes: ReadNotes, sublanguage: str | None) -> Choices:
        passage, schema, choices = read_passage(notes), self._schema, Choices(notes)
        for block in blocks(passage):
            self._decide(block, sublanguage, choices)
        if "paper" not in (self.rule, self.features):
            names = notes.described_rivals[choices.winners, 3]
            doubts = short_forms.none_of_these(schema.general, schema.none_weights, passage, names)
            choices.doubt(doubts, self.threshold)
        return choices

    def _decide(self, passage: Passage, sublanguage: str | None, choices: Choices) -> None:
        """Choose for the ambiguous terms that have their rivals in this passage."""
        schema, ambiguous = self._schema, AmbiguousTerms(passage, self.features == "paper")
        local, group = schema.sublanguages.get(sublanguage or ""), ambiguous.group
        patterns = ambiguous.pattern_probabilities(schema.general, local)
        if self.features == "paper":
            of_type = ambiguous.classifier_probabilities(schema.general, local)
            probabilities = softmax_within(np.log(of_type + 1e-9), group)
            reasons: Sequence[str | None] = ["neighbours"] * len(ambiguous.terms)
        else:
            votes = ambiguous.votes(schema.general, schema.weights, local)
            probabilities = softmax_within(votes.sum(axis=0), group)
            reasons = decision.reasons(votes, tuple(schema.weights), group)
        if self.rule == "model":
            found = decision.by_model(ambiguous, probabilities, self.threshold)
        else:
            if self.features == "all":
                of_type = sum_alike(probabilities, pair(group, ambiguous.rivals.type))
            found = decision.by_paper(ambiguous, patterns, of_type, self.level, self.threshold)
        choices.decide(ambiguous.terms, found, found.rival - group_starts(group))
        known = decision.known_patterns(ambiguous, patterns, self.patterns)
        choices.give_grounds(ambiguous.terms, probabilities, reasons, known)
