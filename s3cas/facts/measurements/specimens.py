"""Tests of urine and other fluids, which notes call by the same names as those of blood."""

import re

from s3cas.facts.measurements.rows import Row
from s3cas.facts.patterns import pattern
from s3cas.framework.memo import memo

_IN_ANY_FLUID = pattern(
    r"(?:white blood|red blood|blood glucose|total protein|ph |bilirubin|albumin|lactate|amylase"
    r"|neutrophil|lymphocyte|monocyte|eosinophil|sodium|potassium|chloride"
    r"|creatinine m|hemoglobin m)"
)
_SPECIMEN = pattern(
    r".*(?:\b(?:(?P<urine>urinalysis|u/?a|urine(?! output| culture| drug| tox| preg| hcg))"
    r"|(?P<cerebrospinal_fluid>csf|(?:cerebro)?spinal fluid|lumbar puncture|lp)"
    r"|(?P<pleural_fluid>pleural fluid)|(?P<synovial_fluid>(?:synovial|joint) fluid)"
    r"|(?P<peritoneal_fluid>(?:ascitic|peritoneal) fluid)"
    r"|serum|plasma|blood (?:work|tests?|gas)|cbc|bmp|cmp|chem\w*|labs?|abg|lfts?)\b"
    r"|[a-z\d)]\.\s|\n\s*\n|\n(?=[a-z ]+:\s*\n))",
    re.DOTALL,
)
_FLUID_WORD = pattern(r"urin|u/?a\b|csf|fluid|puncture|lp\b")
_REACH = 200


def with_specimen(text: str, row: Row) -> Row:
    """The row under a name of its own if the sentence is about another fluid than blood.

    It then has no code, since the concept's is for blood.
    """
    test = _analyte(row.name.label)
    if not test or row.part:
        return row
    lead = text[max(0, row.name.begin - _REACH) : row.name.end].lower()
    found = _FLUID_WORD.search(lead) and _SPECIMEN.match(lead)
    fluid = found.lastgroup if found else "urine" if row.unit == "/[HPF]" else None
    return row._replace(part=f"{test} in {fluid.replace('_', ' ')}") if fluid else row


@memo
def _analyte(label: str | None) -> str | None:
    """The name of a test that other fluids have too, without the word `blood` for its specimen."""
    if not label or not _IN_ANY_FLUID.match(f"{label.lower()} "):
        return None
    return label.replace("Blood glucose", "Glucose").removesuffix(" measurement")
