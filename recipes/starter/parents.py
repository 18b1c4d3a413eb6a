"""One hierarchy, from the recipe's own tables, the sources' links and the wording of names."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from recipes.starter import lists, names
from recipes.starter.draft import Draft
from recipes.starter.drugs import Holders
from recipes.starter.rxnorm import RxNorm
from recipes.starter.source_terms import Agreement, SourceTerms
from s3cas.vocabulary.codes import ICD10CM, RXNORM, values_in
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import ancestors, break_cycles, reach
from s3cas.vocabulary.sources.mesh import SOURCE as MESH

_ROOTS = {kind: name for kinds, name in lists.rows("roots.tsv", 2) for kind in lists.values(kinds)}
# After one of these words, the rest of a name is no longer true of the patient.
_CANCELLING = re.compile(
    r"\b(?:no|non|not|without|former|pre|post|pseudo|anti|near|and|or|negative|risk|family|free)\b"
)
_AFTER_HEAD = re.compile(r" (?:of|in|with|due to|on|at|stage|type|exacerbation)\b.*|,.*")
_EMPTY_HEADS = {"disease", "syndrome", "sign", "body", "system", "test", "procedure"}
_MIXED_CATEGORY = re.compile(r"\b(?:and|or)\b")
_SYMPTOMS = ("sosy", "fndg")


def add_to(draft: Draft, sources: SourceTerms, drugs: Holders, rxnorm: RxNorm) -> None:
    """Set every concept's parents. Where two steps disagree, the earlier one wins."""
    by_id = {concept.id: concept for concept in draft.concepts}
    for concept in draft.concepts:
        concept.parents = ()
    stated, refused = _read_tables(draft, drugs, rxnorm)
    classes = {parent.id for _, parent in stated if names.group(parent) == "CHEM"}

    def link(links: Iterator[tuple[Concept, Concept]]) -> None:
        trusted = {concept.id: len(concept.parents) for concept in draft.concepts}
        for child, parent in list(links):
            is_new = parent is not child and parent.id not in child.parents
            if is_new and (child.id, parent.id) not in refused:
                child.parents += (parent.id,)
        break_cycles(draft.concepts, trusted)

    link(iter(stated))
    link(_combinations(draft, drugs))
    for source in ("MONDO", "HP", ICD10CM):
        link(_source_links(draft, sources, source))
    link(_by_wording(draft))
    # These two also link a disease to its complications, so they only place what is left over.
    for source in ("DOID", MESH):
        link(
            (child, parent)
            for child, parent in _source_links(draft, sources, source)
            if not child.parents and _is_plausible(child, parent, classes)
        )
    _cut_refused_paths(by_id, refused)
    link(_roots(draft))
    for concept in draft.concepts:
        implied = {each for parent in concept.parents for each in ancestors(by_id[parent], by_id)}
        concept.parents = tuple(parent for parent in concept.parents if parent not in implied)


def _read_tables(
    draft: Draft, drugs: Holders, rxnorm: RxNorm
) -> tuple[list[tuple[Concept, Concept]], set[tuple[str, str]]]:
    """The pairs of child and parent that the tables state, and the ids of those they refuse."""
    stated, refused = [], set()
    for path in sorted((lists.FOLDER / "parents").glob("*.tsv")):
        group = path.stem.upper()
        for name, cell in lists.rows(path, 2):
            parent = draft.get(name, group)
            for member in lists.values(cell):
                if member.startswith("-"):
                    refused.add((draft.get(member[1:], group).id, parent.id))
                elif member.startswith("[") or "*" in member:
                    stated += [(drug, parent) for drug in _drugs_in(member, drugs, rxnorm)]
                else:
                    stated.append((draft.get(member, group), parent))
    return stated, refused


def _drugs_in(member: str, drugs: Holders, rxnorm: RxNorm) -> list[Concept]:
    """The ingredients in an FDA class, written in brackets, or whose name fits a pattern."""
    if member.startswith("["):
        codes = sorted(rxnorm.classes[member.strip("[]")])
    else:
        codes = [code for code, name in rxnorm.titles.items() if fnmatchcase(name.lower(), member)]
    if not codes:
        raise LookupError(f"no ingredient fits {member}")
    return list(filter(None, (drugs.get(frozenset([code])) for code in codes)))


def _combinations(draft: Draft, drugs: Holders) -> Iterator[tuple[Concept, Concept]]:
    """A combination, or a form such as `Nicotine patch`, lies under each of its ingredients."""
    for concept in draft.concepts:
        for code in values_in(RXNORM, concept.codes):
            if ingredient := drugs.get(frozenset([code])):
                yield concept, ingredient


def _source_links(
    draft: Draft, sources: SourceTerms, source: str
) -> Iterator[tuple[Concept, Concept]]:
    """A source's own links. Where a parent is no concept here, its own parents stand in."""
    homeless = {
        key: term
        for key, term in sources.terms.items()
        if key not in sources.homes
        and not (source == ICD10CM and _MIXED_CATEGORY.search(term.name))
    }
    for concept in draft.concepts:
        for _, term in sources.surest(concept, source, Agreement.MERGED):
            for above in reach(term.parents, homeless):
                is_mixed = source == ICD10CM and _MIXED_CATEGORY.search(sources.terms[above].name)
                if above in sources.homes and not is_mixed:
                    yield concept, sources.homes[above]


def _is_plausible(child: Concept, parent: Concept, classes: set[str]) -> bool:
    """MeSH puts a drug under the molecule that it derives from, and a symptom under its causes."""
    if values_in(RXNORM, child.codes + parent.codes) or parent.id in classes:
        return False
    is_symptom_of = child.types[0] in _SYMPTOMS and parent.types[0] not in _SYMPTOMS
    return names.group(child) == names.group(parent) and not is_symptom_of


def _by_wording(draft: Draft) -> Iterator[tuple[Concept, Concept]]:
    """A listed concept or an ICD-10-CM title lies under the longest name at the head of its own.

    So `Acute appendicitis` lies under `Appendicitis`, and `Asthma exacerbation` under `Asthma`.
    """
    for concept in draft.concepts:
        is_unplaced_title = concept.sources[0] == ICD10CM and not concept.parents
        is_ours = draft.is_written(concept) or is_unplaced_title
        if not is_ours or names.group(concept) == "CHEM":
            continue
        name = concept.name.lower()
        words = _AFTER_HEAD.sub("", name).split()
        for start in range(len(words)):
            if _CANCELLING.search(" ".join(words[:start])):
                break
            head = " ".join(words[start:])
            heads = [
                other
                for other in draft.holders(head)
                if names.key(other.name) == names.key(head)
                and names.group(other) == names.group(concept)
            ]
            if heads and heads[0] is not concept and head not in _EMPTY_HEADS:
                yield concept, heads[0]
                break


def _roots(draft: Draft) -> Iterator[tuple[Concept, Concept]]:
    """A listed or coded concept that has no parent yet gets the root of its semantic type."""
    roots = {kind: draft.get(name) for kind, name in _ROOTS.items()}
    for concept in draft.concepts:
        is_ours = draft.is_written(concept) or concept.codes
        if is_ours and not concept.parents and concept.types[0] in roots:
            yield concept, roots[concept.types[0]]


def _cut_refused_paths(by_id: dict[str, Concept], refused: set[tuple[str, str]]) -> None:
    """Where a table refuses an ancestor, also drop the parents through which it is reached."""
    for child_id, ancestor in sorted(refused):
        child = by_id[child_id]
        child.parents = tuple(
            parent for parent in child.parents if ancestor not in ancestors(by_id[parent], by_id)
        )
