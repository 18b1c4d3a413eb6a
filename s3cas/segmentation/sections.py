"""The `sections` annotator."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.framework.annotations.layers import add_layer
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.formats.rules import read_rules, rule_files
from s3cas.framework.store import Stored
from s3cas.segmentation.headings import LISTS, Heading, Headings

_PARAGRAPH = re.compile(r"\S(?:[^\r\n]|\r?\n(?![ \t]*\r?\n))*")
_PROSE = re.compile(r"[A-ZÄÖÜ][^\s:]*(?: +[^\s:]+){5}")
# Words which show that a further paragraph still belongs to its section.
_TOPICS = {
    "allergies": re.compile(r"(?i)allerg|rea[ck]t|intoler|unverträg|sensitiv|caus|gave|gives"),
    "family_history": re.compile(
        r"(?i)famil|relative|[mp]aternal|parent|mother|father|sister|brother|sibling|aunt|uncle"
        r"|cousin|daughter|\bsons?\b|children|died|mutter|vater|eltern|schwester|bruder"
    ),
}
_SENSITIVITIES = re.compile(r"(?i)(?!.*allerg).*sensitivities")
_CULTURE = re.compile(r"(?i)\b(?:cultures?|[bu]?cx|cfu|organisms?|isolates?|grew|growing)\b")
_CULTURE_REACH = 200


@dataclass
class Sections(Annotator):
    """Finds headings, on their own line or inline, and gives each section a standard category."""

    writes = ("Section",)

    ruleset: Literal["en", "de", "none"] = parameter(
        help="The shipped headings to start from.", shipped={"en": "en", "de": "de"}
    )
    rules: Path | None = parameter(None, "A file of your own headings, which outrank those.")

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        files = rule_files(Path(__file__).with_name("categories"), self.ruleset, self.rules)
        self._headings = Headings(read_rules(files))
        return {}

    def process(self, cas: Cas) -> None:
        text = cas.sofa_string
        headings = list(_in_context(text, self._headings.find(text)))
        begins = [heading.begin for heading in headings]
        bounds = zip(begins, [*begins[1:], len(text)], strict=False)
        ends = [begin + len(text[begin:limit].rstrip()) for begin, limit in bounds]
        for place, heading in enumerate(headings):
            if heading.category in LISTS:
                ends[place] = _end_of_list(text, heading, ends[place])
        add_layer(cas, "Section", begins, ends, category=[each.category for each in headings])


def _in_context(text: str, headings: Iterable[Heading]) -> Iterator[Heading]:
    """The headings, with `Sensitivities` taken as a germ's where a culture stands just above."""
    above = 0
    for heading in headings:
        of_germ = (
            heading.category == "allergies"
            and _SENSITIVITIES.match(text, heading.begin, heading.end)
            and _CULTURE.search(text, max(above, heading.begin - _CULTURE_REACH), heading.begin)
        )
        yield heading._replace(category="results") if of_germ else heading
        above = heading.begin


def _end_of_list(text: str, heading: Heading, end: int) -> int:
    """Where a list of allergies or a history ends: before the first paragraph of other prose.

    The drugs in that paragraph would otherwise be read as allergens, or its problems as a
    relative's.
    """
    topic = _TOPICS.get(heading.category or "")
    if topic is None and heading.style and heading.style.alone:
        return end
    listed = None
    for paragraph in _PARAGRAPH.finditer(text, heading.begin, end):
        is_inline = heading.style is None or not heading.style.alone
        is_other = _PROSE.match(paragraph[0]) or (is_inline and paragraph[0][0].isalpha())
        if listed and is_other and not (topic and topic.search(paragraph[0])):
            return listed
        if paragraph.start() > heading.begin or re.search(r"[:\n-]\W*\w", paragraph[0]):
            listed = paragraph.start() + len(paragraph[0].rstrip())
    return end
