"""Which words a model may hold, so that one trained on a hospital's notes names nobody."""

from collections import Counter
from collections.abc import Callable, Iterable

from s3cas.neural import forms

LONGEST_SUFFIX = 10
_MANY_WORDS = 5


class Privacy:
    """Decides which lower-case forms and affixes of a corpus's `words` a model may hold.

    Without `is_public`, everything is allowed.
    """

    def __init__(
        self, words: Iterable[str] = (), is_public: Callable[[str], bool] | None = None
    ) -> None:
        self._is_public = is_public
        lower = {forms.form(word).lower() for word in set(words)} if is_public else set()
        self.withheld = {word for word in lower if not self.allows(word)}
        self._affixes = {end for word in lower - self.withheld for end in _ends(word)}
        # An ending of many withheld words, such as -ectomy, points to none of them.
        shared = Counter(end for word in self.withheld for end in _ends(word))
        self._affixes.update(
            end
            for end, count in shared.items()
            if count >= _MANY_WORDS and len(end) <= 5 and end[1:] not in self.withheld
        )

    def allows(self, lower: str) -> bool:
        return self._is_public is None or self._is_public(lower)

    def allows_affix(self, affix: str) -> bool:
        """Whether a model may hold this affix, which is marked as in `forms.affixes`."""
        return self._is_public is None or affix in self._affixes


def _ends(lower: str) -> set[str]:
    """Every affix that any of the taggers might take from this form."""
    suffixes = {">" + lower[-length:] for length in range(1, LONGEST_SUFFIX + 1)}
    return suffixes.union(forms.affixes(lower))
