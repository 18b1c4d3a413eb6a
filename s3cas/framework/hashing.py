"""Lots that depend on a text alone, so that neither input order nor workers change a sample."""

from hashlib import sha256


def text_hash(text: str) -> int:
    """It fits a signed 64-bit array."""
    return int.from_bytes(sha256(text.encode(errors="replace")).digest()[:8], "big") >> 1
