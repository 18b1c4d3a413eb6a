"""The speed benchmark covers the product, and runs. No timing is asserted."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT

from s3cas.framework.plugins import registered

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the benchmarks need wait4")


@pytest.fixture
def cases(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.speed import cases

    return cases


@pytest.mark.parametrize("kind", ["annotator", "reader", "writer"])
def test_every_plugin_has_a_case(cases, kind):
    covered = {each.name for each in cases.all_cases() if each.part == f"{kind}s" and each.ours}
    assert covered == set(registered(kind))


def test_every_shipped_pipeline_has_a_case(cases):
    assert [each.title for each in cases.all_cases() if each.remark == cases.NO_CASE] == []


def test_a_plugin_without_a_case_is_listed(cases, monkeypatch):
    monkeypatch.setitem(registered("reader"), "novel", None)
    assert {each.title: each.remark for each in cases.all_cases()}["readers/novel"] == cases.NO_CASE


def test_a_tiny_run_ranks_its_rows_and_skips_an_absent_peer(data, tmp_path):
    options = ["--data", data, "--work", tmp_path, "--part-notes", "2", "--repeats", "1"]
    rows = ["--only", "readers/jsonl", "python/parse-to-xmi", "--peers", "stdlib", "ctakes"]
    command = [sys.executable, "-m", "benchmarks.speed", *options, *rows]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    details, ranking = done.stdout.split("## Worst ratio first")
    assert "× stdlib" in details
    assert "skipped: --ctakes names no folder" in details
    assert ranking.index("readers/jsonl") < ranking.index("python/parse-to-xmi")
