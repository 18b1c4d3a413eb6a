"""Stable hashes of text, for sampling and splitting. Input order and workers do not change them."""

from hashlib import sha256


def text_hash(text: str) -> int:
    """A hash of the text that fits a signed 64-bit integer."""
    return int.from_bytes(sha256(text.encode(errors="replace")).digest()[:8], "big") >> 1
