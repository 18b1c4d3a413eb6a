"""Tests of urine and other fluids, which notes call by the same names as those of blood."""

import re
from collections.abc import Iterable, Iterator

from s3cas.framework.memo import memo
from s3cas.vocabulary.hits import Hit, ranked
from s3cas.vocabulary.lookup import Found, Vocabulary

_IN_ANY_FLUID = re.compile(
    r"white blood|red blood|blood glucose|(?:total|urine) protein |ph |bilirubin m|albumin m"
    r"|lactate|amylase|osmolality|(?:neutrophil|lymphocyte|monocyte|eosinophil) p"
    r"|(?:sodium|potassium|chloride|creatinine|hemoglobin) m"
)
_USUAL_SPECIMEN = re.compile(r"^(?:blood|urine|total) ")
# The last of these before a test says what it is a test of. A verdict ends the report of a fluid.
_SPECIMEN = re.compile(
    r".*(?:\b(?:(?P<urinalysis>urinalysis|u/?a|urine (?:show|reveal|dip|was|is|with)\w*)"
    r"|(?P<urine>urine(?! output| culture| drug| tox| preg| hcg| and))"
    r"|(?P<cerebrospinal_fluid>csf|(?:cerebro)?spinal fluid|lumbar puncture|lp)"
    r"|(?P<pleural_fluid>pleural fluid)|(?P<synovial_fluid>(?:synovial|joint) fluid)"
    r"|(?P<peritoneal_fluid>(?:ascitic|peritoneal) fluid)"
    r"|serum|plasma|blood (?:work|tests?|gas|glucose|sugar)"
    r"|cbc|bmp|cmp|chem\w*|labs?|abg|lfts?|bun|hgb|hct|hematocrit|plt|platelets)\b"
    r"(?!:? (?:(?:is|was) )?(?:neg|negative|normal|unremarkable|clean|pending|benign)(?:[,;]| and))"
    r"|[a-z\d)]\.\s|\n\s*\n|\n(?=[a-z ]+:\s*\n))",
    re.DOTALL,
)
_FLUID_WORD = re.compile(r"urin|u/?a\b|csf|fluid|puncture|lp\b")
_NOT_IN_URINALYSIS = frozenset(("sodium", "potassium", "chloride", "creatinine", "lactate"))
_TESTS_AND_WHAT_THEY_COUNT = frozenset(("lbpr", "lbtr", "cell", "aapp"))
_REACH = 200  # characters


def fluid_of(text: str, begin: int, end: int, measured: str) -> str | None:
    """The fluid other than blood in which the test at this span measures its analyte, if any."""
    lead = text[max(0, begin - _REACH) : end].lower()
    found = _SPECIMEN.match(lead) if _FLUID_WORD.search(lead) else None
    fluid = found.lastgroup if found else None
    if fluid == "urinalysis":
        return None if measured in _NOT_IN_URINALYSIS else "urine"
    return fluid and fluid.replace("_", " ")


@memo
def analyte(test: str | None) -> str | None:
    """What a test with this preferred name measures, if several fluids are tested for that."""
    if not test or not _IN_ANY_FLUID.match(f"{test.lower()} "):
        return None
    return _USUAL_SPECIMEN.sub("", test.lower()).removesuffix(" measurement")


class Specimens:
    """Reads the `glucose` of a urinalysis as urine glucose, if the vocabulary has that."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._named = memo(vocabulary.named)

    def find(self, text: str, matches: Iterable[Found]) -> Iterator[Found]:
        """Those of the matches that are tests of another fluid, each with its concept."""
        for begin, end, hits in matches:
            if measured := _sure_analyte(hits):
                fluid = fluid_of(text, begin, end, measured)
                if fluid and (own := self._named(f"{fluid} {measured}")):
                    yield begin, end, ranked((own, hits))


@memo
def _sure_analyte(hits: tuple[Hit, ...]) -> str | None:
    """The analyte of the best hits, unless they may be something else, as `K` may be a drug."""
    best = [hit.concept for hit in hits if hit.score == hits[0].score]
    if any(_TESTS_AND_WHAT_THEY_COUNT.isdisjoint(concept.types) for concept in best):
        return None
    tests = (concept.name for concept in best if "lbpr" in concept.types)
    return next(filter(None, map(analyte, tests)), None)
