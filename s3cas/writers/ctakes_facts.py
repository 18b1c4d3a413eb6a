"""Medications and measurements as cTAKES's medication attributes and lab values."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from cassis import Cas

from s3cas.framework.cas import Structure, elements, select

Make = Callable[..., Structure]
"""Makes a structure of a cTAKES type, given its name and features. An annotation is indexed."""

_SPANNED = ("Strength", "Form", "Dosage", "Route", "Frequency", "Duration")
"""cTAKES's attributes, in the order of a Medication's `spans`."""
_STRENGTH = re.compile(r"([\d.,/ -]*\d)[ -]?(.*)")
_CHANGES = {"continue": "noChange", "hold": "stop"}
"""cTAKES's values, where they are not ours."""


def medication_attributes(cas: Cas, make: Make) -> dict[int, dict[str, Structure]]:
    """The features of each MedicationMention, by the id of the Mention that it stands for.

    cTAKES has room for one regimen, so a taper gives its first step.
    """
    found: dict[int, dict[str, Structure]] = {}
    for medication in select(cas, "Medication"):
        if id(medication.mapping) not in found:
            found[id(medication.mapping)] = dict(_modifiers(medication, make))
    return found


def _modifiers(medication: Structure, make: Make) -> Iterator[tuple[str, Structure]]:
    strength = _STRENGTH.fullmatch(medication.strength or "")
    rate, dose = medication.timesPerDay, filter(None, (medication.dose, medication.doseUnit))
    attributes: dict[str, dict[str, Any]] = {
        "Strength": {"number": strength[1], "unit": strength[2]} if strength else {},
        "Form": {"value": medication.form},
        "Dosage": {"value": " ".join(dose)},
        "Route": {"value": medication.route},
        "Frequency": {"number": f"{rate:g}", "unit": "day"}
        if rate
        else {"unit": medication.frequency},
        "Duration": {"value": medication.duration},
        "StatusChange": {"value": _CHANGES.get(medication.action, medication.action)},
    }
    spans = dict(zip(_SPANNED, _spans(medication), strict=False))
    for name, values in attributes.items():
        if any(values.values()):
            begin, end = spans.get(name) or (medication.begin, medication.end)
            normalized = make(f"refsem.Medication{name}", **values)
            kind = f"textsem.Medication{name}Modifier"
            category = values.get("value")
            modifier = make(
                kind, begin=begin, end=end, category=category, normalizedForm=normalized
            )
            yield f"medication{name}", modifier


def add_lab_values(cas: Cas, make: Make, features_of: Callable[[Structure], Any]) -> None:
    """Add a LabMention for each value, tied to it as cTAKES's own lab value finder does.

    `features_of` gives the cTAKES features of a Mention.
    """
    for measurement in select(cas, "Measurement"):
        mapping, span = measurement.mapping, next(_spans(measurement), None)
        if not span or measurement.aspect:
            continue
        features = features_of(mapping) if mapping else {}
        features |= {
            "typeID": 9,
            "polarity": 1,
            "conditional": measurement.status == "hypothetical",
        }
        test = make("textsem.LabMention", begin=measurement.begin, end=measurement.end, **features)
        numbers = (
            f"{each:.10g}"
            for each in (measurement.value, measurement.valueHigh or None)
            if each is not None
        )
        written = measurement.result or (measurement.comparator or "") + "-".join(numbers)
        normalized = make("refsem.LabValue", number=written, unit=measurement.unit)
        value = make(
            "textsem.LabValueModifier",
            begin=span[0],
            end=span[1],
            typeID=1007,
            normalizedForm=normalized,
        )
        first, second = (make("relation.RelationArgument", argument=each) for each in (test, value))
        test.labValue = make("relation.ResultOfTextRelation", arg1=first, arg2=second)


def _spans(fact: Structure) -> Iterator[tuple[int, int] | None]:
    """The offsets in a fact's `spans`, which count from its own begin."""
    offsets = elements(fact.spans)
    for begin, end in zip(offsets[::2], offsets[1::2], strict=True):
        yield (fact.begin + begin, fact.begin + end) if begin < end else None
