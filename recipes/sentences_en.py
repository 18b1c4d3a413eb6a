"""The English sentence model, from the labelled periods of MTSamples and invented lines."""

from pathlib import Path

from recipes.sentences import build_for


def build(data: Path, out: Path) -> None:
    build_for("en", data, out)
