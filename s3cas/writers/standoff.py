"""The formats of labelled corpora: PubTator, brat and ShARe/CLEF pipe files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from cassis import Cas

from s3cas.framework.annotations.mentions import DISORDERS, FLAGS, STATUSES, status_of
from s3cas.framework.annotations.spans import Pieces, fragments
from s3cas.framework.cas import Structure, elements, is_reviewed, metadata, select
from s3cas.framework.dataflow import Dataflow, installed, written
from s3cas.framework.documents import Document
from s3cas.framework.output import write_file
from s3cas.framework.writer import Writer
from s3cas.vocabulary.semantic_types import TUI
from s3cas.writers.joined import JoiningWriter

_BREAKS = r"\t\n\r\x85\u2028\u2029"
_BREAK, _LINE = re.compile(f"[{_BREAKS}]"), re.compile(f"[^{_BREAKS}]+")


class PubtatorWriter(JoiningWriter):
    """OUT/mentions.pubtator; the first line is the title, and a mention spans its gaps"""

    pattern = "mentions.pubtator"

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        text, key = _BREAK.sub(" ", cas.sofa_string), re.sub(r"[|\s]", "_", name)
        cut = len(cas.sofa_string.partition("\n")[0])
        # Other readers take no mention across the end of the title.
        groups = _groups(cas)
        if any(span[0][0] <= cut < span[-1][1] for span, _ in groups):
            cut = len(text)
        lines = [f"{key}|t|{text[:cut]}", f"{key}|a|{text[cut + 1 :]}"]
        for span, mentions in groups:
            begin, end, first = span[0][0], span[-1][1], mentions[0]
            label = _label(first, "Disease")
            kind = TUI.get(label, label)
            ids = "|".join(each.conceptId for each in mentions if each.conceptId) or "-1"
            lines.append(f"{key}\t{begin}\t{end}\t{text[begin:end]}\t{kind}\t{ids}")
        return "\n".join([*lines, "", ""]).encode()


class _BesideNote(Writer):
    """Writes each note again, since offsets mean nothing without it."""

    pattern = "*.txt"
    ending = ""

    def write(self, document: Document, rendered: tuple[str, list[str]]) -> None:
        text, lines = rendered
        write_file(self.folder, f"{document.name}.txt", text.encode())
        write_file(self.folder, document.name + self.ending, "\n".join([*lines, ""]).encode())


class PipeWriter(_BesideNote):
    """OUT/<document>.pipe in the format of ShARe/CLEF 2013, and the note as .txt"""

    ending = extension = ".pipe"
    editable = (".pipe",)

    @staticmethod
    def render(cas: Cas, name: str) -> tuple[str, list[str]]:
        lines = [
            "||".join(
                [
                    f"{PurePosixPath(name).name}.txt",
                    _label(each, "Disease_Disorder"),
                    concept,
                    *(str(offset) for run in span for offset in run),
                ]
            )
            for span, mentions in _groups(cas)
            for each in mentions
            for concept in (each.cui or each.conceptId or "CUI-less").split("|")
        ]
        return cas.sofa_string, lines


class BratWriter(_BesideNote):
    """OUT/<document>.ann and .txt for brat, with concepts as references and the assertion"""

    ending = ".ann"
    editable = (".ann",)

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._types = {"Disorder"}

    @staticmethod
    def render(cas: Cas, name: str) -> tuple[str, list[str]]:
        text = cas.sofa_string
        entities, references, attributes = list[str](), list[str](), list[str]()
        for number, (span, mentions) in enumerate(_groups(cas), 1):
            first = mentions[0]
            # brat's files are read by line, so a mention has a fragment for each of its lines.
            runs = [found.span() for run in span for found in _LINE.finditer(text, *run)]
            offsets = ";".join(f"{begin} {end}" for begin, end in runs)
            covered = " ".join(text[begin:end] for begin, end in runs)
            entities.append(f"{_label(first, 'Disorder')} {offsets}\t{covered}")
            references += [
                f"Reference T{number} {_scheme(each)}:{concept}\t{each.name or ''}"
                for each in mentions
                for concept in filter(None, (each.conceptId or "").replace(" ", "_").split("|"))
            ]
            attributes += [each.format(f"T{number}") for each in _attributes(first)]
        kinds = {"T": entities, "N": references, "A": attributes}
        return text, [f"{k}{n}\t{v}" for k, lines in kinds.items() for n, v in enumerate(lines, 1)]

    def write(self, document: Document, rendered: tuple[str, list[str]]) -> None:
        super().write(document, rendered)
        self._types.update(line.split()[1] for line in rendered[1] if line[0] == "T")

    def close(self) -> None:
        """Declare the types, unless the folder is a brat project that has its own."""
        if not (self.folder / "annotation.conf").exists():
            lines = ["[entities]", *sorted(self._types), "[relations]", "[events]", "[attributes]"]
            lines += [f"{name.title()}\tArg:<ENTITY>" for name in ("assessed", *FLAGS)]
            lines.append("Experiencer\tArg:<ENTITY>, Value:family|other")
            lines.append(f"Status\tArg:<ENTITY>, Value:{'|'.join(STATUSES)}")
            write_file(self.folder, "annotation.conf", "\n".join([*lines, ""]).encode())


def _groups(cas: Cas) -> list[tuple[Pieces, list[Structure]]]:
    """The mentions of each span and type. These formats cannot tell gold from a result, so
    reviewed mentions are written only if no annotator has looked for any."""
    ran = installed(elements(metadata(cas).annotators))
    searched = Dataflow(cas.typesystem).provides(written(ran.values()), "Mention")
    groups: dict[tuple[Pieces, str], list[Structure]] = {}
    for each in select(cas, "Mention"):
        if not (searched and is_reviewed(each)):
            groups.setdefault((fragments(each), _label(each, "")), []).append(each)
    return [(span, mentions) for (span, _), mentions in groups.items()]


def _attributes(mention: Structure) -> Iterator[str]:
    if mention.assessed:
        yield "Assessed {}"
        yield from (name.title() + " {}" for name in FLAGS if getattr(mention, name))
        if mention.experiencer not in (None, "patient"):
            yield "Experiencer {} " + _word(mention.experiencer)
    if status := status_of(mention):
        yield "Status {} " + _word(status)


def _label(mention: Structure, for_disorders: str) -> str:
    """A mention's class: its semantic type, or the format's own word for a disorder."""
    return for_disorders if mention.group == DISORDERS else _word(mention.semanticType or "Concept")


def _scheme(mention: Structure) -> str:
    return _word(mention.codingScheme or ("UMLS" if mention.cui == mention.conceptId else "ID"))


def _word(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)
