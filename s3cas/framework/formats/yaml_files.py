"""YAML that people write, such as descriptors and cohort queries."""

from pathlib import Path
from typing import Any

import yaml

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, open_text

_MAX_CHARACTERS = 100_000


class StrictLoader(yaml.SafeLoader):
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


def read_yaml(path: Path, kind: str) -> Any:
    """The content of a file. `kind` is what messages call it."""
    with open_text(path) as stream:
        text = check_decoded(stream.read(_MAX_CHARACTERS + 1))
    if len(text) > _MAX_CHARACTERS:
        raise S3casError(f"a {kind} may have at most {_MAX_CHARACTERS:,} characters")
    try:
        return yaml.load(text, StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "; put the value in quotes" if "character '%'" in str(error.problem) else ""
        raise S3casError(f"not valid YAML at line {line}: {error.problem}{hint}") from None
    except ValueError:
        raise S3casError("not valid YAML: a date or a number in it cannot exist") from None
    except (yaml.YAMLError, RecursionError):
        raise S3casError("not valid YAML") from None
