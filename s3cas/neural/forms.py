"""What a model sees of a word: its form, shape and affixes."""

import re
import unicodedata

_PLAIN = str.maketrans("123456789‘’´“”„\t\n\r", "000000000'''\"\"\"   ", "\xad")
_LONG_NUMBER = re.compile("0{5,}")
_RUN = re.compile(r"(.)\1\1+")
_LONGEST = 40


def form(word: str) -> str:
    """The word with plain quotes and every digit as 0, so that no model holds a date or an id."""
    if word.isascii() and word.isalpha():
        return word
    return _LONG_NUMBER.sub("00000", unicodedata.normalize("NFC", word).translate(_PLAIN))


def shape(form: str) -> str:
    """The pattern of a form's capitals, letters and digits: `Xxx` for Aspirin, `X0` for L4."""
    if form.isalpha() and len(form) > 2:
        if form.islower():
            return "xx"
        if form.istitle():
            return "Xxx"
        if form.isupper() and form.isascii():
            return "XX"
    marks = ("X" if c.isupper() else "x" if c.isalpha() else c for c in form[:_LONGEST])
    return _RUN.sub(r"\1\1", "".join(marks))[:8]


def affixes(lower: str) -> list[str]:
    """The ends of a lower-case form: `>ing` is a suffix and `<un` a prefix."""
    return [
        ">" + lower[-1:],
        ">" + lower[-2:],
        ">" + lower[-3:],
        ">" + lower[-4:],
        ">" + lower[-5:],
        "<" + lower[:2],
        "<" + lower[:4],
    ]
