"""UIMA XMI, from s3cas or any other tool. Foreign annotations are kept."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cassis import Cas, load_cas_from_xmi
from cassis.typesystem import TypeNotFoundError

from s3cas.framework import cas as cases
from s3cas.framework.corpus import is_typesystem_file
from s3cas.framework.documents import Document, Reader, check_length
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, suffix, xml_errors, xml_root
from s3cas.framework.typesystem import FILE_NAME, typesystem

MAX_BYTES = 1 << 30
_ROOT = "{http://www.omg.org/XMI}XMI"
_REMEDY = f"put its {FILE_NAME} beside it, or name that file with --typesystem"


class XmiReader(Reader):
    """One CAS in each file, with the TypeSystem.xml beside or above it"""

    suffixes = (".xmi", ".xml")
    annotated = True

    def accepts(self, path: Path) -> bool:
        return suffix(path) == ".xmi" or (suffix(path) == ".xml" and xml_root(path).tag == _ROOT)

    def read(self, path: Path) -> Iterator[Document]:
        root = xml_root(path)
        if root.tag != _ROOT:
            raise S3casError("not XMI: its root element is not xmi:XMI")
        if root.getroottree().docinfo.doctype:
            raise S3casError("has a DOCTYPE, which XMI never needs and s3cas does not process")
        if path.stat().st_size > MAX_BYTES:
            raise S3casError(f"is larger than the limit of {MAX_BYTES:,} bytes")
        given = self.options.typesystem
        types = Path(given) if given else self._nearest_types(path.absolute().parent)
        yield XmiDocument("", typesystem=types, path=path)

    @cached_property
    def _found(self) -> dict[Path, Path | None]:
        return {}

    def _nearest_types(self, folder: Path) -> Path | None:
        if folder not in self._found:
            named = sorted(filter(is_typesystem_file, folder.glob("*")))
            usual = [path for path in named if path.name.lower() == FILE_NAME.lower()]
            above = self._nearest_types(folder.parent) if folder != folder.parent else None
            self._found[folder] = next(iter(usual or named), above)
        return self._found[folder]


@dataclass
class XmiDocument(Document):
    """Parsed in the worker, since parsing takes longer than annotating."""

    path: Path = Path()

    def to_cas(self, *plugin_types: Path) -> Cas:
        types = typesystem(*plugin_types, *filter(None, [self.typesystem]))
        with open_bytes(self.path) as stream, xml_errors(), warnings.catch_warnings():
            warnings.filterwarnings("error", "Not mapping external offset")
            try:
                # Without a DOCTYPE there are no entities, so trust only lifts the size limits.
                cas = load_cas_from_xmi(stream, types, trusted=True)
            except TypeNotFoundError as error:
                raise S3casError(f"{error.message} Please {_REMEDY}") from None
            except UserWarning as warning:
                offset = re.findall(r"-?\d+", str(warning))[0]
                raise S3casError(
                    f"offset {offset} is outside the text or splits a character"
                ) from None
            except (KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
                feature = re.search(r"keyword argument ('\w+')", str(error))
                if feature:
                    raise S3casError(f"feature {feature[1]} is not declared; {_REMEDY}") from None
                raise S3casError("not valid XMI: an id, reference or value is broken") from None
        if cas.sofa_string is None:
            raise S3casError("has no text in its initial view")
        check_length(len(cas.sofa_string))
        _convert_unindexed(cas)
        about = cases.metadata(cas)
        about.documentId = about.documentId or self.id
        return cas


def _convert_unindexed(cas: Cas) -> None:
    """cassis leaves the offsets of annotations that are only referred to in UTF-16 units."""
    wide = {sofa.xmiID: cases.wide_characters(sofa.sofaString or "") for sofa in cas.sofas}
    if not any(wide.values()):
        return
    units = {id_: [place + n for n, place in enumerate(places)] for id_, places in wide.items()}
    for structure in cases.unindexed(cas):
        if hasattr(structure, "begin"):
            structure.begin -= bisect_left(units[structure.sofa.xmiID], structure.begin)
            structure.end -= bisect_left(units[structure.sofa.xmiID], structure.end)
