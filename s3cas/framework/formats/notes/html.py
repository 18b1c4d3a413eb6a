"""The text that a browser would show of an HTML page or fragment."""

import re
from collections.abc import Mapping
from html.entities import html5
from typing import NamedTuple

from lxml import etree

from s3cas.framework.errors import S3casError

from . import HTML_TAGS
from .layout import Layout
from .symbols import shown_in

_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|dd|div|dl|dt|fieldset|figure|footer|form|"
    "h[1-6]|header|hr|legend|li|main|nav|ol|p|pre|section|table|ul"
)
# Struck-out text is left out too, since that is how a record shows what its author took back.
_UNSEEN = {"title", "script", "style", "template", "xml", "del", "s", "strike"}
_HIDING = re.compile(rf"<({'|'.join(sorted(_UNSEEN))})\b", re.I)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|list-item|flex)", re.I)
_FONT_STYLE = re.compile(r"(?<![\w-])font-family\s*:([^;,]*)", re.I)
_PREFORMATTED_STYLE = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.I)
# Within these, a line end in the source is only a space.
_FLOWING = {"p", "div", "table", "ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6"}
_FIRST_TAG = re.compile(r"\s*<")
_FIRST_BLOCK = re.compile(rf"\s*<(?:{'|'.join(sorted(_FLOWING))})[\s>]", re.I)
_ATTRIBUTE = r"""\s+[\w:-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)|(?<=checked)|(?<=nowrap))"""
# In `K <a third> of` or `Dear <NAME>,` the bracket opens no tag, and the words must stay.
_DECLARATION = r"!--|!\[|!doctype|\?xml|\?import"
_DOUBTFUL_IN_FRAGMENT = re.compile(
    rf"<(?!{_DECLARATION}|/?(?:{HTML_TAGS})(?:{_ATTRIBUTE})*\s*/?>)([\w:-]*)", re.I
)
# A page has tags of all kinds. But `Mg <low limit, replace` has several words and no `=`.
_DOUBTFUL_IN_PAGE = re.compile(r"<([a-z][\w:-]*)(?![\w:-])(?=[^<>=]*<|[\s,.]+\w[^<>=]*>)", re.I)
_CLOSING_TAG = re.compile(r"</[\w:-]+\s*>")
_BARE_WORDS = re.compile(r"\s+\w[^<>=]*>")
_REST_OF_TAG = re.compile(r"(?:\s[^<>]*|/)?>|\s[^<>]*=")
_ALSO_WORDS = "a|b|i|p|s|u|big|small|body|head|center"
_AMPERSAND = re.compile(r"&([A-Za-z]\w*;?)")
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html)[\s>]|\A\s*<body(?:>|\s+[\w-]+=)", re.I)
_BREAK_AND_LINE_END = re.compile(r"(<br\s*/?>)[ \t]*\r?\n", re.I)
_PIECE = 1 << 14
_MAX_DEPTH = 4000  # Old editors leave a tag open on every line.


class _Element(NamedTuple):
    unseen: bool
    preformatted: bool
    font: str = ""
    is_block: bool = False


