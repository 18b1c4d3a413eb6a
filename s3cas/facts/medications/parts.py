"""Joining tokens into the parts of an instruction: amounts, counts, frequencies and durations.

The patterns are over the letters of `tokens.py`: N is a number, U a unit, P a unit of time,
C a form that is counted, E `every`, X `times`, O `once` or `twice`, L `daily` or `weekly`,
Q a listed frequency, W a weekday, y `am` or `pm`,
`_` a filler, and t, o, v, r, p are to, or, of, for and per.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from s3cas.facts.medications.tokens import (
    DAYS,
    NUMBER,
    PERIOD,
    PERIODIC,
    TIMES,
    UNIT,
    UNKNOWN,
    Token,
)
from s3cas.facts.patterns import pattern
from s3cas.facts.words import plain

AMOUNT, COUNT, BARE, FREQUENCY, DURATION = "M", "K", "B", "Q", "Y"

_SPELT = r"(?:\(N\))?"  # The number once more, as in "Two (2)".
_NUMBERS = rf"N{_SPELT}(?:(?:-|t|o|-t-)N{_SPELT})?"
_PER = r"(?:[/p]N?U|/N?P|/C)"
_PART = pattern(
    rf"""
      (?P<frequency>
          (?:{_NUMBERS}-?X|O(?:[ot]O)?)-?(?:[a/pE_]?P|L|E{_NUMBERS}P)   # 3 times a day
        | O?E(?:{_NUMBERS}-?[PL]|2P|[PL])                               # every 6 hours
        | EN(?:-N)?(?![UC/N])                                           # q8
        | N(?:-N)?-?H                                                   # 6 hourly
        | E?W(?:[,&/-]{{0,2}}W)*
        | (?<=[RUC])y | O?Q | O | L | [ap]P(?!w) | XN(?![-PDU_wtNC])
      )
    | (?P<duration>[rX][_av]{{0,6}}{_NUMBERS}[_-]?[PD]|raP|N-?P(?=w?v))
    | (?P<amount>
          (?:N(?:U?[-/t]N){{0,3}}|N[op]N|a(?=U))(?:\(N\))?-?U{_PER}{{0,3}}
      )
    | (?P<count>(?:N[&-]?N/N|N/N|{_NUMBERS}|a)v?a?[_R]{{0,2}}C)
    | (?P<bare>N(?:[-/t]N){{0,2}}{_SPELT})
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_BRITISH_DURATION = pattern(r"\d\d?/(?:7|52)")
"""So many days or weeks."""
_UNKNOWN_UNIT = pattern(r"[mM]\b")
"""`q3m` may be minutes or months, so it has no rate."""
_RATE = pattern(r"\s*(?:per|an?)\s+(?:hour|hr|minute|min)\b", re.IGNORECASE)


class Amount(NamedTuple):
    """A quantity of a drug, with its UCUM unit if it has one."""

    numbers: tuple[float, ...]
    unit: str | None
    combined: bool = False
    """Whether the numbers are those of several ingredients. Otherwise two make a range."""
    concentration: bool = False

    def written(self) -> str:
        return ("/" if self.combined else "-").join(map(plain, self.numbers))


class Part(NamedTuple):
    kind: str
    value: Any
    begin: int
    end: int
    route: str | None = None
    form: str | None = None


def read_parts(text: str, tokens: Sequence[Token]) -> list[Part]:
    """The parts of the text. A token that belongs to none is a part of its own kind."""
    tokens = _unwrapped(tokens)
    kinds = "".join(["H" if t.kind == PERIODIC and t.value == "h" else t.kind for t in tokens])
    parts: list[Part] = []
    for found in _PART.finditer(kinds):
        if not found.lastgroup:
            parts.append(Part(*tokens[found.start()]))
            continue
        own = tokens[found.start() : found.end()]
        begin, end = own[0].begin, own[-1].end
        if found[0] == "W" and text[end - 2 : end].lower() != "ys":
            parts.append(Part(UNKNOWN, None, begin, end))  # One weekday is a date.
        elif found.lastgroup == "frequency":
            if parts and parts[-1].kind == AMOUNT and _RATE.match(text, parts[-1].end):
                parts[-1] = _as_rate(parts[-1], own[-1])
            elif found[0] == "EN" and (unit := _UNKNOWN_UNIT.match(text, end)):
                parts.append(Part(FREQUENCY, None, begin, unit.end()))
            else:
                parts.append(Part(FREQUENCY, _times_a_day(found[0], own), begin, end))
        elif found.lastgroup == "duration":
            first = next(
                token for token in own if token.kind == ("a" if found[0] == "raP" else "N")
            )
            parts.append(Part(DURATION, None, first.begin, end))
        elif found.lastgroup == "amount":
            if kinds[: found.start()].endswith("m") and "t" in found[0]:
                # In "from 5 to 10 mg", the first is the earlier dose.
                cut = found[0].index("t")
                parts.append(Part(BARE, _amount("N", own[:1]), begin, own[cut - 1].end))
                parts.append(Part(*own[cut]))
                last = _amount(found[0][cut + 1 :], own[cut + 1 :])
                parts.append(Part(AMOUNT, last, own[cut + 1].begin, end))
                continue
            parts.append(Part(AMOUNT, _amount(found[0], own), begin, end))
        elif found.lastgroup == "count":
            form, unit = own[-1].value
            route = next((token.value for token in own if token.kind == "R"), own[-1].route)
            parts.append(Part(COUNT, _amount(found[0], own, unit), begin, end, route, form))
        elif parts and parts[-1].kind in "Qr" and _BRITISH_DURATION.fullmatch(text, begin, end):
            parts.append(Part(DURATION, None, begin, end))
        else:
            parts.append(Part(BARE, _amount(found[0], own), begin, end))
    return parts


