"""The NOTE_NLP table of the OMOP Common Data Model 5.4."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from importlib.util import find_spec
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, Literal

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import parameter
from s3cas.framework.cas import Structure
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import read_list
from s3cas.writers.athena import Athena, Identity, Match
from s3cas.writers.tables import TableWriter, csv_lines, inert, mentions
from s3cas.writers.xmi import write_file

log = logging.getLogger(__name__)

COLUMNS = {
    "note_nlp_id": "int64",
    "note_id": "int64",
    "section_concept_id": "int32",
    "snippet": "string",
    "offset": "string",
    "lexical_variant": "string",
    "note_nlp_concept_id": "int32",
    "note_nlp_source_concept_id": "int32",
    "nlp_system": "string",
    "nlp_date": "date32",
    "nlp_datetime": "timestamp[ms]",
    "term_exists": "string",
    "term_temporal": "string",
    "term_modifiers": "string",
}
"""In the specification's order, with their types in Parquet."""
RENUMBERED = "renumbered_notes.csv"

_SECTIONS = dict(map(str.split, read_list(Path(__file__).with_name("omop_sections.txt"))))
_WIDTH, _MODIFIERS_WIDTH, _CONTEXT = 250, 2000, 60
_FIRST_MADE_UP_ID = 2_000_000_001  # Fits an integer column, and is unlikely to join a real note.
_BATCH = 50_000
_VERSION = version("s3cas")


class OmopWriter(TableWriter):
    """OUT/note_nlp.csv or .parquet, the NOTE_NLP table of OMOP CDM 5.4"""

    pattern = "note_nlp.*"

    @dataclass
    class Options:
        file: Literal["csv", "parquet"] = parameter("csv", "The kind of file.")
        athena: Path = parameter(None, "An Athena download, for concept ids; without it all are 0.")
        umls: Path = parameter(None, "A folder with MRCONSO.RRF, to get from CUIs to Athena.")
        first_id: int = parameter(1, "The first note_nlp_id.", between=(0, 10**18))

    def __init__(self, folder: Path, plugin_types: Sequence[Path], options: Options) -> None:
        if options.file == "parquet" and not find_spec("pyarrow"):
            raise S3casError(
                "writing Parquet needs pyarrow: `pip install pyarrow`, or the extra 'parquet'"
            )
        if options.umls and not options.athena:
            raise S3casError("the option 'umls' is of use only together with 'athena'")
        self._athena = Athena(options.athena, options.umls) if options.athena else None
        super().__init__(folder, plugin_types)
        self.path = folder / f"note_nlp.{options.file}"
        self._options = options
        self._started = datetime.now().replace(microsecond=0)
        self._concepts: set[Identity] = set()
        self._own_ids: set[int] = set()

    @staticmethod
    def render(cas: Cas, name: str) -> dict[str, Any]:
        about = cases.metadata(cas)
        system = [f"s3cas {_VERSION}", about.pipeline, *cases.elements(about.models)]
        return {
            "name": name,
            "id": about.documentId or name,
            "system": _cell(" ".join(filter(None, system))),
            "terms": [_term(each, cas.sofa_string) for each in mentions(cas)],
        }

    def write(self, document: Document, rendered: Any) -> None:
        self._concepts.update(term[0] for term in rendered["terms"])
        if (number := _note_id(rendered["id"])) is not None and number >= _FIRST_MADE_UP_ID:
            self._own_ids.add(number)
        super().write(document, json.dumps(rendered).encode() + b"\n")

    def _finish(self, table: IO[bytes]) -> None:
        renumbered: list[tuple[int, str, str]] = []
        rows = self._rows(renumbered)
        batches = iter(lambda: list(islice(rows, _BATCH)), [])
        (_write_parquet if self._options.file == "parquet" else _write_csv)(batches, table)
        (self.folder / RENUMBERED).unlink(missing_ok=True)
        if renumbered:
            listing = [("note_id", "document", "document_id"), *renumbered]
            write_file(self.folder, RENUMBERED, _csv(listing))
            log.warning(
                f"{len(renumbered):,} notes have no whole number as their id; "
                f"{RENUMBERED} lists the note_id that each was given"
            )

    def _rows(self, renumbered: list[tuple[int, str, str]]) -> Iterator[tuple[Any, ...]]:
        matches, sections = self._resolve()
        row_ids = count(self._options.first_id)
        made_up = (number for number in count(_FIRST_MADE_UP_ID) if number not in self._own_ids)
        for note in map(json.loads, self._spool):
            if (note_id := _note_id(note["id"])) is None:
                note_id = next(made_up)
                renumbered.append((note_id, note["name"], note["id"]))
            for row in note_rows(note, matches, sections, self._started):
                yield next(row_ids), note_id, *row

    def _resolve(self) -> tuple[dict[Identity, Match], dict[str, int]]:
        if self._athena is None:
            return {}, {}
        matches, sections = resolve(self._athena, self._concepts)
        if missing := [each for each in self._concepts if not matches[each].standard]:
            has_remedy = not self._options.umls and any(cui for _, _, cui in missing)
            log.warning(
                f"{len(missing):,} of {len(self._concepts):,} concepts have no standard concept "
                f"in {self._options.athena}, and get 0"
                + ("; Athena has no CUIs, so add --option umls=FOLDER" if has_remedy else "")
            )
        return matches, sections


