"""s3cas through its Python interface."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import s3cas
from benchmarks.speed.workers.stopwatch import Work, assigned, new_folder, timed
from s3cas.framework.descriptor import read_descriptor
from s3cas.framework.plugins import plugin

OUTPUTS = {
    "xmi": lambda cas: s3cas.to_xmi(cas),
    "html": lambda cas: s3cas.to_html(cas).encode(),
    "mappings": lambda cas: json.dumps(s3cas.mapping_rows(cas)).encode(),
}


def pipe(name: str, output: str, *settings: str) -> Work:
    pipeline = s3cas.load(name, settings=assigned(settings))

    @timed()
    def work(folder: Path) -> int:
        out, mappings = new_folder(), 0
        for number, cas in enumerate(pipeline.pipe(s3cas.read(folder))):
            content = OUTPUTS[output](cas)
            (out / str(number)).write_bytes(content)
            mappings += content.count(b":Mapping ")
        return mappings

    return work


def annotator(name: str, home: str, *settings: str) -> Work:
    descriptor = read_descriptor(home, assigned(settings))
    steps = list(descriptor.annotators.items())[: list(descriptor.annotators).index(name) + 1]
    pipeline = s3cas.Pipeline(replace(descriptor, annotators=dict(steps)))
    last = pipeline.annotators[name]
    last.process_all = timed()(last.process_all)

    def work(folder: Path) -> None:
        for _ in pipeline.pipe(s3cas.read(folder)):
            pass

    return work


def read() -> Work:
    @timed()
    def work(folder: Path) -> None:
        for document in s3cas.read(folder):
            document.to_cas()

    return work


def writer(name: str, home: str, *settings: str) -> Work:
    pipeline, kind = s3cas.load(home, settings=assigned(settings)), plugin("writer", name)
    kind.render = staticmethod(timed()(kind.render))
    kind.write, kind.close = timed()(kind.write), timed()(kind.close)

    def work(folder: Path) -> None:
        if failures := s3cas.run(folder, new_folder(), pipeline, format=name).failures:
            sys.exit(failures[0])

    return work


def train(function: str, *settings: str) -> Work:
    options = {name: int(v) if v.isdecimal() else v for name, v in assigned(settings).items()}
    trainer = timed()(getattr(s3cas, function))

    def work(folder: Path) -> None:
        gold = [(folder, 1)] if function == "train_parser" else folder  # Each has a weight.
        if failures := getattr(trainer(gold, new_folder() / "m", **options), "failures", None):
            sys.exit(failures[0])

    return work
