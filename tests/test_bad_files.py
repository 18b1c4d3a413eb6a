"""Broken models, XML with entities, and files that are not text, through the installed command."""

import json
import shutil
import zipfile

import metamap_files as mm
import pytest
from stored import ANNOTATORS, FORMATS, unpacked
from support import write

import s3cas

SECRET = "Zebediah"
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def truncate(path):
    write(path, path.read_bytes()[:-5])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 if path.suffix == ".npz" else -1] ^= 1
    write(path, bytes(content))


def from_the_future(path):
    write(path, json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))


@pytest.mark.parametrize("kind", ANNOTATORS)
def test_a_truncated_damaged_or_newer_model_is_refused(command, tmp_path, kind):
    stored = unpacked(tmp_path)
    model, descriptor = stored / kind, stored / f"{kind}.yaml"
    if kind == "vocabulary":  # The stored one is older than the checksums.
        s3cas.build_vocabulary([FORMATS / "1" / kind], model)
    largest = max(model.glob("*.np?"), key=lambda path: path.stat().st_size)
    for path, damage, message in [
        (largest, truncate, "is damaged: its array"),
        (largest, flip_a_bit, "is damaged: its array"),
        (largest, type(largest).unlink, "is damaged: its array"),
        (model / "manifest.json", truncate, "is damaged: its manifest.json"),
        (model / "manifest.json", from_the_future, "has .* format 99.* Upgrade s3cas"),
    ]:
        whole = path.read_bytes()
        damage(path)
        with pytest.raises(s3cas.S3casError, match=f"{kind} {message}"):
            s3cas.load(descriptor)
        if damage is flip_a_bit:
            arguments = ("run", write(tmp_path / "a.txt", "fever"), "-o", "out", "-p", descriptor)
            assert "Copy or build it again" in command(*arguments, status=2).stderr
            assert not (tmp_path / "out").exists()
        write(path, whole)


@pytest.mark.parametrize(
    ("damage", "message"), [(truncate, "is damaged"), (from_the_future, "later s3cas")]
)
def test_a_truncated_or_newer_review_is_refused(command, tmp_path, damage, message):
    damage(shutil.copytree(FORMATS / "1" / "review", tmp_path / "review") / "review.json")
    assert message in command("review", "gold", "review", "-o", "gold", status=2).stderr


@pytest.mark.parametrize("trick", ["external", "parameter", "laughs"])
def test_no_xml_reader_expands_an_entity(command, tmp_path, trick):
    secret = write(tmp_path / "secret", SECRET).as_uri()
    declaring = write(tmp_path / "secret.dtd", f'<!ENTITY e9 "{SECRET}">').as_uri()
    declared = {
        "external": f'<!ENTITY e9 SYSTEM "{secret}">',
        "parameter": f'<!ENTITY % p SYSTEM "{declaring}">%p;',
        "laughs": LAUGHS,
    }[trick]

    def xml(root, inside, attributes=""):
        return f"<!DOCTYPE {root} [{declared}]><{root} {attributes}>{inside}</{root}>"

    folder, plain = tmp_path / "in", (FORMATS / "1" / "note.xmi").read_bytes()
    xmi = write(folder / "bare.xmi", xml("XMI", "&e9;", 'xmlns="http://www.omg.org/XMI"'))
    shutil.make_archive(folder / "packed", "tar", folder, xmi.name)
    with zipfile.ZipFile(folder / "inception.zip", "w") as archive:
        archive.writestr("TypeSystem.xml", "")
        archive.write(xmi, xmi.name)
    uima = 'xmlns="http://uima.apache.org/resourceSpecifier"'
    write(folder / "typed" / "TypeSystem.xml", xml("typeSystemDescription", "&e9;", uima))
    write(folder / "typed" / "a.xmi", plain)
    entity = "<entity><span>0,4</span><type>Dis&e9;</type></entity>"
    write(folder / "anafora" / "anafora", "gout")
    write(folder / "anafora" / "a.xml", xml("data", f"<annotations>{entity}</annotations>"))
    write(folder / "ehost" / "config" / "projectschema.xml", "<a/>")
    write(folder / "ehost" / "corpus" / "a.txt", "gout")
    write(folder / "ehost" / "saved" / "a.txt.knowtator.xml", xml("annotations", "&e9;"))
    metamap = mm.as_xml(mm.document("A {cold} today.")).replace("today", "&e9;")
    write(folder / "metamap.xml", metamap.replace('SYSTEM "absent.dtd"', f"[{declared}]"))
    write(folder / "good.txt", "gout")

    done = command("run", "in", "-o", "out", status=1)
    assert "1 document, 7 failed" in done.stdout and "unexpected" not in done.stderr
    assert SECRET not in done.stderr

    name = "<DescriptorUI>D1</DescriptorUI><DescriptorName><String>a&e9;</String></DescriptorName>"
    record = f"<DescriptorRecord>{name}</DescriptorRecord>"
    with pytest.raises(s3cas.S3casError, match="declares entities|malformed"):
        mesh = write(tmp_path / "mesh.xml", xml("DescriptorRecordSet", record))
        s3cas.build_vocabulary([mesh], tmp_path / "vocabulary")


def test_what_is_not_text_is_named_and_costs_no_note(command, tmp_path):
    causes = {
        "a.txt": (b"%PDF-1.7\n%\xe2\xe3", "is a PDF"),
        "b.pdf": (b"%PDF-1.7\n", "is a PDF"),
        "c.txt": (b"\r\n{\\rtf1\\ansi gout", "RTF is cut short"),
        "d.docx": (b"PK\3\4\x14\0", "ZIP or Office"),
        "e.txt": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "binary"),
        "f.txt": (bytes(4096), "binary"),
        "g.csv": (b"PK\3\4\x14\0\x06\0", "ZIP or Office"),
        "h.csv": (b'id,text\n1,"{\\rtf1\\ansi gout"\n2,gout\n', "RTF is cut short"),
        "i.jsonl": (b'{"text": "%PDF-1.7 ..."}', "is a PDF"),
    }
    for name, (content, _) in causes.items():
        write(tmp_path / "in" / name, content)
    write(tmp_path / "in" / "empty.txt", "")
    lines = command("run", "in", "-o", "out", status=1).stderr.splitlines()
    for line, (name, (_, cause)) in zip(lines, causes.items(), strict=True):
        assert name in line and cause in line
    written = {each.name: each.to_cas().sofa_string for each in s3cas.read(tmp_path / "out")}
    assert written == {"2": "gout", "empty": ""}
