"""Building a vocabulary from any mix of sources."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, suffix
from s3cas.framework.formats import delimited
from s3cas.framework.store import MANIFEST, check_target, locate
from s3cas.vocabulary import index, semantic_types
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import keep_only
from s3cas.vocabulary.lookup import Vocabulary
from s3cas.vocabulary.merge import merge
from s3cas.vocabulary.sources.icd10cm import holds_icd10cm, read_icd10cm
from s3cas.vocabulary.sources.mesh import read_mesh
from s3cas.vocabulary.sources.obo import read_obo
from s3cas.vocabulary.sources.rrf import read_rrf
from s3cas.vocabulary.sources.table import read_table

log = logging.getLogger(__name__)


def build_vocabulary(
    sources: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    languages: Sequence[str] = ("ENG",),
    umls_sources: Sequence[str] = (),
    types: Sequence[str] = (),
    default_type: str | None = None,
    merge_names: bool = False,
    encoding: str | None = None,
) -> Vocabulary:
    """Merge RRF folders, tables, OBO files, MeSH XML and built vocabularies into `output`.

    `languages` and `umls_sources` filter RRF. `types` takes semantic types and groups, and
    filters every source. An empty filter keeps everything.
    """
    check_target(Path(output), index.KIND)
    sources = [sources] if isinstance(sources, str | Path) else sources
    languages, umls_sources, types = (
        [each] if isinstance(each, str) else each for each in (languages, umls_sources, types)
    )
    wanted = semantic_types.expand(types)
    fallback = semantic_types.abbreviation(default_type or semantic_types.UNTYPED)
    languages = [language.upper() for language in languages]
    umls_sources = [source.upper() for source in umls_sources]
    paths = [locate(source) for source in sources]
    for path in paths:
        if not path.exists():
            raise S3casError(f"{path}: no such file or folder")

    def read(path: Path) -> Iterator[Concept]:
        with blaming(path):
            concepts = iter(_read_source(path, languages, umls_sources, encoding, not default_type))
            if (first := next(concepts, None)) is None:
                raise S3casError("holds no concepts that pass the filters")
            yield first
            yield from concepts

    concepts = merge(map(read, paths), merge_names)
    untyped = [concept for concept in concepts if not concept.types]
    for concept in untyped:
        concept.types = (fallback,)
    if untyped and not default_type:
        log.warning(
            f"{len(untyped)} concepts, such as {untyped[0].id}, have no semantic type and got "
            f"'{fallback}' (Entity); --default-type gives them another"
        )
    if wanted:
        concepts = keep_only(concepts, lambda concept: not wanted.isdisjoint(concept.types))
    settings = {
        "languages": languages,
        "umls_sources": umls_sources,
        "types": list(types),
        "merge_names": merge_names,
    }
    details = {"built_from": [path.name for path in paths], "settings": settings}
    index.write_vocabulary(concepts, Path(output), details)
    return Vocabulary.open(Path(output))


def _read_source(
    path: Path,
    languages: Sequence[str],
    umls_sources: Sequence[str],
    encoding: str | None,
    typed: bool,
) -> Iterable[Concept]:
    if (path / MANIFEST).is_file():
        return Vocabulary.open(path).concepts()
    if path.is_dir() or suffix(path) == ".rrf":
        return read_rrf(path if path.is_dir() else path.parent, languages, umls_sources)
    if suffix(path) == ".obo":
        return read_obo(path, encoding)
    if holds_icd10cm(path):
        return read_icd10cm(path)
    if suffix(path) in (".xml", ""):  # NLM publishes desc2025.gz, with no inner extension.
        return read_mesh(path)
    if suffix(path) in (*delimited.SUFFIXES, ".txt"):
        return read_table(path, encoding, typed)
    raise S3casError(
        "not a known source; give an RRF folder, a .tsv or .csv table, an .obo file, MeSH .xml, "
        "the ICD-10-CM tabular list or a built vocabulary"
    )
