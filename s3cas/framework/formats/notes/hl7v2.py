"""The notes in HL7 version 2 messages: results (ORU) and documents (MDM)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby, takewhile

import hl7

from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, decode

from . import plain_text, text_of_base64
from .layout import Note, iso_date

_USUAL_DELIMITERS = "|^~\\&"
_FRAMING = "\x0b\x1c\x1a\ufeff\r\n"  # MLLP's marks, and what is left where files were joined.
_ENVELOPE = re.compile(r"(?:FHS|BHS|BTS|FTS)(?:[^\w\s]|$)")
_HEADER = re.compile(r"MSH([^\w\s])[^\w\s]{4,5}?\1")
_SEGMENT = re.compile(r"[A-Z][A-Z\d]{2}")
_CONTINUED = "\r"  # Marks a line that goes on without a break. No line starts with one.
_WITHDRAWN = ("D", "W", "X")  # OBX-11: deleted, posted in error, not obtained
_TEXTS = ("TX", "FT", "")
_LONGEST_VALUE = 80


def messages(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The segments of each message in a file or batch, and the line on which it starts."""
    segments: list[list[str]] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        line = line.strip(_FRAMING)
        if _HEADER.match(line):
            if segments:
                yield first, _whole(segments)
            segments, first, size = [[line]], number, 0
        elif segments and not _ENVELOPE.match(line):
            separator = segments[0][0][3]
            if line.startswith(f"ADD{separator}"):  # The rest of a segment that was too long.
                segments[-1].append(_CONTINUED + line[4:])
            elif _SEGMENT.match(line) and line[3:4] == separator:
                segments.append([line])
            else:
                segments[-1].append(line)
        size += len(line)
        if size > MAX_LINE:
            raise S3casError(f"the message at line {first} is over {MAX_LINE:,} characters")
    if segments:
        yield first, _whole(segments)


def _whole(segments: list[list[str]]) -> list[str]:
    """Join the lines of each segment, and escape the line breaks that a sender left in a field."""
    escape = segments[0][0][6]
    joined = ("\n".join(lines).replace(f"\n{_CONTINUED}", "") for lines in segments)
    return [segment.rstrip("\n").replace("\n", f"{escape}.br{escape}") for segment in joined]


def hl7_text(text: str) -> str:
    """The text of the messages in a cell or string, which counts as one note."""
    found = messages(re.split(r"\r\n?|\n", text.lstrip()))
    notes = [report.note() for _, segments in found for report in reports(segments)]
    if len({note.patient for note in notes}) > 1:
        raise S3casError("holds HL7 messages of several patients; save them as an .hl7 file")
    if not notes:
        raise S3casError("is an HL7 message without a report or document")
    return "\n\n".join(note.text for note in notes)


def unescape(text: str, delimiters: str = _USUAL_DELIMITERS) -> str:
    """Resolve HL7's escape sequences. A backslash that starts none is kept.

    The library's own function drops the text after such a backslash, and logs the field.
    """
    characters = dict(zip("FSRET", delimiters, strict=False))
    escape = re.escape(characters["E"])

    def resolved(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] == "X":
            return decode(bytes.fromhex(code[1:]))
        if code[:3] in (".br", ".sp", ".ce"):
            return "\n"
        return " " if code[:3] == ".sk" else characters.get(code, "")

    codes = r"[FSRETHN]|X(?:[\dA-Fa-f]{2})+|\.(?:br|sp|ce|sk|in|ti|fi|nf) ?[+-]?\d*"
    return re.sub(f"{escape}({codes}){escape}", resolved, text)


@dataclass(frozen=True)
class _Segment:
    fields: hl7.Segment
    delimiters: str

    def raw(self, number: int) -> str:
        return str(self.fields[number]) if number < len(self.fields) else ""

    def value(self, number: int, component: int = 1) -> str:
        """A component of a field's first repetition. `""` is HL7's word for an empty one."""
        _, between_components, between_repetitions, _, between_parts = list(self.delimiters)
        components = self.raw(number).split(between_repetitions)[0].split(between_components)
        value = "".join(components[component - 1 : component]).split(between_parts)[0]
        return "" if value == '""' else unescape(value, self.delimiters).strip()

    def name(self, number: int) -> str:
        """The words of a coded field, or else its code."""
        return self.value(number, 2) or self.value(number)

    def text(self, number: int) -> str:
        """A field as prose, a line for each repetition. Senders seldom escape `^` and `&` in it."""
        pieces = [self.raw(number)]
        if self.raw(0) == "OBX" and self.raw(2) in ("TX", "FT"):
            # Prose has no units, so what fills that field follows a separator left unescaped.
            pieces += takewhile(lambda piece: " " in piece, map(self.raw, count(number + 1)))
        lines = self.delimiters[0].join(pieces).replace(self.delimiters[2], "\n")
        return "" if lines == '""' else unescape(lines, self.delimiters)


