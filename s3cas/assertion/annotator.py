"""The `assertion` annotator."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.assertion.cues import HEADINGS, Cues
from s3cas.assertion.model import Assessor, Section, Verdict, rough_sentences
from s3cas.framework.annotations.layers import Layer, layer
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import REVIEWED, Structure, elements
from s3cas.framework.formats.rules import read_rules, rule_files
from s3cas.framework.store import Stored

TYPES = ("Mapping", "Disorder")


@dataclass
class Assertion(Annotator):
    """Tells whether each mention is negated, uncertain, past, conditional or someone else's."""

    reads = ("Mapping|Disorder",)
    uses = ("Sentence", "Section")
    writes = tuple(f"{name}:{each}" for name in TYPES for each in ("assessed", *Verdict._fields))

    ruleset: Literal["en", "de", "none"] = parameter(
        help="The shipped cues to start from.", shipped={"en": "en", "de": "de"}
    )
    rules: Path | None = parameter(None, "A file of your own cues, which add to those.")

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        files = rule_files(Path(__file__).with_name("rules"), self.ruleset, self.rules)
        self._assessor = Assessor(Cues(read_rules(files, HEADINGS)))
        return {}

    def process(self, cas: Cas) -> None:
        for name in TYPES:
            mentions = layer(cas, name, subtypes=False)
            if REVIEWED in (methods := mentions["method"]):
                mentions = mentions.only([p for p, m in enumerate(methods) if m != REVIEWED])
            if not mentions:
                continue
            heads = mentions
            if name == "Disorder":
                disorders = sorted(mentions.structures(), key=lambda each: _head(each).begin)
                mentions = Layer(mentions.type, disorders)
                heads = Layer(mentions.type, list(map(_head, disorders)))
            mentions["assessed"] = [True] * len(mentions)
            columns = zip(*self._assess(cas, heads), strict=True)
            for feature, column in zip(Verdict._fields, columns, strict=True):
                mentions[feature] = column

    def _assess(self, cas: Cas, mentions: Layer) -> list[Verdict]:
        text = cas.sofa_string
        sentences = list(layer(cas, "Sentence").rows("begin", "end")) or rough_sentences(text)
        sections = list(map(Section._make, layer(cas, "Section").rows(*Section._fields)))
        return self._assessor.assess(text, *mentions.offsets(), sentences, sections)


def _head(disorder: Structure) -> Structure:
    """The last fragment, so that a cue in a gap counts: "abdomen is not distended"."""
    pieces = elements(disorder.fragments) or [disorder]
    return max(pieces, key=lambda piece: piece.begin)
