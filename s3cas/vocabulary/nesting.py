"""Which names within a longer name are true of the patient too."""

from collections.abc import Collection

from s3cas.framework.memo import Shared, memo
from s3cas.vocabulary.hits import Hit, types_of
from s3cas.vocabulary.semantic_types import GROUP

_SITES = frozenset(("bpoc", "blor", "bsoj"))
_DRUGS = frozenset(("phsu", "antb", "clnd"))
_TESTS = frozenset(("lbpr", "clna"))
_RESULTS = frozenset(("fndg", "lbtr"))
_TREATMENTS = frozenset(("topp", "medd", "drdd"))


def implied(inner: Collection[str], outer: Collection[str]) -> bool:
    """Whether a concept with the semantic types `inner` is true of the patient when it is named
    within the name of one with the types `outer`.

    The site in `lung cancer` is, the drug in `insulin pump` and the test in `elevated troponin`.
    The drug in `insulin resistance` is not, and `cancer` in `lung cancer` would count one disease
    twice.
    """
    if not _SITES.isdisjoint(inner):
        return any(GROUP.get(each) in ("DISO", "PROC", "DEVI") for each in outer)
    if not _TESTS.isdisjoint(inner):
        return not _RESULTS.isdisjoint(outer)
    return not _DRUGS.isdisjoint(inner) and not _TREATMENTS.isdisjoint(outer)


@memo
def may_nest(hits: tuple[Hit, ...]) -> bool:
    """Whether any of these concepts can be `implied` within another. Most cannot."""
    return not (_SITES | _TESTS | _DRUGS).isdisjoint(types_of(hits))


@memo
def implied_hits(pair: tuple[tuple[Hit, ...], tuple[Hit, ...]]) -> tuple[Hit, ...]:
    """Of the first hits, those that are `implied` within a name that has the second."""
    inner, outer = pair
    concrete = (hit for hit in inner if not hit.concept.context)
    return Shared([hit for hit in concrete if implied(hit.concept.types, types_of(outer))])
