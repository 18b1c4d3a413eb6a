"""MetaMap's JSON, and MetaMapLite's."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any

from s3cas.external.metamap.builder import Builder, Negation, Phrase
from s3cas.external.metamap.record import Match, Record, own_id, scattered_text, span
from s3cas.external.metamap.stream import field_errors, pieces
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded

Json = dict[str, Any]

# Within a string the quotes would be escaped, so this is always a key.
_DOCUMENT = re.compile(r'"Document"\s{0,40}:')
_CLOSED = re.compile(r"\s*\}\s*\]\s*\}")
_BETWEEN_ENTITIES = re.compile(r"[\s,\[\]]*")
_CHUNK, _MAX_ENTITY = 1 << 16, 1 << 24
_decode = json.JSONDecoder(strict=False).raw_decode


def read_json(stream: IO[str]) -> Iterator[Record]:
    parts: list[str] | None = None
    first = 1
    for text, line, is_marker in pieces(stream, _DOCUMENT):
        if is_marker:
            if parts is not None:
                yield from _document("".join(parts), first, is_last=False)
            parts, first = [], line
        elif parts is not None:
            parts.append(text)
    if parts is not None:
        yield from _document("".join(parts), first, is_last=True)


def _document(text: str, line: int, is_last: bool) -> Iterator[Record]:
    try:
        with field_errors():
            document, end = _value(text, len(text) - len(text.lstrip()), line)
            record = _record(document, line)
    except S3casError as error:
        yield Record(line=line, problem=str(error))
        return
    yield record
    if is_last and not _CLOSED.match(text, end):
        problem = "the JSON is cut short, so documents may be missing"
        yield Record(line=line + text.count("\n"), problem=problem)


def _value(text: str, place: int, line: int) -> tuple[Any, int]:
    try:
        value, end = _decode(text, place)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        raise S3casError(f"the JSON is malformed or cut short at line {line}") from None
    check_decoded(text[place:end])
    return value, end


def _record(document: Json, line: int) -> Record:
    builder = Builder(line)
    for each in document.get("AAs", ()):
        builder.record.abbreviations[each["AAText"]] = each["AAExp"]
    for each in document.get("Negations", ()):
        concept, trigger = _spans(each["NegConcPIs"]), _spans(each["NegTriggerPIs"])
        builder.negations.append(Negation(concept, trigger, each["NegTrigger"]))
    for each in document["Utterances"]:
        builder.add_utterance(
            each.get("PMID"),
            span(each["UttStartPos"], each["UttLength"]),
            each["UttText"],
            list(map(_phrase, each["Phrases"])),
        )
    return builder.finish()


def _phrase(phrase: Json) -> Phrase:
    mapped = [each for found in phrase.get("Mappings", ()) for each in found["MappingCandidates"]]
    return Phrase(
        span(phrase["PhraseStartPos"], phrase["PhraseLength"]),
        phrase["PhraseText"],
        [
            (unit["InputMatch"], unit["SyntaxType"], unit.get("LexCat"))
            for unit in phrase.get("SyntaxUnits", ())
        ],
        list(map(_match, [*phrase.get("Candidates", ()), *mapped])),
    )


def _match(candidate: Json) -> Match:
    return Match(
        _spans(candidate["ConceptPIs"]),
        candidate["CandidateCUI"],
        candidate["CandidatePreferred"],
        candidate["SemTypes"],
        candidate.get("Sources", ()),
        candidate["CandidateMatched"],
        abs(int(candidate["CandidateScore"])),
        str(candidate.get("Negated")) == "1",
    )


def _spans(positions: list[Json]) -> tuple[Span, ...]:
    return tuple(sorted(span(each["StartPos"], each["Length"]) for each in positions))


def read_lite_json(stream: IO[str]) -> Iterator[Record]:
    """The records in MetaMapLite's JSON, which lists each document's entities in a row."""
    try:
        with field_errors():
            for (_, name), group in groupby(_entities(stream), lambda e: (e[0], e[1].get("docid"))):
                matches = [match for _, entity in group for match in _lite_matches(entity)]
                text = scattered_text([(match.spans[0], match.words) for match in matches])
                yield Record(own_id(name), text=text, complete=False, matches=matches)
    except S3casError as error:
        yield Record(problem=str(error))


def _lite_matches(entity: Json) -> Iterator[Match]:
    spans = (span(entity["start"], entity["length"]),)
    for evidence in entity["evlist"]:
        concept = evidence["conceptinfo"]
        yield Match(
            spans,
            concept["cui"],
            concept.get("preferredname"),
            concept["semantictypes"],
            concept.get("sources", ()),
            concept.get("conceptstring"),
            # MetaMapLite writes 0 unless it was asked to score.
            min(abs(round(evidence.get("score", 0))), 1000) or None,
            entity.get("negated"),
            words=entity["matchedtext"],
        )


def _entities(stream: IO[str]) -> Iterator[tuple[int, Json]]:
    """Each entity, with the number of lists that have ended before it."""
    text, place, line, lists, closed = "", 0, 1, 0, False
    while True:
        between = _BETWEEN_ENTITIES.match(text, place)
        assert between
        place, lists = between.end(), lists + between[0].count("]")
        closed = between[0].rstrip().endswith("]") if between[0].strip() else closed
        try:
            entity, place = _value(text, place, line)
        except S3casError:
            rest = text[place:]
            chunk = stream.read(max(_CHUNK, len(rest))) if len(rest) < _MAX_ENTITY else ""
            if not chunk and (rest or not closed):
                raise
            if not chunk:
                return
            text, place, line = rest + chunk, 0, line + text.count("\n", 0, place)
        else:
            closed = False
            yield lists, entity
