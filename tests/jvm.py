"""Running Java with the jars in UIMA_CLASSPATH. A test skips if Java or a jar is absent."""

import base64
import glob
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent / "java"


def jar(name):
    parts = os.environ.get("UIMA_CLASSPATH", "").split(os.pathsep)
    paths = (Path(path) for part in parts for path in glob.glob(part))  # noqa: PTH207
    found = next((path for path in paths if path.name.startswith(name)), None)
    return found or pytest.skip(f"UIMA_CLASSPATH has no {name} jar; see .ci/run or docs/fhir.md")


def java(*arguments, needs="uimaj-core", **options):
    jar(needs)
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    quick = ["-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8"]
    words = ["java", *quick, "-cp", os.environ["UIMA_CLASSPATH"], *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, errors="replace", timeout=180, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def load_xmi(folder):
    """Each annotation's file, type and covered text, as Java UIMA reads them."""
    rows = (line.split("\t") for line in java(SOURCES / "LoadXmi.java", folder).splitlines())
    return Counter((file, kind, base64.b64decode(text).decode()) for file, kind, text in rows)
