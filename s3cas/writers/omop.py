"""The NOTE_NLP table of the OMOP Common Data Model 5.4."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.metadata import version
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.mentions import PAST, PRESENT, STATUS_SOURCES, stated_status
from s3cas.framework.annotator import parameter
from s3cas.framework.cas import elements, metadata
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import read_list
from s3cas.framework.memo import memo
from s3cas.framework.output import write_whole
from s3cas.framework.writer import Writer
from s3cas.writers.athena import Athena, Identity, Match, identity_of
from s3cas.writers.cells import csv_bytes, csv_cell, csv_line, inert
from s3cas.writers.facts import REGIMEN_COLUMNS, VALUE_COLUMNS, fact_column, mapped
from s3cas.writers.mappings import mentions
from s3cas.writers.omop_ids import LARGEST, NoteIds, numbers
from s3cas.writers.spool import Spool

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
_UNIQUE = ("note_nlp_id", "snippet", "term_modifiers")
_NARROW = ("snippet", "lexical_variant", "nlp_system")
RENUMBERED = "renumbered_notes.csv"

_SECTIONS = dict(map(str.split, read_list(Path(__file__).with_name("omop_sections.txt"))))
_WIDTH, _MODIFIERS_WIDTH, _CONTEXT = 250, 2000, 60
_TOO_LARGE = (
    f"note_nlp_id would pass {LARGEST['integer']:,}, the most that an integer column holds; if "
    "yours is a bigint, add --option ids=bigint"
)
_FIRST_WORD = re.compile(r"\S*")
_CONCEPT_FEATURES = ("codingScheme", "conceptId", "cui", "codes", "semanticType", "name")
_FACTS = {
    "Medication": REGIMEN_COLUMNS,
    "Measurement": {"value_name": "name", "aspect": "aspect", "value_status": "status"}
    | VALUE_COLUMNS,
}
"""For each type of fact, its modifiers with the features that they come from."""
_COMPARATORS = {"<=": "≤", ">=": "≥"}
"""An equals sign would end a modifier's name."""
_BATCH = 10_000
_VERSION = version("s3cas")


