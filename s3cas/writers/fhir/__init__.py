"""FHIR R4 resources as the NDJSON files of a bulk export."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from typing import Any

from cassis import Cas

from s3cas.framework.annotator import parameter
from s3cas.framework.documents import Document
from s3cas.framework.files import head
from s3cas.framework.output import write_whole
from s3cas.framework.writer import Writer
from s3cas.writers.fhir.resources import RESOURCE_TYPES, to_fhir
from s3cas.writers.tables import json_lines


class FhirWriter(Writer):
    """OUT/Condition.ndjson and five more FHIR R4 bulk files"""

    readable = False
    pattern, *_others = (f"{name}.ndjson" for name in RESOURCE_TYPES)
    other_patterns = tuple(_others)

    @dataclass
    class Options:
        patient: str | None = parameter(
            None, "The input's column with the patient's id, if it has no usual name."
        )
        references: bool = parameter(
            False, "The ids are those of your server's Patients and DocumentReferences."
        )

    def __init__(self, folder: Path, plugin_types: Sequence[Path], options: Options) -> None:
        super().__init__(folder, plugin_types)
        self._options = options
        self._spools = {name: tempfile.TemporaryFile(dir=folder) for name in RESOURCE_TYPES}  # noqa: SIM115

    @staticmethod
    def render(
        cas: Cas, name: str, patient: str | None = None, references: bool = False
    ) -> dict[str, str]:
        lines = dict.fromkeys(RESOURCE_TYPES, "")
        for resource in to_fhir(cas, name, patient, references):
            lines[resource["resourceType"]] += json.dumps(resource, ensure_ascii=False) + "\n"
        return lines

    def renderer(self) -> Any:
        return partial(FhirWriter.render, **vars(self._options))

    def write(self, document: Document, rendered: dict[str, str]) -> None:
        for name, lines in rendered.items():
            self._spools[name].write(json_lines(lines))

    def close(self) -> None:
        with ExitStack() as stack:
            for name, spool in self._spools.items():
                stack.enter_context(spool).seek(0)
                copyfileobj(spool, stack.enter_context(write_whole(self.folder / f"{name}.ndjson")))

    @classmethod
    def work_in(cls, path: Path, untouched: bool) -> str:
        """A server's own export has the same file names."""
        is_named = any(map(path.match, (cls.pattern, *cls.other_patterns)))
        if is_named and not untouched and path.stat().st_size and '"s3cas"' not in head(path):
            return "holds resources that s3cas did not write"
        return ""
