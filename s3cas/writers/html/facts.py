"""A note's doses and values, as phrases for a term's details and as tables below the note."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.mentions import status_of
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import Structure, select

DOSE, VALUE = "Dose", "Value"
_TABLES = {DOSE: ("Medications", "Drug"), VALUE: ("Measurements", "Test")}


class Fact(NamedTuple):
    kind: str
    """DOSE or VALUE."""
    span: Span
    """That of its mention, if it has one."""
    name: str
    phrase: str
    status: str | None


def facts_in(cas: Cas) -> list[Fact]:
    """The medications and then the measurements, each in text order."""
    found = []
    for each in select(cas, "Medication"):
        status = each.mapping and status_of(each.mapping)
        found.append(Fact(DOSE, _span(each), _name(each), _regimen(each), status))
    for each in select(cas, "Measurement"):
        found.append(Fact(VALUE, _span(each), each.name or _name(each), _value(each), each.status))
    return found


def fact_tables(facts: Sequence[Fact]) -> str:
    """A table for each kind of fact that the note has. Each name links to its mention."""
    tables = []
    for kind, (title, subject) in _TABLES.items():
        if rows := "".join(_row(fact) for fact in facts if fact.kind == kind):
            tables.append(
                f'<section id="{title.lower()}" class="card facts"><h2>{title}</h2><table>'
                f"<thead><tr><th>{subject}</th><th>{kind}</th><th>Status</th></tr></thead>"
                f"<tbody>{rows}</tbody></table></section>\n"
            )
    return "".join(tables)


def _row(fact: Fact) -> str:
    link = f'<a href="#at={fact.span[0]}-{fact.span[1]}">{escape(fact.name)}</a>'
    cells = link, escape(fact.phrase), escape(fact.status or "")
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _span(fact: Structure) -> Span:
    owner = fact.mapping or fact
    return owner.begin, owner.end


def _name(fact: Structure) -> str:
    return str((fact.mapping and fact.mapping.name) or fact.get_covered_text())


def _regimen(drug: Structure) -> str:
    """Such as `start · 5 mg · oral · daily`."""
    dose = _joined(drug.dose, drug.doseUnit)
    product = _joined(drug.strength != dose and drug.strength, drug.form)
    when = drug.frequency, drug.asNeeded and "as needed", drug.duration
    return " · ".join(filter(None, (drug.action, dose, product, drug.route, *when)))


def _value(measured: Structure) -> str:
    """Such as `< 0.04 ng/mL` or `stage IIIB`."""
    numbers = (f"{n:.12g}" for n in (measured.value, measured.valueHigh) if n is not None)
    amount = _joined(measured.comparator, "–".join(numbers), measured.unit)
    return _joined(measured.aspect, amount, measured.result)


def _joined(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
