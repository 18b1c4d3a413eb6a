"""The German sentence model, from the labelled periods of GraSCCo and invented lines."""

from pathlib import Path

from recipes.sentences import build_for


def build(data: Path, out: Path) -> None:
    build_for("de", data, out)
