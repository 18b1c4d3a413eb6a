"""Regular expressions that are compiled when first used.

The two annotators have over a hundred, of which one note needs few. Compiling them all would
lengthen every start of the command by a tenth.
"""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        # The method is kept on the instance, so later calls go straight to it.
        method = vars(self)[name] = getattr(re.compile(*self._arguments), name)
        return method


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`."""
    return cast("re.Pattern[str]", _Lazy(source, flags))
