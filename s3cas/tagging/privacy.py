"""Which words a model may hold, so that one trained on a hospital's notes names nobody."""

from collections import Counter
from collections.abc import Callable, Iterable

from s3cas.tagging import forms

LONGEST_SUFFIX = 10
_MANY_WORDS = 5


class Privacy:
    """Decides about lower-case forms. Without `is_public`, everything is allowed."""

    def __init__(
        self, words: Iterable[str] = (), is_public: Callable[[str], bool] | None = None
    ) -> None:
        self._is_public = is_public
        small = {forms.form(word).lower() for word in set(words)} if is_public else set()
        self.withheld = {word for word in small if not self.allows(word)}
        self._affixes = {end for word in small - self.withheld for end in _ends(word)}
        # An ending of many withheld words, such as -ectomy, points to none of them.
        shared = Counter(end for word in self.withheld for end in _ends(word))
        self._affixes.update(
            end
            for end, count in shared.items()
            if count >= _MANY_WORDS and len(end) <= 5 and end[1:] not in self.withheld
        )

    def allows(self, small: str) -> bool:
        return self._is_public is None or self._is_public(small)

    def allows_affix(self, affix: str) -> bool:
        """`affix` is marked as in `forms.affixes`."""
        return self._is_public is None or affix in self._affixes


def _ends(small: str) -> set[str]:
    suffixes = {">" + small[-length:] for length in range(1, LONGEST_SUFFIX + 1)}
    return suffixes.union(forms.affixes(small))
