"""Each page's examples run, in a folder that holds a copy of examples/, and give what it shows."""

import re
import shutil
from itertools import pairwise

import pytest
from conftest import ROOT
from manual import Reading, shows_a_result
from support import write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with Reading(command) as reading:
        differences = list(reading.differences(page))
    assert not differences, "\n\n".join(differences)


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("```output\n1 ... 3\n```", True),
        ("```output\n1 2\n```", False),
        ("<!-- from a.csv -->\n| b |\n|---|\n| `2` |", True),
        ("<!-- from a.csv -->\n| a | b |\n|---|---|\n| 1 | 4 |", False),
    ],
)
def test_a_wrong_result_is_noticed(shown, is_right, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.csv", "a,b\n1,2\n3,4\n")
    page = write(tmp_path / "page.md", f"```python\nprint(1, 2, 3)\n```\n\n{shown}\n")
    assert (not list(Reading(None).differences(page))) == is_right


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_each_page_shows_a_result():
    without = [page.stem for page in PAGES if not shows_a_result(page)]
    assert without == ["architecture", "figures", "reference"]


def test_each_page_leads_to_the_next_in_the_readme():
    table = PAGES[0].read_text("utf-8").partition("## Manual")[2]
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", table)
    assert sorted(listed) == [page.name for page in PAGES[1:]]
    for name, following in pairwise(listed):
        text = (ROOT / "docs" / name).read_text("utf-8")
        assert re.findall(r"Next: \[.*\]\((.*)\)", text) == [following], name
