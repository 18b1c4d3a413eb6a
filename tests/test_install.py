"""The package does the main job when installed away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.skipif("CI" not in os.environ, reason="fetches a build backend; set CI to run it")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere(tmp_path, source):
    origin = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [origin] = tmp_path.glob("*.whl")
    pip("install", "--no-deps", "--target", tmp_path / "site", origin)
    shutil.copytree(ROOT / "examples" / "notes", tmp_path / "notes")
    program = (
        "import s3cas, sys; from s3cas.cli.main import main; print(*s3cas.__path__); "
        "sys.exit(main(['run', 'notes', '-o', 'out']))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment
    )
    assert printed.decode().splitlines()[0] == str(tmp_path / "site" / "s3cas")
    assert b'name="Warfarin"' in (tmp_path / "out" / "cardiology.xmi").read_bytes()