def _unwrapped(tokens: Sequence[Token]) -> list[Token]:
    """The tokens without the line breaks that fall within a part, as in `twice a⏎day`."""
    return [
        token
        for place, token in enumerate(tokens)
        if token.kind != "\n"
        or not (0 < place < len(tokens) - 1)
        or not (tokens[place - 1].kind in "EXOaprtv_V" or tokens[place + 1].kind in "UPCX")
    ]


def _as_rate(amount: Part, period: Token) -> Part:
    value = amount.value._replace(unit=f"{amount.value.unit}/{period.value}")
    return amount._replace(value=value, end=period.end)


def _numbers(tokens: Sequence[Token]) -> list[float]:
    """The numbers, without those that only repeat one in brackets."""
    return [
        token.value
        for place, token in enumerate(tokens)
        if token.kind == NUMBER and not (place and tokens[place - 1].kind == "(")
    ]


def _times_a_day(kinds: str, tokens: Sequence[Token]) -> float | None:
    """The rate of a frequency. A range such as `every 4-6 hours` has none, nor has `once`."""
    if kinds == "y":
        return 1.0
    if kinds[-1] == "Q":
        return tokens[-1].value
    if "W" in kinds:
        return None if kinds.removeprefix("E") == "W-W" else kinds.count("W") / 7
    numbers = _numbers(tokens)
    times = [token.value for token in tokens if token.kind == TIMES]
    periods = [DAYS[token.value] for token in tokens if token.kind in (PERIOD, PERIODIC)]
    if "X" in kinds and numbers:
        before = len(_numbers(tokens[: kinds.index("X")]))
        times, numbers = numbers[:before], numbers[before:]
    if len(numbers) > 1 or len(times) > 1 or 0 in numbers or not (periods or kinds == "EN"):
        return None
    interval = (numbers[0] if numbers else 2 if "2" in kinds else 1) * (periods or [DAYS["h"]])[0]
    return (times[0] if times else 1) / interval


def _amount(kinds: str, tokens: Sequence[Token], unit: str | None = None) -> Amount:
    # What follows the unit of the last number that is not in a denominator divides the amount.
    units = [token.value for token in tokens if token.kind == UNIT]
    same = len(units) > 1 and units[0] == units[1] or units[:2] in (["mg", "ug"], ["ug", "mg"])
    cut = (kinds.index("U", kinds.index("U") + 1) if same else kinds.find("U")) + 1 or len(kinds)
    numbers, head = _numbers(tokens[:cut]) or [1.0], kinds[:cut]
    if "N/N" in head and numbers[-2] < numbers[-1] <= 4 and numbers[-2] in (1, 3):
        numbers, head = [sum(numbers[:-2]) + numbers[-2] / numbers[-1]], "N"  # 1/2 or 1 1/2
    # A range rises, and by less than the ingredients in "5-325" do.
    is_range = len(numbers) == 2 and numbers[0] < numbers[1] <= 5 * (numbers[0] or numbers[1])
    is_range = is_range or (len(numbers) == 2 and numbers[0] < numbers[1] and units == ["U"])
    combined = len(numbers) > 1 and ("/" in head or not (is_range or "t" in head))
    below = [
        "{" + token.value[0] + "}" if token.kind == "C" else token.value
        for token in tokens[cut:]
        if token.kind in "UPC"
    ]
    if kinds[cut:] == "/NP":
        below = [f"({plain(tokens[-2].value)}.{below[0]})"]
    if units:
        unit = "/".join([units[0], *below]) if len(set(units[: 1 + same])) == 1 else None
    diluted = bool(below) and (below[0] in ("mL", "L", "dL", "g") or below[0][0] in "{[")
    diluted = diluted or (unit == "mL" and len(numbers) == 2 and head[1] in "/p")  # 125 per 5 mL
    return Amount(tuple(numbers), unit, combined, diluted or unit == "%")
