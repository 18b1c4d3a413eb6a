"""MetaMap's XML, with the tags of before and after the 2009 renaming.

Only the MMO elements reach the parser. It therefore never sees a DOCTYPE or an entity, and XML
documents in a row, or a command line above them, need no care.
"""

import re
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from s3cas.external.metamap.builder import Builder, Negation, Phrase, Unit
from s3cas.external.metamap.record import Match, Record, span
from s3cas.external.metamap.stream import field_errors, pieces
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded

Element = Any

_MARKER = re.compile(r"</?MMO(?:s|list)?\s{0,9}>")
_LISTS = ("MMOs", "MMOlist")
_CUT_SHORT = "the XML is cut short, so documents may be missing"
_CUI, _POSITIONS = ("CandidateCUI", "UMLSCUI"), ("ConceptPIs", "Spans")
_RENAMED = {
    "UText": "UttText",
    "UStartPos": "UttStartPos",
    "USpanLen": "UttLength",
    "PText": "PhraseText",
    "PStartPos": "PhraseStartPos",
    "PSpanLen": "PhraseLength",
    "Tags": "SyntaxUnits",
    "Type": "SyntaxType",
    "POS": "LexCat",
    "UMLSPreferred": "CandidatePreferred",
    "STs": "SemTypes",
    "NTSpans": "NegTriggerPIs",
    "NCSpans": "NegConcPIs",
    "AAName": "AAText",
    "AAExpansion": "AAExp",
}


def read_xml(stream: IO[str]) -> Iterator[Record]:
    parser: _Parser | None = None
    in_list, line = False, 1
    for text, line, is_marker in pieces(stream, _MARKER):
        tag = text.strip("<> \t\r\n") if is_marker else None
        if parser and tag in (None, "/MMO"):
            parser.feed(text)
        if tag is None:
            continue
        if parser:
            yield parser.close()
        elif tag == "/MMO" or (tag.startswith("/") and not in_list):
            yield Record(line=line, problem=f"the XML is malformed: <{tag}> closes nothing")
        elif in_list and tag in _LISTS:
            yield Record(line=line, problem=_CUT_SHORT)
        parser = _Parser(line) if tag == "MMO" else None
        if tag.lstrip("/") in _LISTS:
            in_list = tag in _LISTS
    if parser:
        yield parser.close()
    elif in_list:
        yield Record(line=line, problem=_CUT_SHORT)


class _Parser:
    """Reads one MMO element, holding one utterance at a time."""

    def __init__(self, line: int) -> None:
        self._line, self._problem = line, ""
        self._builder = Builder(line)
        self._concepts: dict[tuple[str, str], tuple[str, list[str], list[str]]] = {}
        self._xml = etree.XMLPullParser(
            tag=("Utterance", "AA", "Negation"), remove_blank_text=True, resolve_entities=False
        )
        self._xml.feed(b"<MMO>")

    def feed(self, text: str | None) -> None:
        """Take more of the element, or None at its end."""
        if self._problem:
            return
        try:
            if text is None:
                self._xml.close()
            else:
                self._xml.feed(check_decoded(text).encode())
            with field_errors():
                for _, element in self._xml.read_events():
                    self._take(element)
                    element.clear()
        except etree.XMLSyntaxError as error:
            line = self._line + max(error.position[0] - 1, 0)
            self._problem = f"the XML is malformed or cut short at line {line}"
        except S3casError as error:
            self._problem = str(error)

    def close(self) -> Record:
        self.feed(None)
        if self._problem:
            return Record(self._builder.record.id, self._line, problem=self._problem)
        return self._builder.finish()

    def _take(self, element: Element) -> None:
        builder, fields = self._builder, _fields(element)
        if element.tag == "AA":
            builder.record.abbreviations[fields["AAText"].text] = fields["AAExp"].text
        elif element.tag == "Negation":
            concept, trigger = _spans(fields["NegConcPIs"]), _spans(fields["NegTriggerPIs"])
            builder.negations.append(Negation(concept, trigger, fields["NegTrigger"].text))
        else:
            builder.add_utterance(
                element.findtext("PMID"),
                span(fields["UttStartPos"].text, fields["UttLength"].text),
                fields["UttText"].text or "",
                list(map(self._phrase, fields["Phrases"].iterchildren("Phrase"))),
            )

    def _phrase(self, element: Element) -> Phrase:
        fields = _fields(element)
        return Phrase(
            span(fields["PhraseStartPos"].text, fields["PhraseLength"].text),
            fields["PhraseText"].text or "",
            list(map(_unit, fields.get("SyntaxUnits", ()))),
            list(map(self._match, element.iter("Candidate"))),
        )

    def _match(self, element: Element) -> Match:
        # Most of a file is candidates, so the fields that all DTDs begin with are taken by place.
        first = element[:3]
        if first[1].tag not in _CUI:
            raise LookupError
        score, cui, matched = first[0].text, first[1].text, first[2].text
        if (key := (cui, matched)) not in self._concepts:
            fields = _fields(element)
            self._concepts[key] = (
                fields["CandidatePreferred"].text,
                [each.text for each in fields["SemTypes"] if each.text],
                [each.text for each in fields.get("Sources", ()) if each.text],
            )
        negated, last = False, element[-1]
        while (tag := last.tag) not in _POSITIONS:
            negated = negated or (tag == "Negated" and last.text == "1")
            last = last.getprevious()
        return Match(_spans(last), cui, *self._concepts[key], matched, abs(int(score)), negated)


def _fields(element: Element) -> dict[str, Element]:
    """The children, by their newer names."""
    fields = {child.tag: child for child in element}
    if _RENAMED.keys().isdisjoint(fields):
        return fields
    return {_RENAMED.get(tag, tag): child for tag, child in fields.items()}


def _unit(element: Element) -> Unit:
    fields = _fields(element)
    category = fields["LexCat"].text if "LexCat" in fields else None
    return fields["InputMatch"].text or "", fields["SyntaxType"].text, category


def _spans(element: Element) -> tuple[Span, ...]:
    if len(element) == 1:
        only = element[0]
        return (span(only[0].text, only[1].text),)
    return tuple(sorted(span(each[0].text, each[1].text) for each in element))
