"""Putting pipelines together in Python and in descriptors, with annotators of one's own."""

import pickle
from dataclasses import dataclass

import pytest
from support import covered, pipeline_of, read_csv, write

import s3cas
from s3cas.framework.cas import metadata

WARD_TYPES = """<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>
<typeDescription><name>org.example.Ward</name><supertypeName>s3cas.type.Mention</supertypeName>
</typeDescription></types></typeSystemDescription>"""

SITE_MODULE = """
from dataclasses import dataclass
import s3cas

@dataclass
class Rename(s3cas.Annotator):
    reads = ("Mention",)
    to: str = s3cas.parameter("x", "The new name.")

    def process(self, cas):
        mentions = s3cas.layer(cas, "Mention")
        mentions["name"] = [self.to] * len(mentions)
"""


@dataclass
class Marks(s3cas.Annotator):
    """Adds a Mapping for one word."""

    reads = ("Mapping",)
    word: str = s3cas.parameter("7W", "The word.")

    def process(self, cas):
        if "boom" in cas.sofa_string:
            raise s3cas.S3casError("refused")
        if (begin := cas.sofa_string.find(self.word)) >= 0:
            s3cas.annotate(cas, "Mapping", [begin], [begin + len(self.word)], conceptId=["SITE:1"])


def steps(pipeline):
    return list(pipeline.annotators)


def test_add_gives_a_new_pipeline_and_leaves_the_old(pipeline):
    extended = pipeline.add(Marks(), before="assertion")
    assert steps(extended)[steps(extended).index("assertion") - 1] == "Marks"
    assert "Marks" not in steps(pipeline)
    rows = s3cas.mapping_rows(extended("No fever or 7W."))
    assert [(row["text"], row["negated"]) for row in rows] == [("fever", True), ("7W", True)]
    assert steps(pipeline.add(Marks(), after="s3")) == steps(extended)
    assert steps(pipeline.add(Marks()))[-1] == "Marks"


def test_one_annotator_twice_under_two_names(pipeline):
    once = pipeline.add(Marks())
    with pytest.raises(s3cas.S3casError, match="has a step 'Marks' already; give this one a name="):
        once.add(Marks(word="8E"))
    cas = once.add(Marks(word="8E"), name="east")("Fever on 7W, then 8E.")
    assert covered(cas, "Mapping") == ["Fever", "7W", "8E"]
    assert metadata(cas).annotators.elements[-2:] == ["Marks", "east"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"before": "asertion"}, "unknown step 'asertion'. Did you mean 'assertion'"),
        ({"before": "s3", "after": "s3"}, "before= or after=, not both"),
        ({"before": "s3"}, "'Marks' needs Mapping, so it must come after 's3'"),
    ],
)
def test_a_wrong_place_is_refused(pipeline, arguments, message):
    with pytest.raises(s3cas.S3casError, match=message):
        pipeline.add(Marks(), **arguments)


def test_an_added_annotator_reaches_workers(pipeline, tmp_path):
    extended = pipeline.add(Marks(word="8E")).add(s3cas.Assertion(), name="again")
    assert covered(pickle.loads(pickle.dumps(extended))("Fever on 8E."), "Mapping")[-1] == "8E"
    for number in range(3):
        write(tmp_path / f"notes/{number}.txt", "Fever on 8E.")
    s3cas.run(tmp_path / "notes", tmp_path / "out", extended, format="csv", jobs=2)
    assert [row["text"] for row in read_csv(tmp_path / "out/mappings.csv")] == ["Fever", "8E"] * 3


def test_shipped_annotators_are_built_and_run_directly(pipeline):
    text = "No fever. Takes Lasix for MS."
    cas = s3cas.Document(text).to_cas()
    for name in ("Sentences", "Sections", "PartsOfSpeech", "Concepts", "Features", "S3"):
        getattr(s3cas, name)().process(cas)
    s3cas.Assertion().process(cas)
    wanted = ("text", "name", "confidence", "negated")
    direct, piped = (s3cas.mapping_rows(each) for each in (cas, pipeline(text)))
    assert [[row[k] for k in wanted] for row in direct] == [[r[k] for k in wanted] for r in piped]


def test_parameters_are_checked_when_an_annotator_is_built():
    with pytest.raises(s3cas.S3casError, match="threshold must be a number from 0 to 1, not 5"):
        s3cas.S3(threshold=5)
    with pytest.raises(s3cas.S3casError, match="word must be text, not 7"):
        Marks(word=7)
    assert s3cas.Concepts(vocabulary="starter").vocabulary == s3cas.Concepts().vocabulary


def test_an_added_annotator_takes_the_defaults_of_the_pipelines_language(tmp_path):
    german = s3cas.load(write(tmp_path / "de.yaml", "{language: de, annotators: [sentences]}"))
    assert german.add(s3cas.PartsOfSpeech()).annotators["tagger"].model.name == "tagger-de"


def test_a_descriptor_names_a_class_beside_it_twice(tmp_path, command):
    write(tmp_path / "site/renaming.py", SITE_MODULE)
    write(
        tmp_path / "site/p.yaml",
        "annotators: [sentences, concepts, features, s3, 'renaming:Rename',\n"
        "  {'renaming:Rename': {name: second, to: y}}]",
    )
    write(tmp_path / "a.txt", "Fever.")
    run = ("run", "a.txt", "-p", "site/p.yaml", "--format", "csv", "-j", 2)
    command(*run, "-o", "out")
    command(*run, "-o", "set", "--set", "second.to=z")
    names = [read_csv(tmp_path / each / "mappings.csv")[0]["name"] for each in ("out", "set")]
    assert names == ["y", "z"]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("'no_such_module:Rules'", "cannot be loaded: No module named 'no_such_module'"),
        ("'json:loads'", "is not a subclass of s3cas.Annotator"),
    ],
)
def test_a_wrong_class_is_refused(tmp_path, kind, message):
    with pytest.raises(s3cas.S3casError, match=message):
        pipeline_of(tmp_path, kind)


def test_a_subtype_of_mention_is_assessed_and_exported(tmp_path):
    @dataclass
    class Wards(s3cas.Annotator):
        writes = ("org.example.Ward",)
        typesystem = write(tmp_path / "types.xml", WARD_TYPES)

        def process(self, cas):
            s3cas.add_layer(cas, "org.example.Ward", [3], [5], conceptId=["SITE:7"])

    beside_mappings = s3cas.load().add(Wards(), before="assertion")
    alone = pipeline_of(tmp_path, "sentences").add(Wards()).add("assertion")
    for pipeline in (beside_mappings, alone):
        cas = pipeline(pipeline("No 7W or fever."))  # A second run must replace, not add.
        ward = [row for row in s3cas.mapping_rows(cas) if row["concept_id"] == "SITE:7"]
        assert [(row["text"], row["negated"]) for row in ward] == [("7W", True)]


def test_a_neighbours_failure_does_not_annotate_a_cas_twice(pipeline, tmp_path):
    adding = s3cas.load("convert").add(Marks())
    batch = [pipeline(text) for text in ("Fever on 7W.", "Fever, boom.", "Cough on 7W.")]
    errors = []
    results = list(adding.pipe(batch, on_error=errors.append))
    assert [covered(cas, "Mapping") for cas in results] == [["Fever", "7W"], ["Cough", "7W"]]
    assert [str(error) for error in errors] == ["document 2: refused"]