def resolve(
    athena: Athena, concepts: set[Identity]
) -> tuple[dict[Identity, Match], dict[str, int]]:
    """The concepts' matches, and each section category's concept id."""
    sections = {category: ("LOINC", code, "") for category, code in _SECTIONS.items()}
    matches = athena.resolve({*concepts, *sections.values()})
    return matches, {category: matches[each].source for category, each in sections.items()}


def note_rows(
    note: dict[str, Any], matches: dict[Identity, Match], sections: dict[str, int], when: datetime
) -> Iterator[tuple[Any, ...]]:
    """A rendered note's rows, without their two ids."""
    for identity, section, place, assertion in note["terms"]:
        match = matches.get(tuple(identity), Match())
        tail = (match.source, note["system"], when.date(), when, *assertion)
        # As elsewhere in OMOP, a code that maps to several concepts gives a row for each.
        for standard in match.standard or (0,):
            yield sections.get(section, 0), *place, standard, *tail


def _note_id(identifier: str) -> int | None:
    return int(identifier) if re.fullmatch(r"-?[0-9]{1,18}", identifier) else None


def _term(mention: Structure, text: str) -> tuple[Identity, str, Sequence[str], Sequence[Any]]:
    identity = (mention.codingScheme or "", mention.conceptId or "", mention.cui or "")
    pieces = cases.elements(getattr(mention, "fragments", None)) or [mention]
    words = " ".join(text[piece.begin : piece.end] for piece in pieces)
    place = (_snippet(text, mention.begin, mention.end), str(mention.begin), _cell(words))
    modifiers: dict[str, Any] = {"assessed": bool(mention.assessed)}
    exists = temporal = None
    if mention.assessed:
        subject = mention.experiencer or "patient"
        doubts = {
            "negation": bool(mention.negated),
            "uncertain": bool(mention.uncertain),
            "conditional": bool(mention.conditional),
        }
        exists = "Y" if subject == "patient" and not any(doubts.values()) else "N"
        temporal = "past" if mention.historical else "present"
        modifiers |= doubts | {"history": bool(mention.historical), "subject": subject}
    modifiers |= {
        "section": mention.section,
        "coding_scheme": mention.codingScheme,
        "code": mention.conceptId,
        "cui": mention.cui,
        "semantic_type": mention.semanticType,
        "confidence": mention.confidence and round(mention.confidence, 4),
        "end": mention.end,
        "name": mention.name,
        "cue": mention.cue,
    }
    listed = ";".join(f"{k}={_modifier(v)}" for k, v in modifiers.items() if v is not None)
    return identity, mention.section, place, (exists, temporal, _cell(listed, _MODIFIERS_WIDTH))


def _modifier(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.replace(";", " ").replace("=", " ").split())
    return str(value).lower()


def _snippet(text: str, begin: int, end: int) -> str:
    """The term with the whole words around it, on one line."""
    start, stop = max(begin - _CONTEXT, 0), end + _CONTEXT
    before, after = text[start:begin], text[end:stop]
    if start:
        before = re.sub(r"^\S*", "", before)
    if stop < len(text):
        after = after[: after.rfind(" ") + 1]
    return _cell(" ".join(f"{before}{text[begin:end]}{after}".split()))


def _cell(text: str, width: int = _WIDTH) -> str:
    return inert(text[:width])[:width]


def _csv(rows: Sequence[Sequence[Any]]) -> bytes:
    return "".join(f"{line}\r\n" for line in csv_lines(rows)).encode(errors="replace")


def _write_csv(batches: Iterator[list[tuple[Any, ...]]], table: IO[bytes]) -> None:
    table.write(_csv([list(COLUMNS)]))
    table.writelines(map(_csv, batches))


def _write_parquet(batches: Iterator[list[tuple[Any, ...]]], table: IO[bytes]) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema(COLUMNS.items())
    with pyarrow.parquet.ParquetWriter(table, schema) as writer:
        for batch in batches:
            writer.write_table(pyarrow.table(list(zip(*batch, strict=True)), schema=schema))
