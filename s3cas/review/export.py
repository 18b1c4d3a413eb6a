"""`s3cas review export`: draw the sample, and lay it on each reviewer's desk."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.external.annotation_tools.marks import Sense, key_of
from s3cas.external.annotation_tools.project import Sheet, flat_name, spans_of
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import indexed, is_reviewed, metadata, new_cas, select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.output import as_private_as, make_folder
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.naming import Names
from s3cas.framework.running.runner import Summary, as_corpus, corpus_for, process
from s3cas.review.folder import (
    RECORD,
    REVIEWER_NAME,
    Question,
    Review,
    ReviewNote,
    check_tool,
    open_desk,
)
from s3cas.review.sampling import Plan, Stratum, Unit, units
from s3cas.writers.xmi import XmiWriter

NO_TYPE = "(no type)"
_KEPT = ("Sentence", "Section", "Phrase", "Token", "Abbreviation", "Fragment", "Candidate", "Term")


class Drawn(NamedTuple):
    population: int
    terms: int
    notes: int


@dataclass
class Sample(Summary):
    note_types: dict[str, Drawn] = field(default_factory=dict)


def export_review(
    inputs: Inputs | Corpus,
    output: str | Path,
    pipeline: Pipeline | None = None,
    *,
    reviewers: Sequence[str] = ("reviewer1", "reviewer2"),
    tool: str = "ehost",
    jobs: int = 1,
    progress: bool = False,
    **plan: Any,
) -> Sample:
    """Annotate notes and make a review folder. `plan` takes the fields of `sampling.Plan`.

    Exporting the same sample again adds reviewers and missing files, and replaces nobody's work.
    """
    folder, corpus, chosen = Path(output), as_corpus(inputs), Plan(**plan)
    check_tool(tool)
    _check(folder, reviewers)
    pipeline = pipeline or load()
    corpus = corpus_for(pipeline, corpus)
    corpus.excluded = folder.resolve()
    sample = Sample()
    drawn = _draw(corpus, pipeline, chosen, sample, jobs, progress)

    names, notes, rendered = Names(), {}, {}
    for document, note_type, spans in drawn:
        cas, name = _without_patient_data(pipeline(document)), flat_name(names, document.name)
        terms = {(term.begin, term.end): term for term in select(cas, "Term")}
        questions = {
            key_of(span): Question(span, list(map(Sense.of, terms[span].candidates.elements)))
            for span in sorted(spans)
        }
        notes[name] = ReviewNote(cas.sofa_string, note_type, questions)
        segments = spans_of(cas, "Sentence"), spans_of(cas, "Token")
        rendered[name] = document.typesystem, to_xmi(cas), *segments

    vocabulary = pipeline.models.get("vocabulary")
    settings = {
        "tool": tool,
        "vocabulary": vocabulary and str(vocabulary.folder),
        "language": pipeline.descriptor.language,
    }
    is_new = not (folder / RECORD).exists()
    review = Review(folder, settings | asdict(chosen), notes) if is_new else Review.open(folder)
    if review.notes != notes:
        raise S3casError(
            f"{folder} holds the review of another sample, which is kept; choose another folder"
        )
    with as_private_as((path for path, _ in corpus.files()), folder):
        make_folder(folder)
        review.add_reviewers(reviewers)
        review.save()
        make_folder(folder / "source")
        source = XmiWriter(folder / "source", pipeline.plugin_types)
        desks = [open_desk(folder / "reviewers" / reviewer, tool) for reviewer in reviewers]
        for name, (types, xmi, sentences, tokens) in rendered.items():
            source.write(Document("", name=name, typesystem=types), xmi)
            # The pipeline's own choice is not shown, so that it cannot sway the reviewer.
            marks = [question.mark(key) for key, question in notes[name].questions.items()]
            for desk in desks:
                desk.add(name, desk.render(Sheet(notes[name].text, marks, sentences, tokens)))
        for desk in desks:
            desk.close()
    return sample


def _check(folder: Path, reviewers: Sequence[str]) -> None:
    distinct = {name.casefold() for name in reviewers}
    if isinstance(reviewers, str) or not reviewers or len(distinct) < len(reviewers):
        raise S3casError("name each reviewer once")
    for name in reviewers:
        if not REVIEWER_NAME.fullmatch(name):
            raise S3casError(f"'{name}' cannot name a reviewer's folder; use letters and digits")
    if folder.is_file() or (any(folder.glob("[!.]*")) and not (folder / RECORD).exists()):
        raise S3casError(f"{folder} holds something other than a review; choose another folder")


def _draw(
    corpus: Corpus, pipeline: Pipeline, plan: Plan, sample: Sample, jobs: int, progress: bool
) -> list[tuple[Document, str, list[Span]]]:
    strata: dict[str, Stratum] = {}

    def collect(document: Document, result: tuple[str, list[Unit], int]) -> None:
        note_type, found, words = result
        strata.setdefault(note_type.casefold(), Stratum(note_type, plan)).add(document, found)
        sample.words += words

    process(corpus, partial(_survey, pipeline, plan), collect, sample, jobs, progress)
    notes: dict[str, tuple[Document, str, list[Span]]] = {}
    for _, stratum in sorted(strata.items()):
        drawn = stratum.drawn()
        for document, spans in drawn:
            notes.setdefault(document.name, (document, stratum.name, []))[2].extend(spans)
        terms, documents = sum(len(spans) for _, spans in drawn), {d.name for d, _ in drawn}
        sample.note_types[stratum.name] = Drawn(stratum.population, terms, len(documents))
    if not notes:
        raise S3casError("the notes hold no term to review")
    return [notes[name] for name in sorted(notes)]


def _survey(pipeline: Pipeline, plan: Plan, document: Document) -> tuple[str, list[Unit], int]:
    cas = pipeline(document)
    note_type = " ".join((metadata(cas).noteType or "").split()) or NO_TYPE
    return note_type, units(cas, document.name, plan), len(cas.sofa_string.split())


def _without_patient_data(cas: Cas) -> Cas:
    """A copy of the CAS with only the text, the terms and any earlier gold.

    The input's columns and other tools' annotations are left out, since they may name the patient.
    """
    bare, about = new_cas(cas.typesystem, cas.sofa_string), metadata(cas)
    about.columns = None
    kept = [each for name in _KEPT for each in indexed(cas, name)]
    gold = filter(is_reviewed, indexed(cas, "Mapping"))
    for structure in (about, *kept, *gold):
        bare.add(structure, keep_id=False)
    return bare
