"""What a person is shown of a CAS: each mention with its term, and each term left undecided."""

from collections.abc import Sequence
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.mentions import FLAGS
from s3cas.framework.annotations.spans import Span, fragments
from s3cas.framework.cas import Structure, elements, select


class Entry(NamedTuple):
    """A mention with its term, or a term that has no mention."""

    spans: list[Span]
    """Several if it is discontinuous."""
    mention: Structure | None
    term: Structure | None

    @property
    def candidates(self) -> Sequence[Structure]:
        owner = self.term or self.mention
        return elements(owner.candidates) if owner else []


def entries(cas: Cas) -> list[Entry]:
    """A document's entries in text order, the longer first."""
    terms = select(cas, "Term")
    by_candidate = {id(each): term for term in terms for each in elements(term.candidates)[:1]}
    by_span = {fragments(term): term for term in terms}
    found = []
    for mention in select(cas, "Mention"):
        span, first = fragments(mention), next(iter(elements(mention.candidates)), None)
        # A reviewer's mention was not made from a term, but answers the one with its span.
        found.append(Entry(list(span), mention, by_candidate.get(id(first), by_span.get(span))))
    decided = {id(entry.term) for entry in found}
    undecided = (term for term in terms if id(term) not in decided and not term.omitted)
    found += [Entry(list(fragments(term)), None, term) for term in undecided]
    return sorted(found, key=lambda entry: (entry.spans[0][0], -entry.spans[-1][1]))


def assertion(mention: Structure) -> list[str]:
    """The flags that are set, or `affirmed`; nothing if the mention was not assessed."""
    if not mention.assessed:
        return []
    return [flag for flag in FLAGS if getattr(mention, flag)] or ["affirmed"]
