"""Finding the regimen of each drug in a note. It takes offsets, and knows nothing of the CAS."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from s3cas.facts.lexicon import Rule
from s3cas.facts.medications.parts import AMOUNT, read_parts
from s3cas.facts.medications.regimen import Before, Regimen, combine, read_before, steps_after
from s3cas.facts.medications.tokens import Tokenizer
from s3cas.framework.memo import memo

_BEFORE, _AFTER = 60, 260
"""How many characters on each side of a name are read."""
_CLAUSE_START = re.compile(r".*(?:[a-z]{3}[.;]\s|\n\s*\n|\n(?=\s*\d+[.)]\s))", re.DOTALL)
_CLAUSE_END = re.compile(r"(?<=[A-Za-z]{3}\.)\s+(?!Take|TAKE|Sig|Inject|Apply|Inhale)[A-Z\d]")
# The column at the right of a VA medication list, which interrupts a wrapped instruction.
_STATUS_COLUMN = re.compile(
    r"(?<=  )(?:ACTIVE|PENDING|EXPIRED|SUSPENDED|(HOLD)|(DISCONTINUED))(?: \(\w+\))?(?=[ \r]*$)",
    re.MULTILINE,
)
_ALIAS = re.compile(
    r"""[\s"®™]{0,9}[(\[]["\s]{0,3}(?:(?:aka|generic|brand)\W{1,3})?"""
    r"|[^\n]{0,60}\n?\s{0,20}(?:commonly known as|generic drug):? {0,9}",
    re.IGNORECASE,
)
_DOSE_SOON = re.compile(r" (?:[A-Z]{2,3} )?\(?\d")
_JOINED = re.compile(r",?\s{0,3}(?:and|or|/|\+|,)\s{0,3}", re.IGNORECASE)
_LISTED = re.compile(r"[^.;:\n]{0,50}(?:,|\band|/)\s{0,3}(?:[Ii][Vv] |oral |his |her )?")
_LIST_HEADING = re.compile(
    r"""\n[ \t]{0,20}(?:
        (?P<start>start|new) | (?P<stop>stop|stopped|discontinued?) | (?P<hold>hold|held|pause)
        | (?P<continue>continued?|unchanged) | change | changed | ask
    )\ (?:taking|these|the\ following|how\ you|your\ doctor|med)[^\n.]{0,60}(?=\n)
    | \n[ \t]{0,20}med\w{1,9}\ (?:to\ )?(?:(?P<start2>start)|(?P<stop2>stop|discontinu)
        |(?P<hold2>hold|held)|(?P<continue2>continu))[^\n.]{0,30}(?=\n)""",
    re.IGNORECASE | re.VERBOSE,
)
_LINE_START = re.compile(r"\n[ \t]{0,20}(?:(?:[-*•]|\d{1,2}[.)])[ \t]{0,9})?\Z")
_LIST_END = re.compile(r":[ \r]*\n|\n\s*\n[^\n]*\w[^\n]*\n")
_NOT_A_DOSE = re.compile(r"[ :=-]{0,3}(?:\w+ ){0,2}[<>]?[\d.]+ ?[a-zµμ]{1,4}/(?:d?l|ml)\b", re.I)
_LEVEL = re.compile(r":? +(?:(?:was|is|of) )?[<>]?\d")
_NOTHING = Regimen()


class Drug(NamedTuple):
    begin: int
    end: int
    concept: str | None
    certain: bool
    """False for a substance, such as potassium, that is a drug only where it has a dose."""
    measurable: bool
    """Whether a number alone after it is its level in the blood, as for a vitamin."""


class RegimenReader:
    """Reads what a note says of each of its drugs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._tokenizer = Tokenizer(rules)
        self.is_drug = memo(self._is_drug)
        # The same few words follow many drugs.
        self._before, self._regimens = memo(self._read_before), memo(self._read_regimens)

    def read(self, text: str, drugs: Sequence[Drug]) -> list[tuple[int, Regimen]]:
        """Each medication's place among the drugs, which are in text order, and its regimen."""
        names, text = self._names(text, drugs)
        ends = [0, *(end for _, _, end in names)]
        lefts = [
            _text_before(text, previous, begin)
            for previous, (_, begin, _) in zip(ends, names, strict=False)
        ]
        befores = [*map(self._before, lefts), Before()]
        limits = [*(begin for _, begin, _ in names[1:]), len(text)]
        found: list[tuple[int, Regimen]] = []
        heading = None
        listed_action: str | None = None
        follows = False
        for number, (place, begin, end) in enumerate(names):
            limit = min(limits[number] - befores[number + 1].length, end + _AFTER)
            if stop := _CLAUSE_END.search(text, end, limit):
                limit = stop.start()
            before, gap = befores[number], text[ends[number] : begin]
            left = lefts[number][0] if before.parts else ""
            steps = self._regimens((before, left, text[end:limit], end - begin))
            heading = _list_action(gap if number else f"\n{gap}", heading)
            drug = drugs[place]
            is_sure = drug.certain and not (drug.measurable and _LEVEL.match(text, end))
            if not steps or not (is_sure or _is_dosed(steps[0])):
                listed_action, follows = None, False
                continue
            first = steps[0]
            if listed_action == "stop" and gap == " to " and not first.action:
                first = first._replace(action="start")  # A switch from one drug to another.
            if follows and _JOINED.fullmatch(gap):
                earlier_place, earlier = found.pop()
                earlier, first = _shared(earlier, first, gap)
                found.append((earlier_place, earlier))
            # A verb before a list is said of all its drugs, as a heading is.
            if before.action or (listed_action and not _LISTED.fullmatch(gap)):
                listed_action = before.action
            inherited = listed_action or (
                heading if heading and _LINE_START.search(gap[-40:]) else None
            )
            if inherited and not first.action:
                first = first._replace(action=inherited)
            found += [(place, step) for step in (first, *steps[1:])]
            follows = True
        return found

    def _is_drug(self, name: str) -> bool:
        """Whether a name is that of a drug, unlike `medication` or `nasal spray`."""
        if name.lower() in self._tokenizer.not_drugs:
            return False
        return any(token.kind not in "RFCQZLUP_" for token in self._tokenizer.tokens(name))

    def _names(self, text: str, drugs: Sequence[Drug]) -> tuple[list[tuple[int, int, int]], str]:
        """The place, begin and end of each name, and the text with its other names blanked out.

        `metformin (GLUCOPHAGE)` is one name.
        """
        names, aliases = [], []
        head, end, last = 0, drugs[0].end, drugs[0].end
        for place, drug in enumerate(drugs[1:], 1):
            gap = text[last : drug.begin]
            if drug.begin < last:
                end = max(end, drug.end) if end == last else end
            elif len(gap) > 110 or not self._is_alias(text, drugs[head], gap, drug):
                names.append((head, drugs[head].begin, end))
                head, end = place, drug.end
            elif end == last and gap in ("-", " ", "/"):
                head = place if gap == " " and _is_insulin(text, drugs[head]) else head
                end = drug.end
            else:
                aliases.append(drug)
            last = max(last, drug.end)
        return [*names, (head, drugs[head].begin, end)], _blanked(text, aliases)

    def _is_alias(self, text: str, head: Drug, gap: str, drug: Drug) -> bool:
        """Whether the second name belongs to the first: a brand, a salt or an ingredient."""
        if gap == "-" or _ALIAS.fullmatch(gap) or (gap == "/" and _DOSE_SOON.match(text, drug.end)):
            return True
        is_salt = gap == " " and text[drug.begin : drug.end].lower() in self._tokenizer.salts
        if is_salt or (gap == " " and (_is_insulin(text, head) or _is_insulin(text, drug))):
            return True
        same = head.concept is not None and head.concept == drug.concept
        return same and (gap in (" ", ",", ", ", "/") or (gap.endswith("(") and "\n" not in gap))

    def _read_before(self, case: tuple[str, bool]) -> Before:
        text, after_drug = case
        tokens = self._tokenizer.tokens(text, patient=True)
        if (
            not tokens
            or tokens[-1].kind in "!.,&"
            or "\n" in text[tokens[-1].end :]
            and tokens[-1].kind not in "v_A"
        ):
            return Before()
        return read_before(text, read_parts(text, tokens), after_drug)

    def _read_regimens(self, case: tuple[Before, str, str, int]) -> tuple[Regimen, ...]:
        """The steps of a drug's regimen. There are none if it is measured and not taken."""
        before, left, right, shift = case
        if column := _STATUS_COLUMN.search(right):
            right = right.replace(column[0], " " * len(column[0]))
            before = before._replace(action="hold" if column[1] else column[2] and "stop")
        tokens = self._tokenizer.tokens(right)
        if "l" in [token.kind for token in tokens[: 2 if right[:1] == "-" else 1]]:
            return ()
        first, *later = steps_after(right, read_parts(right, tokens))
        regimen = combine(before, left, first, right, shift)
        if not (regimen.form or regimen.route or regimen.dose) and _NOT_A_DOSE.match(right):
            return ()
        # A later step that only counts tablets has the strength of the first.
        strength = [part for part in first if part.kind == AMOUNT][:1] if regimen.strength else []
        later = [own if AMOUNT in {p.kind for p in own} else [*strength, *own] for own in later]
        steps = (combine(Before(), "", parts, right, shift) for parts in later)
        return regimen, *(step._replace(route=step.route or regimen.route) for step in steps)


