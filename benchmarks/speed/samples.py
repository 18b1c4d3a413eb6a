"""Make a sample in some format: `NAME OUT DATA NOTES [VOCABULARY]`.

`written_FORMAT` is what a writer makes of the notes, `as_FORMAT` the notes in a format that only
has a reader, `gold_NAME` a piece of a training corpus, and `metamap_*` MetaMap's output.
"""

import gzip
import json
import re
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from cassis import Cas

import s3cas
from benchmarks.note_forms import FORMS

PARTS = ("first", "one", "many")
GOLD = {
    # The corpus, what parts its items, how many of them to take for each note, and the file.
    "gold_tags": ("ewt/train.conllu.gz", "\n\n", 30, "tags.conllu"),
    "gold_mentions": ("bc5cdr/train.pubtator.gz", "\n\n", 1, "mentions.pubtator"),
    "gold_trees": ("genia/train.trees.gz", "\n", 2, "trees.mrg"),
}
TAGGED = {
    # The suffix; the start of a document; a token; what follows a sentence.
    "conll": (".conll", "-DOCSTART- ({id})\n\n", "{word}\t{bio}\n", "\n"),
    "conllu": (
        ".conllu",
        "# newdoc id = {id}\n",
        "{n}\t{word}\t_\t_\t{pos}\t_\t_\t_\t_\t_\n",
        "\n",
    ),
    "vertical": (".vrt", '<text id="{id}">\n', "{word}\t{pos}\n", "\n"),
    "tagged": (".pos", "", "{word}_{pos} ", "\n"),
}


def annotated(notes: Path) -> Iterator[tuple[str, Cas]]:
    pipeline = s3cas.load()
    return ((note.id, pipeline(note)) for note in s3cas.read(notes))


def saved(form: str, notes: Path, out: Path) -> None:
    FORMS[form]({note.id: note.text for note in s3cas.read(notes)}, out)


def tagged(format: str, notes: Path, out: Path) -> None:
    suffix, opening, layout, closing = TAGGED[format]
    with (out / f"notes{suffix}").open("w", encoding="utf-8") as file:
        for name, cas in annotated(notes):
            file.write(opening.format(id=name))
            starts = {mapping.begin for mapping in s3cas.select(cas, "Mapping")}
            for sentence in s3cas.select(cas, "Sentence"):
                for n, token in enumerate(cas.select_covered("s3cas.type.Token", sentence), 1):
                    bio = "B-T047" if token.begin in starts else "O"
                    word = token.get_covered_text()
                    file.write(layout.format(n=n, word=word, pos=token.pos, bio=bio))
                file.write(closing)


def anafora(notes: Path, out: Path) -> None:
    for name, cas in annotated(notes):
        entities = "".join(
            f"<entity><id>{n}@e@{name}</id><span>{each.begin},{each.end}</span>"
            "<type>Disease_Disorder</type><parentsType>UMLSEntities</parentsType><properties>"
            f"<associatedCode>{each.conceptId}</associatedCode></properties></entity>\n"
            for n, each in enumerate(s3cas.select(cas, "Mapping"))
        )
        (out / name).mkdir()
        (out / name / name).write_bytes(cas.sofa_string.encode())
        xml = f"<data><annotations>\n{entities}</annotations></data>"
        (out / name / f"{name}.umls.gold.completed.xml").write_bytes(xml.encode())


def written(format: str, vocabulary: Path, notes: Path, out: Path) -> None:
    pipeline = s3cas.load("parse") if format == "penn" else s3cas.load(vocabulary=vocabulary)
    if failures := s3cas.run(notes, out, pipeline, format=format).failures:
        sys.exit(failures[0])
    if format == "inception":  # Its reader takes what INCEpTION exports.
        files = sorted(out.iterdir())
        with zipfile.ZipFile(out / "export.zip", "w", zipfile.ZIP_DEFLATED) as export:
            for path in files:
                export.write(path, path.name.replace("layers.xml", "TypeSystem.xml"))
                path.unlink()


def metamap(data: Path, count: int, out: Path, with_notes: bool) -> None:
    """The few real records that there are, over and over."""
    sample = gzip.decompress((data / "metamap" / "2010-concatenated.xml.gz").read_bytes())
    records = re.findall(rb"<MMO>.*?</MMO>", sample, re.DOTALL)
    for part in PARTS:
        (out / part).mkdir()
        output = out / ("output" if with_notes else part)
        output.mkdir(exist_ok=True)
        for number in range(-(-count // 4) if part == "many" else 1):
            path = output / f"{part}-{number}.xml"
            path.write_bytes(b"<MMOs>\n%b\n</MMOs>\n" % records[number % len(records)])
            if with_notes:
                [note] = s3cas.read(path)
                (out / part / f"{path.stem}.txt").write_bytes(note.text.encode())


def gold(name: str, data: Path, count: int, out: Path) -> None:
    corpus, separator, factor, file = GOLD[name]
    items = gzip.decompress((data / corpus).read_bytes()).decode().split(separator)
    (out / "many").mkdir()
    (out / "many" / file).write_bytes(separator.join([*items[: count * factor], ""]).encode())


CONVERTERS: dict[str, Callable[[Path, Path], None]] = {
    **{form: partial(saved, form) for form in FORMS},
    **{format: partial(tagged, format) for format in TAGGED},
    "anafora": anafora,
}


def make(name: str, out: Path, data: Path, notes: Path, *vocabulary: Path) -> None:
    kind, _, format = name.partition("_")
    out.mkdir()
    if kind in ("as", "written"):
        convert = CONVERTERS[format] if kind == "as" else partial(written, format, *vocabulary)
        for part in PARTS:
            (out / part).mkdir()
            convert(notes / part, out / part)
        shutil.copy(notes / "words.json", out)
        return
    count = len(list((notes / "many").iterdir()))
    if kind == "gold":
        gold(name, data, count, out)
    else:
        metamap(data, count, out, with_notes=format == "notes")
    words = {
        part: sum(len(each.to_cas().sofa_string.split()) for each in s3cas.read(out / part))
        for part in PARTS
        if (out / part).exists()
    }
    (out / "words.json").write_text(json.dumps(words))


if __name__ == "__main__":
    make(sys.argv[1], *map(Path, sys.argv[2:]))
