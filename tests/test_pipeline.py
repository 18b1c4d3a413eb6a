"""Descriptors, the annotator contract, reruns and plug-ins."""

import os

import pytest
from conftest import ROOT
from support import covered, pipeline_of, write

import s3cas
from s3cas import S3casError
from s3cas.framework import reference

NOTE = (ROOT / "examples" / "notes" / "neurology.txt").read_text()


@pytest.mark.parametrize(
    ("descriptor", "message"),
    [
        ("annotators: [sentence]", "unknown annotator 'sentence'. Did you mean 'sentences'"),
        ("annotator: [sentences]", "unknown key 'annotator'"),
        ("annotators: [s3: {treshold: 1}]", "s3: unknown parameter 'treshold'. Did you mean"),
        ("annotators: [s3: {rule: best}]", "rule must be model or paper, not 'best'"),
        ("annotators: [s3: {level: true}]", "level must be a whole number"),
        ("annotators: [concepts, sentences]", "must come after 'sentences'"),
        ("annotators: [sentences, sentences]", "listed twice"),
        ("annotators:\n- s3:\n  level: 1", "indent parameters further"),
        ("annotators: [s3: {level: 1, level: 2}]", "given twice"),
        ("annotators: [sentences\nname: x", "not valid YAML at line 2"),
        ("annotators: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "a YAML mapping"),
        ("language: fi\nannotators: [sentences, concepts]", "is shipped for language 'fi'"),
    ],
)
def test_a_bad_descriptor_is_refused(tmp_path, descriptor, message):
    with pytest.raises(S3casError, match=message):
        s3cas.load(write(tmp_path / "p.yaml", descriptor))


def test_paths_are_relative_to_the_descriptor_and_settings_outrank_it(tmp_path, caplog):
    table = write(tmp_path / "t.csv", "id,name,types\nX,zorp,sosy")
    s3cas.build_vocabulary([table], tmp_path / "site" / "mine")
    text = "annotators: [sentences, concepts: {vocabulary: mine}, features, s3: {level: 0}]"
    pipeline = s3cas.load(write(tmp_path / "site" / "p.yaml", text), settings={"s3.level": 1})
    assert [covered(cas, "Mapping") for cas in pipeline.pipe(["zorp, asthma"] * 2)] == [
        ["zorp"]
    ] * 2
    assert pipeline.annotators["s3"].level == 1
    assert caplog.text.count("was trained with the vocabulary starter") == 1


def test_a_need_that_nobody_meets_is_refused_up_front(command, tmp_path):
    write(tmp_path / "p.yaml", "annotators: [sentences, features]")
    write(tmp_path / "a.txt", NOTE)
    done = command("run", "a.txt", "-o", "out", "-p", "p.yaml", status=2)
    assert "'features' needs Candidate" in done.stderr and not (tmp_path / "out").exists()


def test_a_pipeline_can_stop_at_xmi_and_go_on(tmp_path, pipeline):
    write(tmp_path / "0" / "a.txt", NOTE + "🙂 rash")
    write(tmp_path / "0" / "b.txt", "Is it so?")
    names = list(pipeline.annotators)
    for step, name in enumerate(names):
        partial = pipeline_of(tmp_path, name)
        assert not s3cas.run(tmp_path / str(step), tmp_path / str(step + 1), partial).failures
    stepwise = [
        s3cas.mapping_rows(each.to_cas()) for each in s3cas.read(tmp_path / str(len(names)))
    ]
    assert stepwise == list(map(s3cas.mapping_rows, pipeline.pipe(s3cas.read(tmp_path / "0"))))
    assert stepwise[0]


def test_a_rerun_replaces_its_own_and_drops_what_was_derived(tmp_path, pipeline):
    cas = pipeline(NOTE)
    before = len(cas.select_all_annotations()), s3cas.mapping_rows(cas)
    assert (len(pipeline(cas).select_all_annotations()), s3cas.mapping_rows(cas)) == before
    pipeline_of(tmp_path, "concepts")(cas)
    assert covered(cas, "Token") and covered(cas, "Candidate")
    assert not any(covered(cas, name) for name in ("Term", "Mapping", "Pattern"))
    assert "s3" not in cas.select("Metadata")[0].annotators.elements
    with pytest.raises(S3casError, match="'s3' needs Term"):
        pipeline_of(tmp_path, "s3")(cas)


def test_a_reviewed_mapping_stands_alone(pipeline):
    cas = pipeline("chest pain and asthma")
    s3cas.annotate(cas, "Mapping", [6], [10], conceptId=["mine"], method=["reviewed"])
    rows = [row for row in s3cas.mapping_rows(pipeline(cas)) if not row["nested"]]
    assert [(row["text"], row["concept_id"] == "mine") for row in rows] == [
        ("pain", True),
        ("asthma", False),
    ]


def test_pipe_can_pass_over_bad_documents(tmp_path, pipeline):
    write(tmp_path / "a.txt", b"\x81")
    write(tmp_path / "b.txt", "gout")
    errors = []
    [cas] = pipeline.pipe(s3cas.read(tmp_path), on_error=errors.append)
    assert covered(cas, "Mapping") == ["gout"] and "a.txt" in str(errors[0])
    with pytest.raises(S3casError, match="a.txt"):
        list(pipeline.pipe(s3cas.read(tmp_path)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda pipeline: pipeline(s3cas.Document(None)), "NoneType, not a string"),
        (lambda pipeline: s3cas.select(pipeline(""), "Mappings"), "Did you mean 'Mapping'"),
        (lambda _: s3cas.read(".", textcolumn="a"), "Did you mean 'text_column'"),
        (lambda _: s3cas.read(NOTE), "^an input is no path; give a text to a pipeline instead$"),
    ],
)
def test_slips_in_python_are_named(pipeline, call, message):
    with pytest.raises(S3casError, match=message):
        call(pipeline)


