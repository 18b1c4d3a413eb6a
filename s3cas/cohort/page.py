"""The evidence page, and a page for each note that it quotes."""

import os
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from s3cas.cohort.answer import Report, expanded_to, found_as
from s3cas.cohort.database import Database
from s3cas.cohort.folder import NOTE_PAGES, PAGE
from s3cas.cohort.judging import Outcome
from s3cas.cohort.quoting import note_batches
from s3cas.cohort.results import JUDGED_MENTIONS, NOTE_DATE
from s3cas.cohort.sources import Run
from s3cas.facts.words import plain
from s3cas.framework.errors import plural
from s3cas.framework.output import write_file
from s3cas.framework.running.naming import Names
from s3cas.framework.running.provenance import RECORD, read_entries
from s3cas.writers.html.page import filter_chip, filter_row, page

_STYLE, _SCRIPT = (Path(__file__).with_name(f"page.{ending}") for ending in ("css", "js"))
_COUNTED_SHOWN, _SET_ASIDE_SHOWN, _CONCEPTS_SHOWN = 3, 2, 200
_REASONS = {
    "replaced": "a later version replaced the note",
    "note type": "another type of note",
    "section": "another section",
    "date": "outside the dates",
    "unit": "no value in the bound's unit",
    "value": "the value does not fit",
    "too few notes": "too few notes",
    "outranked": "outranked by a later mention",
}

_PATIENTS = """
    CREATE TABLE shown AS SELECT * FROM patients
    WHERE selected OR patient IN (SELECT patient FROM verdicts)
    ORDER BY selected DESC, list_sum([{met}]) DESC, patient LIMIT $show"""
_MENTIONS = f"""
    SELECT patient, criterion, reason, count(*) OVER (PARTITION BY patient, criterion), run,
        document, {NOTE_DATE}, note_type, "begin", "end", coalesce(before, ''),
        coalesce(words, text, name, ''), coalesce(after, ''), words NOT NULL, name, status,
        comparator, value, value_high, unit, result
    FROM {JUDGED_MENTIONS} WHERE patient IN (SELECT patient FROM shown)
    QUALIFY row_number() OVER (
        PARTITION BY patient, criterion, reason IS NULL ORDER BY moment DESC, document, "begin"
    ) <= if(reason IS NULL, {_COUNTED_SHOWN}, {_SET_ASIDE_SHOWN})
    ORDER BY reason NOT NULL, moment DESC, document, "begin" """


class _Mention(NamedTuple):
    patient: str
    criterion: int
    reason: str | None
    total: int
    """How many mentions the patient has for this criterion, shown or not."""
    run: int
    document: str
    date: str | None
    note_type: str | None
    begin: int
    end: int
    before: str
    words: str
    after: str
    is_quoted: bool
    name: str | None
    status: str | None
    comparator: str | None
    value: float | None
    value_high: float | None
    unit: str | None
    result: str | None


_Links = dict[tuple[int, str], str]
"""The address of each note's page, by its run and its document."""


def write_pages(
    database: Database, report: Report, runs: list[Run], folder: Path, show: int
) -> None:
    """Write the page of at most `show` patients. Those selected come first, then the nearest."""
    met = ", ".join(f"met_{number}::INTEGER" for number in range(len(report.criteria)))
    database.execute(_PATIENTS.format(met=met), show=show)
    patients = database.execute("SELECT * FROM shown ORDER BY selected DESC, patient")
    mentions = list(map(_Mention._make, database.execute(_MENTIONS)))
    links = _write_note_pages(mentions, runs, folder)
    by_cell: defaultdict[tuple[str, int], list[_Mention]] = defaultdict(list)
    for mention in mentions:
        by_cell[mention.patient, mention.criterion].append(mention)

    cards = []
    for patient, *answers, selected in patients:
        rows = (
            _answer(name, answers[number], by_cell[patient, number], links)
            for number, name in enumerate(report.criteria)
        )
        kind = "selected" if selected else "not selected"
        cards.append(
            f'<section class="card patient" data-kind="{kind}"><h2><bdi>{escape(patient)}</bdi> '
            f"<small>{kind}</small></h2>{''.join(rows)}</section>\n"
        )
    shown = sum(row[-1] for row in patients)
    chips = (
        filter_chip("selected", "Selected", shown),
        filter_chip("not selected", "Not selected", len(patients) - shown, checked=not shown),
    )
    remarks = list(report.remarks)
    if len(patients) == show < report.patients:
        remarks.append(
            f"This page lists {plural(show, 'patient')}; --show sets how many. "
            "patients.csv and evidence.csv have them all."
        )
    body = (
        f"<header><h1>{report.conclusion()}</h1><p><code>{escape(report.select)}</code></p>"
        f"<p>{escape(report.source())}</p></header>\n{_remarks(remarks)}"
        f'<div class="criteria">{"".join(map(_criterion, report.criteria.values()))}</div>\n'
        f'<div class="tools">{filter_row("kinds", "Patients to show", chips)}'
        '<input type="search" id="search" autocomplete="off" aria-label="Search" '
        'placeholder="A patient, or words in the evidence"><p id="count" role="status"></p></div>'
        f"\n<main>\n{''.join(cards)}</main>"
    )
    write_file(folder, PAGE, page("Cohort", body, (_STYLE, _SCRIPT)).encode(errors="replace"))


def _remarks(remarks: list[str]) -> str:
    return "".join(f'<p class="hint">{escape(remark)}</p>\n' for remark in remarks)


