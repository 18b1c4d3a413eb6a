"""A tagged corpus as the numbers that the network trains on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural import forms
from s3cas.neural.word_vectors import SHAPE, WORD
from s3cas.tagging.contexts import context_vectors
from s3cas.tagging.model import Sentence, flatten, tagset
from s3cas.tagging.privacy import Privacy

_MIN_RAW = 3
"""How often a word must occur in untagged text to be learned from that alone."""


class Examples:
    """The features that the model will have, and the corpus in terms of them.

    Feature 0 is no feature. The words come next, so a word's feature number is also its row in
    `contexts` and `counts`. Shapes and affixes follow.
    """

    def __init__(
        self, sentences: Sequence[Sentence], raw: Sequence[Sequence[str]], privacy: Privacy
    ) -> None:
        tagged = [tuple(map(forms.form, sentence.words)) for sentence in sentences]
        untagged = [tuple(map(forms.form, words)) for words in raw if words]
        # A sentence that is repeated for weight is still one piece of evidence about its words.
        text = list(dict.fromkeys([*tagged, *untagged]))
        in_tagged = Counter(form.lower() for sentence in dict.fromkeys(tagged) for form in sentence)
        in_text = Counter(form.lower() for sentence in text for form in sentence)
        self.words = [
            word
            for word in sorted(in_text)
            if (word in in_tagged or in_text[word] >= _MIN_RAW) and privacy.allows(word)
        ]
        self.counts = np.array([0, *(in_tagged[word] for word in self.words)])
        """How often each word is tagged."""
        self.contexts = np.pad(context_vectors(self.words, text), ((1, 0), (0, 0)))
        """What each word's neighbours, in tagged and untagged text, say of it."""

        tokens, self.bounds = flatten(tagged)
        distinct = {form: number for number, form in enumerate(dict.fromkeys(tokens))}
        affixes = Counter(affix for word in in_tagged for affix in forms.affixes(word))
        shapes = Counter(map(forms.shape, distinct))
        self.features = [
            "",
            *(WORD + word for word in self.words),
            *(SHAPE + shape for shape, count in sorted(shapes.items()) if count > 1),
            *(a for a, count in sorted(affixes.items()) if count > 2 and privacy.allows_affix(a)),
        ]
        self._numbers = {name: number for number, name in enumerate(self.features)}
        self._form_features = self.numbers(list(map(_feature_names, distinct)))
        self._token_forms = np.array([distinct[form] for form in tokens])

        self.tags = tagset(sentences)
        tag_number = {tag: number for number, tag in enumerate(self.tags)}
        self.gold = np.array([tag_number[tag] for sentence in sentences for tag in sentence.tags])

    def numbers(self, names: list[list[str]]) -> Array:
        """The numbers of the features in a table of names, with 0 for those that are not kept."""
        found = [[self._numbers.get(name, 0) for name in row] for row in names]
        return np.array(found or np.empty((0, 1)), np.intp)

    def token_features(self, tokens: Array) -> Array:
        """A row for each of these places in the corpus: its word, its shape and its affixes."""
        return self._form_features[self._token_forms[tokens]]


def _feature_names(form: str) -> list[str]:
    return [WORD + form.lower(), SHAPE + forms.shape(form), *forms.affixes(form.lower())]
