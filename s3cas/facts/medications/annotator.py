"""The `medications` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count
from pathlib import Path

from cassis import Cas

from s3cas.facts.lexicon import read_lexicon
from s3cas.facts.medications.model import RegimenReader
from s3cas.facts.medications.names import Drug
from s3cas.facts.medications.regimen import Regimen
from s3cas.facts.mentions import usable_types
from s3cas.facts.words import with_plain_spaces
from s3cas.framework.annotations.layers import Links, add_layer, layer, pick
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.vocabulary.codes import RXNORM
from s3cas.vocabulary.semantic_types import GROUP

_DRUGS = frozenset(("phsu", "antb", "clnd", "vita"))
_SUBSTANCES = frozenset(name for name, group in GROUP.items() if group == "CHEM")


@dataclass
class Medications(Annotator):
    """Gives each drug its strength, form, dose, route, frequency, duration and action."""

    reads = ("Mention",)
    writes = ("Medication",)

    rules: Path | None = parameter(
        None, "A file of your own units, routes, forms and frequencies, which add to the shipped."
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._reader = RegimenReader(read_lexicon("medications", self.rules))
        return {}

    def process(self, cas: Cas) -> None:
        text, mentions = cas.sofa_string, layer(cas, "Mention")
        types, (begins, ends) = usable_types(text, mentions), mentions.offsets()
        places = [
            place
            for place in compress(count(), map(_SUBSTANCES.__contains__, types))
            if self._reader.is_drug(text[begins[place] : ends[place]])
        ]
        if not places:
            return
        columns = begins, ends, mentions["conceptId"], types, mentions["codes"]
        drugs = [
            _drug(text, *row) for row in zip(*(pick(each, places) for each in columns), strict=True)
        ]
        if not (found := self._reader.read(with_plain_spaces(text), drugs)):
            return
        owners = [places[drug] for drug, _ in found]
        features = zip(*(regimen for _, regimen in found), strict=True)
        add_layer(
            cas,
            "Medication",
            pick(begins, owners),
            pick(ends, owners),
            mapping=Links.one_each(mentions, owners),
            **dict(zip(Regimen._fields, features, strict=True)),
        )


def _drug(
    text: str,
    begin: int,
    end: int,
    concept: str | None,
    semantic_type: str | None,
    codes: Sequence[str] | None,
) -> Drug:
    # An unlisted name with a digit in it is more often a device's than a drug's.
    certain = semantic_type in _DRUGS and (bool(concept) or text[begin:end].isalpha())
    ingredients = sum(code.startswith(RXNORM) for code in codes or ())
    return Drug(begin, end, concept, certain, semantic_type == "vita", ingredients > 1)
