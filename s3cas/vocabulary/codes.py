"""Standard codes. Inside s3cas a code is a string with its system first: `ICD10CM:I50.9`."""

import re
from collections.abc import Iterable

from s3cas.framework.errors import S3casError

SNOMED, RXNORM, ICD10CM, LOINC = "SNOMEDCT_US", "RXNORM", "ICD10CM", "LOINC"

COLUMNS = {SNOMED: "snomed", RXNORM: "rxnorm", ICD10CM: "icd10cm", LOINC: "loinc"}
"""The column that each system has in tables."""

# The names that sources and people give each system, without case or punctuation. The Disease
# Ontology adds the date of the release.
_SYSTEM_NAMES = {
    SNOMED: re.compile(r"snomed(?:ct)?(?:us)?\d*|sct(?:id)?"),
    RXNORM: re.compile(r"rxnorm|rxcui"),
    ICD10CM: re.compile(r"icd10cm"),
    LOINC: re.compile(r"loinc|lnc"),
}
_VALUES = {
    SNOMED: re.compile(r"\d{6,18}"),
    RXNORM: re.compile(r"\d+"),
    ICD10CM: re.compile(r"[A-Z][0-9A-Z]{2}(?:\.[0-9A-Z]{1,4})?"),
    LOINC: re.compile(r"(?:L[APG])?\d+-\d"),
}


def standard_code(text: str) -> str | None:
    """`SNOMEDCT_US:84114007` for `sctid:84114007`. None for what is no code of the four systems."""
    prefix, _, value = text.partition(":")
    prefix, value = re.sub(r"[\W_]", "", prefix.lower()), value.strip().upper()
    system = next((each for each, name in _SYSTEM_NAMES.items() if name.fullmatch(prefix)), None)
    if system == ICD10CM and len(value) > 3 and "." not in value:
        value = f"{value[:3]}.{value[3:]}"  # Billing systems leave the period out.
    return f"{system}:{value}" if system and _VALUES[system].fullmatch(value) else None


def checked_code(text: str) -> str:
    """As `standard_code`, but what is no code is an error."""
    code = standard_code(text)
    if code is None:
        raise S3casError(
            f"'{text}' is not a code; write it as SNOMEDCT_US:84114007, RXNORM:1191, "
            "ICD10CM:I50.9 or LOINC:2160-0"
        )
    return code


def most_specific(codes: Iterable[str]) -> tuple[str, ...]:
    """Each code once, without an ICD-10-CM category such as I50 where I50.9 is among them."""
    distinct = tuple(dict.fromkeys(codes))

    def is_category(code: str) -> bool:
        return any(other != code and other.startswith(code) for other in distinct)

    return tuple(code for code in distinct if not (code.startswith(ICD10CM) and is_category(code)))


def values_in(system: str, codes: Iterable[str]) -> list[str]:
    """The codes of one system, without their prefix."""
    return [code[len(system) + 1 :] for code in codes if code.startswith(f"{system}:")]


def code_cells(codes: Iterable[str]) -> list[str]:
    """A cell for each of `COLUMNS`. Several codes of one system are joined by `|`."""
    codes = tuple(codes)
    return ["|".join(values_in(system, codes)) for system in COLUMNS]
