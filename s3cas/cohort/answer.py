"""Answering a query from the tables of runs. The answer is tables in a database, and a report."""

from dataclasses import dataclass, field

from s3cas.cohort.columns import Choice
from s3cas.cohort.database import Database
from s3cas.cohort.expansion import Expansion
from s3cas.cohort.judging import Judge, Outcome
from s3cas.cohort.loading import Loader
from s3cas.cohort.query import Query
from s3cas.cohort.quoting import quote
from s3cas.cohort.selection import selection_sql
from s3cas.cohort.sources import Run
from s3cas.framework.errors import S3casError, plural
from s3cas.framework.files import blaming
from s3cas.vocabulary import Vocabulary

_NAMES_SHOWN = 6


@dataclass
class Report:
    """What a query found, in numbers. As a string, it is what the command prints."""

    select: str
    notes: int
    patients: int
    selected: int
    patient_column: str | None
    criteria: dict[str, Outcome]
    remarks: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Where each note is that could not be read, and why."""

    def source(self) -> str:
        told = f", by the column {self.patient_column}" if self.patient_column else ""
        return f"{plural(self.notes, 'note')} of {plural(self.patients, 'patient')}{told}"

    def conclusion(self) -> str:
        return f"{self.selected:,} of {plural(self.patients, 'patient')} selected"

    def __str__(self) -> str:
        lines = [self.source(), *self.remarks]
        for name, outcome in self.criteria.items():
            lines += ["", f"{name}: {expanded_to(outcome.expansion)}"]
            lines += [f"{count:>9,}  {words}" for words, count in outcome.steps]
            lines += [f"{'':11}{each}" for each in (*found_as(outcome), *outcome.remarks)]
        return "\n".join([*lines, "", f"{self.conclusion()}: {self.select}"])


def expanded_to(expansion: Expansion) -> str:
    """What a criterion looks for, in words."""
    named = [f"{each.name} ({each.id})" for each in expansion.named]
    others = len({each.id for each in expansion.members} - {each.id for each in expansion.named})
    parts = [_some(named) or f"a value set of {plural(others, 'concept')}"]
    if named and others:
        parts.append(plural(others, "more concept"))
    without = [each.name for each in expansion.excluded]
    return " and ".join(parts) + (f", without {_some(without)}" if without else "")


def found_as(outcome: Outcome) -> list[str]:
    """A remark on the concepts that counted, if there was a choice of them."""
    if not outcome.found or len(outcome.expansion.members) == 1:
        return []
    return [f"Found: {_some([f'{name} ({count:,})' for name, count in outcome.found])}."]


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def load_tables(
    database: Database, query: Query, expansions: list[Expansion], runs: list[Run], choice: Choice
) -> Loader:
    """Read into the database the rows that any criterion could need."""
    loader = Loader(database, choice, set(), set(), set())
    for criterion, expansion in zip(query.criteria, expansions, strict=True):
        if criterion.measurement:
            loader.test_ids.update(expansion.ids())
            loader.test_codes.update(expansion.loinc())
        else:
            loader.concept_ids.update(expansion.ids())
    sections_of_tests = any(each.measurement and each.section for each in query.criteria)
    for number, run in enumerate(runs):
        loader.read(number, run, sections_of_tests)
    return loader


def answer(
    loader: Loader,
    query: Query,
    expansions: list[Expansion],
    runs: list[Run],
    vocabulary: Vocabulary,
    date_order: str | None,
) -> Report:
    """Judge what was loaded, and make the tables `verdicts`, `patients` and `quotes`."""
    database = loader.database
    remarks = [*loader.finish(date_order), *_check_vocabulary(loader.sampled_ids, vocabulary)]
    columns = "criterion INTEGER, mention BIGINT, member VARCHAR, patient VARCHAR, reason VARCHAR"
    database.fill("verdicts", columns, [])
    outcomes = {}
    for number, (criterion, expansion) in enumerate(zip(query.criteria, expansions, strict=True)):
        with blaming(f"criterion {criterion.name}"):
            outcomes[criterion.name] = Judge(database, criterion, expansion, vocabulary).apply(
                number
            )
    met = ", ".join(f"count_if(criterion = {n}) > 0 AS met_{n}" for n in range(len(outcomes)))
    database.execute(f"""
        CREATE TABLE patients AS SELECT *, {selection_sql(query.select, query.names)} AS selected
        FROM (
            SELECT patient, {met} FROM (
                SELECT patient, -1 AS criterion FROM notes
                UNION SELECT patient, criterion FROM verdicts WHERE reason IS NULL
            ) GROUP BY patient
        )""")
    quote(database, runs)
    remarks += _check_quotes(database, runs)
    notes = database.value("SELECT count(*) FROM notes")
    [(patients, selected)] = database.execute("SELECT count(*), count_if(selected) FROM patients")
    column = loader.headings.get("patient")
    return Report(query.select, notes, patients, selected, column, outcomes, remarks)


def _check_vocabulary(sampled_ids: set[str], vocabulary: Vocabulary) -> list[str]:
    """Refuse, or remark on, tables whose concepts the vocabulary lacks.

    With another vocabulary than the run's, a criterion would silently miss patients.
    """
    strangers = sorted(each for each in sampled_ids if not vocabulary.concept(each))
    advice = "name the one that made them with --vocabulary"
    if 2 * len(strangers) > len(sampled_ids):
        raise S3casError(f"most concepts of the tables are not in the vocabulary; {advice}")
    if 50 * len(strangers) > len(sampled_ids):
        return [
            f"The vocabulary lacks some concepts of the tables, such as {strangers[0]}; {advice}."
        ]
    return []


def _check_quotes(database: Database, runs: list[Run]) -> list[str]:
    """Remarks on the mentions for which no sentence can be quoted."""
    if not all(run.notes for run in runs):
        return [
            "The tables hold neither sentences nor the patients in whose notes nothing was found. "
            "--notes NOTES adds both."
        ]
    if lacking := database.value("SELECT count(*) FROM to_quote ANTI JOIN quotes USING (mention)"):
        return [
            f"No sentence for {plural(lacking, 'mention')}, whose note is missing or has changed."
        ]
    return []
