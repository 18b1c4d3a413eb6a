"""SNOMED CT and ICD-10-CM codes for problems, and further problems from ICD-10-CM's titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from recipes.starter import lists, names
from recipes.starter.draft import Draft
from recipes.starter.pruning import UNWANTED
from recipes.starter.source_terms import Agreement, SourceTerms
from s3cas.vocabulary.codes import ICD10CM, SNOMED, values_in
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.icd10cm import is_residual

TABULAR_LIST = "ICD-10-CM tabular list, April 2026"

_FILLERS = {"of", "in", "the", "unspecified", ","}
_REWORDED = {"malignant neoplasm": "cancer", "disorder": "disease", "calculus": "stone"}
# A title that joins two problems, or says what is absent, is not one thing that a note names.
_NOT_A_NAME = re.compile(
    r"\b(?:and|or|with|without|not|due|following|unspecified|specified|certain|elsewhere|during"
    r"|complicating|affecting|involving|associated|sequelae?|encounter|status)\b|,(?! stage \w+$)",
    re.IGNORECASE,
)
_TREATMENTS = "Z79"  # Long-term drug therapy.
_LONGEST_TITLE = 7
_CHAPTERS_WITH_NAMES = tuple("ABCDEFGHIJKLMNQR")
"""The others are about pregnancy, the newborn, injuries and encounters, by rules of their own."""


def add_checked_codes(draft: Draft) -> None:
    """The SNOMED CT and LOINC codes of the recipe's own tables."""
    for name, group, code, source in lists.rows("codes/snomed.tsv", 4):
        draft.assign(draft.get(name, group), f"{SNOMED}:{code}", source, "")
    for name, code, title, source in lists.rows("codes/loinc.tsv", 4):
        draft.assign(draft.get(name), f"LOINC:{code}", source, title)


def add_snomed(draft: Draft, sources: SourceTerms) -> None:
    """Give each problem the one code that its surest term refers to, unless another has it."""
    offers = []
    for concept in draft.concepts:
        offers += [(*offer, concept) for offer in _snomed_offers(concept, sources)]
    taken = {code for concept in draft.concepts for code in concept.codes}
    for _, code, term, concept in sorted(offers, key=lambda offer: offer[0]):
        if code not in taken and not values_in(SNOMED, concept.codes):
            taken.add(code)
            draft.assign(concept, code, f"cross-reference of {term.id}", term.name)


def _snomed_offers(
    concept: Concept, sources: SourceTerms
) -> Iterator[tuple[Agreement, str, Concept]]:
    """The Disease Ontology's codes are often retired ones, so they only choose among others'."""
    terms = sources.of_concept[concept.id]
    votes = Counter(code for _, term in terms for code in term.codes)
    for agreement, term in (*sources.surest(concept, "MONDO"), *sources.surest(concept, "HP")):
        codes = [code for code in term.codes if code.startswith(SNOMED)]
        codes = [code for code in codes if votes[code] == max(map(votes.__getitem__, codes))]
        if len(codes) == 1:
            yield agreement, codes[0], term


