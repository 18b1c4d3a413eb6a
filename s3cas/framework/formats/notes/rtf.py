"""The text of an RTF document."""

import re

from striprtf.striprtf import rtf_to_text

from s3cas.framework.errors import S3casError

from .layout import TYPOGRAPHY, joined_paragraphs
from .symbols import shown_in

_OPENING = re.compile(r"[\s\0\ufeff]*(?=\{\\rtf)")
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'[\da-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
# Hidden, struck-out and deleted text, all of which striprtf would keep.
_HIDING = {"v", "strike", "striked", "deleted"}
_CHARACTERS = {"u", "tab", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote"}
_RAISED = "\x01"  # Marks where a superscript starts, since striprtf keeps no formatting.
_PARAGRAPH_END = "\x02"  # striprtf gives the same line end for a paragraph and for a line.
_REWRITTEN = {
    "par": rf"\par {_PARAGRAPH_END}",
    "cell": r"\tab ",
    "nestcell": r"\tab ",
    "nestrow": r"\par ",
    # The space keeps striprtf from adding a link's address to the text.
    "fldinst": r"\fldinst ",
}
_MAX_DEPTH = 1000


def rtf_text(markup: str) -> str:
    """The visible text, with a line for each paragraph or row of a table.

    Several documents in a row, as a note and its addenda are stored, are all read.
    """
    texts, place = [], 0
    while opening := _OPENING.match(markup, place):
        document, place = _visible(markup, opening.end())
        texts.append(_text(document))
    if re.search(r"\w", re.sub(r"ocf_blob|\\\w+", "", markup[place:])):
        raise S3casError("text follows the end of the RTF, whose braces may be unbalanced")
    return "\n".join(texts)


def _text(document: str) -> str:
    try:
        text = rtf_to_text(document, errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError):
        raise S3casError("the RTF is damaged, or names an unknown code page") from None
    # RTF gives a character beyond U+FFFF as its two UTF-16 units.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = re.sub(rf"(?<=\d){_RAISED}+(?=-?\d)", "^", text).replace(_RAISED, "")
    paragraphs = text.translate(TYPOGRAPHY).replace("\t\n", "\n").split(f"\n{_PARAGRAPH_END}")
    return joined_paragraphs(paragraphs).replace(_PARAGRAPH_END, "").rstrip()


def _font_table(markup: str, place: int, names: dict[str, str]) -> tuple[str, int]:
    """The fonts' character sets in a form that striprtf reads quickly, and the table's end.

    The fonts' `names` are filled in by their numbers.
    """
    table, font, depth = r"\fonttbl", "0", 0
    while (token := _TOKEN.match(markup, place)) and (depth or token[0] != "}"):
        place, depth = token.end(), depth + (token[0] == "{") - (token[0] == "}")
        if token[1] == "f" and token[2]:
            font = token[2].lstrip("-")
        elif token[0][0] not in "\\{}" and depth <= 1 and token[0].strip(" ;\r\n"):
            names[font] = token[0]
        # Python has no codec for symbol fonts, which lists use.
        elif token[1] == "fcharset" and (token[2] or "").isdecimal() and token[2] != "2":
            table += rf"\f{font}\fcharset{token[2]} x;"
    return table + " ", place


def _with_symbols(piece: str, font: str) -> str:
    """Some text or one `\\'xx` character, as it looks in its font."""
    if piece.startswith("\\'") and len(piece) == 4:
        text = chr(int(piece[2:], 16))
    elif piece.startswith("\\"):
        return piece
    else:
        text = piece
    shown = shown_in(font, text)
    return piece if shown == text else shown


def _visible(markup: str, place: int) -> tuple[str, int]:
    """The document that starts at `place`, without binary data or unseen text, and its end."""
    kept: list[str] = []
    hiding: list[frozenset[str]] = [frozenset()]  # The words in force, for each open group.
    fonts, font_names = [""], dict[str, str]()  # The font's name, for each open group.
    word = None
    while token := _TOKEN.match(markup, place):
        is_stand_in = word == "u"  # For programs that cannot show the Unicode character before it.
        place, piece, word, number = token.end(), token[0], token[1], token[2]
        if piece == "{":
            hiding.append(hiding[-1])
            fonts.append(fonts[-1])
            if len(hiding) > _MAX_DEPTH:
                raise S3casError(f"the RTF is nested deeper than the limit of {_MAX_DEPTH:,}")
        elif piece == "}":
            hiding.pop()
            fonts.pop()
            if len(hiding) == 1:
                return "".join(kept) + "}", place
        elif word == "bin":
            place += max(int(number or 0), 0)
            continue
        elif word in _HIDING:
            hiding[-1] = hiding[-1] - {word} if number == "0" else hiding[-1] | {word}
        elif word == "super" or (word == "up" and number != "0"):
            piece += _RAISED
        elif word == "plain":
            hiding[-1], fonts[-1] = frozenset(), ""
        elif word == "f":
            fonts[-1] = font_names.get(number, "")
        elif word == "fonttbl":
            piece, place = _font_table(markup, place, font_names)
        elif hiding[-1] and (not word or word in _CHARACTERS) and piece != r"\*":
            continue
        elif not word and not is_stand_in:
            piece = _with_symbols(piece, fonts[-1])
        kept.append(_REWRITTEN.get(word, piece))
    raise S3casError("the RTF is cut short; export the whole field")
