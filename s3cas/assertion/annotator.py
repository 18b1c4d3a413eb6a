"""The `assertion` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.assertion.cues import HEADINGS, Cues
from s3cas.assertion.model import Assessor, Section, Verdict, rough_sentences
from s3cas.framework.annotations.layers import Layer, layer, pick
from s3cas.framework.annotations.spans import pieces_column
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import REVIEWED
from s3cas.framework.formats.rules import read_rules, rule_files
from s3cas.framework.store import Stored


@dataclass
class Assertion(Annotator):
    """Tells whether each mention is negated, uncertain, past, conditional or someone else's."""

    reads = ("Mention",)
    uses = ("Sentence", "Section")
    writes = tuple(f"Mention:{each}" for each in ("assessed", *Verdict._fields))

    ruleset: Literal["en", "de", "none"] = parameter(
        help="The shipped cues to start from.", shipped={"en": "en", "de": "de"}
    )
    rules: Path | None = parameter(None, "A file of your own cues, which add to those.")

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        files = rule_files(Path(__file__).with_name("rules"), self.ruleset, self.rules)
        self._assessor = Assessor(Cues(read_rules(files, HEADINGS)))
        return {}

    def process(self, cas: Cas) -> None:
        mentions = layer(cas, "Mention")
        if REVIEWED in (methods := mentions["method"]):
            mentions = mentions.only([p for p, method in enumerate(methods) if method != REVIEWED])
        if not mentions:
            return
        mentions["assessed"] = [True] * len(mentions)
        columns = zip(*self._assess(cas, mentions), strict=True)
        for feature, column in zip(Verdict._fields, columns, strict=True):
            mentions[feature] = column

    def _assess(self, cas: Cas, mentions: Layer) -> Sequence[Verdict]:
        text = cas.sofa_string
        sentences = list(layer(cas, "Sentence").rows("begin", "end")) or rough_sentences(text)
        sections = list(map(Section._make, layer(cas, "Section").rows(*Section._fields)))
        if not any(mentions["fragments"]):
            return self._assessor.assess(text, *mentions.offsets(), sentences, sections)
        # The last piece is assessed, so that a cue in a gap counts: "abdomen is not distended".
        heads = [span[-1] for span in pieces_column(mentions)]
        order = sorted(range(len(heads)), key=heads.__getitem__)
        begins, ends = zip(*pick(heads, order), strict=True)
        verdicts = self._assessor.assess(text, begins, ends, sentences, sections)
        return pick(verdicts, sorted(range(len(order)), key=order.__getitem__))
