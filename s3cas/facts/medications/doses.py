"""Telling a product's strength from the dose, which is the amount taken at one time."""

from collections.abc import Sequence
from typing import NamedTuple

from s3cas.facts.medications.parts import AMOUNT, BARE, COUNT, FREQUENCY, Amount, Part
from s3cas.facts.medications.tokens import ACTION
from s3cas.facts.patterns import pattern

_DIVIDED = (None, "{tbl}", "{capsule}", "{suppository}", "{packet}", "{lozenge}", "{film}")
"""The units of the counts that multiply a strength."""
_PIECE_FOLLOWS = pattern("R?C")


class Dose(NamedTuple):
    amount: Amount
    part: Part
    """Where it is written or, if it was worked out, where the count is."""


def strength_and_dose(parts: Sequence[Part], action: str | None) -> tuple[Part | None, Dose | None]:
    """The strength and the dose that a drug's parts state."""
    kinds = "".join([part.kind for part in parts])
    strength: Part | None = None
    dose: Dose | None = None
    count: Dose | None = None
    is_total = False  # Whether the note has done the multiplying.
    for place, part in enumerate(parts):
        if part.kind not in (AMOUNT, COUNT, BARE):
            continue
        amount, previous, following = part.value, kinds[place - 1 : place], kinds[place + 1 :]
        changes = action in ("increase", "decrease") or previous == "m"
        if changes and len(amount.numbers) == 2 and not amount.combined:
            amount = amount._replace(numbers=amount.numbers[1:])  # From 5 to 10 mg.
        elif previous == "m" and (dose or "t" in following):
            continue
        is_small = part.kind == BARE and max(amount.numbers) <= 4 and not amount.combined
        counts = is_small and (dose or strength or previous == "V" or following[:1] == AMOUNT)
        if part.kind == COUNT or counts:
            is_total = is_total or bool(dose and previous in ("(", "="))
            count = count or Dose(amount, part)
        elif amount.concentration or (not strength and _PIECE_FOLLOWS.match(following)):
            strength = strength or part
        elif previous == "(" and strength and strength.value.concentration and not count:
            continue  # The size of the pen or bottle.
        elif not dose or (previous == "t" and (changes or ACTION in kinds[:place])):
            dose, is_total = Dose(amount, part), previous == "(" and bool(count)
        elif (count and previous == "(") or previous == "V" or dose.amount.combined:
            strength, dose, is_total = strength or dose.part, Dose(amount, part), True
    if count and dose and not is_total and not strength:
        strength, dose = dose.part, None
    if dose or not strength or strength.value.concentration:
        return strength, dose or count
    if count:
        return strength, count._replace(amount=_multiplied(count.amount, strength.value))
    # A product's name alone, such as "warfarin 5 mg tablet", does not say how much is taken.
    is_instruction = FREQUENCY in kinds or "Z" in kinds
    return strength, Dose(strength.value, strength) if is_instruction else None


def _multiplied(count: Amount, strength: Amount) -> Amount:
    """So many pieces of a strength. Where that is not one plain amount, the count stands."""
    plain = len(strength.numbers) == 1 and "/" not in (strength.unit or "")
    if plain and count.unit in _DIVIDED:
        return Amount(tuple(each * strength.numbers[0] for each in count.numbers), strength.unit)
    return strength if count.numbers == (1,) and count.unit == "{patch}" else count
