"""The FHIR data types that the resources are made of, from the rows of our tables."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

Json = dict[str, Any]
Row = Mapping[str, Any]

_UCUM = "http://unitsofmeasure.org"
_SYSTEMS = {
    "snomed": "http://snomed.info/sct",
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
    "loinc": "http://loinc.org",
}
_NUMBER_OR_RANGE = re.compile(r"([\d.]+)(?:-([\d.]+))?")
_RATE = re.compile(r"/(?:min|h|d|wk|\(\d+\.h\))$")


def without_empty(**members: Any) -> Json:
    """An object with the members that have a value, since FHIR allows no empty one."""
    return {name: value for name, value in members.items() if value not in (None, "", [], {})}


def words(text: str | None) -> str | None:
    """Text on one line. FHIR allows no string of white space alone."""
    return " ".join((text or "").split()) or None


def coded(system: str, code: str) -> Json:
    """A concept from one of HL7's own code systems."""
    return {"coding": [{"system": f"http://terminology.hl7.org/CodeSystem/{system}", "code": code}]}


def concept(row: Row) -> Json:
    """A row's concept. Our names are not the code systems' own, so none is a code's display."""
    codings = [
        {"system": system, "code": code}
        for column, system in _SYSTEMS.items()
        for code in (row[column] or "").split("|")
        if code
    ]
    return without_empty(coding=codings, text=words(row["name"] or row["text"]))


def quantity(value: float, unit: str | None, comparator: str | None = None) -> Json:
    number = int(value) if value.is_integer() else value
    return without_empty(
        value=number, comparator=comparator, unit=unit, system=unit and _UCUM, code=unit
    )


def amount(name: str, low: float, high: float | None, unit: str | None) -> Json:
    """The member `nameQuantity`, or `nameRange` if there is an upper end."""
    if high is None:
        return {f"{name}Quantity": quantity(low, unit)}
    return {f"{name}Range": {"low": quantity(low, unit), "high": quantity(high, unit)}}


def observed(row: Row) -> Json:
    """The `value[x]` of a measurement."""
    if row["value"] is None or row["result"]:
        return {"valueCodeableConcept": {"text": (row["comparator"] or "") + row["result"]}}
    if row["comparator"] and row["value_high"] is None:
        return {"valueQuantity": quantity(row["value"], row["unit"], row["comparator"])}
    return amount("value", row["value"], row["value_high"], row["unit"])


def dosage(row: Row) -> Json:
    """A medication's Dosage. A combination has no single amount, and is only in its text."""
    dose, unit = _NUMBER_OR_RANGE.fullmatch(row["dose"] or ""), row["dose_unit"]
    doses = []
    if dose:
        name = "rate" if _RATE.search(unit or "") else "dose"
        doses = [amount(name, float(dose[1]), float(dose[2]) if dose[2] else None, unit)]
    said = [row[name] for name in ("dose", "dose_unit", "route", "frequency")]
    said += [row["as_needed"] and "as needed", row["duration"] and f"for {row['duration']}"]
    return without_empty(
        text=words(" ".join(filter(None, said))),
        timing=without_empty(
            repeat=_repeat(row["times_per_day"]), code=without_empty(text=row["frequency"])
        ),
        asNeededBoolean=row["as_needed"] or None,
        route=without_empty(text=row["route"]),
        doseAndRate=doses,
    )


def _repeat(times_per_day: float | None) -> Json | None:
    """The rate as whole numbers: 0.1429 is once in 7 days."""
    if not times_per_day:
        return None
    if times_per_day < 0.14:
        return {"frequency": 1, "period": round(1 / times_per_day), "periodUnit": "d"}
    rate = Fraction(times_per_day).limit_denominator(30)
    return {"frequency": rate.numerator, "period": rate.denominator, "periodUnit": "d"}