@dataclass
class Report:
    """One OBR or TXA with the observations and comments under it."""

    about: Note
    segments: list[_Segment] = field(default_factory=list)

    def note(self) -> Note:
        """The note, whose text is the written lines or, failing those, the attached file."""
        attached = [each for each in self.segments if each.raw(2) in ("ED", "RP")]
        written = [each for each in self.segments if each.raw(2) not in ("ED", "RP")]
        texts = [plain_text(_written(written))]
        for _, pieces in groupby(attached, lambda each: each.raw(3)):
            try:
                texts.append(_attached(list(pieces)))
            except S3casError:
                # A PDF beside a report is its printed copy. Beside "See attached" it is the report.
                if len(texts[0]) <= _LONGEST_VALUE:
                    raise
        distinct = {" ".join(text.split()): text for text in texts if text.strip()}
        return self.about._replace(text="\n\n".join(distinct.values()))


def reports(segments: list[str]) -> list[Report]:
    """The reports in a message. Only an ORU or MDM has any."""
    delimiters = segments[0][3:8]
    try:
        parsed = [_Segment(each, delimiters) for each in hl7.parse("\r".join(segments))]
    except (hl7.ParseException, AssertionError, IndexError):
        raise S3casError("the HL7 message is malformed") from None
    header, found = parsed[0], list[Report]()
    if header.value(9) not in ("ORU", "MDM"):
        return []
    about = Note("", header.value(10), date=iso_date(header.value(7)))
    current: Report | None = None
    for segment in parsed:
        name = segment.raw(0)
        if name == "PID":
            about, current = about._replace(patient=segment.value(3) or segment.value(2)), None
        elif name == "TXA" or (name == "OBR" and header.value(9) == "ORU"):
            found.append(current := Report(_described(about, segment)))
        elif name == "OBX" and segment.value(11) not in _WITHDRAWN:
            if current is None:
                found.append(current := Report(about))
            current.segments.append(segment)
        elif name == "NTE" and current:
            current.segments.append(segment)
    return [report for report in found if report.segments]


def _described(about: Note, segment: _Segment) -> Note:
    if segment.raw(0) == "TXA":
        identifier = segment.value(12) or segment.value(12, 3)  # Epic fills the third component.
        kind, date, status = (
            segment.name(2),
            segment.value(4) or segment.value(6),
            segment.value(17),
        )
    else:
        identifier = segment.value(3) or segment.value(2)
        kind, date, status = segment.name(4), segment.value(7), segment.value(25)
    return Note(
        "", identifier or about.id, kind, about.patient, iso_date(date) or about.date, status
    )


def _written(segments: list[_Segment]) -> str:
    """A line for each segment. A value gets its test's name, and a named part its heading."""
    names = Counter(each.value(3, 2) for each in segments if each.raw(0) == "OBX")
    lines, heading = [], ""
    for segment in segments:
        if segment.raw(0) == "NTE":
            lines.append(segment.text(3))
            continue
        name, kind, text = segment.value(3, 2), segment.raw(2), segment.text(5)
        is_value = names[name] == 1 and len(text) <= _LONGEST_VALUE
        if kind in _TEXTS or (kind == "ST" and not is_value):
            if len(names) > 1 and name and name != heading:
                heading = name
                if not text.lstrip().lower().startswith(name.lower()):
                    lines.append(f"{name}:")
            lines.append(text)
        else:
            if kind in ("CE", "CWE", "CNE"):
                text = segment.name(5)
            elif kind == "SN":
                text = text.replace(segment.delimiters[1], "")
            lines.append(f"{name}: {text} {segment.value(6)}".strip(": "))
    return "\n".join(lines)


def _attached(pieces: list[_Segment]) -> str:
    """The text of an encapsulated file, which may be spread over several segments."""
    if pieces[0].raw(2) == "RP":
        raise S3casError("the HL7 message only refers to its text, and s3cas fetches nothing")
    between = pieces[0].delimiters[1]
    data = "".join(piece.raw(5).split(between, 4)[-1] for piece in pieces)
    data = unescape(data, pieces[0].delimiters)
    return text_of_base64(data) if pieces[0].value(5, 4).lower() == "base64" else plain_text(data)
