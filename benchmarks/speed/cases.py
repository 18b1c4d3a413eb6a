"""The rows of the benchmark. Those of plug-ins and pipelines come from the product's own lists."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import peers
from benchmarks.speed.jobs import COMMAND, Job
from s3cas.framework.plugins import registered

NO_CASE = "NO CASE: add it to benchmarks/speed"
DEFAULT = "clinical-en"


class Part(NamedTuple):
    about: str
    cold: bool = False
    """Whether the job is the whole process, so that its start-up and its memory count."""


PARTS = {
    "pipeline": Part("The default pipeline to XMI. One note includes start-up.", cold=True),
    "sizes": Part("The same, by command, with more notes or more names.", cold=True),
    "command": Part("`s3cas run`. One note includes start-up.", cold=True),
    "python": Part("`Pipeline.pipe`, to files. One note includes start-up.", cold=True),
    "http": Part("`s3cas serve`, a note a request, client included. No peer goes through HTTP."),
    "spark": Part("A local session, to Parquet, JVM included. No peer goes through Spark."),
    "annotators": Part("Each annotator alone, on what those before it made."),
    "readers": Part("From files to CASes."),
    "writers": Part("From CASes to files."),
    "trainers": Part("From files to a saved model. The command includes start-up.", cold=True),
}


class Case(NamedTuple):
    part: str
    name: str
    ours: Job | None
    peers: tuple[Job, ...] = ()
    remark: str = ""

    @property
    def title(self) -> str:
        return f"{self.part}/{self.name}"


# Each pipeline's sample and settings.
PIPELINES = {
    DEFAULT: ("some", "concepts.vocabulary={vocabulary}"),
    "clinical-de": ("german", ""),
    "disorders": ("some", "disorders.vocabulary={vocabulary} disorders.model={disorder_model}"),
    "parse": ("few", ""),
    "metamap": ("metamap_notes", "metamap.output={metamap_notes}/output"),
    "s3-paper": ("metamap_notes", "metamap.output={metamap_notes}/output"),
    "ctakes": ("written_ctakes", ""),
    "convert": ("written_xmi", ""),
}
# The pipeline in which an annotator or a writer is timed, if not the default one.
HOMES = {
    "annotators": {
        "disorders": "disorders", "parser": "parse", "metamap": "metamap", "ctakes": "ctakes"
    },
    "formats": {"penn": "parse"},
}  # fmt: skip
# Each interface's call, what it needs, and its outputs other than XMI.
INTERFACES = {
    "command": (f"{COMMAND} run INPUT", (), sorted(registered("writer").keys() - {"xmi"})),
    "python": ("run_s3cas.pipe", (), ["html", "mappings"]),
    "http": ("run_service.post", ("uvicorn", "psutil"), ["json", "ctakes", "json-cas"]),
    "spark": ("run_spark.annotate", ("pyspark", "psutil"), ["mappings", "omop"]),
}
# Each trainer's command, function, sample and options.
TRAINERS = {
    "vocabulary": ("vocabulary build", "build_vocabulary", "rrf", ""),
    "schema": ("train schema", "train_schema", "training", "vocabulary={vocabulary}"),
    "sentences": ("train sentences", "train_sentences", "gold_tags", ""),
    **{
        f"tagger-{method}": ("train tagger", "train_tagger", "gold_tags", f"method={method}")
        for method in ("tnt", "brill", "network")
    },
    "disorders": ("train disorders", "train_disorders", "gold_mentions", ""),
    "parser": ("train parser", "train_parser", "gold_trees", "epochs=12"),
}


def all_cases() -> list[Case]:
    interfaces = (case for interface in INTERFACES for case in _interface(interface))
    return [*_default_pipeline(), *_sizes(), *interfaces, *_plugins(), *_trainers()]


def _case(part: str, name: str, ours: Job | None, rivals: peers.Peers | None) -> Case:
    if ours is None or rivals is None:
        return Case(part, name, None, remark=NO_CASE)
    if isinstance(rivals, str):
        return Case(part, name, ours, remark=rivals)
    return Case(part, name, ours, tuple(rivals))


def _through(interface: str, pipeline: str, output: str, sample: str, settings: str) -> Job:
    call, needs, _ = INTERFACES[interface]
    if interface == "command":
        call += f" -p {pipeline} --format {output} {_prefixed('--set=', settings)}"
    else:
        call += f" {pipeline} {output} {settings}"
    return Job("s3cas", "", sample, call, needs=needs)


def _default_pipeline() -> Iterator[Case]:
    _, common = PIPELINES[DEFAULT]
    for interface in ("command", "python"):
        ours = _through(interface, DEFAULT, "xmi", "notes", common)
        yield _case("pipeline", interface, ours, peers.DEFAULT_PIPELINE)
    starter = _through("command", DEFAULT, "xmi", "notes", "")
    yield _case("pipeline", "command-starter", starter, "no peer has the starter vocabulary")


def _sizes() -> Iterator[Case]:
    _, common = PIPELINES[DEFAULT]
    ours = _through("command", DEFAULT, "xmi", "all_notes", common)
    rivals = [job._replace(sample="all_notes") for job in peers.FASTEST_MODES]
    yield _case("sizes", "all-notes", ours, rivals)
    large = _through("command", DEFAULT, "xmi", "notes", "concepts.vocabulary={umls_like}")
    yield _case("sizes", "umls-like", large, "compare it with pipeline/command-starter")


def _interface(interface: str) -> Iterator[Case]:
    """Each shipped pipeline to XMI, and then each other output."""
    shipped = sorted(path.stem for path in (Path(__file__).parents[2] / "descriptors").iterdir())
    outputs = [(HOMES["formats"].get(name, DEFAULT), name) for name in INTERFACES[interface][2]]
    for pipeline, output in [*((name, "xmi") for name in shipped), *outputs]:
        name = f"{pipeline}-to-{output}"
        if interface == "spark" and pipeline in ("ctakes", "convert"):
            yield Case(interface, name, None, remark="not offered: Spark takes texts, not XMI")
        elif interface in ("http", "spark") and (pipeline, output) == (DEFAULT, "xmi"):
            ours = _through(interface, pipeline, output, "notes", PIPELINES[DEFAULT][1])
            yield _case(interface, name, ours, peers.FASTEST_MODES)
        else:
            setup = PIPELINES.get(pipeline)
            ours = setup and _through(interface, pipeline, output, *setup)
            yield _case(interface, name, ours, peers.PIPELINES.get(pipeline))


def _plugins() -> Iterator[Case]:
    for name in registered("annotator"):
        ours = _within(HOMES["annotators"].get(name, DEFAULT), f"annotator {name}")
        yield _case("annotators", name, ours, peers.ANNOTATORS.get(name))
    for name in registered("reader"):
        rivals = peers.READERS.get(name)
        ours = rivals and Job("s3cas", "", rivals[0].sample, "run_s3cas.read")
        yield _case("readers", name, ours, rivals)
    for name in registered("writer"):
        ours = _within(HOMES["formats"].get(name, DEFAULT), f"writer {name}")
        yield _case("writers", name, ours, peers.WRITERS.get(name))


def _within(pipeline: str, call: str) -> Job:
    sample, settings = PIPELINES[pipeline]
    return Job("s3cas", "", sample, f"run_s3cas.{call} {pipeline} {settings}")


def _trainers() -> Iterator[Case]:
    for name, (command, function, sample, options) in TRAINERS.items():
        calls = {
            "command": f"{COMMAND} {command} INPUT {_prefixed('--', options)}",
            "python": f"run_s3cas.train {function} {options}",
        }
        for interface, call in calls.items():
            ours = Job("s3cas", "", sample, call)
            yield _case("trainers", f"{name}-{interface}", ours, peers.TRAINERS[name])


def _prefixed(prefix: str, words: str) -> str:
    return " ".join(prefix + word for word in words.split())
