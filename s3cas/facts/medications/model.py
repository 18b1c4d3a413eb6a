"""Finding the regimen of each drug in a note. It takes offsets, and knows nothing of the CAS."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from s3cas.facts.lexicon import Rule
from s3cas.facts.medications.names import Drug, Name, joined_names
from s3cas.facts.medications.regimen import Before, Regimen
from s3cas.facts.medications.sides import Sides, left_side, regimens
from s3cas.facts.medications.tokens import Tokenizer
from s3cas.facts.patterns import pattern
from s3cas.framework.memo import memo

_BEFORE, _AFTER = 60, 260
"""How many characters on each side of a name are read."""
_CLAUSE_START = pattern(r".*(?:[a-z]{3}[.;]\s|\n\s*\n|\n(?=\s*\d+[.)]\s))", re.DOTALL)
_CLAUSE_END = pattern(r"(?<=[A-Za-z]{3}\.)\s+(?!Take|TAKE|Sig|Inject|Apply|Inhale)[A-Z\d]")
_JOINED = pattern(r",?\s{0,3}(?:and|or|/|\+|,)\s{0,3}", re.IGNORECASE)
_LISTED = pattern(r"[^.;:\n]{0,50}(?:,|\band|/)\s{0,3}(?:[Ii][Vv] |oral |his |her )?")
_LISTED_AFTER_LABEL = pattern(r"(?:[^.;:\n]|\.\d){0,50}(?:[,;/]|\band) {0,3}")
_LIST_HEADING = pattern(
    r"""\n[ \t]{0,20}(?:
        (?P<start>start|new) | (?P<stop>stop|stopped|discontinued?) | (?P<hold>hold|held|pause)
        | (?P<continue>continued?|unchanged) | change | changed | ask
    )(?:\ (?:taking|these|the\ following|how\ you|your\ doctor|med)[^\n.]{0,60}|:?[ \r]*)(?=\n)
    | \n[ \t]{0,20}med\w{1,9}\ (?:to\ )?(?:(?P<start2>start)|(?P<stop2>stop|discontinu)
        |(?P<hold2>hold|held)|(?P<continue2>continu))[^\n.]{0,30}(?=\n)""",
    re.IGNORECASE | re.VERBOSE,
)
_LINE_START = pattern(r"\n[ \t]{0,20}(?:(?:[-*•]|\d{1,2}[.)])[ \t]{0,9})?\Z")
_LIST_END = pattern(r":[ \r]*\n|\n\s*\n[^\n]*\w[^\n]*\n")
_LEVEL = pattern(r":? +((?:was|were|is|of) )?[<>]?\d")
_NOTHING = Regimen()


class RegimenReader:
    """Reads what a note says of each of its drugs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._tokenizer = Tokenizer(rules)
        self.is_drug = memo(self._is_drug)
        self._before = memo(partial(left_side, self._tokenizer))
        self._regimens = memo(partial(regimens, self._tokenizer))

    def read(self, text: str, drugs: Sequence[Drug]) -> list[tuple[int, Regimen]]:
        """Each medication's place among the drugs, which are in text order, and its regimen."""
        names, text = joined_names(text, drugs, self._tokenizer.salts)
        found: list[tuple[int, Regimen]] = []
        # A heading, or a verb before a list, is said of all the drugs in the list.
        heading: str | None = None
        verb: str | None = None
        done, follows, listed = 0, False, _LISTED
        for name, sides in zip(names, self._sides(text, names), strict=True):
            drug, steps, gap = drugs[name.place], self._regimens(sides), text[done : name.begin]
            heading, done = _list_action(gap if done else f"\n{gap}", heading), name.end
            level = _LEVEL.match(text, name.end)
            is_sure = drug.certain and not (level and (drug.measurable or level[1]))
            if not steps or not (is_sure or _is_dosed(steps[0])):
                verb, follows = None, False
                continue
            first = _of_combination(steps[0]) if drug.combination else steps[0]
            if level and _is_bare(first) and self._is_monitored(text[drug.begin : drug.end]):
                first = Regimen(action=first.action)
            if follows and _JOINED.fullmatch(gap):
                earlier_place, earlier = found.pop()
                earlier, first = _shared(earlier, first, gap)
                found.append((earlier_place, earlier))
            if verb == "stop" and gap == " to ":
                verb = "start"  # A switch from one drug to another.
            elif sides.before.action or (verb and not listed.fullmatch(gap)):
                verb = sides.before.action
                listed = _LISTED_AFTER_LABEL if gap.rstrip(" ").endswith(":") else _LISTED
            action = verb or (heading if heading and _LINE_START.search(gap[-40:]) else None)
            if action and not first.action:
                first = first._replace(action=action)
            found += [(name.place, step) for step in (first, *steps[1:])]
            follows = True
        return found

    def _sides(self, text: str, names: Sequence[Name]) -> Iterator[Sides]:
        """The text around each name. What leads up to the next name is left to that one."""
        ends = [0, *(name.end for name in names)]
        lefts = [
            _text_before(text, end, name.begin) for end, name in zip(ends, names, strict=False)
        ]
        befores = [*map(self._before, lefts), Before()]
        limits = [*(name.begin for name in names[1:]), len(text)]
        for number, (_, begin, end) in enumerate(names):
            limit = min(limits[number] - befores[number + 1].length, end + _AFTER)
            stop = _CLAUSE_END.search(text, end, limit)
            right, column = text[end : stop.start() if stop else limit], 0
            if "  " in right and "\n" in right:
                column = end - text.rfind("\n", max(0, end - _AFTER), end) - 1
            before = befores[number]
            yield Sides(
                before, lefts[number][0] if before.parts else "", right, end - begin, column
            )

    def _is_monitored(self, name: str) -> bool:
        """Whether a number alone after this drug may be its level in the blood."""
        return name.lower() in self._tokenizer.monitored

    def _is_drug(self, name: str) -> bool:
        """Whether a name is that of a drug, unlike `medication` or `nasal spray`."""
        if name.lower() in self._tokenizer.not_drugs:
            return False
        return any(token.kind not in "RFCQZLUPEN_" for token in self._tokenizer.tokens(name))


def _text_before(text: str, previous: int, begin: int) -> tuple[str, bool]:
    """The clause before a name, and whether it reaches back to the drug before."""
    start = max(previous, begin - _BEFORE)
    if clause := _CLAUSE_START.match(text, start, begin):
        start = clause.end()
    elif start > previous:
        start = text.find(" ", start, begin) + 1 or begin
    return text[start:begin], 0 < start == previous


def _of_combination(regimen: Regimen) -> Regimen:
    """For a drug with two ingredients, `24-26 mg` is no range."""
    if regimen.dose and regimen.doseUnit in ("mg", "ug"):
        return regimen._replace(dose=regimen.dose.replace("-", "/"))
    return regimen


def _is_bare(regimen: Regimen) -> bool:
    return not (regimen.doseUnit or regimen.strength or regimen.route or regimen.frequency)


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
