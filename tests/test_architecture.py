"""Imports point one way."""

import ast

from conftest import ROOT

ANALYSIS = {"segmentation", "tagging", "senses", "assertion", "disorders", "parsing"}
LEVELS = [
    {"framework"},
    {"vocabulary"},
    {"external"},
    ANALYSIS | {"writers"},
    {"corpus_readers"},
    {"profiling", "review", "service", "spark"},
    {"cli"},
    {"__main__"},
]


def imports():
    for path in [*ROOT.glob("s3cas/**/*.py"), *ROOT.glob("corpus_readers/**/*.py")]:
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("s3cas."):
                yield parts[parts[0] == "s3cas"], node.module.split(".")[1]


def test_a_package_imports_only_those_below_it():
    level = {name: number for number, names in enumerate(LEVELS) for name in names}
    upward = {
        (own, other) for own, other in imports() if own != other and level[own] <= level[other]
    }
    assert not upward
