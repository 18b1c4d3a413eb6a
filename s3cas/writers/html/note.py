"""One note's page: the text with its terms marked, and a panel for the details of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.entries import Entry
from s3cas.framework.annotations.mentions import ABSENT, POSSIBLE, PRESENT
from s3cas.framework.cas import metadata
from s3cas.framework.errors import plural
from s3cas.vocabulary.groups import GROUPS
from s3cas.writers.html.details import term_details
from s3cas.writers.html.facts import Fact, fact_tables, facts_in
from s3cas.writers.html.markup import Wrap, direction, label, marked
from s3cas.writers.html.page import ASSETS, embedded, group_filter, page
from s3cas.writers.html.reasons import Explanations, Reasons
from s3cas.writers.html.structure import structure, switches
from s3cas.writers.tree_drawing import trees_section

Details = dict[str, Any]

_ASSETS = tuple(ASSETS / name for name in ("note.css", "panel.js", "note.js"))
_COUNTED = ("sections", "sentences", "abbreviations")
_MATCHES = """<nav id="matches" class="card" aria-label="Matching mentions" hidden>
<span aria-live="polite"></span>
<button data-step="-1">Previous</button><button data-step="1">Next</button></nav>"""
_PANEL = """<aside id="panel" class="card" aria-live="polite" tabindex="0">
<button id="close" aria-label="Close">×</button><div id="details">
<p class="hint">Select a term to see its concept, codes and status, and why it has this sense.</p>
<h3>Marks</h3>
<p class="legend"><span class="mark DISO negated">absent</span>
<span class="mark DISO uncertain">possible</span>
<span class="mark DISO aside">past, hypothetical, an allergy or not the patient</span>
<span class="mark DISO contested">had rivals</span>
<span class="mark DISO"><span class="mark ANAT">nested</span> in another</span>
<span class="mark DISO continued">in pieces</span></p>
<div class="keys"><h3>Keys</h3>
<dl><dt><kbd>Tab</kbd></dt><dd>to the filters and the note</dd>
<dt><kbd>←</kbd> <kbd>→</kbd></dt><dd>previous and next term</dd>
<dt><kbd>Shift</kbd> <kbd>→</kbd></dt><dd>next term with rivals</dd>
<dt><kbd>P</kbd> <kbd>N</kbd></dt><dd>previous and next match from the index</dd>
<dt><kbd>Esc</kbd></dt><dd>back to this help</dd></dl></div></div></aside>"""


def note_page(
    cas: Cas,
    entries: Sequence[Entry],
    explanations: Explanations,
    title: str,
    index: str | None = None,
) -> str:
    """The page of a note with these entries. `index` is the address of its index, if any."""
    text, facts, trees = cas.sofa_string, facts_in(cas), trees_section(cas)
    terms = _describe(cas, entries, Reasons(cas, entries, explanations), facts)
    layers = _labels(entries, terms) | structure(cas, with_tags=not terms)
    wraps = [*_marks(entries, terms), *(wrap for each in layers.values() for wrap in each)]
    available = [name for name, each in layers.items() if each]
    groups = Counter(term["group"] for term in terms)
    language = _language(cas)

    link = f'<a id="index" href="{index}">← Index</a>' if index else ""
    help_button = '<button id="help">Help</button>' if terms else ""
    summary = _summary(cas, terms, layers)
    header = f"<header>{link}<h1>{escape(title)}</h1><p>{escape(summary)}</p>{help_button}</header>"
    note = (
        f'<article id="note" class="card" lang="{language}" dir="{direction(text)}" '
        f'aria-label="Note">{marked(text, wraps)}</article>\n'
    )
    if terms:
        controls = group_filter(groups) + switches(available, ["status"])
        column = f"{_MATCHES}{note}{fact_tables(facts)}{trees}"
        main = f'{controls}<main class="reading"><div class="column">{column}</div>{_PANEL}</main>'
        data = {"terms": terms, "groups": {group: GROUPS[group][0] for group in groups}}
        return page(title, f"{header}\n{main}\n{embedded(data)}", _ASSETS, language)
    # With no terms to select, the page opens on what the pipeline did find.
    main = f'<main class="column">{trees}{switches(available, list(_COUNTED))}{note}</main>'
    return page(title, f"{header}\n{main}", _ASSETS[:1], language)


def _describe(
    cas: Cas, entries: Sequence[Entry], reasons: Reasons, facts: Sequence[Fact]
) -> list[Details]:
    facts_at = defaultdict(list)
    for fact in facts:
        facts_at[fact.span].append(fact)
    terms = []
    for entry in entries:
        details = term_details(cas.sofa_string, entry) | reasons.of(entry)
        details["facts"] = [
            (fact.kind if fact.name == details.get("name") else fact.name, fact.phrase)
            for fact in facts_at.get((details["at"][0], details["at"][1]), ())
        ] or None
        terms.append({name: value for name, value in details.items() if value is not None})
    return terms


def _marks(entries: Sequence[Entry], terms: Sequence[Details]) -> list[Wrap]:
    """A wrap for each piece of each term, and for each word that decided a sense."""
    wraps = []
    for number, (entry, term) in enumerate(zip(entries, terms, strict=True)):
        for place, (begin, end) in enumerate(entry.spans, 1):
            classes = _classes(term) + " continued" * (place < len(entry.spans))
            wraps.append(Wrap(begin, end, f'class="{classes}" data-term="{number}"'))
    clues = sorted({span for term in terms for span in term.get("clues", ())})
    return wraps + [Wrap(begin, end, f'data-clue="{begin}-{end}"') for begin, end in clues]


def _classes(term: Details) -> str:
    status = term.get("status")
    states = {
        "negated": status == ABSENT or "negated" in term.get("flags", ()),
        "uncertain": status == POSSIBLE,
        "aside": status not in (None, PRESENT, ABSENT, POSSIBLE),
        "contested": len(term.get("rivals", ())) > 1,
    }
    return " ".join(["mark", term["group"], *filter(states.__getitem__, states)])


def _labels(entries: Sequence[Entry], terms: Sequence[Details]) -> dict[str, list[Wrap]]:
    """The status and the first code after each term. A nested term has them in its details."""
    statuses, codes = {}, []
    for number, (entry, term) in enumerate(zip(entries, terms, strict=True)):
        if entry.mention and not entry.mention.nested:
            if term.get("status") not in (None, PRESENT):
                place = term["at"][1], term["status"]  # Terms that end together share a label.
                statuses[place] = label(term["at"][1], "status", term["status"], number)
            if "codes" in term:
                codes.append(label(term["at"][1], "codes", " ".join(term["codes"][0]), number))
    return {"status": list(statuses.values()), "codes": codes}


def _summary(cas: Cas, terms: Sequence[Details], layers: dict[str, list[Wrap]]) -> str:
    """The line beside the title."""
    parts = [metadata(cas).noteType]
    if terms:
        parts.append(plural(len(terms), "term"))
        if not any("status" in term for term in terms):
            parts.append("status not assessed")
    else:
        parts += [plural(len(layers[name]), name[:-1]) for name in _COUNTED if layers[name]]
    return " · ".join(filter(None, parts))


def _language(cas: Cas) -> str:
    language = cas.get_document_annotation().language or ""
    return language if re.fullmatch(r"[a-z]{2,3}(-\w+)*", language, re.ASCII) else "en"
