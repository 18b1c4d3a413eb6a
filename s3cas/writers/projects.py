"""A run's result as pre-annotations, for eHOST or INCEpTION."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from cassis import Cas

from s3cas.external.annotation_tools.ehost import EhostProject
from s3cas.external.annotation_tools.inception import InceptionProject
from s3cas.external.annotation_tools.marks import pre_annotations
from s3cas.external.annotation_tools.project import Project, Sheet, flat_name, spans_of
from s3cas.framework.documents import Document
from s3cas.framework.running.naming import Names
from s3cas.framework.writer import Writer


class _ProjectWriter(Writer):
    project: ClassVar[type[Project]]

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._project, self._names = self.project(folder), Names()

    def write(self, document: Document, rendered: Any) -> None:
        self._project.add(flat_name(self._names, document.name), rendered)

    def close(self) -> None:
        self._project.close()


class EhostWriter(_ProjectWriter):
    """OUT as an eHOST project: schema, notes and pre-annotations"""

    pattern = "*.txt"
    project = EhostProject

    @staticmethod
    def render(cas: Cas, name: str) -> Any:
        return EhostProject.render(Sheet(cas.sofa_string, pre_annotations(cas)))


class InceptionWriter(_ProjectWriter):
    """OUT/<document>.xmi for INCEpTION, and OUT/layers.xml to import first"""

    pattern = "*.xmi"
    project = InceptionProject

    @staticmethod
    def render(cas: Cas, name: str) -> Any:
        segments = spans_of(cas, "Sentence"), spans_of(cas, "Token")
        return InceptionProject.render(Sheet(cas.sofa_string, pre_annotations(cas), *segments))
