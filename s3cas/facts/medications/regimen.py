"""Deciding which parts belong to a drug, and what they say together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from s3cas.facts.medications.doses import strength_and_dose
from s3cas.facts.medications.parts import AMOUNT, BARE, COUNT, DURATION, FREQUENCY, Part
from s3cas.facts.medications.tokens import ACTION, FORM, PIECE, ROUTE, STOP, UNKNOWN
from s3cas.facts.patterns import pattern

_SAID = AMOUNT + COUNT + FREQUENCY + DURATION + ROUTE + FORM + PIECE + "Z"
"""The kinds of part that say something of a drug."""
_PATIENCE = {AMOUNT: 2, COUNT: 2, FORM: 1, PIECE: 0}
"""How many unknown words may come before a part, where that is fewer than four."""
_SEPARATORS = ",&o\n."
_GIVEN = pattern(r"\b(?:received|given|gave|got) $", re.IGNORECASE)
_PARTICIPLE = pattern(r"(?:ed|eld|'d|on hold)$", re.IGNORECASE)
_VAGUE = pattern(r"with |before |ac$|once$|in the |at ", re.IGNORECASE)
_NOT_DOSES = pattern(r"^(?:kg|m2)$|/d?L$")
_OTHER_DOSE = pattern(
    r"\((?:was|previously|prev|formerly|prior|home|usual(?:ly)?|max(?:imum)?)\b[^()]*$", re.I
)
"""Opens a bracket about what is not taken now: `25 mg (was 50 mg daily)`."""
_PERIODIC = pattern(r"(?:daily|weekly|monthly) ", re.IGNORECASE)
_LATER = pattern(r"(?:[^.;\n]|\.\d){0,40}\b(?:(?:in|after) \w+ (?:day|week|wk|month)|if\b|as tol)")
"""Follows a change that is still to come: `increase to 750 mg in 2 weeks`."""
_BRITISH_NIGHT = pattern(r"(?:ON|o\.n\.?)(?![ \t]*\w)|ON(?=[ \t]+(?:[a-z]|PRN))")
_LEADING = pattern(
    r"""(?:Y[w_]?v)?                                 # a 5-day course of
    (?: [KB]?[MK][CFRQ_w]{0,2}?v[a_]{0,2}(?:M_?)?    # two 20 mg tablets of; 5 mL of 1%
      | R?(?<![/\#])B?[MK]_?                         # 80 mg
      | (?<![/\#wP])B[_v]?                             # takes two
    )?[RQZ]{0,3}$""",
    re.VERBOSE,
)
_ACTION_BEFORE = pattern(r"(n[_V]{0,3})?A(?:[_avtVbmRFMKQYZ]|(?<=[_a])w){0,8}$")


class Regimen(NamedTuple):
    """How a drug is taken. The fields are the features of a Medication."""

    strength: str | None = None
    form: str | None = None
    dose: str | None = None
    doseUnit: str | None = None
    route: str | None = None
    frequency: str | None = None
    timesPerDay: float | None = None
    asNeeded: bool = False
    duration: str | None = None
    action: str | None = None
    spans: tuple[int, ...] | None = None


class Before(NamedTuple):
    """What the text before a drug's name says of it."""

    parts: tuple[Part, ...] = ()
    action: str | None = None
    length: int = 0
    """How many characters before the name the parts begin."""


def read_before(text: str, parts: Sequence[Part], after_drug: bool) -> Before:
    """Read `started on 80 mg of IV`. With `after_drug`, the text begins at another drug's end."""
    kinds = "".join([part.kind for part in parts])
    leading = _LEADING.search(kinds)
    start = leading.start() if leading else len(kinds)
    own = [part for part in parts[start:] if part.kind in _SAID + BARE]
    if own and own[0].kind == BARE and AMOUNT not in kinds[start:]:
        # A digit there is a count only after a verb. Otherwise it numbers a list.
        is_count = text[own[0].begin].isalpha() or kinds[start - 1 : start] == "V"
        is_count = is_count and max(own[0].value.numbers) <= 4
        is_dose = kinds[start + 1 :][:1] == "v" and _GIVEN.search(text, 0, own[0].begin)
        own = own if is_count or is_dose else own[1:]
    # In "aspirin 81 mg daily metoprolol", all of it is the aspirin's.
    runs_on = after_drug and not re.search("[,&obT.!\nAw]", kinds[:start])
    runs_on = runs_on or (after_drug and AMOUNT in kinds[start:] and FREQUENCY in kinds[start:])
    if "v" not in kinds[start:] and (runs_on or (start and kinds[start - 1] in _SAID + BARE)):
        own = []
    cue = _ACTION_BEFORE.search(kinds)
    action = parts[kinds.rindex(ACTION)].value if cue and not cue[1] else None
    if cue and after_drug and not re.search("[,&obT.!\nw]", kinds[: cue.start()]):
        action = action if action == "start" else None
    return Before(tuple(own), action, len(text) - own[0].begin if own else 0)


def steps_after(text: str, parts: Sequence[Part]) -> list[list[Part]]:
    """The parts after a drug's name that belong to it. A taper has a list for each step."""
    steps: list[list[Part]] = [[]]
    kinds = "".join([part.kind for part in parts]) + STOP
    unknown, separated, depth, said = 0, False, 0, ""
    for place, part in enumerate(parts):
        kind, own = part.kind, steps[-1]
        if kind == "_" and said[-1:] in (AMOUNT, COUNT, ROUTE):
            if _BRITISH_NIGHT.match(text, part.begin):
                part, kind = part._replace(kind=FREQUENCY, value=1.0), FREQUENCY
        elif kind == BARE and not _is_dose(kinds, place, said, unknown, text, part):
            kind = UNKNOWN
        if kind == STOP or (kind == "." and not re.match(r"\n?V[MKB]|Z", kinds[place + 1 :])):
            break
        if kind in "()":
            depth = max(0, depth + (1 if kind == "(" else -1))
            own.append(part)
        elif kind in _SEPARATORS:
            separated = separated or not depth
        elif kind in "wlnb":
            if (separated and not depth) or (kind in "nb" and not said):
                break
            unknown += not depth
        elif kind in _SAID + BARE:
            is_dose = kind in (AMOUNT, COUNT, BARE)
            if depth and _OTHER_DOSE.search(text, 0, part.begin):
                continue
            if unknown > _PATIENCE.get(kind, 4) or _is_foreign(part, kinds[place + 1 :]):
                break
            if separated and kinds[place + 1] == UNKNOWN and _PERIODIC.match(text, part.begin):
                break  # It is that of something else: "40 mg, daily weights".
            if is_dose and _starts_step(kinds[:place], said):
                steps.append(own := [])
                said = ""
            elif kinds[place - 1] in "&o" and not said:
                break
            own.append(part)
            said, unknown, separated = said + kind, 0, False
        elif kind == ACTION:
            # After a break, the verb is that of the next drug unless a new dose follows.
            ends_line = kinds[place + 1] == "\n" or text.startswith(("\n", "\r"), part.end)
            is_passive = (
                ends_line
                and kinds[place - 1] == ","
                or _PARTICIPLE.search(text, part.begin, part.end)
                and re.match("A_*[!.\n]", kinds[place:])
            )
            if (
                unknown
                or kinds[place + 1] == "v"
                or (part.value == "stop" and kinds[place - 1] == "T")  # for 5 days, then stop
                or (separated and not (is_passive or re.match("A_*[tm][MBK]", kinds[place:])))
            ):
                break
            if text.endswith(" to", 0, part.end) and re.match("A[_R]*(?:w|!$)", kinds[place:]):
                part = part._replace(value="stop")  # It was switched to another drug.
            elif AMOUNT in said and separated and _LATER.match(text, part.end):
                steps.append(own := [])
                said = ""
            own.append(part)
        elif kind in "tmV=":
            own.append(part)
            separated = separated and kind != "V"
    return steps


def _is_dose(kinds: str, place: int, said: str, unknown: int, text: str, part: Part) -> bool:
    """Whether a number without a unit is a dose or a count, as in `metformin 500 bid`."""
    if unknown or kinds[place - 1] == "#" or "/" in kinds[place - 1 : place + 2 : 2]:
        return False
    if re.search(r"\b(?:on|in|since|at|until) $", text[: part.begin], re.IGNORECASE):
        return False
    follows: object = re.match(r"[,\n]?[QRZKC]", kinds[place + 1 :])
    changed = re.search("(?:^|A_*)m$|m[BM]t$|^t$", kinds[:place]) and not said.strip("BM")
    follows = follows or (part.value.combined and re.match(r"\)?[MKB]", kinds[place + 1 :]))
    follows = follows or (kinds[place - 1] == PIECE and max(part.value.numbers) <= 4)
    follows = follows or (place == 0 and _is_usual_dose(part, kinds[1]))
    return bool(follows or changed or text[: part.begin].rstrip().endswith("@"))


def _is_usual_dose(part: Part, following: str) -> bool:
    """Whether a number alone after a name is its dose, as in `aspirin 81, Plavix 75`."""
    number, *others = part.value.numbers
    # A small whole one may be a count or, before a period, number the next item of a list.
    least = 0 if number % 1 else 20 if following == "." else 5
    return following in ",&.!\n" and not others and least <= number <= 1000 and part.begin == 1


def _is_foreign(part: Part, following: str) -> bool:
    """Whether it is a lab value, a weight, or an amount of something else: `2 L of oxygen`."""
    if part.kind != AMOUNT:
        return False
    return bool(_NOT_DOSES.search(part.value.unit or "")) or following.startswith(("vw", "vM"))


def _starts_step(before: str, said: str) -> bool:
    """Whether a dose begins another step: `then 20 mg`, `and 6 mg at night`."""
    dosed = any(kind in said for kind in (AMOUNT, COUNT, BARE))
    if dosed and re.search("T[_AVta,\n]*$", before):
        return True
    goes_on = COUNT in said and said[-1] != DURATION  # 1 tablet daily, 30 tablets
    return dosed and said[-1] in "QY" and before.endswith("&" if goes_on else ("&", ","))


def combine(before: Before, left: str, parts: Sequence[Part], right: str, shift: int) -> Regimen:
    """The regimen that the parts state.

    `left` and `right` are the texts that they lie in, and `right` begins `shift` characters after
    the name does.
    """
    said = [_Said(part, right, shift) for part in parts]
    said += [_Said(part, left, -len(left)) for part in before.parts]
    first = {each.part.kind: each for each in reversed(said)}
    action = first[ACTION].part.value if ACTION in first else before.action
    strength, dose = strength_and_dose(parts, action)
    leading = {part.kind for part in before.parts}
    if leading & {COUNT, BARE} and AMOUNT not in leading:
        strength, dose = strength_and_dose([*parts, *before.parts], action)
    elif AMOUNT in leading:
        earlier_strength, earlier_dose = strength_and_dose(before.parts, None)
        strength, dose = strength or earlier_strength, earlier_dose or dose
    own = {id(each.part): each for each in said}
    strength_said, dose_said = own.get(id(strength)), dose and own.get(id(dose.part))
    routes = [each for each in said if each.route]
    # "Inhale 2 puffs by mouth" is not an oral drug.
    route = min(routes, key=lambda each: each.route != "inhaled", default=None)
    form = next((each for each in said if each.form), None)
    frequencies = [each for each in said if each.part.kind == FREQUENCY]
    frequency = min(frequencies, key=_is_vague, default=None)
    rate, duration = frequency and frequency.part.value, first.get(DURATION)
    spans: list[int] = []
    for each in (strength_said, form, dose_said, route, frequency, duration):
        spans += (each.shift + each.part.begin, each.shift + each.part.end) if each else (0, 0)
    return Regimen(
        strength_said.written if strength_said else None,
        form.form if form else None,
        dose.amount.written() if dose else None,
        dose.amount.unit if dose else None,
        route.route if route else None,
        frequency.written if frequency else None,
        round(rate, 4) if rate else None,
        "Z" in first,
        duration.written if duration else None,
        action,
        tuple(spans) if any(spans) else None,
    )


class _Said(NamedTuple):
    """A part with the text that it lies in, and that text's offset from the drug's name."""

    part: Part
    text: str
    shift: int

    @property
    def written(self) -> str:
        return " ".join(self.text[self.part.begin : self.part.end].split())

    @property
    def is_drip(self) -> bool:
        """Without a count, `gtt` is not drops."""
        return self.part.kind == PIECE and self.written.lower() == "gtt"

    @property
    def route(self) -> str | None:
        part = self.part
        return part.value if part.kind == ROUTE else "intravenous" if self.is_drip else part.route

    @property
    def form(self) -> str | None:
        part = self.part
        if part.kind == PIECE:
            return "infusion" if self.is_drip else part.value[0]
        return part.value if part.kind == FORM else part.form


def _is_vague(frequency: _Said) -> bool:
    """Whether it gives way to another, as `with meals` does to `twice a day`."""
    return _VAGUE.match(frequency.written) is not None
