"""Damaged files give a result or an S3casError with a cause, and no message quotes a note."""

import gzip
import io
import json
import os
import random
import re
import shutil
import zipfile
from datetime import datetime

import metamap_files as mm
import pytest
from conftest import ROOT
from review_tools import Inception
from stored import ANNOTATORS, FORMATS, unpacked
from support import pipeline_of, write
from test_disorder_formats import LAYOUTS, lay_out
from test_omop import CONCEPTS, athena

import s3cas
from s3cas.assertion.gold import with_kit
from s3cas.framework.errors import explain
from s3cas.framework.running.runner import Summary
from s3cas.framework.store import MANIFEST
from s3cas.framework.typesystem import typesystem
from s3cas.segmentation.gold import read_gold
from s3cas.writers.athena import Athena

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
TYPES = """<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>
<typeDescription><name>org.site.Dose</name><supertypeName>uima.tcas.Annotation</supertypeName>
<features><featureDescription><name>units</name><rangeTypeName>uima.cas.FSArray</rangeTypeName>
<elementType>org.site.Dose</elementType></featureDescription></features>
</typeDescription></types></typeSystemDescription>"""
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


def flips(content):
    """Copies with a few bytes overwritten or the end lost, which is how binary files break."""
    chance = random.Random(0)
    for _ in range(ROUNDS):
        damaged = bytearray(content)
        for _ in range(chance.choice((1, 1, 3))):
            damaged[chance.randrange(len(damaged))] = chance.choice((0, 255, chance.randrange(256)))
        yield bytes(damaged[: chance.randrange(len(damaged))] if chance.random() < 0.2 else damaged)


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


@pytest.mark.parametrize("name", [name for name in INPUTS if isinstance(INPUTS[name], str)])
def test_a_byte_order_mark_or_gzip_changes_nothing(name, tmp_path):
    def read(name, content):
        return [s3cas.to_xmi(each.to_cas()) for each in s3cas.read(write(tmp_path / name, content))]

    text = INPUTS[name]
    plain = read(name, text)
    assert plain and read(f"{name}.gz", gzip.compress(text.encode())) == plain
    assert read(name, text.encode("utf-8-sig")) == read(name, text.encode("utf-16")) == plain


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


@pytest.mark.parametrize("layout", LAYOUTS)
def test_standoff_labels(layout, tmp_path, pipeline):
    _, path = lay_out(tmp_path / "in", LAYOUTS[layout])
    survives(path, mutations(path.read_bytes()), annotating(tmp_path / "in", pipeline))


def test_type_systems(tmp_path):
    path = write(tmp_path / "TypeSystem.xml", TYPES)
    note = write(tmp_path / "a.xmi", (FORMATS / "1" / "note.xmi").read_bytes())

    def use():
        typesystem.cache_clear()
        s3cas.to_xmi(next(iter(s3cas.read(note))).to_cas())

    survives(path, mutations(TYPES), use)


def test_parquet(tmp_path, pipeline):
    pyarrow, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    path, seen = tmp_path / "a.parquet", [datetime(2024, 3, 2), None]
    parquet.write_table(pyarrow.table({"id": [1, 2], "text": [NOTE, "gout"], "seen": seen}), path)
    survives(path, flips(path.read_bytes()), annotating(path, pipeline))


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz"])
def test_archives(name, tmp_path, pipeline):
    content = gzip.decompress((FORMATS / "1" / "documents.tar.gz").read_bytes())
    path = write(tmp_path / name, content if name == "a.tar" else gzip.compress(content, mtime=0))
    survives(path, flips(path.read_bytes()), annotating(path, pipeline))


def test_no_member_is_lost_without_a_word(tmp_path):
    member = gzip.decompress((FORMATS / "1" / "documents.tar.gz").read_bytes())[: -2 * 512]
    for rest in (b"", member[:100], b"?" + member[1:] + bytes(2 * 512)):
        whole, lost = s3cas.read(write(tmp_path / "a.tar", member + rest))
        assert whole.name == "visit" and "damaged or cut short" in lost.problem