class _Renderer:
    """The parser's target. It gets tags and text as they come, so no tree is built."""

    def __init__(self, preformatted: bool, flowing: set[str]) -> None:
        """The `flowing` tags end the `preformatted` text that surrounds them."""
        self._layout = Layout()
        self._flowing = flowing
        self._open = [_Element(False, preformatted)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise S3casError(f"the HTML is nested deeper than the limit of {_MAX_DEPTH:,}")
        style, outer = attributes.get("style", ""), self._open[-1]
        unseen = tag in _UNSEEN or "hidden" in attributes or bool(_UNSEEN_STYLE.search(style))
        preformatted = tag in ("pre", "textarea") or bool(_PREFORMATTED_STYLE.search(style))
        inherited = outer.preformatted and tag not in self._flowing
        # A drop-down list shows only what was chosen in it.
        unseen = unseen or (tag == "option" and "selected" not in attributes)
        named = _FONT_STYLE.search(style)
        font = named[1] if named else attributes.get("face", outer.font)
        is_block = bool(_BLOCKS.fullmatch(tag) or _BLOCK_STYLE.search(style))
        self._open.append(
            _Element(outer.unseen or unseen, inherited or preformatted, font, is_block)
        )
        if self._open[-1].unseen:
            return
        if tag == "br":
            self._layout.line_break()
        elif tag in ("td", "th"):
            self._layout.cell()
        elif tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
            self._layout.flow("[x] " if "checked" in attributes else "[ ] ")
        elif tag == "input" and attributes.get("type", "text").lower() in ("text", "number"):
            self._layout.flow(f" {attributes.get('value', '')} ")
        elif tag == "li":
            self._layout.item()
        elif tag == "sup":
            self._layout.superscript()
        else:
            self._edge(tag, is_block)

    def end(self, tag: str) -> None:
        if len(self._open) == 1 or (element := self._open.pop()).unseen:
            return
        if tag in ("ul", "ol"):
            self._layout.end_list()
        self._edge(tag, element.is_block)

    def data(self, text: str) -> None:
        element = self._open[-1]
        if not element.unseen:
            (self._layout.write if element.preformatted else self._layout.flow)(
                shown_in(element.font, text)
            )

    def close(self) -> str:
        return self._layout.text()

    def _edge(self, tag: str, is_block: bool) -> None:
        if tag == "tr":
            self._layout.row()
        elif is_block:
            self._layout.block()


def html_text(markup: str) -> str:
    """The visible text. A plain note with some markup in it keeps its own line ends."""
    # A parser takes XML's wrapper for a comment, and would drop the text in it.
    markup = markup.replace("<![CDATA[", "").replace("]]>", "") if "<![CDATA[" in markup else markup
    markup = _AMPERSAND.sub(_escaped_unless_entity, markup.lstrip("\ufeff"))
    closed = {name.lower() for name in re.findall(r"</([\w:-]+)\s*>", markup)}
    is_page = bool(_WHOLE_PAGE.search(markup)) or "body" in closed
    bracket = _DOUBTFUL_IN_PAGE if is_page else _DOUBTFUL_IN_FRAGMENT
    markup = bracket.sub(lambda found: _escaped_unless_tag(found, closed), markup)
    if not is_page:
        markup = _without_open_ends(markup, closed)
    starts_with_tag = bool(_FIRST_TAG.match(markup))
    has_blocks = not closed.isdisjoint(_FLOWING) or bool(_FIRST_BLOCK.match(markup))
    flows = is_page or (has_blocks and starts_with_tag)
    if not flows:
        markup = "<body>" + _BREAK_AND_LINE_END.sub(r"\1", markup)
    renderer = _Renderer(preformatted=not flows, flowing=set() if flows else closed & _FLOWING)
    parser = etree.HTMLParser(target=renderer, encoding="utf-8", huge_tree=True)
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


def _escaped_unless_tag(bracket: re.Match[str], closed: set[str]) -> str:
    """Escape a doubtful `<`. An unknown or careless tag is kept if the note closes it."""
    name, markup = bracket[1].lower(), bracket.string
    if markup.startswith("</", bracket.start()):
        is_tag = bool(_CLOSING_TAG.match(markup, bracket.start()))
    elif _BARE_WORDS.match(markup, bracket.end()):
        is_tag = name in closed and not re.fullmatch(_ALSO_WORDS, name)
    else:
        is_tag = name in closed and bool(_REST_OF_TAG.match(markup, bracket.end()))
    return bracket[0] if is_tag else f"&lt;{bracket[1]}"


def _escaped_unless_entity(ampersand: re.Match[str]) -> str:
    """Escape an `&` that starts no entity, or `liver&para-aortic` would get a `¶`."""
    name = ampersand[1]
    is_entity = name in ("amp", "lt", "gt") or name.startswith("nbsp")
    return ampersand[0] if is_entity or (name[-1] == ";" and name in html5) else f"&amp;{name}"
