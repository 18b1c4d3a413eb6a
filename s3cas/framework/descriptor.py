"""Pipeline descriptors: YAML, checked against what each annotator declares."""

import copy
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

import s3cas
from s3cas.framework.annotator import DEFAULT_LANGUAGE, Annotator
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming
from s3cas.framework.formats.yaml_files import StrictLoader, read_yaml
from s3cas.framework.parameters import Parameter, parameters
from s3cas.framework.plugins import imported, plugin, registered_name

DEFAULT = "clinical-en"
SHIPPED_PIPELINES = {
    path.stem: path for path in sorted(Path(s3cas.__path__[-1], "descriptors").glob("*.yaml"))
}
_KEYS = ("name", "description", "language", "annotators")


@dataclass(frozen=True)
class Descriptor:
    """A pipeline before its models are loaded. It is what a worker process is sent."""

    name: str
    description: str
    language: str
    annotators: dict[str, dict[str, Any]]
    """The name of each step, in order, with a checked value for every parameter."""
    classes: dict[str, type[Annotator]] = field(default_factory=dict)
    """The class of each step."""
    instances: dict[str, Annotator] = field(default_factory=dict)
    """For a step that was added in Python, a copy of the annotator from before it was loaded."""

    def steps(self) -> dict[str, type[Annotator]]:
        """The name and class of each step, in order."""
        return {name: self.classes[name] for name in self.annotators}

    def type_files(self) -> tuple[Path, ...]:
        """The type system files that the steps bring."""
        files = (each.typesystem for each in self.steps().values())
        return tuple(dict.fromkeys(Path(file) for file in files if file))

    def build(self, name: str) -> Annotator:
        """A new annotator for one step, not yet loaded."""
        if name not in self.instances:
            return self.classes[name](**self.annotators[name])
        annotator = copy.copy(self.instances[name])
        vars(annotator).update(self.annotators[name])
        return annotator

    def before(self, name: str) -> "Descriptor":
        """Only the steps that come before this one."""
        steps = takewhile(lambda step: step[0] != name, self.annotators.items())
        return replace(self, annotators=dict(steps))

    def with_step(self, name: str, annotator: Annotator, place: int) -> "Descriptor":
        """The same with one more step, which has `place` steps before it."""
        if name in self.annotators:
            raise S3casError(f"the pipeline has a step '{name}' already; give this one a name=")
        steps = list(self.annotators.items())
        values = {key: getattr(annotator, key) for key in parameters(type(annotator))}
        steps.insert(place, (name, values))
        classes = self.classes | {name: type(annotator)}
        annotators = _with_followers(dict(steps), classes)
        _fill_defaults(annotators, classes, self.language, {})
        instances = self.instances | {name: copy.copy(annotator)}
        return replace(self, annotators=annotators, classes=classes, instances=instances)


Steps = dict[str, dict[str, Any]]
"""The name of each step, in order, with the values of its parameters."""


def step_name(annotator: type[Annotator]) -> str:
    """What a step is called unless it is given a name."""
    return registered_name("annotator", annotator) or annotator.__name__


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
        annotators, classes = _read_steps(content.get("annotators"), path.parent)
    annotators = _with_followers(annotators, classes)
    for key, value in (settings or {}).items():
        _override(annotators, classes, key, value)
    language = str(content.get("language") or DEFAULT_LANGUAGE).lower()
    with blaming(pipeline):
        _fill_defaults(annotators, classes, language, defaults or {})
    name, description = content.get("name") or path.stem, content.get("description") or ""
    return Descriptor(str(name), str(description), language, annotators, classes)


def _parse(path: Path) -> dict[str, Any]:
    content = read_yaml(path, "descriptor")
    if not isinstance(content, dict):
        raise S3casError(f"a descriptor is a YAML mapping with the keys {', '.join(_KEYS)}")
    for key in content:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    return content


