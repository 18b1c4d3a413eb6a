"""Trees as Penn Treebank brackets."""

from cassis import Cas

from s3cas.framework.annotations.constituents import trees_in
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.output import write_file
from s3cas.framework.writer import Writer


class PennWriter(Writer):
    """OUT/<document>.mrg, one tree on each line"""

    pattern = "*.mrg"
    editable = (".mrg",)

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        trees = trees_in(cas)
        if not trees and any(map(str.isalnum, cas.sofa_string)):
            raise S3casError("it has no trees to write; `-p parse` makes them")
        return "".join(f"{tree}\n" for tree in trees).encode()

    def write(self, document: Document, rendered: bytes) -> None:
        write_file(self.folder, f"{document.name}.mrg", rendered)
