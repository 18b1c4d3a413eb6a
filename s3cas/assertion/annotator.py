"""The `assertion` annotator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count
from pathlib import Path
from typing import Any, Literal

from cassis import Cas

from s3cas.assertion.cues import HEADINGS, Cues
from s3cas.assertion.model import Assessed, Assessor
from s3cas.assertion.natures import DESCRIPTION, Natures
from s3cas.assertion.nesting import inherit
from s3cas.assertion.network import Network
from s3cas.assertion.notes import JoinedNotes, Note
from s3cas.assertion.readings import Verdict
from s3cas.assertion.units import rough_sentences
from s3cas.framework.annotations.columns import Places, Rows, pick
from s3cas.framework.annotations.layers import Layer, layer
from s3cas.framework.annotations.mentions import has_reviewed_assertion
from s3cas.framework.annotations.spans import pieces
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import REVIEWED
from s3cas.framework.codebook import Coder
from s3cas.framework.formats.rules import read_rules, rule_files
from s3cas.framework.store import Array, Stored

_LONE_RETURN = re.compile(r"\r(?!\n)")
_BESIDE_VERDICT = ("section", "statusConfidence", "statusUnreviewed")
_VERDICTS, _CONFIDENCES, _CATEGORIES = Coder[Verdict](), Coder[float | None](), Coder[str | None]()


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
        if not work:
            return
        described = [self.describe(cas, mentions) for cas, mentions in work]
        assessed = self.assessor.assess(JoinedNotes([note for note, _ in described]))
        start = 0
        for (_, mentions), (note, order) in zip(work, described, strict=True):
            columns: list[Sequence[Any]] = [
                each[start : start + len(mentions)] for each in assessed
            ]
            natures, start = note.natures, start + len(mentions)
            if order:
                back = sorted(range(len(order)), key=order.__getitem__)
                columns, natures = [list(pick(each, back)) for each in columns], pick(natures, back)
            result = Assessed._make(columns)
            if mentions.may_have("nested") and any(mentions["nested"]):
                inherit(mentions, note.text, natures, result)
            _write(mentions, result)

    def describe(self, cas: Cas, mentions: Layer) -> tuple[Note, list[int] | None]:
        """A document as the model takes it, and the order of its mentions if that had to change."""
        text, sentences = _LONE_RETURN.sub("\n", cas.sofa_string), layer(cas, "Sentence")
        bounds: tuple[Places, Places] = _offsets(sentences) if sentences else rough_sentences(text)
        described = zip(mentions.words(text), *map(mentions.__getitem__, DESCRIPTION), strict=True)
        note = Note(
            text,
            *_offsets(mentions),
            list(map(self.natures.of, described)),
            *bounds,
            list(layer(cas, "Section").rows("begin", "end", "category")),
        )
        fragments = mentions["fragments"]
        if not any(fragments):
            return note, None
        # The last piece is assessed, so that a cue in a gap counts: "abdomen is not distended".
        begins, ends = map(list, mentions.offsets())
        for place in compress(count(), fragments):
            begins[place], ends[place] = pieces(fragments[place])[-1]
        order = sorted(range(len(begins)), key=begins.__getitem__)
        return note._replace(
            begins=pick(begins, order), ends=pick(ends, order), natures=pick(note.natures, order)
        ), order


def _offsets(annotations: Layer) -> tuple[Array, Array]:
    return annotations.array("begin"), annotations.array("end")


def _write(mentions: Layer, result: Assessed) -> None:
    if REVIEWED in (methods := mentions["method"]):
        mentions["statusUnreviewed"] = [each == REVIEWED or None for each in methods]
    mentions["statusConfidence"] = _CONFIDENCES(result.confidences)
    mentions["section"] = _CATEGORIES(result.categories)
    for feature, rows in Rows(Verdict._fields, _VERDICTS(result.verdicts)).features().items():
        mentions[feature] = rows


def _unreviewed(mentions: Layer) -> Layer:
    """The mentions whose assertion no person gave, though one may have chosen their concept."""
    if REVIEWED not in mentions["method"]:
        return mentions
    structures = mentions.structures()
    return mentions.only(
        [p for p, each in enumerate(structures) if not has_reviewed_assertion(each)]
    )
