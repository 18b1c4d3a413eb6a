"""A fixed split for the sets that have none of their own. Only `dev` may be read while tuning."""

import hashlib


def half(name: str) -> str:
    return "test" if hashlib.sha256(name.encode()).digest()[0] % 2 else "dev"
