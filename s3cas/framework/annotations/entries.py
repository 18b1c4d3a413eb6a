"""What a person is shown of a CAS: each mention with its term, and each term left undecided."""

from collections.abc import Sequence
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.mentions import FLAGS
from s3cas.framework.annotations.spans import Span, fragments
from s3cas.framework.cas import Structure, elements, select


class Entry(NamedTuple):
    spans: list[Span]
    """Several if it is discontinuous."""
    mention: Structure | None
    term: Structure | None

    @property
    def candidates(self) -> Sequence[Structure]:
        return elements(self.term.candidates) if self.term else []


def entries(cas: Cas) -> list[Entry]:
    """In text order, the longer first."""
    terms = {(term.begin, term.end): term for term in select(cas, "Term")}
    undecided, found = dict(terms), []
    for mention in select(cas, "Mention"):
        span = mention.begin, mention.end
        found.append(Entry(list(fragments(mention)), mention, terms.get(span)))
        undecided.pop(span, None)
    found += [Entry([span], None, term) for span, term in undecided.items()]
    return sorted(found, key=lambda entry: (entry.spans[0][0], -entry.spans[-1][1]))


def assertion(mention: Structure) -> list[str]:
    """The flags that are set, or `affirmed`; nothing if the mention was not assessed."""
    if not mention.assessed:
        return []
    return [flag for flag in FLAGS if getattr(mention, flag)] or ["affirmed"]
