"""The `assertion` annotator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.assertion.cues import HEADINGS, Cues
from s3cas.assertion.evidence import Note, Section
from s3cas.assertion.lists import rough_sentences
from s3cas.assertion.model import Assessed, Assessor
from s3cas.assertion.natures import DESCRIPTION, Natures
from s3cas.assertion.nesting import inherit
from s3cas.assertion.network import Network
from s3cas.assertion.readings import Verdict
from s3cas.framework.annotations.layers import Layer, layer, pick
from s3cas.framework.annotations.mentions import has_reviewed_assertion
from s3cas.framework.annotations.spans import pieces_column
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import REVIEWED
from s3cas.framework.formats.rules import read_rules, rule_files
from s3cas.framework.store import Stored

_LONE_RETURN = re.compile(r"\r(?!\n)")
_BESIDE_VERDICT = ("statusConfidence", "assessed", "statusUnreviewed")


@dataclass
class Assertion(Annotator):
    """Gives each mention its status: whether the patient has it."""

    reads = ("Mention",)
    uses = ("Sentence", "Section")
    writes = tuple(f"Mention:{each}" for each in (*Verdict._fields, *_BESIDE_VERDICT))

    ruleset: Literal["en", "de", "none"] = parameter(
        help="The shipped cues to start from. Only with en is the model used.",
        shipped={"en": "en", "de": "de"},
    )
    rules: Path | None = parameter(None, "A file of your own cues, which add to those.")
    model: Path | None = parameter(
        None, "A model from `s3cas train assertion`.", shipped={"en": "assertion-en", "de": None}
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        files = rule_files(Path(__file__).with_name("rules"), self.ruleset, self.rules)
        rules = read_rules(files, HEADINGS)
        self.natures = Natures(rules)
        if self.ruleset != "en" or self.model is None:
            self.assessor = Assessor(Cues(rules))
            return {}
        network, stored = Network.open(self.model)
        shipped = Cues(read_rules(files[:1])) if self.rules else None
        self.assessor = Assessor(Cues(rules), network, shipped)
        return {"model": stored}

    def process(self, cas: Cas) -> None:
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        work = [(cas, found) for cas in batch if (found := _unreviewed(layer(cas, "Mention")))]
        described = [self.describe(cas, mentions) for cas, mentions in work]
        results = self.assessor.assess([note for note, _ in described])
        for (_, mentions), (note, order), result in zip(work, described, results, strict=True):
            natures = note.natures
            if order:
                back = sorted(range(len(order)), key=order.__getitem__)
                result = Assessed(
                    list(pick(result.verdicts, back)), list(pick(result.confidences, back))
                )
                natures = pick(natures, back)
            if mentions.may_have("nested") and any(mentions["nested"]):
                inherit(mentions, note.text, natures, result)
            mentions["assessed"] = [True] * len(mentions)
            if REVIEWED in (methods := mentions["method"]):
                mentions["statusUnreviewed"] = [each == REVIEWED or None for each in methods]
            mentions["statusConfidence"] = result.confidences
            columns = zip(*result.verdicts, strict=True)
            for feature, column in zip(Verdict._fields, columns, strict=True):
                mentions[feature] = column

    def describe(self, cas: Cas, mentions: Layer) -> tuple[Note, list[int] | None]:
        """A document as the model takes it, and the order of its mentions if that had to change."""
        text = _LONE_RETURN.sub("\n", cas.sofa_string)
        sentences = list(layer(cas, "Sentence").rows("begin", "end")) or rough_sentences(text)
        sections = list(map(Section._make, layer(cas, "Section").rows(*Section._fields)))
        described = zip(mentions.words(text), *map(mentions.__getitem__, DESCRIPTION), strict=True)
        natures = list(map(self.natures.of, described))
        if not any(mentions["fragments"]):
            return Note(text, *mentions.offsets(), natures, sentences, sections), None
        # The last piece is assessed, so that a cue in a gap counts: "abdomen is not distended".
        heads = [span[-1] for span in pieces_column(mentions)]
        order = sorted(range(len(heads)), key=heads.__getitem__)
        begins, ends = zip(*pick(heads, order), strict=True)
        return Note(text, begins, ends, pick(natures, order), sentences, sections), order


def _unreviewed(mentions: Layer) -> Layer:
    """The mentions whose assertion no person gave, though one may have chosen their concept."""
    if REVIEWED not in mentions["method"]:
        return mentions
    structures = mentions.structures()
    return mentions.only(
        [p for p, each in enumerate(structures) if not has_reviewed_assertion(each)]
    )
