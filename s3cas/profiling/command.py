"""Sampling each group's notes, annotating them, and writing the report."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from s3cas.framework.cas import metadata
from s3cas.framework.descriptor import DEFAULT
from s3cas.framework.documents import Document, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, read_words, without_gz
from s3cas.framework.hashing import text_hash
from s3cas.framework.output import as_private_as, make_folder, write_file
from s3cas.framework.pipeline import Pipeline, gather
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, corpus_for, process
from s3cas.profiling.analysis import analyse
from s3cas.profiling.conclusion import headline
from s3cas.profiling.groups import Group, Groups, NoteProfile
from s3cas.profiling.report import render
from s3cas.profiling.transfer import score_schemas
from s3cas.senses.codes import TYPES
from s3cas.senses.patterns import LEVELS
from s3cas.senses.training import observe, term_pipeline
from s3cas.tagging.tokens import tagged_sentences
from s3cas.vocabulary import words
from s3cas.vocabulary.note_types import shown_names

log = logging.getLogger(__name__)

SAMPLE, MIN_NOTES = 300, 5
_AFTER_TITLE = re.compile(
    r"\b(?:Dr|DR|Mr|Mrs|MRS|Ms|Miss|Prof|Herrn?|Frau)\b\.? +((?:[A-ZÄÖÜ][\w'’-]*\.? ?){1,3})"
)


@dataclass
class ProfileSummary(Summary):
    figures: dict[str, Any] = field(default_factory=dict)
    """The conclusion, purity, F-score, and the figures of each group and cluster."""


def profile(
    inputs: Inputs | Corpus,
    output: str | Path,
    *,
    pipeline: str | Path = DEFAULT,
    vocabulary: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    sample: int = SAMPLE,
    min_notes: int = MIN_NOTES,
    stop_words: str | Path | None = None,
    keep_names: bool = False,
    seed: int = 0,
    jobs: int = 1,
    progress: bool = False,
) -> ProfileSummary:
    """Write an HTML report on notes grouped by their type or, failing that, by folder or file.

    A group's name that could be a person's is shown as `group N`, unless `keep_names` is set.
    """
    if not 2 <= min_notes <= sample or seed < 0:
        raise S3casError("min_notes must be from 2 to the size of the sample, and seed at least 0")
    corpus, report = as_corpus(inputs), Path(output)
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise S3casError(f"{report}: the report is one file, whose name ends in .html")
    with blaming(stop_words):
        stopped = read_words(Path(stop_words)) if stop_words else frozenset()
    upstream, _ = term_pipeline(pipeline, gather(settings, vocabulary=vocabulary))
    corpus = corpus_for(upstream, corpus)

    summary, sampler = ProfileSummary(), _Sampler(corpus, sample)

    from_paths: set[str] = set()

    def collect(document: Document, result: tuple[NoteProfile, int]) -> None:
        sampler.add(result[0])
        if result[0].group == _group_name(None, document):
            from_paths.add(" ".join(result[0].group.split()))
        summary.words += result[1]

    process(sampler, partial(_note, upstream), collect, summary, jobs, progress)
    groups = [group for group in sampler.groups.values() if len(group.notes) >= min_notes]
    if len(groups) < 2:
        raise S3casError(
            f"a profile needs two groups of at least {min_notes} different notes, and there are "
            f"{len(groups)}. Name the column of note types with --type-column, put each type in "
            "its own folder, or lower --min-notes"
        )
    if sampler.ungrouped:
        log.warning(f"{sampler.ungrouped} notes have no type and no folder, and are left out")
    left_out = [group for group in sampler.groups.values() if len(group.notes) < min_notes]
    if not keep_names:
        _hide_names([*groups, *left_out], from_paths)
    found = analyse(groups, left_out, partial(score_schemas, seed), stopped, seed)
    with as_private_as((path for path, _ in corpus.files()), report.parent):
        make_folder(report.parent)
        write_file(report.parent, report.name, render(found).encode(errors="replace"))
    summary.figures = {"conclusion": headline(found), **found.figures()}
    return summary


def _hide_names(groups: list[Group], from_paths: set[str]) -> None:
    shown = shown_names((group.name for group in groups), from_paths)
    if hidden := sum(name != label for name, label in shown.items()):
        log.warning(
            f"the names of {hidden} groups could be people's, so they are numbered in alphabetical "
            "order instead; --keep-names shows them"
        )
    for group in groups:
        group.name = shown[group.name]


class _Sampler(Corpus):
    """A corpus that skips each note that cannot enter its group's sample, to save annotating it.

    An XMI file shows its text and type only once it is loaded, so it is never skipped.
    """

    def __init__(self, corpus: Corpus, size: int) -> None:
        self.inputs, self._corpus, self._size = corpus.inputs, corpus, size
        self.groups, self.ungrouped = Groups(), 0

    def __iter__(self) -> Iterator[Document]:
        for document in self._corpus:
            name = _group_name(document.note_type, document)
            if name and document.text.strip() and not isinstance(document, Unreadable):
                group = self.groups.named(name)
                if not group.wants(text_hash(document.text), self._size):
                    group.seen += 1
                    continue
            yield document

    def add(self, note: NoteProfile) -> None:
        if not note.group:
            self.ungrouped += 1
        elif note.extra.passage.units.word.size:
            self.groups.named(note.group).add(note, self._size)


def _group_name(note_type: str | None, document: Document) -> str:
    """The type, or else the first folder below the input, or else the file of many notes."""
    if note_type and note_type.strip():
        return note_type
    if "/" in document.name:
        return document.name.partition("/")[0]
    source = document.source
    return without_gz(source).stem if source and document.origin != str(source) else ""


def _note(pipeline: Pipeline, document: Document) -> tuple[NoteProfile, int]:
    cas = pipeline.to_cas(document)
    seen, size = observe(pipeline, False, cas)
    text, terms = cas.sofa_string, seen.passage.terms
    in_terms = (word for form in terms.forms for word in form.lower().split())
    note = NoteProfile(
        group=_group_name(metadata(cas).noteType, document),
        rank=text_hash(document.text or text),
        words=Counter(words.singular(word) for word in in_terms if _is_content(word)),
        names={
            words.fold(w) for name in _AFTER_TITLE.findall(text) for w in words.split(name)[1::2]
        },
        types=Counter(TYPES[number] for number in terms.type.tolist() if number),
        patterns=seen.patterns[LEVELS[seen.patterns >> 24] == 2],
        extra=seen,
        tags=[sentence.tags for sentence in tagged_sentences(cas)],
    )
    return note, size


def _is_content(word: str) -> bool:
    return len(word) > 1 and word.isalpha() and word not in words.FUNCTION_WORDS
