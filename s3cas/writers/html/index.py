"""The index page: the concepts of a run, and the documents that mention each.

The page holds counts by document, concept and status. Its script filters them and rolls them up.
"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from s3cas.framework.annotations.mentions import PRESENT, STATUSES
from s3cas.framework.errors import plural
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import GROUP, main_type
from s3cas.writers.html.page import ASSETS, embedded, filter_chip, filter_row, group_filter, page
from s3cas.writers.html.tally import NOT_ASSESSED, Tally

INDEX = "index.html"
PAGE_SIZE = 5000
"""Documents on one page of the index. A browser copes with these, and memory stays flat."""

_ASSETS = (ASSETS / "index.css", ASSETS / "index.js")
_CONCEPT_COLUMNS = ["Concept", "Documents", "Mentions"]
_ROLL_UP = (
    '<label><input type="checkbox" id="subtypes" autocomplete="off" checked>Count subtypes</label>'
)


@dataclass
class _Concept:
    """One row of the list of concepts."""

    number: int
    name: str
    group: str
    codes: list[str]
    words: set[str] = field(default_factory=set)
    """The other words by which a search finds it."""
    ancestors: list[int] = field(default_factory=list)


class Index:
    """One page of the index, to which documents are added until it is full."""

    def __init__(self, file: str = INDEX, previous: str | None = None) -> None:
        self.file, self._previous = file, previous
        self._documents: list[tuple[str, str, str, list[int]]] = []
        """Each has its name, address and type, and then concept, status and count in turn."""
        self._concepts: dict[str, _Concept] = {}
        self._statuses = {status: number for number, status in enumerate(STATUSES)}
        self._status_counts: Counter[str] = Counter()
        self._vocabulary: str | None = None

    def is_full(self) -> bool:
        return len(self._documents) >= PAGE_SIZE

    def add(self, name: str, file: str, found: Tally) -> None:
        self._vocabulary = self._vocabulary or found.vocabulary
        for concept_id, (concept_name, group, codes, words) in found.concepts.items():
            concept = _Concept(len(self._concepts), concept_name, group, codes)
            self._concepts.setdefault(concept_id, concept).words.update(words)
        counts: list[int] = []
        for (concept_id, status), count in found.mentions.items():
            number = self._statuses.setdefault(status, len(self._statuses))
            counts += (self._concepts[concept_id].number, number, count)
            self._status_counts[status] += count
        self._documents.append((name, quote(file, errors="replace"), found.note_type, counts))

    def page(self, following: str | None = None) -> str:
        """The finished page. `following` is the file of the next one."""
        beside = {"← Earlier documents": self._previous, "More documents →": following}
        links = "".join(
            f' · <a class="sibling" href="{file}">{text}</a>'
            for text, file in beside.items()
            if file
        )
        sizes = plural(len(self._documents), "document"), plural(len(self._concepts), "concept")
        if self._vocabulary:
            self._add_hierarchy(Vocabulary.open(Path(self._vocabulary)))
        groups = Counter(concept.group for concept in self._concepts.values())
        roll_up = _ROLL_UP if any(each.ancestors for each in self._concepts.values()) else ""
        data = {
            "statuses": list(self._statuses),
            "concepts": [_as_data(*each) for each in self._concepts.items()],
            "documents": self._documents,
        }
        body = (
            f"<header><h1>Index</h1><p>{' · '.join(sizes)}{links}</p></header>\n"
            f"{self._status_filter()}{group_filter(groups)}"
            '<main class="listing">'
            f"{_list('concepts', 'Name, CUI or code', _CONCEPT_COLUMNS, roll_up)}"
            f"{_list('documents', 'Name or type', ['Document', 'Mentions'])}</main>{embedded(data)}"
        )
        return page("Index", body, _ASSETS)

    def _add_hierarchy(self, vocabulary: Vocabulary) -> None:
        """Add every concept above those of the notes, and give all their synonyms."""
        for concept_id, concept in list(self._concepts.items()):
            for ancestor_id in sorted(vocabulary.ancestors(concept_id)):
                if ancestor_id not in self._concepts and (above := vocabulary.concept(ancestor_id)):
                    group = GROUP.get(main_type(above.types), "NONE")
                    codes = list(filter(None, (above.cui, *above.codes)))
                    row = _Concept(len(self._concepts), above.name, group, codes)
                    self._concepts[ancestor_id] = row
                concept.ancestors.append(self._concepts[ancestor_id].number)
        for concept_id, synonyms in vocabulary.synonyms(self._concepts).items():
            self._concepts[concept_id].words.update(synonyms)

    def _status_filter(self) -> str:
        """The filters by status. `present` is always there, since it is the one chosen at first."""
        chips = (
            filter_chip(status, status, count, checked=status in (PRESENT, NOT_ASSESSED))
            for status in self._statuses
            if (count := self._status_counts[status]) or status == PRESENT
        )
        return filter_row("statuses", "Statuses to count", chips)


def _as_data(concept_id: str, concept: _Concept) -> dict[str, Any]:
    return {
        "id": concept_id,
        "name": concept.name,
        "group": concept.group,
        "codes": concept.codes,
        "words": sorted({word.lower() for word in concept.words} - {concept.name.lower()}),
        "ancestors": concept.ancestors,
    }


def _list(name: str, searched: str, headings: list[str], option: str = "") -> str:
    """An empty list with a search box, which the script fills."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return (
        f'<section id="{name}" class="card"><div class="bar"><h2>{name.title()}</h2>{option}'
        f'<input type="search" autocomplete="off" placeholder="{searched}" '
        f'aria-label="Search the {name}"></div><p class="hint" aria-live="polite"></p>'
        f'<div class="rows"><table><thead><tr>{head}</tr></thead><tbody></tbody></table>'
        '<button class="more" hidden>Show more</button></div></section>'
    )
