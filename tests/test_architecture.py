"""Imports point one way."""

import ast
import re
from importlib.util import resolve_name

import pytest
from conftest import ROOT

import s3cas

ANALYSIS = {"segmentation", "tagging", "senses", "assertion", "disorders", "parsing", "facts"}
LEVELS = [
    {"framework"},
    {"neural"},
    {"vocabulary"},
    {"external"},
    ANALYSIS | {"writers"},
    {"corpus_readers"},
    {"cohort", "profiling", "review", "service", "spark"},
    {"cli"},
    {"__main__"},
]
LEVEL = {name: number for number, names in enumerate(LEVELS) for name in names}


def imported_names(source, package):
    """The dotted names that a module of `package` imports, by statement or by `import_module`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            yield from re.findall(r"^f?'([\w.]+)", ast.unparse(node.args[0]))


def package_of(name):
    """The package of ours that a dotted name lies in, or None."""
    first, second, *_ = [*name.split("."), ""]
    if first == "corpus_readers":
        return first
    if first == "s3cas" and second:
        return s3cas._PUBLIC.get(second, second).split(".")[0]
    return None


def upward_imports(source, module):
    own = package_of(module)
    others = set(map(package_of, imported_names(source, module.rpartition(".")[0]))) - {own, None}
    return sorted(other for other in others if LEVEL[other] >= LEVEL[own])


def test_a_package_imports_only_those_below_it():
    found = {}
    for path in [*ROOT.glob("s3cas/**/*.py"), *ROOT.glob("corpus_readers/**/*.py")]:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if module != "s3cas.__init__":
            found[module] = upward_imports(path.read_text(encoding="utf-8"), module)
    assert {module: others for module, others in found.items() if others} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from s3cas.corpus_readers.penn import PennDocument",
        "from corpus_readers.penn import PennDocument",
        "from s3cas import corpus_readers",
        "from ..corpus_readers import penn",
        "import s3cas.corpus_readers.penn as penn",
        "def read():\n    import corpus_readers",
        "importlib.import_module(f's3cas.corpus_readers.{name}')",
    ],
)
def test_every_way_of_importing_a_reader_is_seen(source):
    assert upward_imports(source, "s3cas.parsing.treebank") == ["corpus_readers"]
