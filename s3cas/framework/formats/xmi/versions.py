"""XML 1.1, which INCEpTION can export and no parser for Python reads.

For XMI, all that it adds to XML 1.0 is references to control characters.
"""

import re

_DECLARATION = re.compile(rb"""((?:\xef\xbb\xbf)?<\?xml\s+version\s*=\s*["']1\.)1""")
_CONTROL = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[1-8bcefBCEF]|1[0-9a-fA-F]));"
)


def is_xml_1_1(start: bytes) -> bool:
    return _DECLARATION.match(start) is not None


def as_xml_1_0(content: bytes) -> bytes:
    """The document with a space for each control character, so that offsets keep their values."""
    if not is_xml_1_1(content):
        return content
    return _CONTROL.sub(b" ", _DECLARATION.sub(rb"\g<1>0", content, 1))
