"""Makes docs/screenshot.png from examples/notes. Needs Playwright, and Chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import s3cas

DOCS = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    s3cas.run(DOCS.parent / "examples" / "notes", folder, format="html")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 900}, device_scale_factor=1.5)
    page.goto(Path(folder, "cardiology.html").as_uri())
    page.locator("#note").get_by_text("MS", exact=True).click()
    page.screenshot(path=DOCS / "screenshot.png")