class OmopWriter(Writer):
    """OUT/note_nlp.csv or .parquet, the NOTE_NLP table of OMOP CDM 5.4"""

    pattern = "note_nlp.*"
    readable, takes_lists = False, True

    @dataclass
    class Options:
        file: Literal["csv", "parquet"] = parameter("csv", "The kind of file.")
        athena: Path = parameter(None, "An Athena download, for concept ids; without it all are 0.")
        umls: Path = parameter(None, "The UMLS, for concepts that have a CUI and no code.")
        first_id: int = parameter(1, "The first note_nlp_id.", between=(0, 10**18))
        ids: Literal["integer", "bigint"] = parameter("integer", "The type of your id columns.")

    def __init__(self, folder: Path, plugin_types: Sequence[Path], options: Options) -> None:
        if options.first_id > LARGEST[options.ids]:
            raise S3casError(_TOO_LARGE)
        if options.umls and not options.athena:
            raise S3casError("the option 'umls' is of use only together with 'athena'")
        self._athena = Athena(options.athena, options.umls) if options.athena else None
        super().__init__(folder, plugin_types)
        self.path = folder / f"note_nlp.{options.file}"
        self._options, self._spool = options, Spool(folder)
        self._started = datetime.now().replace(microsecond=0)
        self._concepts: set[Any] = set()
        self._unnumbered = 0
        """How many notes need a made-up note_id."""

    @staticmethod
    def render(cas: Cas, name: str) -> dict[str, Any]:
        about = metadata(cas)
        system = [f"s3cas {_VERSION}", about.pipeline, *elements(about.models)]
        return {
            "name": name,
            "id": about.documentId or name,
            "system": _cell(" ".join(filter(None, system))),
            "terms": list(_terms(cas)),
        }

    def write(self, document: Document, rendered: Any) -> None:
        own_id = self._note_ids.claim(rendered["id"], rendered["name"])
        if not rendered["terms"]:
            return  # It has no row, so none is made up for it.
        self._concepts.update(tuple(term[0]) for term in rendered["terms"])
        self._unnumbered += own_id is None
        self._spool.add((own_id, rendered))

    def close(self) -> None:
        path = self.folder / RENUMBERED
        with (
            write_whole(self.path) as table,
            closing(self._note_ids),
            write_whole(path) if self._unnumbered else BytesIO() as listing,
        ):
            listing.write(csv_bytes(["note_id,document,document_id"]))
            rows = self._rows(listing)
            batches = iter(lambda: list(islice(rows, _BATCH)), [])
            (_write_parquet if self._options.file == "parquet" else _write_csv)(batches, table)
        if self._unnumbered:
            log.warning(
                f"{self._unnumbered:,} notes have an id that is no plain whole number, is another "
                f"note's too, or is too large for ids={self._options.ids}; {RENUMBERED} lists the "
                "note_id that each was given"
            )
        else:
            path.unlink(missing_ok=True)

    def _rows(self, renumbered: IO[bytes]) -> Iterator[tuple[Any, ...]]:
        matches, sections = self._resolve()
        row_ids, largest = numbers(self._options.first_id, self.shard), LARGEST[self._options.ids]
        for note_id, note in self._spool:
            if note_id is None:
                note_id = self._note_ids.make_up()
                renumbered.write(csv_bytes([csv_line((note_id, note["name"], note["id"]))]))
            for row in note_rows(note, matches, sections, self._started):
                if (row_id := next(row_ids)) > largest:
                    raise S3casError(_TOO_LARGE)
                yield row_id, note_id, *row

    @cached_property
    def _note_ids(self) -> NoteIds:
        """Made on first use, since the run sets `shard` after the writer is built."""
        return NoteIds(LARGEST[self._options.ids], self._options.first_id, self.shard)

    def _resolve(self) -> tuple[dict[Identity, Match], dict[str, int]]:
        if self._athena is None:
            log.warning("every concept id is 0; for standard concepts add --option athena=FOLDER")
            return {}, {}
        matches, sections = resolve(self._athena, self._concepts)
        if missing := [each for each in self._concepts if not matches[each].standard]:
            has_remedy = not self._options.umls and any(
                scheme == "UMLS" and not codes for scheme, _, _, codes in missing
            )
            log.warning(
                f"{len(missing):,} of {len(self._concepts):,} concepts have no standard concept "
                f"in {self._options.athena}, and get 0"
                + ("; for those with only a CUI, add --option umls=FOLDER" if has_remedy else "")
            )
        return matches, sections


def resolve(
    athena: Athena, concepts: set[Identity]
) -> tuple[dict[Identity, Match], dict[str, int]]:
    """The concepts' matches, and each section category's concept id."""
    sections = {category: identity_of("LOINC", code, None) for category, code in _SECTIONS.items()}
    matches = athena.resolve({*concepts, *sections.values()})
    return matches, {category: matches[each].source for category, each in sections.items()}


def note_rows(
    note: dict[str, Any], matches: dict[Identity, Match], sections: dict[str, int], when: datetime
) -> Iterator[tuple[Any, ...]]:
    """A rendered note's rows, without their two ids."""
    unknown, run = Match(), (note["system"], when.date(), when)
    for identity, section, place, assertion in note["terms"]:
        match = matches.get(tuple(identity), unknown)
        tail = (match.source, *run, *assertion)
        # As elsewhere in OMOP, a code that maps to several concepts gives a row for each.
        for standard in match.standard or (0,):
            yield sections.get(section, 0), *place, standard, *tail


def _terms(cas: Cas) -> Iterator[tuple[Identity, str, Sequence[str], Sequence[Any]]]:
    text, found = cas.sofa_string, mentions(cas)
    concepts = map(_concept, found.rows(*_CONCEPT_FEATURES))
    assertions = map(_assertion, found.rows(*STATUS_SOURCES))
    facts = _facts(cas)
    places = found.rows("begin", "end", "fragments", "confidence")
    for (begin, end, pieces, confidence), concept, assertion in zip(
        places, concepts, assertions, strict=True
    ):
        (identity, coded, name), (section, flags, said, cue) = concept, assertion
        words = " ".join(text[p.begin : p.end] for p in pieces) if pieces else text[begin:end]
        sure = "" if confidence is None else f";confidence={round(confidence, 4)}"
        modifiers = f"{said}{coded}{sure};end={end}{name}{cue}{facts.get((begin, end), '')}"
        place = _snippet(text, begin, end), str(begin), _cell(words)
        yield identity, section, place, (*flags, modifiers[1 : 1 + _MODIFIERS_WIDTH])


