"""Damaged files give a result or an S3casError with a cause, and no message quotes a note."""

import gzip
import json
import os
import random
import re
import shutil

import metamap_files as mm
import pytest
from conftest import ROOT
from support import pipeline_of, write

import s3cas
from s3cas.framework.errors import explain
from s3cas.framework.store import MANIFEST

ROUNDS = int(os.environ.get("S3CAS_FUZZ_ROUNDS", 30))
NAME = "Zebediah"
NOTE = f"{NAME} has a cold 🙂.\r\nPlan: no fever."
OUTPUT = mm.document(f"{NAME} |has |a {{cold}}. #No {{!fever}}, |{{chest~wall~pain}}.")
TAGGED = [(NAME, "NNP"), ("has", "VBZ"), ("gout", "NN"), (".", ".")]

INPUTS = {
    "a.txt": NOTE,
    "a.txt.gz": gzip.compress(NOTE.encode(), mtime=0),
    "wide.txt": NOTE.encode("utf-16"),
    "a.csv": f'id,type,text\r\n1,ward,"{NOTE}"\r\n2,clinic,gout\r\n',
    "a.tsv": "note_id\tline\ttext\n1\t2\tfever\n1\t1\tHas no\n2\t1\tgout\n",
    "a.jsonl": json.dumps({"id": 1, "text": NOTE, "more": [1.5]}) + '\n{"id": 2, "text": "gout"}\n',
    "new.xml": mm.as_xml(OUTPUT),
    "old.xml": mm.as_old_xml(OUTPUT),
    "full.json": mm.as_json(OUTPUT),
    "lite.json": mm.as_lite_json(OUTPUT),
    "a.mmi": mm.as_mmi(OUTPUT),
    "a.conll": f"-DOCSTART- (1)\n{NAME} O\nchest B-T184\npain I-T184\n\ngout B-T047\n",
    "a.conllu": "# newdoc id = 1\n1-2\tim\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + "".join(f"{n}\t{w}\t_\tX\t{t}\t_\t0\t_\t_\t_\n" for n, (w, t) in enumerate(TAGGED, 1)),
    "a.vrt": '<text id="1">\n<s>\n' + "".join(f"{w}\t{t}\n" for w, t in TAGGED) + "</s>\n</text>\n",
    "a.pos": (" ".join(map("_".join, TAGGED)) + "\n") * 2,
    "a.mrg": f"( (S (NP (NNP {NAME}))\n (VP (VBZ has) (NP (-NONE- *) (NN gout)))\n (. .)))\n" * 2,
    "a.pubtator": f"1|t|{NAME}.\n1|a|Has gout.\n1\t14\t18\tgout\tT047\tD006073\n\n",
}
SOURCES = {
    "a.csv": 'id,name,types,cui\nA,cold,dsyn,C0009443\nA,"Cold, common",T047,\nB,cold,npop,\n',
    "a.obo": '[Term]\nid: DOID:1\nname: gout ! a remark\nsynonym: "podagra" EXACT []\n'
    "xref: UMLS:C0018099\n\n[Term]\nid: X:2\nname: cold\nis_obsolete: true\n",
    "a.xml": "<DescriptorRecordSet>\n<DescriptorRecord>\n<DescriptorUI>D1</DescriptorUI>\n"
    "<DescriptorName><String>Gout</String></DescriptorName>\n"
    "<TreeNumberList><TreeNumber>C05.550</TreeNumber></TreeNumberList>\n"
    "</DescriptorRecord>\n</DescriptorRecordSet>\n",
    "MRCONSO.RRF": "C0018099|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Gout|0|N||\n"
    "C0018099|ENG|S|L2|PF|S2|Y|A2||||MSH|ET|D1|Podagra|0|N||\n"
    "C0009443|ENG|P|L3|PF|S3|Y|A3||||MSH|MH|D2|Cold|0|N||\n",
    "MRSTY.RRF": "C0009443|T047|B2|Disease|AT1||\nC0018099|T047|B2|Disease|AT2||\n",
}
DESCRIPTOR = """name: ours
language: en
annotators:
  - sections: {ruleset: none, rules: ./headings.txt}
  - assertion:
      ruleset: none
"""


def mutations(content):
    """Copies with one or two slips each, among the bytes, the words or the lines."""
    content = content if isinstance(content, bytes) else content.encode()
    chance = random.Random(0)
    for _ in range(ROUNDS):
        damaged = content
        for _ in range(chance.choice((1, 1, 2))):
            parts = re.findall(chance.choice((rb"(?s).", rb"\w+|\W", rb".*\n|.+")), damaged)
            if parts:
                here, there = (chance.randrange(len(parts)) for _ in range(2))
                slip = chance.choice(("truncate", "delete", "duplicate", "swap", "swap"))
                if slip == "swap":
                    parts[here], parts[there] = parts[there], parts[here]
                elif slip == "truncate":
                    del parts[here:]
                else:
                    parts[here : here + 1] = [parts[here]] * 2 if slip == "duplicate" else []
                damaged = b"".join(parts)
        yield damaged


