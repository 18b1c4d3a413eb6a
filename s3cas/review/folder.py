"""A review folder: the record of what was asked, and a desk for each person who answers.

review.json          the sample: each note's text, and its terms with their rivals
gold.json            checksums of the gold files that this review has written
source/              the notes as XMI, from which the gold is made
reviewers/NAME/      a desk: an eHOST project, or upload/ and returned/ for INCEpTION,
                     and answers.jsonl from the review page
conflicts/round-N/   an adjudicator's desk; conflicts/answers.jsonl has the rulings from the page
"""

import json
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.external.annotation_tools.ehost import EhostProject
from s3cas.external.annotation_tools.inception import InceptionProject
from s3cas.external.annotation_tools.marks import KEY, Mark, Sense
from s3cas.external.annotation_tools.project import Project
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming
from s3cas.framework.output import make_folder, write_whole
from s3cas.framework.running.corpus import read
from s3cas.review.answer_log import BrowserProject

log = logging.getLogger(__name__)

REVIEWER_NAME = re.compile(r"\w[\w.@-]*(?<!\.)")
RECORD, RETURNED = "review.json", "returned"
TOOLS = ("ehost", "inception", "browser")
_VERSION = 1


class Question(NamedTuple):
    """A term that reviewers are asked about, with the rivals to choose from."""

    span: Span
    rivals: list[Sense]

    def mark(self, key: str, **attributes: str) -> Mark:
        return Mark([self.span], attributes={KEY: key, **attributes}, rivals=self.rivals)


Questions = dict[str, Question]
"""By the key that each annotation carries through the tool."""


class ReviewNote(NamedTuple):
    """A note of the sample, with its questions."""

    text: str
    note_type: str
    questions: Questions


@dataclass
class Review:
    """A review folder, with the sample that `review.json` records."""

    folder: Path
    settings: dict[str, Any]
    notes: dict[str, ReviewNote]
    rounds: list[dict[str, Questions]] = field(default_factory=list)
    """The conflicts that each round of adjudication was given, by note."""
    named: list[str] | None = None
    """The reviewers to whom it was exported. A review made by 0.1.0 does not list them."""

    @classmethod
    def open(cls, folder: str | Path) -> "Review":
        path = Path(folder, RECORD)
        if not path.is_file():
            raise S3casError(f"{folder} has no {RECORD}; make a review with `s3cas review export`")
        try:
            record = json.loads(path.read_bytes())
            if record["format_version"] > _VERSION:
                raise S3casError(f"{path} was written by a later s3cas; upgrade")
            notes = {
                name: ReviewNote(text, kind, _questions(asked))
                for name, (text, kind, asked) in record["notes"].items()
            }
            rounds = [{n: _questions(q) for n, q in each.items()} for each in record["rounds"]]
            settings = record["settings"]
            if settings["tool"] not in TOOLS or not isinstance(settings["vocabulary"], str | None):
                raise TypeError
            named = record.get("reviewers") and list(map(str.casefold, record["reviewers"]))
            return cls(Path(folder), settings, notes, rounds, named)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise S3casError(f"{path} is damaged; restore it from a copy") from None

    def save(self) -> None:
        record = {"settings": self.settings, "notes": self.notes, "rounds": self.rounds}
        with write_whole(self.folder / RECORD) as stream:
            head = {"format_version": _VERSION, "reviewers": self.named}
            stream.write(json.dumps(head | record).encode())

    def reviewers(self) -> dict[str, Path]:
        """Each reviewer's desk, by name."""
        return {desk.name: desk for desk in self._folders() if self._is_reviewer(desk.name)}

    def add_reviewers(self, names: Iterable[str]) -> None:
        known = self.reviewers() if self.named is None else self.named
        self.named = sorted({name.casefold() for name in (*known, *names)})

    def warn_of_strangers(self) -> None:
        """Warn of each folder that is no reviewer's.

        Such a folder is passed over, since a copy would count as a reviewer who always agrees.
        """
        for desk in self._folders():
            if not self._is_reviewer(desk.name):
                log.warning(
                    f"{desk}: passed over, since the review was not exported to this name. If it "
                    "is another person's work, export the sample again with the name in --reviewers"
                )

    def _folders(self) -> list[Path]:
        return sorted(filter(Path.is_dir, (self.folder / "reviewers").glob("[!.]*")))

    def _is_reviewer(self, name: str) -> bool:
        if self.named is None:
            return REVIEWER_NAME.fullmatch(name) is not None
        return name.casefold() in self.named

    def texts(self) -> dict[str, str]:
        return {name: note.text for name, note in self.notes.items()}

    @property
    def rulings_desk(self) -> Path:
        """Where the review page keeps an adjudicator's answers, which belong to no round."""
        return self.folder / "conflicts"

    def round_desk(self, number: int) -> Path:
        # The usual word is avoided: one eHOST version takes any path with it for its own results.
        return self.folder / "conflicts" / f"round-{number}"

    def open_rounds(self) -> dict[Path, dict[str, Questions]]:
        """The rounds whose folder still exists. Deleting one reopens its conflicts."""
        desks = {self.round_desk(n): asked for n, asked in enumerate(self.rounds, 1)}
        return {desk: asked for desk, asked in desks.items() if desk.exists()}

    def source(self, name: str) -> Cas:
        path = self.folder / "source" / f"{name}.xmi"
        [document] = read(path)
        with blaming(path):
            return document.to_cas()


def check_tool(tool: str) -> str:
    if tool not in TOOLS:
        raise unknown("tool", tool, TOOLS)
    return tool


def open_desk(desk: Path, tool: str) -> Project:
    """The project in a desk's folder. One that already exists keeps its tool."""
    if (desk / "saved").is_dir() or (tool == "ehost" and not (desk / RETURNED).is_dir()):
        return EhostProject(desk)
    if tool == "browser" and not (desk / RETURNED).is_dir():
        return BrowserProject(desk)
    make_folder(desk / RETURNED)
    return InceptionProject(desk / "upload")


def _questions(stored: dict[str, tuple[Span, Iterable[list[Any]]]]) -> Questions:
    return {
        key: Question((begin, end), [Sense(*each) for each in rivals])
        for key, ((begin, end), rivals) in stored.items()
    }
