"""`s3cas review conflicts`: the terms that reviewers disagree on, for an adjudicator."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from s3cas.external.annotation_tools.marks import ANSWERS, Mark
from s3cas.external.annotation_tools.project import Project, Sheet, spans_of
from s3cas.framework.output import as_private_as
from s3cas.review.folder import (
    RECORD,
    Question,
    Questions,
    Review,
    ReviewNote,
    check_tool,
    open_desk,
)
from s3cas.review.outcome import Outcome, Votes


def export_conflicts(
    folder: str | Path, *, tool: str | None = None, by_type: bool = False
) -> dict[str, Any]:
    """Make a new round of the conflicts that no earlier round holds, if there are any."""
    outcome = Outcome(folder)
    review, settlement = outcome.review, outcome.settle(by_type=by_type)
    tool = check_tool(tool or review.settings["tool"])
    asked: defaultdict[str, Questions] = defaultdict(dict)
    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    rounds = review.open_rounds().values()
    for (name, key), votes in settlement.conflicts.items():
        if not any(key in earlier.get(name, ()) for earlier in rounds):
            asked[name][key] = question = conflict_question(review.notes[name], key, votes)
            answers = _answers(review.notes[name].text, question, votes)
            marks[name].append(question.mark(key, **{ANSWERS: answers}))
    path = review.round_desk(len(review.rounds) + 1)
    if asked:
        with as_private_as([review.folder / RECORD], path):
            _lay_out(review, open_desk(path, tool), marks, segmented=tool == "inception")
            review.rounds.append(dict(asked))
            review.save()
    return {
        "exported": sum(map(len, asked.values())),
        "folder": str(path) if asked else None,
        **settlement.counts(),
        "problems": outcome.problems,
    }


def _lay_out(review: Review, desk: Project, marks: dict[str, list[Mark]], segmented: bool) -> None:
    for name, chosen in marks.items():
        sheet = Sheet(review.notes[name].text, chosen)
        if segmented:
            cas = review.source(name)
            sheet = Sheet(*sheet[:2], spans_of(cas, "Sentence"), spans_of(cas, "Token"))
        desk.add(name, desk.render(sheet))
    desk.close()


def conflict_question(note: ReviewNote, key: str, votes: Votes) -> Question:
    """The term's rivals and whatever else was chosen, at the span that those who kept it share."""
    original = note.questions.get(key)
    rivals = {each.identity: each for each in (original.rivals if original else ())}
    for verdict in votes.values():
        if verdict.sense.identity:
            rivals.setdefault(verdict.sense.identity, verdict.sense)
    spans = sorted({verdict.span for verdict in votes.values() if verdict.span})
    span = original.span if original and len(spans) != 1 else spans[0]
    return Question(span, list(rivals.values()))


def _answers(text: str, question: Question, votes: Votes) -> str:
    """What each reviewer said, for the adjudicator: `ana: 2, past; ben: None`."""
    numbers = {each.identity: str(number) for number, each in enumerate(question.rivals, 1)}
    parts = []
    for reviewer, (span, sense, status) in votes.items():
        said = numbers.get(sense.identity, "None") if span else "not a term"
        if span and span != question.span:
            said += f" for '{' '.join(text[span[0] : span[1]].split())}'"
        parts.append(f"{reviewer}: {said}, {status}" if status else f"{reviewer}: {said}")
    return "; ".join(parts)
