"""The public corpora that label negation and doubt, as texts with readings."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from lxml import etree

import s3cas
from benchmarks.halves import half
from recipes.statuses.marked import Marked
from s3cas.assertion.gold import readings_of
from s3cas.assertion.readings import READINGS
from s3cas.framework.annotations.mentions import FLAGS

_PROBLEM = re.compile(r"^(T\d+)\t(?:Sign_symptom|Disease_disorder) (?:[\d ]+;)*(\d+) (\d+)\t", re.M)
_EVENT = re.compile(r"^(E\d+)\t\w+:(T\d+)", re.M)
_POLARITY = re.compile(r"^A\d+\tPOLARITY (\w+) (\w+)", re.M)
DENIED, DOUBTED = ("absent", "resolved"), ("possible", "hypothetical")
STATED = tuple(each for each in READINGS if each not in DENIED + DOUBTED)
_BY_POLARITY = {"NEG": DENIED, **dict.fromkeys(("UNCERTAIN", "MAYBE_POS", "MAYBE_NEG"), DOUBTED)}
_DENYING_A_THING = re.compile(r"(?i)no|without|neither|absence|lack")
_NOUN = re.compile(r"\b[a-z]{3,}(?:tion|sis|ity|ment|ance|ence|emia|oma|itis)s?\b")


def case_reports(folder: Path) -> Iterator[Marked]:
    """MACCROBAT's problems. A polarity is attached to an event, which names the span."""
    for path in sorted(folder.glob("*.ann")):
        standoff = path.read_text(encoding="utf-8")
        span_of = dict(_EVENT.findall(standoff))
        polarity = {span_of.get(key, key): value for key, value in _POLARITY.findall(standoff)}
        spans = [
            (int(begin), int(end), _BY_POLARITY.get(polarity.get(span, ""), STATED))
            for span, begin, end in _PROBLEM.findall(standoff)
        ]
        spans.sort(key=lambda span: (span[0], -span[1]))
        yield Marked(path.stem, path.with_suffix(".txt").read_bytes().decode(), spans)


def ctakes_notes(data: Path) -> Iterator[Marked]:
    """The disorders and symptoms in the dev half of cTAKES's notes, by their negation."""
    for document in s3cas.read(data / "ctakes-notes"):
        if document.text and half(document.id.rpartition("/")[2]) == "dev":
            mentions = s3cas.select(document.to_cas(), "Disorder")
            spans = [
                (each.begin, each.end, readings_of({FLAGS[0]: bool(each.negated)}))
                for each in mentions
                if each.assessed and not each.fragments
            ]
            yield Marked(document.id, document.text, spans)


def bioscope(data: Path, count: int) -> list[Marked]:
    """Sentences with a scope. They show where a cue's reach ends in long, real sentences.

    The corpus marks no mentions, so nouns stand in for them. A noun outside every scope is
    neither denied nor doubted. One inside is labelled only just after a cue that denies a thing,
    since `did not inhibit activation` does not deny the activation.
    """
    found = []
    for path in sorted((data / "bioscope").glob("*.xml.gz")):
        with gzip.open(path) as stream:
            root = etree.parse(stream, etree.XMLParser(resolve_entities=False))
        for sentence in root.iterfind(".//sentence[xcope]"):
            text, spans = "", list[tuple[int, int, tuple[str, ...]]]()
            for piece in sentence.xpath(".//text()"):
                parent = piece.getparent().getparent() if piece.is_tail else piece.getparent()
                cue = piece.getparent() if piece.is_tail else None
                denies = cue is not None and _DENYING_A_THING.fullmatch(cue.text or "")
                for noun in _NOUN.finditer(piece):
                    span = len(text) + noun.start(), len(text) + noun.end()
                    if parent is sentence:
                        spans.append((*span, (*STATED, "resolved", "hypothetical")))
                    elif denies and piece[: noun.start()].count(" ") < 4:
                        spans.append((*span, DENIED))
                text += piece
            if spans:
                found.append(Marked("", text, spans))
    return Random(0).sample(found, min(count, len(found)))