def add_icd10cm(draft: Draft, sources: SourceTerms, entries: list[Concept]) -> None:
    """Code the problems whose name is a title of the tabular list, and add the other plain titles.

    The entries that become concepts join `sources`, so that they bring their parents.
    """
    by_code = {code: entry for entry in entries for code in (entry.id, *entry.other_ids)}
    coded: set[str] = set()

    def assign(concept: Concept, entry: Concept, code: str, how: str) -> None:
        coded.add(concept.id)
        draft.assign(concept, code, f"{TABULAR_LIST}, {how}", entry.synonyms[-1])
        if sources.homes.setdefault(entry.id, concept) is concept:
            sources.of_concept[concept.id].append((Agreement.SAME_NAME, entry))
            aliases = (entry.id, *entry.other_ids)
            concept.other_ids += tuple(each for each in aliases if each not in (code, concept.id))

    sources.terms.update((entry.id, entry) for entry in entries)
    titles = _by_wording(entries)
    checked = [
        (draft.get(name, "PROC" if code.startswith(_TREATMENTS) else "DISO"), code)
        for name, code in lists.rows("codes/icd10cm.tsv", 2)
    ]
    coded.update(concept.id for concept, _ in checked)
    proposed = {concept.id: f"{ICD10CM}:{code}" for concept, code in checked if code}
    problems = [concept for concept in draft.concepts if names.group(concept) == "DISO"]
    for concept in problems:
        entry = titles.get(_wording(concept.name))
        if entry and concept.id not in coded:
            assign(concept, entry, entry.codes[0], "by title")
        elif entry and by_code.get(proposed.get(concept.id, "")) is entry:
            # Before the other proposals, so that I50 is heart failure and not its congestive form.
            assign(concept, entry, proposed.pop(concept.id), "by title")
    for concept, _ in checked:
        if code := proposed.get(concept.id):
            assign(concept, by_code[code], code, "read against the title")
    for concept in problems:
        for _, term in (*sources.surest(concept, "MONDO"), *sources.surest(concept, "HP")):
            entry = titles.get(_wording(term.name))
            if entry and concept.id not in coded and entry.id not in sources.homes:
                assign(concept, entry, entry.codes[0], f"by the name of {term.id}")
    for entry in titles.values():
        if _is_a_name(entry) and entry.id not in sources.homes and _is_misplaced(entry, draft):
            draft.release(entry.name)
        if _is_a_name(entry) and not draft.holders(entry.name):
            if entry.id not in sources.homes:
                new = draft.add(Concept(entry.id, entry.name, entry.types, entry.sources))
                assign(new, entry, entry.codes[0], "by title")
            elif _wording(sources.homes[entry.id].name) == _wording(entry.name):
                draft.claim(sources.homes[entry.id], entry.name)


def _is_misplaced(entry: Concept, draft: Draft) -> bool:
    """Whether a title is only a public synonym of something that is plainly not the same.

    That holds if the concept has another ICD-10-CM code, or if the title adds words to its name,
    as `chronic tonsillitis` does to `Tonsillitis`.
    """
    holders, words = draft.holders(entry.name), set(_wording(entry.name).split())
    if len(holders) != 1 or draft.is_listed(entry.name) or names.group(holders[0]) != "DISO":
        return False
    own_words = set(_wording(holders[0].name).split())
    own_codes = [code for code in holders[0].codes if code.startswith(ICD10CM)]
    if own_words == words or any(code.startswith(entry.id) for code in own_codes):
        return False
    return bool(own_codes) or own_words < words


def _by_wording(entries: Iterable[Concept]) -> dict[str, Concept]:
    """The entries by their title's wording. Where two share one, the unspecified code has it."""
    rivals: defaultdict[str, list[Concept]] = defaultdict(list)
    for entry in entries:
        if not is_residual(entry.name):
            rivals[_wording(entry.name)].append(entry)
    titles = {}
    for wording, group in rivals.items():
        unspecified = [entry for entry in group if "nspecified" in entry.synonyms[-1]]
        if len(chosen := unspecified or group) == 1:
            titles[wording] = chosen[0]
    return titles


def _wording(name: str) -> str:
    """The same for `Pain in right knee` and `right knee pain`."""
    key = names.key(name)
    for formal, everyday in _REWORDED.items():
        key = key.replace(formal, everyday)
    return " ".join(sorted(word for word in key.split() if word not in _FILLERS))


def _is_a_name(entry: Concept) -> bool:
    length = len(entry.name.split())
    return (
        values_in(ICD10CM, entry.codes)[0].startswith(_CHAPTERS_WITH_NAMES)
        and length <= _LONGEST_TITLE
        and not _NOT_A_NAME.search(entry.name)
        and not (length == 1 and names.is_everyday(entry.name))
        and names.key(entry.name) not in UNWANTED
    )
