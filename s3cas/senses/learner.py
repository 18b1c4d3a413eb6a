"""Gathering what a stream of notes shows, in general and for each note type, into a schema."""

import logging
from collections import Counter

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array
from s3cas.senses import sublanguages, weighting
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.learning import Settings, learn_sublanguage, learn_tables
from s3cas.senses.schema import Schema
from s3cas.senses.statistics import Observation, Statistics
from s3cas.vocabulary.note_types import shown_names

log = logging.getLogger(__name__)

MAX_NOTE_TYPES = 500
MIN_NOTES_OF_TYPE = 10
GENERAL = ""
"""The key of the statistics of all notes. That of a note type is its `sublanguages.type_key`."""
_MIN_SAMPLE = 1_200_000
_SAMPLE_PER_RECORD = 8
"""Words of sampled notes for each record wanted; about one word in three is an unambiguous term."""


class Learner:
    """Takes notes one at a time, and gives the schema at the end."""

    def __init__(self, settings: Settings, by_type: bool = False, sample_size: int = 0) -> None:
        """`sample_size` is in words, and by default follows from the number of records."""
        self.settings, self.by_type = settings, by_type
        self.general = Statistics(
            sample_size or max(_SAMPLE_PER_RECORD * settings.records, _MIN_SAMPLE)
        )
        self.types: dict[str, Statistics] = {}
        self.reviewed: list[tuple[AmbiguousTerms, Array]] = []
        self.labelled: set[bytes] = set()
        """The ranks of the notes that were given as gold."""
        self.spellings: Counter[str] = Counter()
        """How many notes have each way of writing a note type."""

    def add(self, note: Observation) -> bool:
        """Count a note, and say whether it was new. One that is also given as gold counts once."""
        if note.chosen is not None:
            self.labelled.add(note.rank)
        elif note.rank in self.labelled:
            return False
        if note.chosen is not None and note.chosen.any():
            self.reviewed.append(
                (AmbiguousTerms(note.passage, self.settings.paper_features), note.chosen)
            )
        self.general.add(note)
        if self.by_type and (key := sublanguages.type_key(note.note_type)):
            self.spellings[" ".join(str(note.note_type).split())] += 1
            self.statistics(key).add(note)
        return True

    def learn(self, contested: Array, start: Schema | None = None, threads: int = 1) -> Schema:
        """The schema, adapted from `start` if there is one. See `training.contested_concepts`."""
        if not self.general.unambiguous:
            raise S3casError(
                "the notes hold no unambiguous term; is the vocabulary in their language?"
            )
        start = start or weighting.blank_schema()
        tables = learn_tables(self.general, start, contested, self.settings, threads)
        schema = Schema(tables, start.weights, start.none_weights)
        if self.reviewed:
            schema.general = weighting.with_reviews(schema.general, self.reviewed)
            schema.weights = weighting.fit_weights([(self.reviewed, schema.general)], start.weights)
        if self.by_type:
            self._add_sublanguages(schema)
        return schema

    def statistics(self, key: str) -> Statistics:
        """The statistics of a note type, which begin empty, or with GENERAL those of all notes."""
        if key != GENERAL and key not in self.types:
            if len(self.types) == MAX_NOTE_TYPES:
                raise S3casError(f"more than {MAX_NOTE_TYPES} note types; check --type-column")
            self.types[key] = Statistics(0)
            # The types share one budget, so that memory does not grow with their number.
            for statistics in self.types.values():
                statistics.sample.resize(2 * self.general.sample.size // max(len(self.types), 2))
        return self.general if key == GENERAL else self.types[key]

    def _named_types(self) -> dict[str, Statistics]:
        """Each note type's statistics under its commonest spelling, in alphabetical order."""
        names: dict[str, str] = {}
        for name in sorted(self.spellings, key=lambda each: (-self.spellings[each], each)):
            names.setdefault(sublanguages.type_key(name), name)
        return {name: self.types[sublanguages.type_key(name)] for name in sorted(names.values())}

    def _add_sublanguages(self, schema: Schema) -> None:
        large = {
            name: statistics
            for name, statistics in self._named_types().items()
            if statistics.notes >= MIN_NOTES_OF_TYPE and statistics.unambiguous
        }
        if not self.types:
            raise S3casError("no note has a type; name the column with --type-column")
        if len(large) < len(self.types):
            log.warning(
                f"{len(self.types) - len(large)} note types have fewer than {MIN_NOTES_OF_TYPE} "
                "notes and get no tables of their own"
            )
        shown = shown_names(large)
        if hidden := sum(name != label for name, label in shown.items()):
            log.warning(
                f"the names of {hidden} note types could be people's, so the schema numbers them "
                "instead, and a run tells those types by a note's words"
            )
        for name, statistics in large.items():
            schema.sublanguages[shown[name]] = learn_sublanguage(statistics, schema, self.settings)
        if large:
            schema.selector = sublanguages.learn_selector([each.sample for each in large.values()])
