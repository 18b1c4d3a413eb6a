"""Building a vocabulary from any mix of sources."""

import gc
import logging
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming
from s3cas.framework.garbage import collector_paused
from s3cas.framework.store import MANIFEST, Stored, check_target, locate
from s3cas.vocabulary import index, semantic_types
from s3cas.vocabulary.changes import apply_changes, blocked_forms, is_changes, read_changes
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.indexing import write_vocabulary
from s3cas.vocabulary.lookup import Vocabulary
from s3cas.vocabulary.merge import merge
from s3cas.vocabulary.sources.reading import SourceReader
from s3cas.vocabulary.wanted import built_filter

log = logging.getLogger(__name__)


@collector_paused()  # It would go through all the concepts again and again.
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
    """Merge publishers' releases, tables and built vocabularies into the folder `output`.

    A table of a site's changes among the sources is applied last. `languages` chooses the names
    of the UMLS and SNOMED CT, and `umls_sources` those of the UMLS. `types` takes the semantic
    types and groups that are to get mentions; the other concepts stay, as their rivals. An empty
    filter keeps everything.
    """
    output = Path(output)
    check_target(output, index.KIND)
    sources = [sources] if isinstance(sources, str | Path) else sources
    languages, umls_sources, types = (
        [each] if isinstance(each, str) else each for each in (languages, umls_sources, types)
    )
    semantic_types.expand(types)  # A misspelt one is refused before the long work.
    fallback = semantic_types.abbreviation(default_type) if default_type else None
    languages = [language.upper() for language in languages]
    paths = [locate(source) for source in sources]
    for path in paths:
        if not path.exists():
            raise S3casError(f"{path}: no such file or folder")
    tables = [path for path in paths if is_changes(path, encoding)]
    if tables == paths:
        raise S3casError("name the vocabulary to build on, such as `starter`, among the sources")
    changes = [change for path in tables for change in read_changes(path, encoding)]
    built = [Vocabulary.open(path).stored for path in paths if (path / MANIFEST).is_file()]

    reader = SourceReader(languages, umls_sources, encoding, not fallback, output.resolve().parent)
    read = (_read(reader, path) for path in paths if path not in tables)
    concepts = merge(read, merge_names, by_code=True)
    _give_types(concepts, fallback)
    concepts = apply_changes(concepts, changes)
    settings = {
        "languages": languages,
        "umls_sources": list(umls_sources),
        "types": list(types) or _inherited_filter(built),
        "merge_names": merge_names,
    }
    details = {
        "built_from": [path.name for path in paths],
        "settings": settings,
        "has_starter": any(map(index.has_starter, built)),
        "blocked": blocked_forms(changes, chain.from_iterable(map(index.blocked, built))),
    }
    if output.resolve() in paths:
        gc.collect()  # This unmaps the old arrays, which Windows could not replace otherwise.
    write_vocabulary(concepts, output, details)
    return Vocabulary.open(output)


def _read(reader: SourceReader, path: Path) -> Iterator[Concept]:
    with blaming(path):
        concepts = reader.read(path)
        if (first := next(concepts, None)) is None:
            raise S3casError("holds no concepts that pass the filters")
        yield first
        yield from concepts


def _give_types(concepts: Sequence[Concept], fallback: str | None) -> None:
    untyped = [concept for concept in concepts if not concept.types]
    for concept in untyped:
        concept.types = (fallback or semantic_types.UNTYPED,)
    if untyped and not fallback:
        log.warning(
            f"{len(untyped)} concepts, such as {untyped[0].id}, have no semantic type and got "
            f"'{semantic_types.UNTYPED}' (Entity); --default-type gives them another"
        )


def _inherited_filter(built: Sequence[Stored]) -> list[str]:
    """The groups and types of the built vocabularies among the sources.

    One of format 1 holds no other concepts, so it has no filter to hand on.
    """
    current = [stored for stored in built if stored.manifest["format_version"] > 1]
    types = list(dict.fromkeys(each for stored in current for each in built_filter(stored)))
    if types:
        log.warning(f"as in its source, only {','.join(types)} get mentions; --group changes that")
    return types