def _text_before(text: str, previous: int, begin: int) -> tuple[str, bool]:
    """The clause before a name, and whether it reaches back to the drug before."""
    start = max(previous, begin - _BEFORE)
    if clause := _CLAUSE_START.match(text, start, begin):
        start = clause.end()
    elif start > previous:
        start = text.find(" ", start, begin) + 1 or begin
    return text[start:begin], 0 < start == previous


def _blanked(text: str, drugs: Sequence[Drug]) -> str:
    """The text with a filler in place of these names."""
    pieces, done = list[str](), 0
    for begin, end, *_ in drugs:
        pieces += text[done:begin], "~".ljust(end - begin)
        done = end
    return "".join([*pieces, text[done:]])


def _is_insulin(text: str, drug: Drug) -> bool:
    """Whether it is the bare word, which goes with a more exact name: `Lantus insulin`."""
    return text[drug.begin : drug.end].lower() == "insulin"


def _is_dosed(regimen: Regimen) -> bool:
    has_amount = regimen.doseUnit or (regimen.strength and regimen.form)
    return bool(has_amount or regimen.route or (regimen.dose and regimen.frequency))


def _list_action(gap: str, current: str | None) -> str | None:
    """The action of the list that goes on after this text: `STOP taking these medications`."""
    if "\n" not in gap:
        return current
    done = 0
    for heading in _LIST_HEADING.finditer(gap):
        current, done = heading.lastgroup and heading.lastgroup.rstrip("2"), heading.end() + 1
    return None if current and (len(gap) - done > 400 or _LIST_END.search(gap, done)) else current


def _shared(first: Regimen, second: Regimen, gap: str) -> tuple[Regimen, Regimen]:
    """Pass on what is said once of two drugs, as in `IV A and B` or `A and B as needed`."""
    if first == _NOTHING and not second.dose and "," not in gap:
        return Regimen(route=second.route, asNeeded=second.asNeeded, action=second.action), second
    if first.route and not second.route and "," not in gap:
        return first, second._replace(route=first.route)
    return first, second