def _read_steps(entries: Any, base: Path) -> tuple[Steps, dict[str, type[Annotator]]]:
    if not isinstance(entries, list):
        raise S3casError("'annotators' must be a list of annotators")
    steps: Steps = {}
    classes = {}
    for number, entry in enumerate(entries, 1):
        kind, values = entry, None
        if isinstance(entry, dict) and len(entry) == 1:
            [(kind, values)] = entry.items()
        if not isinstance(kind, str) or not isinstance(values, dict | None):
            raise S3casError(
                f"annotator {number} must be a name or `name: {{parameter: value}}`; "
                "indent parameters further than the name"
            )
        annotator, given = _annotator_class(kind, base), dict(values or {})
        name = step_name(annotator) if ":" in kind else kind
        if "name" not in parameters(annotator):
            name = str(given.pop("name", name))
        if name in steps:
            raise S3casError(f"'{name}' is listed twice; tell them apart with `{{name: ...}}`")
        classes[name] = annotator
        with blaming(name):
            steps[name] = {
                key: _declared(annotator, key).check(value, base) for key, value in given.items()
            }
    return steps, classes


def _annotator_class(kind: str, base: Path) -> type[Annotator]:
    """The class for a registered name or for `module:Class`."""
    if ":" not in kind:
        return plugin("annotator", kind)
    # The module may lie beside the descriptor. Worker processes inherit this path.
    if str(base.resolve()) not in sys.path:
        sys.path.append(str(base.resolve()))
    found = imported("annotator", kind)
    if not (isinstance(found, type) and issubclass(found, Annotator)):
        raise S3casError(f"'{kind}' is not a subclass of s3cas.Annotator")
    return found


def _with_followers(steps: Steps, classes: dict[str, type[Annotator]]) -> Steps:
    """Put the steps that an annotator is `followed_by` after it. New ones join `classes`."""
    order = list(steps)
    for name in steps:
        writes = set(classes[name].writes)
        # They come after every step that writes the same, as they work on all of that.
        last = [each for each in order if writes.intersection(classes[each].writes)][-1:] or [name]
        previous = last[0]
        for kind in classes[name].followed_by:
            annotator = plugin("annotator", kind)
            follower = next((each for each in order if classes[each] is annotator), kind)
            classes.setdefault(follower, annotator)
            if follower not in order[order.index(previous) :]:
                order = [each for each in order if each != follower]
                order.insert(order.index(previous) + 1, follower)
            previous = follower
    return {name: steps.get(name, {}) for name in order}


def _fill_defaults(
    steps: Steps, classes: dict[str, type[Annotator]], language: str, defaults: Mapping[str, Any]
) -> None:
    for name, values in steps.items():
        with blaming(name):
            for key, declared in parameters(classes[name]).items():
                if key not in values:
                    values[key] = defaults.get(key) or declared.default_for(language)


def _override(steps: Steps, classes: dict[str, type[Annotator]], key: str, value: Any) -> None:
    owner, _, name = key.rpartition(".")
    if owner and owner not in steps:
        raise unknown("annotator in this pipeline", owner, steps)
    owners = [owner] if owner else [each for each in steps if name in parameters(classes[each])]
    if not owners:
        raise S3casError(f"no annotator in this pipeline has the parameter '{name}'")
    for owner in owners:
        with blaming(owner):
            declared = _declared(classes[owner], name)
            steps[owner][name] = declared.check(typed(value, declared), Path())


def typed(value: Any, declared: Parameter) -> Any:
    """The command line gives every value as text; read it as the descriptor would."""
    if not isinstance(value, str) or declared.kind in (str, Path):
        return value
    try:
        return yaml.load(value, StrictLoader)
    except yaml.YAMLError:
        return value


def _declared(annotator: type[Annotator], name: str) -> Parameter:
    known = parameters(annotator)
    if name not in known:
        raise unknown("parameter", name, known)
    return known[name]