def test_inception_exports(tmp_path, pipeline):
    s3cas.run(write(tmp_path / "a.txt", NOTE), tmp_path / "out", pipeline, format="inception")
    with zipfile.ZipFile(Inception(tmp_path / "out", "a").save()) as archive:
        xmi = archive.read("out.xmi")

    def zipped(content):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("TypeSystem.xml"), "")
            archive.writestr(zipfile.ZipInfo("ana.xmi"), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    path = write(tmp_path / "a.zip", zipped(xmi))
    survives(path, [*flips(zipped(xmi)), *map(zipped, mutations(xmi))], annotating(path, pipeline))


@pytest.mark.parametrize("name", ["periods/periods.tsv", "negations.tsv"])
def test_gold_tables(name, tmp_path):
    path = shutil.copytree(ROOT / "examples", tmp_path / "examples") / name

    def use():
        if name == "negations.tsv":
            failures = [each.problem for each in with_kit(s3cas.read(path)) if not each.text]
        else:
            read_gold(s3cas.read(path), summary := Summary(), 1, False)
            failures = summary.failures
        if failures:
            raise s3cas.S3casError("\n".join(failures))

    survives(path, mutations(path.read_bytes()), use)


@pytest.mark.parametrize("name", ["CONCEPT.csv", "CONCEPT_RELATIONSHIP.csv"])
def test_athena_tables(name, tmp_path):
    path = athena(tmp_path) / name
    rows = [line.split("|") for line in CONCEPTS.splitlines()]
    scheme, code = map(rows[0].index, ("vocabulary_id", "concept_code"))
    wanted = [(row[scheme], row[code], "", "") for row in rows[1:]]
    survives(path, mutations(path.read_bytes()), lambda: Athena(tmp_path).resolve(wanted))


def test_athena_tables_as_a_data_frame_saves_them(tmp_path, caplog):
    write(
        tmp_path / "CONCEPT.csv",
        "concept_id,vocabulary_id,concept_code,standard_concept\n7.0, MeSH, D1,",
    )
    header = "concept_id_1,concept_id_2,relationship_id,invalid_reason"
    write(tmp_path / "CONCEPT_RELATIONSHIP.csv", f"{header}\n7.0,8.0, Maps to,\n7,4E+07,Maps to,")
    assert list(Athena(tmp_path).resolve([("MSH", "D1", "", "")]).values()) == [(7, (8,))]
    assert "'4E+07' is no concept id" in caplog.text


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
def test_rule_files(setting, content, tmp_path):
    path = write(tmp_path / "rules.txt", content)
    settings = {"sections.ruleset": "none", "assertion.ruleset": "none", setting: path}
    settings["tagger.model"] = FORMATS / "1" / "tagger-tnt"
    survives(path, mutations(content), lambda: s3cas.load(settings=settings)(NOTE))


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


@pytest.mark.parametrize("kind", ANNOTATORS)
def test_manifests(kind, tmp_path):
    folder = unpacked(tmp_path)
    content = (folder / kind / MANIFEST).read_text()
    variants = [*mutations(content), *map(json.dumps, without_each_value(json.loads(content)))]
    if ROUNDS < 100:  # Each loads a pipeline, so a quick run takes a sample.
        variants = variants[::3]
    survives(folder / kind / MANIFEST, variants, lambda: s3cas.load(folder / f"{kind}.yaml")(NOTE))


@pytest.mark.parametrize("kind", ["tagger-tnt", "disorders"])
def test_a_changed_array_is_refused_or_changes_nothing(kind, tmp_path):
    folder = unpacked(tmp_path)
    path = max((folder / kind).glob("*.np?"), key=lambda path: path.stat().st_size)
    results = set()

    def use():
        results.add(s3cas.to_xmi(s3cas.load(folder / f"{kind}.yaml")("She has gout and a fever.")))

    survives(path, flips(path.read_bytes()), use)
    assert len(results) == 1


def test_review_records(tmp_path):
    path = unpacked(tmp_path) / "review" / "review.json"
    content = path.read_text()
    variants = [*mutations(content), *map(json.dumps, without_each_value(json.loads(content)))]

    def use():
        s3cas.review_agreement(path.parent), s3cas.write_gold(path.parent, tmp_path / "gold")

    survives(path, variants, use)
