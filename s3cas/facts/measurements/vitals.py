"""Vital signs without their names, in the usual order: `VS: 98.2 76 134/70 18 97%RA`."""

from s3cas.facts.measurements.names import Name
from s3cas.facts.measurements.rows import Row
from s3cas.facts.patterns import pattern

_APART = r"[ ,;]{1,4}"
_RUN = pattern(
    rf"[ :-]{{1,4}}(?P<temperature>(?:9[3-9]|10[0-7]|3[4-9]|4[0-2])(?:\.\d)?)(?: ?[FC]\b)?{_APART}"
    rf"(?:(?P<pulse>\d{{2,3}}){_APART})?(?P<systolic>\d{{2,3}})/(?P<diastolic>\d{{2,3}}){_APART}"
    rf"(?(pulse)|(?P<later_pulse>\d{{2,3}}){_APART})(?P<breaths>[1-5]?\d)\b"
    rf"(?:{_APART}(?P<saturation>[6-9]\d|100)(?!\d)(?P<percent> ?%)?)?"
)
PARTS = {
    "temperature": "Body temperature = 8310-5",
    "pulse": "Heart rate = 8867-4",
    "systolic": "Systolic blood pressure = 8480-6",
    "diastolic": "Diastolic blood pressure = 8462-4",
    "later_pulse": "Heart rate = 8867-4",
    "breaths": "Respiratory rate = 9279-1",
    "saturation": "Oxygen saturation = 59408-5",
}
LABEL = pattern(r"\b(?:VS|(?i:vitals|vital signs))(?=[ :-]{1,4}\Z)")
"""The word before such a run, at the end of the text that is searched."""


def vital_rows(text: str, name: Name) -> list[Row]:
    """The rows for the run of numbers after this name, if there is one."""
    if not (run := _RUN.match(text, name.end)):
        return []
    units = {"saturation": "%"} if run["percent"] else {}
    return [
        Row(name, float(run[group]), unit=units.get(group), part=part, span=run.span(group))
        for group, part in PARTS.items()
        if run[group]
    ]
