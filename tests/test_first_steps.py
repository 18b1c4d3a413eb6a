"""What a newcomer meets: hints after a slip, and the example package."""

import os
import re

import pytest
from conftest import ROOT
from support import write

import s3cas

NOTES, PACKAGE = ROOT / "examples" / "notes", ROOT / "examples" / "annotator"


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("", "--format html"),
        ("review", "agreement"),
        ("vocabulary build a -o v --source MSH RXNORM", "usage: s3cas vocabulary build"),
    ],
)
def test_a_slip_gets_the_help_of_its_own_command(command, arguments, shown):
    assert shown in command(*arguments.split(), status=2).stderr


def test_an_output_named_like_a_table_is_pointed_out(command):
    assert "add --format csv" in command("run", NOTES, "-o", "a.csv").stderr
    done = command("run", NOTES, "-o", "a.html", "--format", "html")
    assert not done.stderr and "index.html in a browser" in done.stdout


def test_a_schema_from_few_notes_comes_with_a_warning(command):
    assert "expect little gain" in command("train", "schema", NOTES, "-o", "s").stderr


def test_converting_keeps_what_another_pipeline_found(command, tmp_path):
    for source, pipeline, format, output in (
        (ROOT / "examples" / "metamap", "metamap", "csv", "direct"),
        (ROOT / "examples" / "metamap", "metamap", "xmi", "stored"),
        ("stored", "convert", "csv", "converted"),
    ):
        command("run", source, "-p", pipeline, "--format", format, "-o", output)
    direct, converted = (
        (tmp_path / name / "mappings.csv").read_text() for name in ("direct", "converted")
    )
    assert converted == direct and "UMLS" in direct


def test_the_example_package_finds_doses(command, tmp_path):
    project = (PACKAGE / "pyproject.toml").read_text(encoding="utf-8")
    group, name, target = re.search(r'entry-points\."(.*)"]\n(\w+) = "(.*)"', project).groups()
    installed = tmp_path / "site" / "site_rules-1.dist-info"
    write(installed / "METADATA", "Name: site-rules\nVersion: 1\n")
    write(installed / "entry_points.txt", f"[{group}]\n{name} = {target}\n")
    env = os.environ | {"PYTHONPATH": f"{installed.parent}{os.pathsep}{PACKAGE}"}
    command("run", NOTES / "cardiology.txt", "-p", PACKAGE / "with-doses.yaml", "-o", "o", env=env)
    [document] = s3cas.read(tmp_path / "o")
    doses = [(d.drug, d.milligrams) for d in s3cas.select(document.to_cas(), "org.example.Dose")]
    assert doses == [("Warfarin", 5), ("Metoprolol", 50), ("Furosemide", 20)]