def test_pipe_takes_one_text_as_one_note(pipeline):
    assert [cas.sofa_string for cas in pipeline.pipe("Has gout.")] == ["Has gout."]


PLUGIN = """
import os
from dataclasses import dataclass
from pathlib import Path
import s3cas

@dataclass
class Shout(s3cas.Annotator):
    "Marks long tokens."
    reads, writes = ("Token",), ("org.site.Long",)
    typesystem = Path(__file__).with_name("types.xml")
    length: int = s3cas.parameter(4, "The least length.")

    def process(self, cas):
        if "crash" in cas.sofa_string:
            os._exit(1)
        if "secret" in cas.sofa_string:
            raise KeyError(cas.sofa_string)
        long = [t for t in s3cas.select(cas, "Token") if t.end - t.begin >= self.length]
        s3cas.annotate(cas, "org.site.Long", [t.begin for t in long], [t.end for t in long])

class Lines(s3cas.Reader):
    suffixes = (".lines",)
    def read(self, path):
        for number, line in enumerate(path.read_text().splitlines()):
            yield s3cas.Document(line, id=str(number), origin=f"note {number}")

class Counts(s3cas.Writer):
    @staticmethod
    def render(cas, name):
        return len(cas.select("org.site.Long"))

    def write(self, document, rendered):
        (self.folder / document.name).write_text(str(rendered))
"""


@pytest.fixture
def site(tmp_path):
    """The environment of a process in which another package's plug-ins are installed."""
    folder = tmp_path / "site"
    write(folder / "ours.py", PLUGIN)
    write(
        folder / "types.xml",
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>'
        "<typeDescription><name>org.site.Long</name><supertypeName>uima.tcas.Annotation"
        "</supertypeName></typeDescription></types></typeSystemDescription>",
    )
    write(folder / "ours-1.dist-info" / "METADATA", "Name: ours\nVersion: 1\n")
    write(
        folder / "ours-1.dist-info" / "entry_points.txt",
        "[s3cas.annotators]\nshout = ours:Shout\n[s3cas.readers]\nlines = ours:Lines\n"
        "[s3cas.writers]\ncounts = ours:Counts\n",
    )
    write(tmp_path / "p.yaml", "annotators: [sentences, shout: {length: 5}]")
    return os.environ | {"PYTHONPATH": str(folder)}


def test_plug_ins(command, tmp_path, site):
    write(tmp_path / "a.lines", "a severe rash\nsecret")
    assert "`length` (a whole number; default 4)" in command("describe", "shout", env=site).stdout
    for format in ("counts", "xmi"):
        arguments = ("run", "a.lines", "-o", format, "-p", "p.yaml", "--format", format)
        errors = command(*arguments, env=site, status=1).stderr
        assert "note 1: unexpected KeyError at ours.py" in errors and "secret" not in errors
    assert (tmp_path / "counts" / "0").read_text() == "1"
    [document] = s3cas.read(tmp_path / "xmi")
    assert covered(document.to_cas(), "org.site.Long") == ["severe"]


def test_a_dying_worker_costs_only_its_document(command, tmp_path, site):
    write(tmp_path / "a.lines", "\n".join("crash" if n == 40 else "rash" for n in range(300)))
    done = command("run", "a.lines", "-o", "out", "-p", "p.yaml", "-j", 2, env=site, status=1)
    assert "note 40: its worker died" in done.stderr
    assert len(list((tmp_path / "out").glob("*.xmi"))) == 299


def test_the_reference_page_is_what_describe_prints():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert page.endswith(reference.everything() + "\n"), "paste in the output of `s3cas describe`"
