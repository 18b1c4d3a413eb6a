"""The `metamap` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from cassis import Cas

from s3cas.external.metamap.alignment import align
from s3cas.external.metamap.annotations import add_record
from s3cas.external.metamap.archive import Archive
from s3cas.external.metamap.formats import best_output, format_of, namesakes
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import elements, metadata, source_file
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming
from s3cas.framework.store import Stored

NAME = "metamap"


@dataclass
class MetaMap(Annotator):
    """Adds what MetaMap or MetaMapLite found in the note, after checking the offsets.

    A document that was read from MetaMap's output has all that already, and keeps it.
    """

    writes = (
        *("Sentence", "Phrase", "Token", "Token:pos", "Token:syntaxType"),
        *("Abbreviation", "Candidate"),
    )
    imports = True

    output: Path = parameter(
        None,
        "MetaMap's output: one file, or a folder of files named after the notes. "
        "Without it, the file beside each note is taken.",
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        if self.output and not self.output.exists():
            raise S3casError(f"{self.output}: no such file or folder")
        if self.output and self.output.is_file() and not format_of(self.output):
            raise S3casError(f"{self.output} is not MetaMap's XML, JSON or fielded MMI")
        self._archive = lru_cache(maxsize=2)(lambda path, _changed: Archive(path))
        return {}

    def side_files(self, identifier: str, source: Path) -> Sequence[Path]:
        names = () if self.output else (PurePosixPath(identifier).name, source.name)
        return [path for name in names for path in namesakes(source.parent, name)]

    def is_done(self, cas: Cas) -> bool:
        return not self.output and NAME in elements(metadata(cas).annotators)

    def process(self, cas: Cas) -> None:
        text, source = cas.sofa_string, source_file(cas)
        if not text.strip():
            return
        name = metadata(cas).documentId or ""
        path = self._find(name, source)
        with blaming(path):
            archive = self._archive(path, path.stat().st_mtime_ns)
            records = archive.records([name, PurePosixPath(name).name], text)
            add_record(cas, align(records, text))

    def _find(self, name: str, source: Path | None) -> Path:
        if self.output and self.output.is_file():
            return self.output
        if folder := self.output or (source and source.parent):
            relative = PurePosixPath(name)
            places = [(folder, relative.name), (folder, source.name if source else "")]
            # The output folder may mirror the notes' subfolders.
            if self.output and not relative.is_absolute() and ".." not in relative.parts:
                places.insert(0, (folder / relative.parent, relative.name))
            for place, wanted in places:
                others = [path for path in namesakes(place, wanted) if path != source]
                if wanted and (found := best_output(others)):
                    return found
        if self.output:
            raise S3casError(f"no MetaMap output in {self.output} is named after this note")
        raise S3casError(
            "no MetaMap output of the same name lies beside this note; say where it is with "
            "--set metamap.output=PATH"
        )
