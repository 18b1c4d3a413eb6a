"""Reading the text on each side of a drug's name. The same few words surround many drugs, so the
results are cached."""

import re
from typing import NamedTuple

from s3cas.facts.medications.columns import unwrapped
from s3cas.facts.medications.names import BLANK
from s3cas.facts.medications.parts import AMOUNT, read_parts
from s3cas.facts.medications.regimen import Before, Regimen, combine, read_before, steps_after
from s3cas.facts.medications.tokens import Tokenizer
from s3cas.facts.patterns import pattern

# The column at the right of a VA medication list, which interrupts a wrapped instruction.
_STATUS_COLUMN = pattern(
    r"(?<=  )(?:ACTIVE|PENDING|EXPIRED|SUSPENDED|(HOLD)|(DISCONTINUED))(?: \(\w+\))?(?=[ \r]*$)",
    re.MULTILINE,
)
_SUPPLY = pattern(
    r"\b(?:qty|quantity|disp|dispensed?|refills?)\b[ :#*]{1,4}\d+(?: (?:tab|cap)\w*| ml)?"
    r"(?: for \d+ days)?|^,(?-i:[A-Z]{3,})",
    re.IGNORECASE,
)
"""How much was dispensed, and the end of a name such as `INSULIN,GLARGINE`."""
_WITHIN_AMOUNT = pattern(r"(?<=\d )(?:\(\d+ [A-Za-z]+\)|~+)(?= m?c?g\b)", re.IGNORECASE)
"""What parts a number from its unit in `325 (65 Fe) mg`."""
_LEVEL = pattern(r"[ :=-]{0,3}(?:\w+ ){0,2}[<>]?[\d.]+ ?[a-zµμ]{1,4}/(?:d?l|ml)\b", re.I)


class Sides(NamedTuple):
    before: Before
    left: str
    right: str
    length: int
    """That of the name."""
    column: int
    """Where on its line the name ends, if it may be in a table. Otherwise 0."""


def left_side(tokenizer: Tokenizer, case: tuple[str, bool]) -> Before:
    """What the clause before a name says, given whether it begins at another drug's end."""
    text, after_drug = case
    tokens = tokenizer.tokens(text, patient=True)
    if not tokens or tokens[-1].kind in "!.,&":
        return Before()
    if "\n" in text[tokens[-1].end :]:
        # Only a line that is cut short goes on to the name. One ending in a cell does not.
        ends_cell = len(tokens) > 1 and tokens[-2].kind == ","
        if ends_cell or tokens[-1].kind not in "v_A":
            return Before()
    return read_before(text, read_parts(text, tokens), after_drug)


def regimens(tokenizer: Tokenizer, sides: Sides) -> tuple[Regimen, ...]:
    """The steps of a drug's regimen. There are none if it is measured and not taken."""
    before, right = sides.before, sides.right
    if status := _STATUS_COLUMN.search(right):
        right = right.replace(status[0], " " * len(status[0]))
        before = before._replace(action="hold" if status[1] else status[2] and "stop")
    right = _SUPPLY.sub(lambda found: BLANK * len(found[0]), right)
    right = _WITHIN_AMOUNT.sub(lambda found: " " * len(found[0]), right)
    row = unwrapped(right, sides.column) if sides.column else None
    steps = _steps(tokenizer, sides._replace(before=before, right=row[0] if row else right))
    return tuple(_moved(step, row[1], sides.length) for step in steps) if row else steps


def _steps(tokenizer: Tokenizer, sides: Sides) -> tuple[Regimen, ...]:
    before, left, right, length, _ = sides
    tokens = tokenizer.tokens(right)
    if "l" in [token.kind for token in tokens[: 2 if right[:1] == "-" else 1]]:
        return ()
    first, *later = steps_after(right, read_parts(right, tokens))
    regimen = combine(before, left, first, right, length)
    if not (regimen.form or regimen.route or regimen.dose) and _LEVEL.match(right):
        return ()
    # A later step that only counts tablets has the strength of the first.
    strength = [part for part in first if part.kind == AMOUNT][:1] if regimen.strength else []
    later = [own if AMOUNT in {part.kind for part in own} else [*strength, *own] for own in later]
    steps = (combine(Before(), "", parts, right, length) for parts in later)
    return regimen, *(step._replace(route=step.route or regimen.route) for step in steps)


def _moved(regimen: Regimen, offsets: list[int], length: int) -> Regimen:
    """The regimen of an unwrapped row, with the spans that its parts have in the note."""
    if not regimen.spans:
        return regimen
    spans = [length + offsets[each - length] if each >= length else each for each in regimen.spans]
    return regimen._replace(spans=tuple(spans))