def _criterion(outcome: Outcome) -> str:
    steps = "".join(
        f"<tr><td>{n:,}</td><td>{escape(words)}</td></tr>" for words, n in outcome.steps
    )
    members = outcome.expansion.members
    names = "; ".join(each.name for each in members[:_CONCEPTS_SHOWN])
    names += "; and more in concepts.csv" * (len(members) > _CONCEPTS_SHOWN)
    listing = f"<details><summary>{len(members):,} concepts</summary>{escape(names)}</details>"
    remarks = _remarks([*found_as(outcome), *outcome.remarks])
    return (
        f'<section class="card"><h2>{escape(outcome.name)}</h2>'
        f"<p>{escape(expanded_to(outcome.expansion))}</p><table>{steps}</table>"
        f"{remarks}{listing * (len(members) > 1)}</section>"
    )


def _answer(criterion: str, is_met: bool, mentions: list[_Mention], links: _Links) -> str:
    """One patient's answer to one criterion, with the latest mentions for and against it."""
    items = [_item(mention, links) for mention in mentions]
    if not mentions:
        items.append('<li class="hint">No mention</li>')
    elif more := mentions[0].total - len(mentions):
        items.append(f'<li class="hint">{plural(more, "more mention")} in the tables</li>')
    answer = "yes" if is_met else "no"
    return (
        f'<div class="answer"><p><b class="{answer}">{answer}</b> {escape(criterion)}</p>'
        f"<ul>{''.join(items)}</ul></div>"
    )


def _item(mention: _Mention, links: _Links) -> str:
    note = escape(" · ".join(filter(None, (mention.date, mention.note_type, mention.document))))
    if link := links.get((mention.run, mention.document)):
        note = f'<a href="{escape(link)}#at={mention.begin}-{mention.end}">{note}</a>'
    facts, verdict = [mention.name, _value(mention)], ""
    if mention.reason != "status":
        facts.append(mention.status)
    if mention.reason:
        reason = mention.status if mention.reason == "status" else _REASONS[mention.reason]
        verdict = f" · <b>Not counted: {escape(reason or 'no status')}</b>"
    return (
        f'<li class="{"aside" if mention.reason else "counted"}"><p class="sentence">'
        f"{escape(mention.before)}<mark>{escape(mention.words)}</mark>{escape(mention.after)}</p>"
        f"<small>{note} · {escape(', '.join(filter(None, facts)))}{verdict}</small></li>"
    )


def _value(mention: _Mention) -> str:
    numbers = (plain(each) for each in (mention.value, mention.value_high) if each is not None)
    parts = (mention.comparator, "–".join(numbers), mention.unit, mention.result)
    return " ".join(filter(None, parts))


def _write_note_pages(mentions: list[_Mention], runs: list[Run], folder: Path) -> _Links:
    """Write a page for each quoted note, unless its run has one, which shows more."""
    by_note: defaultdict[tuple[int, str], list[_Mention]] = defaultdict(list)
    for mention in mentions:
        by_note[mention.run, mention.document].append(mention)
    links, names = _Links(), Names()
    for number, run in enumerate(runs):
        for document, path in _pages_of(run):
            if (number, document) in by_note:
                links[number, document] = _address(path, folder)
        lacking = [name for its_run, name in by_note.keys() - links.keys() if its_run == number]
        for document, text in _texts(run, lacking):
            if quoted := [each for each in by_note[number, document] if each.is_quoted]:
                file = f"{NOTE_PAGES}/{names.claim([document])}.html"
                write_file(folder, file, _note_page(text, quoted).encode(errors="replace"))
                links[number, document] = quote(file)
    return links


def _address(path: Path, folder: Path) -> str:
    """The link to a file from a page in `folder`."""
    try:
        return quote(Path(os.path.relpath(path, folder)).as_posix())
    except ValueError:  # On Windows, it is on another drive.
        return path.resolve().as_uri()


def _pages_of(run: Run) -> Iterator[tuple[str, Path]]:
    """The documents for which `--format html` has written a page beside the run's tables."""
    if run.folder:
        for entry in read_entries(run.folder / RECORD):
            if entry.format == "html" and entry.file == f"{entry.document}.html":
                yield entry.document, run.folder / entry.file


def _texts(run: Run, documents: list[str]) -> Iterator[tuple[str, str]]:
    wanted = set(documents)
    for batch in note_batches(run.notes) if run.notes and wanted else ():
        for row, document in enumerate(batch["document"].to_pylist()):
            if document in wanted:
                yield document, batch["note_text"][row].as_py()


def _note_page(text: str, mentions: list[_Mention]) -> str:
    """A note with its evidence marked. Each mark has the id that the links to it end in."""
    spans = sorted({(each.begin, each.end) for each in mentions}, key=lambda s: (s[0], -s[1]))
    marks: list[tuple[int, int, list[str]]] = []
    for begin, end in spans:
        if marks and begin < marks[-1][1]:  # Mentions that overlap share one mark.
            marks[-1] = marks[-1][0], max(end, marks[-1][1]), marks[-1][2]
        else:
            marks.append((begin, end, []))
        marks[-1][2].append(f'<span id="at={begin}-{end}"></span>')
    parts, done = [], 0
    for begin, end, anchors in marks:
        parts.append(f"{escape(text[done:begin])}<mark>{''.join(anchors)}")
        parts.append(f"{escape(text[begin:end])}</mark>")
        done = end
    first = mentions[0]
    about = " · ".join(filter(None, (f"Patient {first.patient}", first.date, first.note_type)))
    body = (
        f"<header><h1>{escape(first.document)}</h1><p>{escape(about)}</p>"
        f'<a href="../{PAGE}">The cohort</a></header>\n'
        f'<article class="card note">{"".join(parts)}{escape(text[done:])}</article>'
    )
    return page(first.document, body, (_STYLE,))
