"""Reading a desk: what its owner made of each question, on the original offsets."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from s3cas.external.annotation_tools import ehost
from s3cas.external.annotation_tools.inception_exports import NO_LAYER, Export, read_exports, titles
from s3cas.external.annotation_tools.marks import KEY, Mark, Sense, answer, chosen_status, key_of
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError, explain
from s3cas.review.answer_log import LOG, Answer, AnswerLog, Item
from s3cas.review.folder import RETURNED, Questions, Review

log = logging.getLogger(__name__)

ADDED = "+"
"""Begins the key of a span that a reviewer added."""


class Verdict(NamedTuple):
    """One person's finished answer to one term."""

    span: Span | None
    """None if the reviewer deleted it, or did not add it."""
    sense: Sense = Sense()
    status: str | None = None
    """None if the reviewer chose none."""

    def category(self, by_type: bool = False) -> str:
        """The answer as one name, by which two reviewers' answers are compared."""
        if self.span is None:
            return "deleted"
        return (self.sense.type if by_type else None) or self.sense.identity or "None"


Verdicts = dict[tuple[str, str], Verdict]
"""By note and key. A question without an answer is absent."""


def as_answer(verdict: Verdict) -> Answer:
    """A verdict as the review page holds it."""
    return Answer(verdict.span, verdict.sense, verdict.status) if verdict.span else Answer(None)


def read_log(review: Review, desk: Path, problems: list[str]) -> dict[Item, Verdict | None]:
    """The answers from the review page; None for a term that was changed and awaits its concept.

    Lines that cannot be read are added to `problems`.
    """
    logged = AnswerLog(desk, review.texts())
    for number in logged.damaged_lines:
        problems.append(f"{logged.path}: line {number} is no answer to this review")
        log.error(problems[-1])
    return {
        item: Verdict(each.span, each.sense or Sense(), each.status) if each.is_given else None
        for item, each in logged.answers.items()
    }


class Desk:
    """One person's answers, and the problems met in reading them."""

    def __init__(self, review: Review, folder: Path, asked: Mapping[str, Questions]) -> None:
        self.verdicts: Verdicts = {}
        self.problems: list[str] = []
        self._review, self._folder, self._asked = review, folder, asked
        self._reviewers = review.reviewers()
        if (folder / RETURNED).is_dir():
            files = self._from_inception()
        elif (folder / "saved").is_dir():
            files = self._from_ehost()
        else:
            files = iter(())
            if not (folder / LOG).exists():
                self._report(folder, f"has neither eHOST's saved/ nor INCEpTION's {RETURNED}/")
        for name, origin, marks in files:
            self._judge(name, origin, marks)
        self.tool_verdicts = dict(self.verdicts)
        """The answers from eHOST or INCEpTION alone, which those from the page outrank."""
        self._add_logged()

    def _add_logged(self) -> None:
        logged = read_log(self._review, self._folder, self.problems)
        for item in logged:
            self.verdicts.pop(item, None)
        for (name, key), verdict in logged.items():
            if verdict and key in self._asked.get(name, ()):
                self.verdicts[name, key] = verdict
            elif verdict and verdict.span:  # Added terms are matched by the span they ended with.
                self.verdicts[name, ADDED + key_of(verdict.span)] = verdict

    def _report(self, origin: object, problem: str) -> None:
        self.problems.append(f"{origin}: {problem}")
        log.error(self.problems[-1])

    def _from_ehost(self) -> Iterator[tuple[str, str, list[Mark]]]:
        names = {f"{name}.txt".lower(): name for name in self._asked}
        for file, path in ehost.annotation_files(self._folder / "saved").items():
            try:
                if file not in names:
                    raise S3casError("is not a note of this review")
                text = self._review.notes[names[file]].text
                yield names[file], str(path), ehost.read_marks(path, text)
            except (S3casError, OSError) as error:
                self._report(path, explain(error))

    def _from_inception(self) -> Iterator[tuple[str, str, list[Mark]]]:
        by_text, versions = defaultdict(list), defaultdict(list)
        for name in self._asked:
            by_text[self._review.notes[name].text].append(name)
        for path in sorted((self._folder / RETURNED).rglob("[!.]*")):
            if path.suffix.lower() not in (".xmi", ".zip") or not path.is_file():
                continue
            for export in self._own_exports(path):
                origin, alike = f"{path}: {export.origin}".removesuffix(": "), by_text[export.text]
                names = [name for name in titles(export) if name in alike][:1] or alike
                if len(names) != 1:
                    self._report(origin, "has not the text and name of a note of this review")
                elif not export.has_layer:
                    self._report(origin, NO_LAYER)
                else:
                    versions[names[0]].append(export._replace(origin=origin))
        for name, (first, *others) in versions.items():
            if differing := [each.origin for each in others if each.marks != first.marks]:
                self._report(first.origin, f"differs from {differing[0]}; keep one of them")
            else:
                yield name, first.origin, first.marks

    def _own_exports(self, path: Path) -> list[Export]:
        """The documents in an export that are this reviewer's. A project's ZIP has everybody's."""
        exports = []
        try:
            for export in read_exports(path):
                if isinstance(export, Export):
                    exports.append(export)
                else:
                    self._report(path, str(export))
        except OSError as error:
            self._report(path, explain(error))
        if self._folder.name not in self._reviewers:
            return exports
        owner, known = self._folder.name.casefold(), set(map(str.casefold, self._reviewers))
        own = [
            each
            for each in exports
            if each.user.casefold() == owner
            or not (each.in_project or each.user.casefold() in known)
        ]
        if exports and not own:
            users = ", ".join(sorted({each.user for each in exports}))
            self._report(path, f"holds the work of {users} only; export the review to those names")
        return own

    def _judge(self, name: str, origin: str, marks: list[Mark]) -> None:
        questions = self._asked[name]
        matched, added = _match(questions, marks)
        for key in questions.keys() - matched.keys():
            self.verdicts[name, key] = Verdict(None)
        for key, mark in [*matched.items(), *(("", mark) for mark in added)]:
            try:
                sense = answer(mark, questions[key].rivals if key else ())
                status = chosen_status(mark, sense)
                if sense is None and not key:
                    raise S3casError("was added without a concept id or a semantic type")
                if sense is not None:
                    key = key or ADDED + key_of(mark.span)
                    self.verdicts[name, key] = Verdict(mark.span, sense, status)
            except S3casError as error:
                self._report(origin, f"the annotation at {mark.place or 'no offset'} {error}")


def _match(questions: Questions, marks: list[Mark]) -> tuple[dict[str, Mark], list[Mark]]:
    """Each question's mark, and the marks that are new.

    A mark is known by its key. One without a key that overlaps a deleted term has replaced it.
    """
    matched: dict[str, Mark] = {}
    spare = []

    def moved(mark: Mark) -> bool:
        question = questions.get(mark.attributes.get(KEY, ""))
        return question is None or mark.spans != [question.span]

    for mark in sorted(marks, key=moved):  # Of two copies, the one that stayed is the term.
        key = mark.attributes.get(KEY, "")
        if key not in questions or matched.setdefault(key, mark) is not mark:
            spare.append(mark)
    lost = {key: question.span for key, question in questions.items() if key not in matched}
    at_offset = {offset: key for key, span in lost.items() for offset in range(*span)}
    added = []
    for mark in spare:
        keys = map(at_offset.get, range(*mark.span)) if mark.spans else ()
        if replaced := next((key for key in keys if key and key not in matched), None):
            matched[replaced] = mark
        else:
            added.append(mark)
    return matched, added
