"""The samples, vocabularies and peers' models that jobs name. Each is made when first needed."""

import json
import os
import shutil
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks import common_vocabulary
from benchmarks.cache import cached
from benchmarks.process import S3CAS, run
from benchmarks.rrf import write_rrf
from benchmarks.speed.installed import Installed
from benchmarks.speed.jobs import Job
from recipes import mtsamples

CTAKES = Path(__file__).with_name("ctakes")
Notes = list[tuple[str, str]]


class Sizes(NamedTuple):
    notes: int
    part_notes: int
    training_notes: int
    medcat_training_notes: int
    names: int


@dataclass
class Inputs:
    """`inputs[name]` is the method of that name, or else a sample that `samples.py` makes."""

    data: Path
    work: Path
    scratch: Path
    """For what must be the work of the code that is being timed, and so is never kept."""
    sizes: Sizes
    installed: Installed

    def __getitem__(self, name: str) -> Path:
        if hasattr(self, name):
            return getattr(self, name)()

        def build(path: Path) -> None:
            sources = [self.data, self.few() if name == "written_penn" else self.some()]
            sources += [self.vocabulary()] if name.startswith("written_") else []
            # In another process, since a child's peak memory is never less than this one's.
            run(sys.executable, "-m", "benchmarks.speed.samples", name, path, *sources)

        return cached(self.work / f"{name}-{self.some().name}", build)

    def arguments(self, job: Job) -> list[str]:
        return [word.format_map(self) for word in job.call.split()]

    def command(self, job: Job) -> list[object]:
        function, *arguments = self.arguments(job)
        if job.system == "ctakes":
            classes = os.pathsep.join(map(str, [self.ctakes_classes(), self.installed.jars / "*"]))
            program = ["java", "-XX:+UseSerialGC", "-Xmx4g", "-cp", classes, "Ctakes"]
        else:
            python = self.installed.python(job.system, *job.needs)
            program = [python, "-m", "benchmarks.speed.workers"]
        return [*program, function, self[job.sample], *arguments]

    def notes(self) -> Path:
        return self._unseen(self.sizes.notes)

    def all_notes(self) -> Path:
        """The training notes as well as the held-out ones."""
        return self._sample("all", _parts([*chain(*self._corpus.values())], self.sizes.notes))

    def some(self) -> Path:
        return self._unseen(self.sizes.part_notes)

    def few(self) -> Path:
        """For what is slow: parsers, and cTAKES's whole pipeline."""
        return self._unseen(-(-self.sizes.part_notes // 8))

    def training(self) -> Path:
        return self._seen(self.sizes.training_notes)

    def medcat_training(self) -> Path:
        return self._seen(self.sizes.medcat_training_notes)

    def warm_up(self) -> Path:
        return self._seen(self.sizes.part_notes) / "many"

    def short_warm_up(self) -> Path:
        return self._seen(-(-self.sizes.part_notes // 16)) / "many"

    def german(self) -> Path:
        letters = sorted((self.data / "grascco").glob("*.txt"))
        notes = [(path.stem, path.read_text(encoding="utf-8-sig")) for path in letters]
        return self._sample("german", _parts(notes, self.sizes.part_notes))

    def rrf(self) -> Path:
        """The common vocabulary, as a sample whose words are those of its names."""

        def build(path: Path) -> None:
            path.mkdir()
            write_rrf(common_vocabulary.concepts(self.data), path / "many")
            names = (name for each in common_vocabulary.concepts(self.data) for name in each.names)
            _save_words(path, {"many": sum(len(name.text.split()) for name in names)})

        return cached(self.work / "common-rrf", build)

    def vocabulary(self) -> Path:
        return self._ours("vocabulary", "vocabulary", "build", self.rrf() / "many")

    def umls_like(self) -> Path:
        def write(path: Path) -> None:
            run(sys.executable, "-m", "benchmarks.umls_like", self.data, self.sizes.names, path)

        rrf = cached(self.work / f"umls-like-rrf-{self.sizes.names}", write)
        return self._ours("umls-like", "vocabulary", "build", rrf)

    def disorder_model(self) -> Path:
        options = "--from", "disorders", "--vocabulary", self.vocabulary()
        return self._ours("disorders", "train", "disorders", *options)

    def mmlite_index(self) -> Path:
        return self._model("mmlite", "rrf", "run_mmlite.build")

    def medcat_pack(self) -> Path:
        key = f"rrf-training-{self.sizes.medcat_training_notes}"
        return self._model("medcat", key, "run_medcat.build_trained {medcat_training}")

    def ctakes_classes(self) -> Path:
        def build(path: Path) -> None:
            jars = self.installed.jars
            run("javac", "-proc:none", "-cp", jars / "*", "-d", path, CTAKES / "Ctakes.java")
            shutil.copy(CTAKES / "parser.piper", path)
            for jar in jars.glob("ctakes-*.jar"):  # cTAKES reads no piper file inside a jar.
                with zipfile.ZipFile(jar) as files:
                    files.extractall(path, [n for n in files.namelist() if n.endswith(".piper")])

        return cached(self.scratch / "ctakes", build)

    def ctakes_dictionary(self) -> Path:
        def write_terms(path: Path) -> None:
            with path.open("w", encoding="utf-8") as file:
                for number, (names, types) in enumerate(common_vocabulary.concepts(self.data), 1):
                    file.writelines(f"C{number:07}|{types[0]}|{name.text}\n" for name in names)

        terms = cached(self.work / "common.bsv", write_terms)
        xml = (CTAKES / "dictionary.xml").read_text().replace('"BSV"', f'"{terms}"')
        return cached(self.scratch / "dictionary.xml", lambda path: path.write_text(xml))

    def _ours(self, name: str, *command: object) -> Path:
        return cached(self.scratch / name, lambda path: run(S3CAS, *command, "-o", path))

    def _model(self, system: str, key: str, call: str) -> Path:
        def build(path: Path) -> None:
            run(*self.command(Job(system, "", "rrf", call)), path)

        return cached(self.work / f"{system}-{self.installed.version(system)}-{key}", build)

    @cached_property
    def _corpus(self) -> dict[bool, Notes]:
        return {held_out: mtsamples.notes(self.data, held_out) for held_out in (True, False)}

    def _unseen(self, count: int) -> Path:
        return self._sample("unseen", _parts(self._corpus[True], count))

    def _seen(self, count: int) -> Path:
        return self._sample("seen", {"many": _spread(self._corpus[False], count)})

    def _sample(self, name: str, parts: dict[str, Notes]) -> Path:
        return cached(self.work / f"{name}-{len(parts['many'])}", _writing(parts))


def _parts(notes: Notes, count: int) -> dict[str, Notes]:
    """`first` and `one` each stand for "one note", so they are of median length."""
    middle = len(notes) // 2
    first, one = sorted(notes, key=lambda note: len(note[1]))[middle : middle + 2]
    rest = [note for note in notes if note not in (first, one)]
    return {"first": [first], "one": [one], "many": _spread(rest, count)}


def _spread(notes: Notes, count: int) -> Notes:
    """Take notes at even steps, since the corpus is ordered by specialty."""
    count = min(count, len(notes))
    return [notes[step * len(notes) // count] for step in range(count)]


def _writing(parts: dict[str, Notes]) -> Callable[[Path], None]:
    def write(folder: Path) -> None:
        for part, notes in parts.items():
            (folder / part).mkdir(parents=True)
            for position, (note_id, text) in enumerate(notes):
                (folder / part / f"{position:04}-{note_id}.txt").write_bytes(text.encode())
        _save_words(folder, {p: sum(len(t.split()) for _, t in n) for p, n in parts.items()})

    return write


def _save_words(sample: Path, words: dict[str, int]) -> None:
    (sample / "words.json").write_text(json.dumps(words))