def _facts(cas: Cas) -> dict[tuple[int, int], str]:
    """The modifiers for each mention's dose or value, by its span.

    Several values, as of a blood pressure or a taper, are joined by `|` in the same order.
    """
    modifiers: dict[tuple[int, int], str] = {}
    for type_name, features in _FACTS.items():
        found = layer(cas, type_name)
        by_span = defaultdict(list)
        own = (fact_column(found, feature) for feature in features.values())
        for begin, end, *row in zip(*mapped(found, "begin", "end"), *own, strict=True):
            by_span[begin, end].append(list(map(_fact_cell, row)))
        for span, rows in by_span.items():
            columns = zip(features, zip(*rows, strict=True), strict=True)
            values = {name: "|".join(cells) for name, cells in columns if any(cells)}
            modifiers[span] = modifiers.get(span, "") + _modifiers(**values)
    return modifiers


def _fact_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if value in _COMPARATORS:
        return _COMPARATORS[value]
    return _modifier(value).replace("|", " ") if value else ""


@memo
def _concept(row: tuple[Any, ...]) -> tuple[Identity, str, str]:
    """What Athena is asked, then the modifiers for the codes, and for the name."""
    scheme, code, cui, codes, semantic_type, name = row
    coded = _modifiers(coding_scheme=scheme, code=code, cui=cui, semantic_type=semantic_type)
    return identity_of(scheme, code, cui, codes), coded, _modifiers(name=name)


@memo
def _assertion(row: tuple[Any, ...]) -> tuple[str, tuple[str | None, str | None], str, str]:
    """The section, term_exists and term_temporal, then the modifiers for those, and for the cue."""
    assessed, negated, uncertain, historical, conditional = map(bool, row[1:6])
    subject, section, cue = row[6] or "patient", *row[7:]
    status = stated_status(row)
    said = _modifiers(assessed=assessed, status=status)
    if assessed:
        doubts = {"negation": negated, "uncertain": uncertain, "conditional": conditional}
        said += _modifiers(**doubts, history=historical, subject=subject)
    # The specification asks whether the patient "has or had" it.
    exists = "Y" if status in (PRESENT, PAST) else "N"
    ended = status == PAST or (historical and status != PRESENT)
    flags = (exists, "past" if ended else "present") if status else (None, None)
    return section, flags, said + _modifiers(section=section), _modifiers(cue=cue)


def _modifiers(**values: Any) -> str:
    return "".join(f";{key}={_modifier(v)}" for key, v in values.items() if v is not None)


def _modifier(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.replace(";", " ").replace("=", " ").split())
    return str(value).lower()


def _snippet(text: str, begin: int, end: int) -> str:
    """The term with the whole words around it, on one line."""
    start, stop = max(begin - _CONTEXT, 0), end + _CONTEXT
    before, after = text[start:begin], text[end:stop]
    if start:
        before = _FIRST_WORD.sub("", before, 1)
    if stop < len(text):
        after = after[: max(map(after.rfind, " \t\r\n")) + 1]
    return _cell(" ".join(f"{before}{text[begin:end]}{after}".split()))


def _cell(text: str) -> str:
    return text[:_WIDTH]


def _narrow_csv_cell(text: str) -> str:
    """The apostrophes that disarm formulas must fit the column's width too."""
    while len(text) > _WIDTH // 2 and len(inert(text)) > _WIDTH:
        text = text[:-1]
    return csv_cell(text)


def _write_csv(batches: Iterator[list[tuple[Any, ...]]], table: IO[bytes]) -> None:
    table.write(csv_bytes([csv_line(COLUMNS)]))
    plain: dict[str, Callable[[Any], str]] = {
        name: _narrow_csv_cell if name in _NARROW else csv_cell for name in COLUMNS
    }
    formats = [format if name in _UNIQUE else memo(format) for name, format in plain.items()]
    for batch in batches:
        columns = map(map, formats, zip(*batch, strict=True))
        table.write(csv_bytes(map(",".join, zip(*columns, strict=True))))


def _write_parquet(batches: Iterator[list[tuple[Any, ...]]], table: IO[bytes]) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema(COLUMNS.items())
    with pyarrow.parquet.ParquetWriter(table, schema) as writer:
        for batch in batches:
            writer.write_table(pyarrow.table(list(zip(*batch, strict=True)), schema=schema))
