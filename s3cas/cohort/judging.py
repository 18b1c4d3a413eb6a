"""Judging each mention by a criterion, one condition after another.

A criterion's mentions start in the table `judged` with no reason against them. Each step gives
its reason to those that it sets aside, and counts the patients who are left.
"""

from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import s3cas.segmentation
from s3cas.cohort import bounds
from s3cas.cohort.database import Database
from s3cas.cohort.expansion import Expansion
from s3cas.cohort.query import Criterion
from s3cas.cohort.statuses import default_statuses
from s3cas.framework.annotations.mentions import ABSENT, PAST, PRESENT, STATUSES
from s3cas.framework.errors import S3casError, plural, unknown
from s3cas.framework.formats.rules import read_rules
from s3cas.vocabulary import Vocabulary

_COMBINED_SECTIONS = {
    **dict.fromkeys(("assessment", "plan"), "assessment_and_plan"),
    **dict.fromkeys(("family_history", "social_history"), "family_and_social_history"),
    "medications": "discharge_medications",
}
"""The further section that each of these stands for."""

# A mention is outranked by a contrary one of a related concept in a later note. A drug is also
# outranked further down the same note, where a plan stops what the list of medications has.
# Such a stop reaches two characters further, to the brand in `warfarin (COUMADIN)`.
_OUTRANKED = """
    WITH against AS (
        SELECT * FROM judged WHERE ({contrary}) AND NOT is_replaced
            AND ($until IS NULL OR moment::DATE <= $until)
    ), by_patient AS (
        SELECT patient, outranked, max(moment) AS last
        FROM against JOIN related ON member = outranking GROUP BY ALL
    ), by_note AS (
        SELECT note, outranked, max("end") + 2 AS last
        FROM against JOIN related ON member = outranking
        WHERE is_stop AND $stops_count GROUP BY ALL
    )
    SELECT mention FROM judged j
    LEFT JOIN by_patient p ON j.patient = p.patient AND j.member = p.outranked
    LEFT JOIN by_note n ON j.note = n.note AND j.member = n.outranked
    WHERE reason IS NULL AND (j.moment < p.last OR j."begin" <= n.last)"""


@dataclass
class Outcome:
    """What one criterion expanded to, and how many patients it kept."""

    name: str
    expansion: Expansion
    steps: list[tuple[str, int]] = field(default_factory=list)
    """Each condition in words, with the number of patients who meet it and all before it."""
    found: list[tuple[str, int]] = field(default_factory=list)
    """The names of the concepts that counted, each with its number of patients, most first."""
    remarks: list[str] = field(default_factory=list)

    @property
    def patients(self) -> int:
        return self.steps[-1][1]


