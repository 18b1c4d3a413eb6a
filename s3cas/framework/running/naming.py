"""Output names that are valid on every file system and never collide."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable

_UNSAFE = re.compile(
    r'[\0-\x1f\x7f/\\:*?"<>|\ud800-\udfff]|^\.|[. ]$'
    # The names of devices on Windows, which no extension makes safe.
    r"|^(?=(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)).",
    re.IGNORECASE,
)
_MAX_BYTES = 180


class Names:
    """The names given so far. They are kept on disk, as hashes, so that memory stays flat."""

    def __init__(self) -> None:
        self._taken = sqlite3.connect("", check_same_thread=False)
        self._taken.execute("CREATE TABLE names (key INTEGER PRIMARY KEY, uses INTEGER)")
        self.repeats = 0

    def __del__(self) -> None:
        self._taken.close()

    def claim(self, parts: Iterable[str]) -> str:
        """A relative path of these parts, with `~2`, `~3` added if it is already taken."""
        name = wanted = "/".join(map(_safe, parts))
        execute = self._taken.execute
        while not execute("INSERT OR IGNORE INTO names VALUES (?, 1)", _key(name)).rowcount:
            execute("UPDATE names SET uses = uses + 1 WHERE key = ?", _key(wanted))
            [uses] = execute("SELECT uses FROM names WHERE key = ?", _key(wanted)).fetchone()
            name = f"{wanted}~{uses}"
        self.repeats += name != wanted
        return name


def _key(name: str) -> tuple[int]:
    """A hash of the name that ignores case and accent encoding, as Windows and macOS do."""
    folded = unicodedata.normalize("NFC", name).casefold().encode()
    return (int.from_bytes(hashlib.sha256(folded).digest()[:8], "big", signed=True),)


def _safe(part: str) -> str:
    """One part of a path, with unsafe characters percent-encoded and a long end cut to a hash."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", part)
    encoded = safe.encode()
    if len(encoded) <= _MAX_BYTES:
        return safe
    head = encoded[: _MAX_BYTES - 13].decode(errors="ignore")
    return f"{head}-{hashlib.sha256(encoded).hexdigest()[:12]}"
