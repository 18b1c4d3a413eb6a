"""The index page: the documents, and the concepts with the documents that mention them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from cassis import Cas

from s3cas.framework.annotations.entries import Entry, assertion
from s3cas.framework.cas import metadata
from s3cas.framework.errors import plural
from s3cas.vocabulary.groups import GROUPS, group_of
from s3cas.writers.html.page import group_filter, page

INDEX = "index.html"
PAGE_SIZE = 5000
"""Documents on one page of the index. A browser copes with these, and memory stays flat."""


class Tally(NamedTuple):
    note_type: str
    terms: int
    mentions: dict[str, int]
    negated: dict[str, int]
    concepts: dict[str, tuple[str, str]]
    """The name and group of each id."""


def tally(cas: Cas, entries: Sequence[Entry]) -> Tally:
    found = Tally(metadata(cas).noteType or "", len(entries), {}, {}, {})
    for entry in entries:
        if (mention := entry.mention) and (concept := mention.conceptId):
            found.concepts[concept] = mention.name or concept, group_of(entry)
            found.mentions[concept] = found.mentions.get(concept, 0) + 1
            negated = "negated" in assertion(mention)
            found.negated[concept] = found.negated.get(concept, 0) + negated
    return found


class Index:
    """One page of it."""

    def __init__(self, file: str = INDEX, previous: str | None = None) -> None:
        self.file, self._previous = file, previous
        self._rows: list[str] = []
        self._mentions, self._negated = Counter[str](), Counter[str]()
        self._concepts: dict[str, tuple[str, str]] = {}
        self._documents: defaultdict[str, list[int]] = defaultdict(list)

    def is_full(self) -> bool:
        return len(self._rows) >= PAGE_SIZE

    def add(self, name: str, file: str, found: Tally) -> None:
        self._mentions.update(found.mentions)
        self._negated.update(found.negated)
        self._concepts.update(found.concepts)
        for concept in found.concepts:
            self._documents[concept].append(len(self._rows))
        link = f'<a href="{quote(file, errors="replace")}">{escape(name)}</a>'
        counts = _numbers(found.terms, sum(found.negated.values()))
        self._rows.append(
            f"<tr><td>{link} <small>{escape(found.note_type)}</small></td>{counts}</tr>"
        )

    def page(self, following: str | None = None) -> str:
        beside = {"← Earlier documents": self._previous, "More documents →": following}
        links = "".join(f' · <a href="{file}">{text}</a>' for text, file in beside.items() if file)
        concepts = [self._concept(concept) for concept, _ in self._mentions.most_common()]
        groups = Counter(group for _, group in self._concepts.values())
        body = (
            f"<header><h1>Index</h1><p>{plural(len(self._rows), 'document')} · "
            f"{plural(len(concepts), 'concept')}{links}</p></header>\n{group_filter(groups)}\n"
            '<main class="listing">'
            f"{_table('concepts', ['Concept', 'Mentions', 'Negated', 'Documents'], concepts)}"
            f"{_table('documents', ['Document', 'Terms', 'Negated'], self._rows)}</main>"
        )
        return page("Index", body, "index.js")

    def _concept(self, concept: str) -> str:
        (name, group), documents = self._concepts[concept], self._documents[concept]
        counts = _numbers(self._mentions[concept], self._negated[concept], len(documents))
        return (
            f'<tr class="{group}" data-id="{escape(concept)}" '
            f'data-documents="{" ".join(map(str, documents))}"><td>'
            f'<button class="mark {group}" aria-pressed="false" title="{GROUPS[group][0]}">'
            f"{escape(name)}</button> <small>{escape(concept)}</small></td>{counts}</tr>"
        )


def _numbers(*numbers: int) -> str:
    return "".join(f"<td>{number:,}</td>" if number else "<td></td>" for number in numbers)


def _table(name: str, headings: Sequence[str], rows: Sequence[str]) -> str:
    head, body = "".join(f"<th>{heading}</th>" for heading in headings), "\n".join(rows)
    return (
        f'<section id="{name}" class="card"><div class="bar"><h2>{name.title()}</h2>'
        f'<span class="hint" aria-live="polite"></span>'
        f'<input type="search" placeholder="Search" aria-label="Search the {name}"></div>'
        f'<div class="rows"><table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody>'
        "</table></div></section>"
    )
