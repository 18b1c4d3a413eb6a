"""Pipeline descriptors: YAML, checked against what each annotator declares."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

import s3cas
from s3cas.framework.annotator import Parameter, parameters
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming, check_decoded, open_text
from s3cas.framework.plugins import plugin
from s3cas.framework.store import SHIPPED

DEFAULT = "clinical-en"
SHIPPED_PIPELINES = {
    path.stem: path for path in sorted(Path(s3cas.__path__[-1], "descriptors").glob("*.yaml"))
}
_KEYS = ("name", "description", "language", "annotators")
_MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class Descriptor:
    name: str
    description: str
    language: str
    annotators: dict[str, dict[str, Any]]
    """Each annotator, in order, with a checked value for every parameter."""

    def before(self, name: str) -> "Descriptor":
        """Only the annotators that come before this one."""
        steps = takewhile(lambda step: step[0] != name, self.annotators.items())
        return replace(self, annotators=dict(steps))


def read_descriptor(
    pipeline: str | Path,
    settings: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Descriptor:
    """Read a file or a shipped pipeline.

    `settings` outrank it. Their keys are `annotator.parameter`, or a bare parameter for every
    annotator that has it. `defaults` stand in for the annotators' own.
    """
    if not isinstance(pipeline, str | Path):
        raise S3casError("a pipeline is a shipped name, or the path of a descriptor file")
    path = Path(pipeline)
    if not path.is_file():
        if str(pipeline) not in SHIPPED_PIPELINES:
            problem = unknown("pipeline", pipeline, SHIPPED_PIPELINES)
            raise S3casError(f"{problem}; or give the path of a descriptor file")
        path = SHIPPED_PIPELINES[str(pipeline)]
    with blaming(pipeline):
        content = _parse(path)
        annotators = _annotators(content.get("annotators"), path.parent)
    for key, value in (settings or {}).items():
        _override(annotators, key, value)
    language = str(content.get("language") or "en").lower()
    for name, values in annotators.items():
        with blaming(f"{pipeline}: {name}"):
            for declared in _parameters(name).values():
                if declared.name not in values:
                    given = (defaults or {}).get(declared.name)
                    values[declared.name] = given or _default(declared, language)
    description = str(content.get("description") or "")
    return Descriptor(str(content.get("name") or path.stem), description, language, annotators)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML keeps the last, and aliases, which can explode."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise S3casError("YAML aliases (*name) are not supported")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise S3casError(f"a key is given twice from line {node.start_mark.line + 1} on")
        return mapping


def _parse(path: Path) -> dict[str, Any]:
    with open_text(path) as stream:
        text = check_decoded(stream.read(_MAX_CHARACTERS + 1))
    if len(text) > _MAX_CHARACTERS:
        raise S3casError(f"a descriptor may have at most {_MAX_CHARACTERS:,} characters")
    try:
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise S3casError(f"not valid YAML at line {line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise S3casError("not valid YAML") from None
    if not isinstance(content, dict):
        raise S3casError(f"a descriptor is a YAML mapping with the keys {', '.join(_KEYS)}")
    for key in content:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    return content


def _annotators(entries: Any, base: Path) -> dict[str, dict[str, Any]]:
    if not isinstance(entries, list):
        raise S3casError("'annotators' must be a list of annotators")
    annotators: dict[str, dict[str, Any]] = {}
    for number, entry in enumerate(entries, 1):
        name, values = entry, None
        if isinstance(entry, dict) and len(entry) == 1:
            [(name, values)] = entry.items()
        if not isinstance(name, str) or not isinstance(values, dict | None):
            raise S3casError(
                f"annotator {number} must be a name or `name: {{parameter: value}}`; "
                "indent parameters further than the name"
            )
        if name in annotators:
            raise S3casError(f"'{name}' is listed twice")
        plugin("annotator", name)
        with blaming(name):
            annotators[name] = {
                key: _declared(name, key).check(value, base)
                for key, value in (values or {}).items()
            }
    return annotators


def _override(annotators: dict[str, dict[str, Any]], key: str, value: Any) -> None:
    owner, _, name = key.rpartition(".")
    if owner and owner not in annotators:
        raise unknown("annotator in this pipeline", owner, annotators)
    owners = [owner] if owner else [each for each in annotators if name in _parameters(each)]
    if not owners:
        raise S3casError(f"no annotator in this pipeline has the parameter '{name}'")
    for owner in owners:
        with blaming(owner):
            declared = _declared(owner, name)
            annotators[owner][name] = declared.check(typed(value, declared), Path())


def typed(value: Any, declared: Parameter) -> Any:
    """The command line gives every value as text; read it as the descriptor would."""
    if not isinstance(value, str) or declared.kind in (str, Path):
        return value
    try:
        return yaml.load(value, _Loader)
    except yaml.YAMLError:
        return value


def _default(declared: Parameter, language: str) -> Any:
    if declared.shipped and language in declared.shipped:
        value = declared.shipped[language]
        return SHIPPED / value if value and declared.kind is Path else value
    if declared.shipped and declared.default is dataclasses.MISSING:
        raise S3casError(f"no {declared.name} is shipped for language '{language}'; give one")
    if declared.default is dataclasses.MISSING:
        raise S3casError(f"the parameter '{declared.name}' is required")
    return declared.default


def _parameters(annotator: str) -> dict[str, Parameter]:
    return parameters(plugin("annotator", annotator))


def _declared(annotator: str, name: str) -> Parameter:
    known = _parameters(annotator)
    if name not in known:
        raise unknown("parameter", name, known)
    return known[name]
