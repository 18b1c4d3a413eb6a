"""Reference text in Markdown, derived from what the code and the type system declare."""

import dataclasses
import inspect
import json
from itertools import starmap
from pathlib import Path
from typing import Any

from s3cas.framework.annotator import Annotator
from s3cas.framework.dataflow import Dataflow, installed
from s3cas.framework.descriptor import SHIPPED_PIPELINES, read_descriptor
from s3cas.framework.errors import unknown
from s3cas.framework.files import blaming
from s3cas.framework.parameters import Parameter, parameters
from s3cas.framework.plugins import plugin, registered
from s3cas.framework.store import MANIFEST, SHIPPED, locate, read_manifest
from s3cas.framework.typesystem import PACKAGE, full_name, typesystem
from s3cas.framework.writer import declared_options


def everything() -> str:
    pipelines = [
        f"- `{name}`: {found.description} ({', '.join(found.annotators) or 'no annotator'})"
        for name in SHIPPED_PIPELINES
        for found in [
            read_descriptor(name, defaults=dict.fromkeys(("vocabulary", "schema"), Path()))
        ]
    ]
    readers = [
        f"- `{name}` ({', '.join(s or 'none' for s in reader.suffixes)}): {_summary(reader)}"
        for name in registered("reader")
        for reader in [plugin("reader", name)]
    ]
    writers = map(_writer, registered("writer"))
    sections = {
        "Pipelines": "\n".join(pipelines),
        "Annotators": "\n\n".join(starmap(_annotator, installed(registered("annotator")).items())),
        "Input formats": "\n".join(readers),
        "Output formats": "\n".join(writers),
        f"Types, in `{PACKAGE}`": "\n\n".join(map(_type, _type_names())),
    }
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items())


def describe(name: str) -> str:
    """One pipeline, annotator, type or stored model."""
    parts = []
    if name in SHIPPED_PIPELINES or Path(name).is_file():
        return _pipeline(name)
    if name in registered("annotator"):
        parts.append(_annotator(name, plugin("annotator", name)))
    if name.removeprefix(f"{PACKAGE}.") in _type_names():
        parts.append(_type(name))
    if (locate(name) / MANIFEST).is_file() and not parts:
        manifest = read_manifest(locate(name))
        parts.append(json.dumps({k: v for k, v in manifest.items() if k != "arrays"}, indent=1))
    if not parts:
        models = [path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}")]
        raise unknown(
            "name", name, {*SHIPPED_PIPELINES, *registered("annotator"), *_type_names(), *models}
        )
    return "\n\n".join(parts)


def _pipeline(name: str) -> str:
    descriptor = read_descriptor(name)
    with blaming(name):
        needs = Dataflow(typesystem(*descriptor.type_files())).outside_needs(descriptor.steps())
    head = f"## {descriptor.name} (language: {descriptor.language})\n\n{descriptor.description}"
    if needs:
        head += f"\n\nThe input must provide {', '.join(needs)}."
    steps = (
        _annotator(step, annotator, descriptor.annotators[step])
        for step, annotator in descriptor.steps().items()
    )
    return "\n\n".join([head.rstrip(), *steps])


def _annotator(name: str, annotator: type[Annotator], values: dict[str, Any] | None = None) -> str:
    lines = [f"### {name}", "", _summary(annotator), ""]
    for label, items in (
        ("Reads", annotator.reads),
        ("Uses if present", annotator.uses),
        ("Writes", annotator.writes),
    ):
        if items:
            lines.append(f"- {label}: {', '.join(item.replace('|', ' or ') for item in items)}")
    for each in parameters(annotator).values():
        setting = f"set to {_shown(values[each.name])}" if values else _default(each)
        lines.append(f"- `{each.name}` ({each.allowed}; {setting}): {each.help}".removesuffix(": "))
    return "\n".join(lines)


def _writer(name: str) -> str:
    writer = plugin("writer", name)
    options = (
        f"\n  - `{each.name}` ({each.allowed}; {_default(each)}): {each.help}"
        for each in declared_options(writer).values()
    )
    return f"- `{name}`: {_summary(writer)}{''.join(options)}"


def _default(parameter: Parameter) -> str:
    if parameter.shipped:
        return "default " + ", ".join(f"{v} for {k}" for k, v in parameter.shipped.items())
    required = parameter.default is dataclasses.MISSING
    return "required" if required else f"default {_shown(parameter.default)}"


def _shown(value: Any) -> str:
    if isinstance(value, Path):
        return value.name if value.parent == SHIPPED else str(value)
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def _type(name: str) -> str:
    cas_type = typesystem().get_type(full_name(name))
    lines = [
        f"### {cas_type.short_name}",
        "",
        f"{cas_type.description} Extends {cas_type.supertype.short_name}.",
        "",
    ]
    for feature in cas_type.features:
        element = f" of {feature.elementType.short_name}" if feature.elementType else ""
        lines.append(
            f"- `{feature.name}` ({feature.rangeType.short_name}{element}): {feature.description}"
        )
    return "\n".join(lines).rstrip()


def _type_names() -> list[str]:
    return sorted(t.short_name for t in typesystem().get_types() if t.name.startswith(PACKAGE))


def _summary(plugin_class: type) -> str:
    return " ".join((inspect.getdoc(plugin_class) or "").split("\n\n")[0].split())
