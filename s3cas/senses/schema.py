"""A sublanguage semantic schema, and its stored form."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from s3cas.framework.store import (
    MANIFEST,
    SHIPPED,
    Array,
    Stored,
    damaged,
    open_model,
    read_manifest,
    save_model,
)
from s3cas.senses.codes import TYPES
from s3cas.senses.tables import Table
from s3cas.senses.vectors import DIMENSIONS

KIND, VERSION = "schema", 2
WEIGHT_STEP = 1 / 24
"""Classifier weights are stored as 8-bit multiples of this."""

Weights = dict[str, list[float]]
"""For each kind of evidence, its weight for each of the three kinds of ambiguous term below."""
ONE_NAME, SEVERAL_NAMES, USUAL_SHARES = range(3)
"""The term's rivals differ only in type; or in name; or the schema has their usual shares too."""


def _empty(*width: int, dtype: type = np.float32) -> Any:
    return field(
        default_factory=lambda: Table.of(np.zeros(0, np.uint64), np.zeros((0, *width), dtype))
    )


@dataclass
class Tables:
    """What is learned from one body of notes."""

    patterns: Table = _empty()
    """By pattern: the probability of the type that it gives."""
    context: Table = _empty(len(TYPES), dtype=np.int8)
    """The classifier on a term's window: a row of weights, by type, for each feature."""
    concepts: Table = _empty()
    """How often each concept is named unambiguously."""
    form: Table = _empty(len(TYPES), dtype=np.int8)
    """The classifier on a term's own words and affixes."""
    families: Table = _empty()
    """By family of related terms and type: how many distinct terms can have that type."""
    word_vectors: Table = _empty(DIMENSIONS)
    concept_vectors: Table = _empty(DIMENSIONS)
    """By preferred name: the summed surroundings of a contested concept's unambiguous names."""
    sense_vectors: Table = _empty(DIMENSIONS)
    """By ambiguous term and concept: the summed surroundings of the uses estimated to mean it."""
    senses: Table = _empty()
    """By ambiguous term and concept: the estimated share of its uses."""
    reviewed: Table = _empty()
    """By term, and concept or type: how often reviewers chose it."""
    reviewed_vectors: Table = _empty(DIMENSIONS)
    """By term and concept: the summed surroundings of the uses where they did."""
    usual: Table = _empty()
    """By short form and preferred name: that sense's usual share of the form's uses."""
    written_cues: Table = _empty()
    """By preferred name and cue: the cue's share of those that a list gives the concept."""
    counted_cues: Table = _empty()
    """By preferred name and cue: how often the cue stood near the concept's mentions."""
    type_preferences: Table = _empty()
    """By semantic type: how much people who label text favour it over a rival of the same name."""


@dataclass
class Sublanguage:
    """The tables of one note type."""

    tables: Tables
    share: float
    """How far they are trusted over the general ones, from 0 to 1."""

    def blend(self, general: Array, local: Array) -> Array:
        return general + self.share * (local - general)


@dataclass
class Schema:
    """The model that chooses among a term's rivals."""

    general: Tables
    weights: Weights
    none_weights: list[float] = field(default_factory=list)
    """For the rival "none of these"; see `short_forms.none_of_these`."""
    sublanguages: dict[str, Sublanguage] = field(default_factory=dict)
    selector: Table = _empty()
    """By word, a row of weights for the sublanguages, to tell a note's type from its text."""

    def save(self, folder: Path, details: dict[str, Any]) -> None:
        tables = {"selector": self.selector}
        parts = [self.general, *(each.tables for each in self.sublanguages.values())]
        for number, part in enumerate(parts):
            tables |= {_name(number, f.name): getattr(part, f.name) for f in fields(Tables)}
        arrays: dict[str, Array] = {}
        for name, table in tables.items():
            arrays |= {f"{name}.keys": table.keys, f"{name}.values": table.values}
        shares = {name: each.share for name, each in self.sublanguages.items()}
        weights = {"weights": self.weights, "none_weights": self.none_weights}
        details = {**details, **weights, "note_types": shares}
        save_model(folder, KIND, VERSION, details, arrays)

    @classmethod
    def open(cls, folder: Path) -> tuple["Schema", Stored]:
        stored = open_model(folder, KIND, VERSION, {1: _from_version_1})
        if not _is_sound(stored.manifest):
            raise damaged(folder, f"the weights, note types or origin in its {MANIFEST} are broken")

        def table(name: str) -> Table:
            return Table(stored.array(f"{name}.keys"), stored.array(f"{name}.values"))

        def part(number: int) -> Tables:
            return Tables(*(table(_name(number, f.name)) for f in fields(Tables)))

        sublanguages = {
            name: Sublanguage(part(number), share)
            for number, (name, share) in enumerate(stored.manifest["note_types"].items(), 1)
        }
        # Format 1 has no usual shares, and so no third weight.
        weights = {name: [*row, row[-1]][:3] for name, row in stored.manifest["weights"].items()}
        none_weights = stored.manifest.get("none_weights", [])
        return cls(part(0), weights, none_weights, sublanguages, table("selector")), stored


def _from_version_1(stored: Stored) -> dict[str, Callable[[], Array]]:
    """Format 1 lacks four tables. With those empty, it chooses as before."""
    empty, parts = Tables().usual, stored.manifest.get("note_types")
    return {
        f"{_name(part, table)}.{side}": getattr(empty, side).copy
        for part in range(1 + (len(parts) if isinstance(parts, dict) else 0))
        for table in ("usual", "written_cues", "counted_cues", "type_preferences")
        for side in ("keys", "values")
    }


def _is_sound(manifest: dict[str, Any]) -> bool:
    known = read_manifest(SHIPPED / "evidence-weights")["weights"]
    try:
        weights = manifest["weights"]
        none_weights = manifest.get("none_weights", [])
        numbers = [*manifest["note_types"].values(), *none_weights]
        numbers += [number for row in weights.values() for number in row]
        return (
            bool(weights)
            and all(len(row) in (2, 3) for row in weights.values())
            and len(none_weights) in (0, 3)
            and weights.keys() <= known.keys()
            and all(isinstance(number, int | float) for number in numbers)
            and isinstance(manifest["trained_on"]["vocabulary"], str | None)
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _name(part: int, table: str) -> str:
    return f"type{part}.{table}" if part else table
