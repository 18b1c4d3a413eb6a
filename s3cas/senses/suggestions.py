"""`s3cas vocabulary suggest`: what a site's notes say that its vocabulary lacks.

Unlike a model, the result holds the notes' own words, and so may hold a person's name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.running.workers import Annotating
from s3cas.senses.choices import UNLISTED
from s3cas.senses.short_forms import DOUBTFUL
from s3cas.senses.terms import SINGLE
from s3cas.vocabulary import Vocabulary, words
from s3cas.vocabulary.concept import tidy
from s3cas.vocabulary.semantic_types import GROUP

MAX_SUGGESTIONS = 500
_MAX_LIKELY = 3
_STEM = 5
"""A name is compared with an unlisted term only if they have a word that begins so far alike."""
_UNLISTED, _ILL_FITTING = "unlisted term", "ill-fitting short form"


class Suggestion(NamedTuple):
    """A row of a table of changes. The first four fields are those that a build reads."""

    action: str
    name: str
    concept: str
    types: str
    uses: int
    notes: int
    reason: str
    likely: tuple[str, ...]
    """The preferred names of concepts that it may mean."""


class Suggestions(NamedTuple):
    rows: list[Suggestion]
    """The most frequent first."""
    summary: Summary


class _Use(NamedTuple):
    """One Mapping, as far as it matters here."""

    text: str
    concept: str
    """Its id; empty for an unlisted term."""
    name: str
    semantic_type: str
    fits: bool


@dataclass
class _Uses:
    """The uses of one unlisted term, or of one sense of a short form."""

    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    notes: int = 0
    fitting: int = 0


def suggest_changes(
    inputs: Inputs | Corpus,
    pipeline: Pipeline | None = None,
    *,
    min_notes: int = 2,
    jobs: int = 1,
    progress: bool = False,
) -> Suggestions:
    """List the unlisted terms and ill-fitting short forms that occur in `min_notes` notes.

    An unlisted term becomes a row that adds a new concept. A sense of a short form that fits most
    of its uses badly becomes a row that blocks it.
    """
    if min_notes < 1:
        raise S3casError(f"the number of notes must be at least 1, not {min_notes}")
    pipeline = pipeline or load()
    if not {"vocabulary", "schema"} <= pipeline.models.keys():
        raise S3casError("suggestions need a pipeline with a vocabulary and `s3`")
    found: defaultdict[tuple[str, str], _Uses] = defaultdict(_Uses)
    spelt_out: Counter[str] = Counter()

    def collect(document: Document, uses: Sequence[_Use]) -> None:
        summary.words += len(document.text.split())
        keys = set()
        for use in uses:
            if use.concept and not words.is_acronym(use.text):
                spelt_out[use.name] += 1
                continue
            keys.add(key := (words.normal_form(use.text), use.concept))
            found[key].spellings[use.text] += 1
            found[key].types[use.semantic_type] += 1
            found[key].fitting += use.fits
        for key in keys:
            found[key].notes += 1

    summary = Summary()
    corpus = corpus_for(pipeline, inputs)
    process(corpus, Annotating(pipeline, _uses_in), collect, summary, jobs, progress)
    rows = [
        _row(concept, uses)
        for (_, concept), uses in found.items()
        if uses.notes >= min_notes and 2 * uses.fitting < uses.spellings.total()
    ]
    rows = sorted(rows, key=lambda row: (-row.uses, row.name, row.concept))[:MAX_SUGGESTIONS]
    vocabulary = Vocabulary(pipeline.models["vocabulary"])
    return Suggestions(list(_with_likely(rows, vocabulary, spelt_out)), summary)


def _uses_in(cas: Cas, _: Document) -> list[_Use]:
    terms, mappings = layer(cas, "Term"), layer(cas, "Mapping")
    probabilities = dict(zip(terms.rows("begin", "end"), terms["probabilities"], strict=True))
    uses = []
    columns = "begin", "end", "conceptId", "name", "semanticType", "method", "confidence"
    for begin, end, concept, name, semantic_type, method, confidence in mappings.rows(*columns):
        text = tidy(cas.sofa_string[begin:end])
        if concept:
            # What the rivals' probabilities leave is that of "none of these".
            sole = [confidence or 1.0] if method == SINGLE else [1.0]
            fits = 1 - sum(probabilities.get((begin, end)) or sole) < DOUBTFUL
            uses.append(_Use(text, concept, name or "", semantic_type, fits))
        elif method == UNLISTED and any(map(str.isalpha, text)):
            uses.append(_Use(text, "", "", semantic_type, fits=False))
    return uses


def _row(concept: str, uses: _Uses) -> Suggestion:
    name, count = uses.spellings.most_common(1)[0][0], uses.spellings.total()
    if concept:
        return Suggestion("block", name, concept, "", count, uses.notes, _ILL_FITTING, ())
    semantic_type = uses.types.most_common(1)[0][0]
    return Suggestion("add", name, "", semantic_type, count, uses.notes, _UNLISTED, ())


def _with_likely(
    rows: Sequence[Suggestion], vocabulary: Vocabulary, spelt_out: Counter[str]
) -> Iterator[Suggestion]:
    """The rows with likely concepts: for a short form, those in the notes whose initials it is,
    and for another term, those of its semantic group with the most similar names."""
    by_initials = defaultdict(list)
    for name, _ in spelt_out.most_common():
        initials = (word[0] for word in name.lower().split() if word not in words.FUNCTION_WORDS)
        by_initials["".join(initials)].append(name)
    stems = {stem for row in rows if row.types for stem in _stems(row.name, row.types)}
    names_with = _names_by_stem(vocabulary, stems)
    for row in rows:
        if words.is_acronym(row.name) or not row.types:
            likely = by_initials[row.name.lower()]
        else:
            alike = {n: c for s in _stems(row.name, row.types) for n, c in names_with[s].items()}
            close = get_close_matches(row.name.lower(), alike, 3 * _MAX_LIKELY, cutoff=0.75)
            likely = list(dict.fromkeys(alike[name] for name in close))
        yield row._replace(likely=tuple(likely[:_MAX_LIKELY]))


Stem = tuple[str | None, str]
"""A semantic group, and the first letters of a word."""


def _stems(name: str, semantic_type: str) -> Iterable[Stem]:
    group = GROUP.get(semantic_type)
    return [(group, word[:_STEM]) for word in name.lower().split() if len(word) > 3]


def _names_by_stem(vocabulary: Vocabulary, stems: set[Stem]) -> dict[Stem, dict[str, str]]:
    """For each stem, the names that have it, in lower case, with their concepts' preferred ones."""
    names_with: dict[Stem, dict[str, str]] = {stem: {} for stem in stems}
    for concept in vocabulary.concepts() if stems else ():
        for name in concept.names if concept.types else ():
            for stem in stems.intersection(_stems(name, concept.types[0])):
                names_with[stem].setdefault(name.lower(), concept.name)
    return names_with
