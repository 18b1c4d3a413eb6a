"""One note's page: the text with its terms marked, and the details of each as JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.entries import Entry, assertion
from s3cas.framework.annotations.mentions import ABSENT, POSSIBLE, PRESENT, status_of
from s3cas.framework.cas import Structure, elements, metadata, select
from s3cas.framework.errors import plural
from s3cas.vocabulary.codes import code_cells
from s3cas.vocabulary.groups import GROUPS, group_of
from s3cas.vocabulary.semantic_types import GROUP, main_type
from s3cas.writers.html.page import group_filter, page
from s3cas.writers.tree_drawing import trees_section

_FEATURES = ("name", "conceptId", "codingScheme", "cui", "semanticType", "confidence", "method")
_SYSTEM_LABELS = ("SNOMED CT", "RxNorm", "ICD-10-CM", "LOINC")
_ASSERTED = ("statusConfidence", "experiencer", "section", "cue")
_HELP = """<p class="hint">Select a term to see its concept, its rivals and the evidence.</p>
<h3>Marks</h3>
<p class="legend"><span class="mark DISO negated">absent</span>
<span class="mark DISO uncertain">possible</span>
<span class="mark DISO aside">past, hypothetical, an allergy or not the patient</span>
<span class="mark DISO contested">had rivals</span></p>
<h3>Keys</h3>
<dl><dt><kbd>Tab</kbd></dt><dd>to the filters and the note</dd>
<dt><kbd>←</kbd> <kbd>→</kbd></dt><dd>previous and next term</dd>
<dt><kbd>Shift</kbd> <kbd>→</kbd></dt><dd>next term with rivals</dd>
<dt><kbd>Esc</kbd></dt><dd>back to this help</dd></dl>"""


def note_page(cas: Cas, entries: Sequence[Entry], title: str, index: str | None = None) -> str:
    text, patterns = cas.sofa_string, defaultdict(list)
    for pattern in select(cas, "Pattern"):
        patterns[pattern.begin, pattern.end].append(pattern)
    details = [_details(text, entry, patterns.get(entry.spans[0], ())) for entry in entries]
    # Escaped, no `<` can end the script element.
    data = json.dumps(details, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    facts = [metadata(cas).noteType, plural(len(entries), "term")]
    if entries and not any(entry.mention and entry.mention.assessed for entry in entries):
        facts.append("negation not assessed")
    link = f'<a href="{index}">← Index</a>' if index else ""
    body = (
        f"<header>{link}<h1>{escape(title)}</h1>"
        f"<p>{escape(' · '.join(filter(None, facts)))}</p></header>\n"
        f"{group_filter(Counter(group_of(entry) for entry in entries))}\n"
        f'<main class="reading"><article id="note" class="card" dir="auto" aria-label="Note">'
        f"{_marked(text, entries)}</article>\n"
        f'<aside id="panel" class="card" aria-live="polite" tabindex="0">{_HELP}</aside></main>\n'
        f"{trees_section(cas)}"
        f'<script type="application/json" id="terms">{data}</script>'
    )
    return page(title, body, "note.js")


def _marked(text: str, entries: Sequence[Entry]) -> str:
    """A term that overlaps an earlier one cannot wrap its text, and gets a badge after that one."""
    pieces = sorted(
        (begin, number, end, place)
        for number, entry in enumerate(entries)
        for place, (begin, end) in enumerate(entry.spans)
    )
    parts, position = [], 0
    for begin, number, end, place in pieces:
        classes, covered = _classes(entries[number]), ""
        if begin >= position and end > begin:
            parts.append(escape(text[position:begin], False))
            covered, position = escape(text[begin:end], False), end
        elif place:
            continue
        role = "" if place else ' role="button" tabindex="-1"'
        parts.append(f'<span class="{classes}" data-term="{number}"{role}>{covered}</span>')
    return "".join(parts) + escape(text[position:], False)


def _classes(entry: Entry) -> str:
    mention = entry.mention
    status = status_of(mention) if mention else None
    states = {
        "negated": status == ABSENT or bool(mention and status and mention.negated),
        "uncertain": status == POSSIBLE,
        "aside": status not in (None, PRESENT, ABSENT, POSSIBLE),
        "contested": len(entry.candidates) > 1,
    }
    return " ".join(["mark", group_of(entry), *filter(states.__getitem__, states)])


def _details(text: str, entry: Entry, patterns: Sequence[Structure]) -> dict[str, Any]:
    details: dict[str, Any] = {
        "text": " … ".join(text[begin:end] for begin, end in entry.spans),
        "at": [entry.spans[0][0], entry.spans[-1][1]],
        "group": group_of(entry),
        "groupName": GROUPS[group_of(entry)][0],
    }
    if mention := entry.mention:
        details |= {name: getattr(mention, name) for name in _FEATURES}
        details |= {name: getattr(mention, name) for name in _ASSERTED if mention.assessed}
        cells = zip(_SYSTEM_LABELS, code_cells(elements(mention.codes)), strict=True)
        details["codes"] = [[label, cell.replace("|", ", ")] for label, cell in cells if cell]
        details |= {"status": status_of(mention), "assertion": assertion(mention)}
    if len(entry.candidates) > 1 or (entry.candidates and not (mention and mention.conceptId)):
        chances = elements(entry.term and entry.term.probabilities)
        details["rivals"] = [
            _rival(candidate, chances[place] if place < len(chances) else None)
            for place, candidate in enumerate(entry.candidates)
            if candidate.conceptId or candidate.semanticTypes
        ]
        if entry.term and entry.term.evidence:
            details["evidence"] = entry.term.evidence.split(", ")
    if patterns:
        details["patterns"] = [
            [elements(each.types), each.semanticType, each.probability] for each in patterns
        ]
    return {name: value for name, value in details.items() if value is not None}


def _rival(candidate: Structure, probability: float | None) -> dict[str, Any]:
    kind = main_type(elements(candidate.semanticTypes))
    return {
        "id": candidate.conceptId,
        "name": candidate.name,
        "type": kind,
        "group": GROUP.get(kind, "NONE"),
        "score": candidate.similarity or candidate.score,
        "probability": probability,
    }
