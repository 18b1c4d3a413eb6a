"""The parts of a note that its page shows on request: sections, sentences and so on."""

from html import escape

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.writers.html.markup import Wrap, label

LAYERS = {
    "status": "Status",
    "codes": "Codes",
    "sections": "Sections",
    "sentences": "Sentences",
    "abbreviations": "Abbreviations",
    "tags": "Parts of speech",
}
"""The name of each switch above the note, by the class of what it shows."""


def structure(cas: Cas, with_tags: bool) -> dict[str, list[Wrap]]:
    """The wraps of each layer. Tags make a page several times as large, so they are optional."""
    sections = layer(cas, "Section").rows("begin", "category")
    abbreviations = layer(cas, "Abbreviation").rows("begin", "end", "expansion")
    tokens = layer(cas, "Token").rows("end", "pos") if with_tags else ()
    return {
        "tags": [label(end, "tags", tag) for end, tag in tokens if tag],
        "abbreviations": [
            Wrap(begin, end, f'class="abbreviations" data-label="{escape(expansion or "")}"')
            for begin, end, expansion in abbreviations
        ],
        "sentences": [label(end, "sentences") for end in layer(cas, "Sentence")["end"]],
        "sections": [
            label(begin, "sections", (category or "section").replace("_", " "))
            for begin, category in sections
        ],
    }


def switches(available: list[str], switched_on: list[str]) -> str:
    """The row of switches for these layers."""
    boxes = "".join(
        f'<label><input type="checkbox" id="show-{key}"{" checked" * (key in switched_on)}>'
        f"{name}</label>"
        for key, name in LAYERS.items()
        if key in available
    )
    return f'<div id="layers" role="group" aria-label="Labels to show">{boxes}</div>\n'
