import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import s3cas

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require-data",
        action="store_true",
        help="fail if a test of the public corpora skips, or a whole file that might hold one",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return fail_if_skipped(report, item.config) if "data" in item.fixturenames else report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector.config)


def fail_if_skipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--require-data"):
        report.outcome = "failed"
        report.longrepr = f"--require-data allows no skip here. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def data():
    """The public corpora, which are not part of the repository."""
    folder = Path(os.environ.get("S3CAS_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "README.md").exists():
        pytest.skip("the public corpora are absent; set S3CAS_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def pipeline():
    return s3cas.load()


@pytest.fixture
def command(tmp_path):
    """Runs the installed command in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        program = Path(sysconfig.get_path("scripts"), "s3cas")
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def browser():
    """Closed after each file, since Playwright's event loop would disturb other tests."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if a page logs an error or asks for anything but a local page."""
    page, faults = browser.new_page(offline=True), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: re.match(r"file:.*\.html", r.url) or faults.append(r.url))
    yield page
    page.close()
    assert not faults