def survives(path, variants, use):
    """Call `use` with each variant at `path`. The file as it stands must cause no error."""
    use()
    faults = {}
    for variant in variants:
        write(path, variant)
        try:
            use()
        except s3cas.S3casError as error:
            message = str(error)
            if not message or NAME in message or re.search(r"unexpected \w+ at \w+\.py", message):
                faults[message] = variant
        except Exception as error:
            faults[explain(error)] = variant
    assert not faults


def annotating(path, pipeline):
    def use():
        errors = []
        for cas in pipeline.pipe(s3cas.read(path), on_error=errors.append):
            s3cas.to_xmi(cas), s3cas.mapping_rows(cas)
        if errors:
            raise s3cas.S3casError("\n".join(map(str, errors)))

    return use


@pytest.mark.parametrize("name", INPUTS)
def test_inputs(name, tmp_path, pipeline):
    path = write(tmp_path / name, INPUTS[name])
    if path.suffix in (".xml", ".json", ".mmi"):
        pipeline = s3cas.load("metamap")
    survives(path, mutations(INPUTS[name]), annotating(path, pipeline))


@pytest.mark.parametrize("format", ["xmi", "json"])
def test_annotated_inputs(format, tmp_path, pipeline):
    s3cas.run(write(tmp_path / "a.txt", NOTE), tmp_path / "out", pipeline, format=format)
    path = tmp_path / "out" / f"a.{format}"
    going_on = pipeline_of(tmp_path, "features, s3, assertion")
    survives(path, mutations(path.read_bytes()), annotating(path, going_on))


def test_ehost_annotations(tmp_path, pipeline):
    s3cas.run(write(tmp_path / "a.txt", NOTE), tmp_path / "out", pipeline, format="ehost")
    [path] = (tmp_path / "out").rglob("*.knowtator.xml")
    use = annotating(path.parent.parent / "corpus", pipeline)
    survives(path, mutations(path.read_bytes()), use)


@pytest.mark.parametrize("name", SOURCES)
def test_vocabulary_sources(name, tmp_path):
    paths = {each: write(tmp_path / each, content) for each, content in SOURCES.items()}

    def use():
        shutil.rmtree(tmp_path / "built", ignore_errors=True)
        built = s3cas.build_vocabulary([paths[name]], tmp_path / "built")
        built.find("Has gout and a cold."), list(built.concepts())

    survives(paths[name], mutations(SOURCES[name]), use)


def test_descriptors(tmp_path):
    write(tmp_path / "headings.txt", "[plan]\nplan")
    path = write(tmp_path / "ours.yaml", DESCRIPTOR)
    survives(path, mutations(DESCRIPTOR), lambda: s3cas.load(path))


@pytest.mark.parametrize(
    ("setting", "content"),
    [
        ("sections.rules", "[wounds]\nwound {care,check} | * dressings\n\n[plan]\nplan\n!plan\n"),
        ("assertion.rules", "[negated before]\nno | n{o,i}x\n!nix\n[family sections]\nplan\n"),
        ("tagger.lexicon", "# ours\ncold\tJJ NN\nb.i.d.\tRB\n"),
    ],
)
def test_rule_files(setting, content, tmp_path, models):
    path = write(tmp_path / "rules.txt", content)
    settings = {"sections.ruleset": "none", "assertion.ruleset": "none", setting: path}
    settings["tagger.model"] = models / "tnt"
    survives(path, mutations(content), lambda: s3cas.load(settings=settings)(NOTE))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp("models"), ROOT / "examples"
    s3cas.build_vocabulary([write(folder / "a.csv", SOURCES["a.csv"])], folder / "vocabulary")
    s3cas.train_schema(examples / "notes", folder / "schema")
    s3cas.train_tagger(examples / "tagged", folder / "tnt")
    shutil.copytree(s3cas.load().models["model"].folder.with_name("sentences-en"), folder / "svm")
    return folder


def without_each_value(value):
    """Copies of parsed JSON with one value left out, or of another type. Of many, the first few."""
    yield from (None, "x")
    if isinstance(value, list):
        yield value[1:]
    for key in list(value)[: 1 if len(value) > 12 else None] if isinstance(value, dict) else ():
        yield {name: each for name, each in value.items() if name != key}
        if key != "arrays":
            yield from (value | {key: each} for each in without_each_value(value[key]))
        else:
            first = next(iter(value[key]))
            for each in without_each_value(value[key][first]):
                yield value | {key: value[key] | {first: each}}


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("concepts.vocabulary", "vocabulary"),
        ("s3.schema", "schema"),
        ("tagger.model", "tnt"),
        ("sentences.model", "svm"),
    ],
)
def test_manifests(setting, name, tmp_path, models):
    folder = shutil.copytree(models / name, tmp_path / name)
    content = (folder / MANIFEST).read_text()
    variants = [*mutations(content), *map(json.dumps, without_each_value(json.loads(content)))]
    annotators = "sentences, tagger" if name == "tnt" else "sentences, concepts, features, s3"

    def use():
        pipeline_of(tmp_path, annotators, settings={setting: folder})(NOTE)

    survives(folder / MANIFEST, variants, use)
