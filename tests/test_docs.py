"""Each page's examples run, in order, in a folder that holds a copy of examples/."""

import re
import shlex
import shutil
import subprocess

import pytest
from conftest import ROOT
from support import write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": __name__}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "yaml" and code.startswith("# "):
            write(tmp_path / code.split()[1], code)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                line = re.sub(
                    r".*pip install.*?(?:&& (?=s3cas )|$)", "", line
                )  # Installed already.
                if line.startswith("s3cas "):
                    line, _, target = line.partition(" > ")
                    printed = command(*shlex.split(line, comments=True)[1:]).stdout
                    if target:
                        (tmp_path / target).write_text(printed, encoding="utf-8")
                elif line:
                    subprocess.run(line, shell=True, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
