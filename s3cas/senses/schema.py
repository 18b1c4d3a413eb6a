"""A sublanguage semantic schema, and its stored form."""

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
from s3cas.senses.tables import Table
from s3cas.senses.vectors import DIMENSIONS

KIND, VERSION = "schema", 1
WEIGHT_STEP = 1 / 24
"""Classifier weights are stored as 8-bit multiples of this."""

Weights = dict[str, list[float]]


def _empty(*width: int) -> Any:
    return field(
        default_factory=lambda: Table.of(np.zeros(0, np.uint64), np.zeros((0, *width), np.float32))
    )


@dataclass
class Tables:
    """What is learned from one body of notes."""

    patterns: Table
    context: Table
    """The classifier on a term's window: a row of weights, by type, for each feature."""
    concepts: Table
    """How often each concept is named unambiguously."""
    form: Table = _empty()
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
    general: Tables
    weights: Weights
    """Each kind of evidence, with its weight for terms whose rivals have one name, and several."""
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
        details = {**details, "weights": self.weights, "note_types": shares}
        save_model(folder, KIND, VERSION, details, arrays)

    @classmethod
    def open(cls, folder: Path) -> tuple["Schema", Stored]:
        stored = open_model(folder, KIND, VERSION)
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
        return cls(part(0), stored.manifest["weights"], sublanguages, table("selector")), stored


def _is_sound(manifest: dict[str, Any]) -> bool:
    known = read_manifest(SHIPPED / "evidence-weights")["weights"]
    try:
        weights = manifest["weights"]
        numbers = [*manifest["note_types"].values()]
        numbers += [number for one, several in weights.values() for number in (one, several)]
        return (
            bool(weights)
            and weights.keys() <= known.keys()
            and all(isinstance(number, int | float) for number in numbers)
            and isinstance(manifest["trained_on"]["vocabulary"], str | None)
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _name(part: int, table: str) -> str:
    return f"type{part}.{table}" if part else table
