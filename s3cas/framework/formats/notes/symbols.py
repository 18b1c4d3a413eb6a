"""The characters of the fonts Symbol and Wingdings, which documents store as other letters.

An `m` in Symbol is shown as `µ`, so a reader that ignores the font turns `50 µg` into `50 mg`.
"""

_FONTS = {
    "symbol": str.maketrans("abgklmD\xa3\xb3\xb0\xb1\xb4\xad\xaf\xae\xb7", "αβγκλµΔ≤≥°±×↑↓→•"),
    "wingdings": str.maketrans("\xa8o\xfd\xfe", "☐☐☒☑"),
}
_PRIVATE = 0xF000  # Word stores such a character at its code above this.
_LONGEST_RUN = 3

PRIVATE_SYMBOLS = {
    _PRIVATE + code: shown for font in _FONTS.values() for code, shown in font.items()
}
"""A table for `str.translate`. These characters need no font to be understood."""


def shown_in(font: str, text: str) -> str:
    """A text as it looks in a font. A longer run is prose that got the font by mistake."""
    symbols = _FONTS.get(font.strip(" ;'\"").lower())
    return text.translate(symbols) if symbols and len(text.strip()) <= _LONGEST_RUN else text


def symbol(font: str, code: int) -> str:
    """The character with this code in a font of symbols, or a space if it is unknown."""
    shown = _FONTS.get(font.lower(), {}).get(code % _PRIVATE)
    return chr(shown) if shown else " "