class Judge:
    """Applies one criterion, and adds its mentions to the table `verdicts`."""

    def __init__(
        self, database: Database, criterion: Criterion, expansion: Expansion, vocabulary: Vocabulary
    ) -> None:
        self._database, self._criterion, self._vocabulary = database, criterion, vocabulary
        self._outcome = Outcome(criterion.name, expansion, remarks=list(expansion.remarks))
        if criterion.status is not None:
            self._statuses = criterion.status
        elif criterion.measurement:
            self._statuses = (PRESENT,)
        else:
            self._statuses = default_statuses(expansion.named or expansion.members)

    def apply(self, number: int) -> Outcome:
        criterion = self._criterion
        self._gather()
        if self._statuses:
            self._by_status()
        if criterion.note_type:
            self._by_note_type()
        if criterion.section:
            self._by_section()
        if criterion.since or criterion.until:
            self._by_date()
        if criterion.bounds:
            self._by_bounds()
        if criterion.result:
            words = f"with the result {' or '.join(criterion.result)}"
            self._keep_listed("value", words, "result", criterion.result)
        self._by_later_notes()
        if criterion.min_notes > 1:
            self._by_number_of_notes()
        self._outcome.found = self._database.execute("""
            SELECT coalesce(name, member) AS shown, count(DISTINCT patient) AS patients FROM judged
            WHERE reason IS NULL GROUP BY shown ORDER BY patients DESC, shown""")
        self._database.execute(
            "INSERT INTO verdicts SELECT $number, mention, member, patient, reason FROM judged",
            number=number,
        )
        return self._outcome

    def _gather(self) -> None:
        expansion, is_test = self._outcome.expansion, bool(self._criterion.measurement)
        self._database.fill("members", "id VARCHAR, member VARCHAR", [*expansion.ids().items()])
        # Each half of a blood pressure has the concept of the whole, and a LOINC code of its own.
        self._database.execute(
            """CREATE OR REPLACE TABLE judged AS
            SELECT mentions.*, coalesce(member, loinc) AS member,
                if(is_replaced, 'replaced', NULL) AS reason
            FROM mentions LEFT JOIN members ON concept_id = id
            WHERE kind = $kind AND (member NOT NULL OR list_contains($codes::VARCHAR[], loinc))""",
            kind="measurements" if is_test else "mappings",
            codes=expansion.loinc(),
        )
        self._count("have it measured" if is_test else "have a mention")

    def _count(self, words: str) -> None:
        patients = "SELECT count(DISTINCT patient) FROM judged WHERE reason IS NULL"
        self._outcome.steps.append((words, self._database.value(patients)))

    def _keep(self, reason: str, words: str, condition: str, **parameters: Any) -> None:
        """Set aside, for this reason, the mentions that do not meet an SQL condition."""
        self._database.execute(
            f"""UPDATE judged SET reason = $reason
            WHERE reason IS NULL AND ({condition}) IS NOT TRUE""",
            reason=reason,
            **parameters,
        )
        self._count(words)

    def _keep_listed(self, reason: str, words: str, column: str, values: Any) -> None:
        lowered = [value.lower() for value in values]
        self._keep(reason, words, f"list_contains($allowed, lower({column}))", allowed=lowered)

    def _by_status(self) -> None:
        if self._database.value("SELECT count(*) > 0 AND count(status) = 0 FROM judged"):
            raise S3casError(
                "the tables give no status; run the notes again with a pipeline that has the "
                "annotator `assertion`, or ask for `status: any`"
            )
        words = f"with the status {' or '.join(self._statuses)}"
        self._keep_listed("status", words, "status", self._statuses)
        if self._criterion.status is None and PAST not in self._statuses:
            self._remark_on_past()

    def _remark_on_past(self) -> None:
        """Say how many patients the default status loses, since `history of stroke` is `past`."""
        if lost := self._database.value(
            """SELECT count(DISTINCT patient) FROM judged WHERE status = $past AND NOT is_replaced
            AND patient NOT IN (SELECT patient FROM judged WHERE reason IS NULL)""",
            past=PAST,
        ):
            self._outcome.remarks.append(
                f"It is only in the past for {plural(lost, 'patient')}, for whom "
                "`status: [present, past]` would count it."
            )

    def _by_note_type(self) -> None:
        found = self._database.execute("SELECT DISTINCT lower(note_type) FROM notes")
        known, wanted = {each for (each,) in found if each}, self._criterion.note_type
        if not known:
            raise S3casError("the notes have no type; name its column with --type-column")
        lacking = [each for each in wanted if each.lower() not in known]
        if len(lacking) == len(wanted):
            raise unknown("note type", lacking[0].lower(), known)
        self._outcome.remarks += [f"No note has the type '{each}'." for each in lacking]
        words = f"in a note of the type {' or '.join(wanted)}"
        self._keep_listed("note type", words, "note_type", wanted)

    def _by_section(self) -> None:
        found = self._database.execute(
            "SELECT DISTINCT section FROM mentions WHERE section NOT NULL"
        )
        known = {*_section_of_heading().values(), *(each for (each,) in found)}
        sections = []
        for written in map(str.lower, self._criterion.section):
            section = written.replace(" ", "_")
            section = section if section in known else _section_of_heading().get(written, written)
            if section not in known:
                raise unknown("section", written, known)
            sections += [section, _COMBINED_SECTIONS.get(section, section)]
        words = f"in the section {' or '.join(dict.fromkeys(sections))}"
        self._keep_listed("section", words, "section", sections)

    def _check_dates(self) -> None:
        if not self._database.value("SELECT count(moment) FROM notes"):
            raise S3casError("the notes have no dates; name their column with --date-column")

    def _by_date(self) -> None:
        self._check_dates()
        since, until = self._criterion.since, self._criterion.until
        limits = [f"since {since}"] * bool(since) + [f"until {until}"] * bool(until)
        self._keep(
            "date",
            f"in a note {' and '.join(limits)}",
            "moment::DATE BETWEEN $since AND $until",
            since=since or date.min,
            until=until or date.max,
        )

    def _by_bounds(self) -> None:
        criterion, codes = self._criterion, self._outcome.expansion.loinc()
        bounds.check_one_test(self._database, codes)
        unit, remarks = bounds.find_comparable(self._database, criterion, codes)
        self._outcome.remarks += remarks
        words = f"with a value in {unit}" if unit else "with a value"
        self._keep("unit", words, "mention IN (SELECT mention FROM comparable)")
        words = " and ".join(f"{k.replace('_', ' ')} {v:g}" for k, v in criterion.bounds.items())
        self._keep("value", words, bounds.condition(criterion), **criterion.bounds)

    def _by_later_notes(self) -> None:
        """Apply `latest`. If it is not set, remark on how many patients it would take away."""
        criterion = self._criterion
        if criterion.latest:
            if self._database.value("SELECT count(*) > count(DISTINCT patient) FROM notes"):
                self._check_dates()
        elif self._statuses != (PRESENT,) or not self._database.value(
            "SELECT bool_or(is_drug) FROM judged"
        ):
            return
        self._relate()
        contrary = "list_contains($others::VARCHAR[], status) OR (is_stop AND $stops_count)"
        if criterion.measurement:
            contrary = "reason = 'value'"
        wanted = self._statuses or STATUSES
        self._database.execute(
            f"CREATE OR REPLACE TABLE outranked AS {_OUTRANKED.format(contrary=contrary)}",
            others=[each for each in (PRESENT, PAST, ABSENT) if each not in wanted],
            stops_count=PAST not in wanted,
            until=criterion.until,
        )
        standing = "mention NOT IN (SELECT mention FROM outranked)"
        if criterion.latest:
            self._keep("outranked", "with nothing later against it", standing)
        elif lost := self._outcome.patients - self._database.value(
            f"SELECT count(DISTINCT patient) FROM judged WHERE reason IS NULL AND {standing}"
        ):
            self._outcome.remarks.append(
                f"It is later stopped or denied for {plural(lost, 'patient')}, whom "
                "`latest: true` would leave out."
            )

    def _relate(self) -> None:
        """Make the table `related`, which says which concepts can outrank which.

        What is said of a class holds for its members. For drugs the reverse holds too, since a
        stopped warfarin ends "on an anticoagulant".
        """
        found = dict(
            self._database.execute("SELECT member, bool_or(is_drug) FROM judged GROUP BY 1")
        )
        pairs = []
        for member, is_drug in found.items():
            if self._criterion.measurement:
                pairs += [(member, other) for other in found]
                continue
            above = self._vocabulary.ancestors(member) & found.keys()
            pairs += [(each, member) for each in (member, *above)]
            pairs += [(member, each) for each in above if is_drug]
        self._database.fill("related", "outranking VARCHAR, outranked VARCHAR", pairs)

    def _by_number_of_notes(self) -> None:
        least = self._criterion.min_notes
        self._keep(
            "too few notes",
            f"in at least {least} notes",
            """patient IN (
                SELECT j.patient FROM judged j JOIN notes USING (note) WHERE reason IS NULL
                GROUP BY ALL HAVING count(DISTINCT (document, notes.moment)) >= $least)""",
            least=least,
        )


@cache
def _section_of_heading() -> dict[str, str]:
    """The section that each shipped English heading opens."""
    rules = read_rules([Path(s3cas.segmentation.__file__).with_name("categories") / "en.txt"])
    return {heading: section for section, heading in rules if section != "subheading"}
