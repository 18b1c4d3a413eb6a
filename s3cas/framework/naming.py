"""Output names that are valid on every file system and never collide."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

_UNSAFE = re.compile(
    r'[\0-\x1f\x7f/\\:*?"<>|\ud800-\udfff]|^\.|[. ]$'
    r"|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).",  # Windows device names
    re.IGNORECASE,
)
_MAX_BYTES = 180


class Names:
    def __init__(self) -> None:
        self._taken: dict[str, int] = {}
        self.repeats = 0

    def claim(self, parts: Iterable[str]) -> str:
        """A relative path of these parts, with `~2`, `~3` added if it is already taken."""
        name = wanted = "/".join(map(_safe, parts))
        while _key(name) in self._taken:
            self._taken[_key(wanted)] += 1
            name = f"{wanted}~{self._taken[_key(wanted)]}"
        self._taken[_key(name)] = 1
        self.repeats += name != wanted
        return name


def _key(name: str) -> str:
    """Windows and macOS take names that differ in case or accent encoding for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def _safe(part: str) -> str:
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", part)
    encoded = safe.encode()
    if len(encoded) <= _MAX_BYTES:
        return safe
    head = encoded[: _MAX_BYTES - 13].decode(errors="ignore")
    return f"{head}-{hashlib.sha256(encoded).hexdigest()[:12]}"
