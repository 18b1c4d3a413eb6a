"""The text that a browser would show of an HTML page or fragment."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from s3cas.framework.errors import S3casError

from . import HTML_TAGS
from .layout import Layout

_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|dd|div|dl|dt|fieldset|figure|footer|form|"
    "h[1-6]|header|hr|legend|li|main|nav|ol|p|pre|section|table|ul"
)
# Struck-out text is left out too, since that is how a record shows what its author took back.
_UNSEEN = {"title", "script", "style", "template", "xml", "del", "s", "strike"}
_HIDING = re.compile(rf"<({'|'.join(sorted(_UNSEEN))})\b", re.I)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_PREFORMATTED_STYLE = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.I)
_HAS_BLOCKS = re.compile(r"<(?:p|div|table|li|h[1-6])[\s>]", re.I)
_ATTRIBUTE = r"""\s+[\w:-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)|(?<=checked)|(?<=nowrap))"""
# In `K <a third> of` or `Dear <NAME>,` the bracket opens no tag, and the words must stay.
_NO_TAG = re.compile(rf"<(?![!?]|/?(?:{HTML_TAGS})(?:{_ATTRIBUTE})*\s*/?>)([\w:-]*)", re.I)
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|body)[\s>]", re.I)
_BREAK_AND_LINE_END = re.compile(r"(<br\s*/?>)[ \t]*\r?\n", re.I)
_PIECE = 1 << 14
_MAX_DEPTH = 4000  # Old editors leave a tag open on every line.


class _Element(NamedTuple):
    unseen: bool
    preformatted: bool


class _Renderer:
    """The parser's target. It gets tags and text as they come, so no tree is built."""

    def __init__(self, preformatted: bool) -> None:
        self._layout = Layout()
        self._open = [_Element(False, preformatted)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise S3casError(f"the HTML is nested deeper than the limit of {_MAX_DEPTH:,}")
        style, outer = attributes.get("style", ""), self._open[-1]
        unseen = tag in _UNSEEN or "hidden" in attributes or bool(_UNSEEN_STYLE.search(style))
        preformatted = tag in ("pre", "textarea") or bool(_PREFORMATTED_STYLE.search(style))
        self._open.append(_Element(outer.unseen or unseen, outer.preformatted or preformatted))
        if self._open[-1].unseen:
            return
        if tag == "br":
            self._layout.line_break()
        elif tag in ("td", "th"):
            self._layout.cell()
        elif tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
            self._layout.flow("[x] " if "checked" in attributes else "[ ] ")
        elif tag == "li":
            self._layout.item()
        elif tag == "sup":
            self._layout.superscript()
        else:
            self._edge(tag)

    def end(self, tag: str) -> None:
        if len(self._open) == 1 or self._open.pop().unseen:
            return
        if tag in ("ul", "ol"):
            self._layout.end_list()
        self._edge(tag)

    def data(self, text: str) -> None:
        element = self._open[-1]
        if not element.unseen:
            (self._layout.write if element.preformatted else self._layout.flow)(text)

    def close(self) -> str:
        return self._layout.text()

    def _edge(self, tag: str) -> None:
        if tag == "tr":
            self._layout.row()
        elif _BLOCKS.fullmatch(tag):
            self._layout.block()


def html_text(markup: str) -> str:
    """The visible text. A note with only entities or inline tags keeps its own line ends."""
    if not _WHOLE_PAGE.search(markup):
        closed = set(re.findall(r"</([\w:-]+)>", markup))
        markup = _NO_TAG.sub(
            lambda found: _escaped_unless_closed(found, closed), markup.lstrip("\ufeff")
        )
        markup = _without_open_ends(markup, {name.lower() for name in closed})
    preformatted = not _HAS_BLOCKS.search(markup) and not _WHOLE_PAGE.search(markup)
    if preformatted:
        markup = _BREAK_AND_LINE_END.sub(r"\1", markup)
    parser = etree.HTMLParser(target=_Renderer(preformatted), encoding="utf-8", huge_tree=True)
    content = markup.replace("\0", " ").encode(errors="replace") + b"\n"
    for start in range(0, len(content), _PIECE):  # In pieces, so that a refusal comes at once.
        parser.feed(content[start : start + _PIECE])
    text = parser.close()
    if any(error.level_name == "FATAL" for error in parser.feed_error_log):
        raise S3casError("the HTML cannot be read to its end")
    return text


def _without_open_ends(fragment: str, closed: set[str]) -> str:
    """Make text of a comment or a hiding tag that is never closed. It would hide all the rest."""
    before, end, after = fragment.rpartition("-->")
    fragment = before + end + re.sub(r"<(?=!--|[!?][^<>]*(?:<|\Z))", "&lt;", after)
    return _HIDING.sub(
        lambda tag: tag[0] if tag[1].lower() in closed else "&lt;" + tag[1], fragment
    )


def _escaped_unless_closed(bracket: re.Match[str], closed: set[str]) -> str:
    """A tag that we do not know is still a tag if the fragment closes it."""
    closes = bracket.string.startswith("</", bracket.start())
    return bracket[0] if closes or bracket[1] in closed else f"&lt;{bracket[1]}"
