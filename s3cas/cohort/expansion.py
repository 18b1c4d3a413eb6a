"""Turning the names, codes and value sets of a criterion into the vocabulary's concepts."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from s3cas.cohort import icd
from s3cas.cohort.query import Criterion
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming
from s3cas.vocabulary import Concept, Vocabulary
from s3cas.vocabulary.catalogue import Catalogue
from s3cas.vocabulary.codes import LOINC, values_in
from s3cas.vocabulary.wanted import value_set_members

_TEST_TYPES = frozenset(("lbpr", "lbtr", "clna", "diap"))
_SUGGESTIONS, _CONCEPTS_SEARCHED = 5, 500_000


@dataclass(frozen=True)
class Expansion:
    """What a criterion looks for."""

    named: list[Concept]
    """The concepts that the query names itself."""
    members: list[Concept]
    """Those with their descendants, and without the excluded ones."""
    excluded: list[Concept]
    remarks: list[str]

    def ids(self) -> dict[str, str]:
        """Each id under which a table may have a member, with the member's present id."""
        # Other tools, and vocabularies from the UMLS, name a concept by its CUI.
        former = {
            old: each.id for each in self.members for old in (each.cui, *each.other_ids) if old
        }
        for concept in self.excluded:
            former.pop(concept.id, None)
        return former | {each.id: each.id for each in self.members}

    def loinc(self) -> list[str]:
        return [code for each in self.members for code in values_in(LOINC, each.codes)]


def expand(criterion: Criterion, vocabulary: Vocabulary) -> Expansion:
    """The concepts that a criterion stands for. A name that fits none or several is refused."""
    is_test = bool(criterion.measurement)
    terms = criterion.measurement or criterion.concept
    remarks: list[str] = []
    named = [each for term in terms for each in _meant(term, vocabulary, is_test, remarks)]
    members = _with_descendants(named, vocabulary) if criterion.descendants else _by_id(named)
    for path in criterion.value_set:
        # A value set is taken as it stands, since its author may have deleted rows.
        with blaming(path):
            ids = sorted(value_set_members(path, vocabulary.stored))
        members |= _by_id(filter(None, map(vocabulary.concept, ids)))
    excluded: dict[str, Concept] = {}
    with blaming("exclude"):
        for term in criterion.exclude:
            branch = _with_descendants(_meant(term, vocabulary, is_test, remarks), vocabulary)
            if members.keys().isdisjoint(branch):
                raise S3casError(
                    f"'{term}' is not among the criterion's concepts. To leave out the patients "
                    "who have it, make it a criterion and select `... and not ...`"
                )
            excluded |= {key: each for key, each in branch.items() if key in members}
        if len(excluded) == len(members):
            raise S3casError("no concept is left")
    kept = [each for each in members.values() if each.id not in excluded]
    return Expansion(list(_by_id(named).values()), kept, list(excluded.values()), remarks)


def _meant(term: str, vocabulary: Vocabulary, is_test: bool, remarks: list[str]) -> list[Concept]:
    """The one concept that has this name, or all that have this id or code.

    What the user should know about the choice is added to `remarks`.
    """
    # People type `ldl` and `copd`, which in a note would not count as the short forms.
    hits = vocabulary.named(term) or vocabulary.named(term.upper())
    if not hits:
        if coded := [hit.concept for hit in vocabulary.lookup(term)]:
            return coded
        if code := icd.icd_code(term):
            return _by_icd_code(code, vocabulary, remarks)
        nearest = _listed(_nearest(term, vocabulary))
        hint = f" The nearest are {nearest}" if nearest else ""
        raise S3casError(f"no concept has the name, id or code '{term}'.{hint}")
    tests = [hit for hit in hits if is_test and _TEST_TYPES.intersection(hit.concept.types)]
    fitting = tests or [hit for hit in hits if not hit.concept.context]
    if not fitting:
        raise S3casError(f"'{term}' only gives context in this vocabulary, so no table lists it")
    best = [hit.concept for hit in fitting if hit.score == fitting[0].score]
    if len(best) > 1:
        raise S3casError(f"'{term}' can mean {_listed(best)}. Give the full name or the id of one")
    return best


def _by_icd_code(code: str, vocabulary: Vocabulary, remarks: list[str]) -> list[Concept]:
    """The concepts for an ICD-10-CM code that none has as its own."""
    if within := icd.in_category(code, vocabulary):
        return within
    above, broader = icd.nearest_above(code, vocabulary)
    if icd.is_same_problem(code, above):
        remarks.append(f"No concept has the code {code}, so it is taken as {above}.")
        return broader
    others = broader or icd.in_category(code.partition(".")[0], vocabulary)[:_SUGGESTIONS]
    hint = f" The nearest, which would select other patients too, are {_listed(others)}."
    raise S3casError(
        f"no concept has the code {code}.{hint if others else ''} Name a concept instead, or "
        "build a vocabulary that has all of ICD-10-CM"
    )


def _nearest(term: str, vocabulary: Vocabulary) -> list[Concept]:
    """The concepts with a name that is spelt like the term, then those named within it."""
    wanted = term.lower()[:100]
    similar: dict[str, Concept] = {}
    for concept in islice(vocabulary.concepts(), _CONCEPTS_SEARCHED):
        for name in map(str.lower, () if concept.context else concept.names):
            if abs(len(name) - len(wanted)) <= 4 and wanted[0] in name[:2]:
                similar.setdefault(name, concept)
    close = [similar[name] for name in get_close_matches(wanted, similar, 20, cutoff=0.8)]
    within = [match.hits[0].concept for match in vocabulary.find(term)]
    ranked = [*list(_by_id(close).values())[:3], *(each for each in within if not each.context)]
    return list(_by_id(ranked).values())[:_SUGGESTIONS]


def _with_descendants(concepts: Iterable[Concept], vocabulary: Vocabulary) -> dict[str, Concept]:
    catalogue = Catalogue(vocabulary.stored)
    numbers = [number for each in concepts if (number := catalogue.number(each.id)) is not None]
    return _by_id(map(catalogue.read, catalogue.with_descendants(numbers)))


def _by_id(concepts: Iterable[Concept]) -> dict[str, Concept]:
    return {concept.id: concept for concept in concepts}


def _listed(concepts: Iterable[Concept]) -> str:
    return ", ".join(f"{concept.name} ({concept.id})" for concept in concepts)
