import re
import shutil

import pytest
from hypothesis import given
from lxml import html
from review_fixtures import contents, small_pipeline, texts, vocabulary
from support import write

import s3cas

MARKUP = "</script></article><img src=x onerror=\"document.title='run'\"><b>&amp; <!-- \"' "
NOTE = f"No fever. Has a cold 🙂 {MARKUP} on aspirin.\nKnown MS."


@pytest.fixture(scope="module")
def browser():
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


@pytest.fixture
def cas():
    cas = small_pipeline()(s3cas.Document(NOTE, MARKUP, MARKUP, verbatim=True))
    fever, _, aspirin, _ = s3cas.select(cas, "Mapping")
    fever.assessed, fever.negated, fever.cue, aspirin.name = True, True, "No", MARKUP
    return cas


def show(page, folder, content):
    page.goto(write(folder / "page.html", content).as_uri())


def selected(page):
    return page.locator("#note .selected").all_text_contents()


@given(texts)
def test_the_page_holds_the_text_and_every_term(text):
    cas = small_pipeline()(text)
    note = html.fromstring(s3cas.to_html(cas)).get_element_by_id("note")
    assert note.text_content().split() == cas.sofa_string.split()
    assert len(note) == len(s3cas.select(cas, "Mapping"))


def test_patient_columns_stay_out_and_no_note_replaces_the_index(command, tmp_path):
    write(tmp_path / "n.csv", "note_id,mrn,text\nindex,PATIENT-7,Has a cold today.\n")
    command("run", "n.csv", "-o", "out", "--format", "html", "-j", 2, "--vocabulary", vocabulary())
    pages = {path.name: content for path, content in contents(tmp_path / "out").items()}
    assert pages.keys() == {"index.html", "index~2.html"}
    assert b'href="index~2.html"' in pages["index.html"]
    assert not any(b"PATIENT-7" in content for content in pages.values())


def test_markup_is_shown_as_text(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    page.get_by_role("button", name="aspirin").click()
    assert page.text_content("#note") == NOTE
    assert page.text_content("#panel h2") == page.text_content("h1") == MARKUP
    assert page.locator("img").count() == 0 and page.title() == MARKUP.strip()


def test_a_term_shows_its_rivals_and_evidence(page, tmp_path, cas):
    term = s3cas.select(cas, "Term")[1]
    term.probabilities.elements, term.evidence = [0.25, 0.75], "topic"
    types = cas.typesystem.get_type("uima.cas.StringArray")(elements=["sosy", "dsyn"])
    features = {"types": [types], "semanticType": ["dsyn"], "probability": [0.4]}
    s3cas.annotate(cas, "Pattern", [term.begin], [term.end], **features)
    show(page, tmp_path, s3cas.to_html(cas))
    page.get_by_role("button", name="cold").click()
    first, second = page.locator(".rival").all_text_contents()
    assert term.candidates.elements[1].name in first and "75%" in first and "25%" in second
    panel = page.text_content("#panel")
    assert "what the passage is about" in panel and "sosy → dsyn gives dsyn 40%" in panel


def test_groups_and_negation_show_at_a_glance(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    fever, cold, aspirin, _ = page.locator("#note .mark").evaluate_all(
        "all => all.map(e => getComputedStyle(e)).map(s => [s.textDecorationLine, s.background])"
    )
    assert (fever[0], cold[0]) == ("line-through", "none") and cold[1] != aspirin[1]


def test_by_keyboard_alone(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    for keys, term in [
        ("Tab Tab Tab", "fever"),
        ("ArrowRight", "cold"),
        ("Shift+ArrowRight", "MS"),
        ("ArrowLeft", "aspirin"),
        ("Escape", None),
        ("Enter", "aspirin"),
        ("Shift+Tab Space", None),  # Drugs are filtered out.
        ("Tab ArrowRight ArrowRight", "MS"),
        ("Home", "fever"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        assert selected(page) == ([term] if term else []), keys
    assert "negated" in page.text_content("#panel") and "“No”" in page.text_content("#panel")


def test_overlapping_split_and_undecided_terms_can_be_selected(page, tmp_path):
    cas = small_pipeline()("Cold, pain in the arm")
    cas.remove(s3cas.select(cas, "Mapping")[0])
    pieces = s3cas.annotate(cas, "Fragment", [6, 18], [10, 21])
    fragments = cas.typesystem.get_type("uima.cas.FSArray")(elements=pieces)
    s3cas.annotate(cas, "Disorder", [6], [21], fragments=[fragments], name=["Arm pain"])
    show(page, tmp_path, s3cas.to_html(cas))
    headings = []
    for mark in page.locator("#note .mark").all():
        mark.click()
        headings.append(page.text_content("#panel h2"))
    assert headings == ["No concept chosen", "Arm pain", "pain", "Arm pain"]
    assert selected(page) == ["pain", "arm"]


def test_the_index_leads_from_a_concept_to_its_mentions(page, tmp_path):
    write(tmp_path / "notes" / "ward 1" / "a#b&c.txt", "Fever. Takes aspirin.")
    write(tmp_path / "notes" / "d.txt", "Fever and cough.")
    s3cas.run(tmp_path / "notes", tmp_path / "out", small_pipeline(), format="html")
    page.goto((tmp_path / "out" / "index.html").as_uri())
    concepts, documents = page.locator("#concepts button:visible"), page.locator("td a:visible")
    assert concepts.all_text_contents()[0] == "fever" and documents.count() == 2
    page.get_by_label("Search the concepts").fill("r")
    assert concepts.all_text_contents() == ["fever", "aspirin"]
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert documents.all_text_contents() == ["ward 1/a#b&c"]
    documents.click()
    page.wait_for_selector(".selected")
    assert selected(page) == ["aspirin"]
    page.get_by_role("link", name="Index").click()
    page.get_by_label("Disorders").uncheck()
    assert concepts.all_text_contents() == ["aspirin"]


def test_a_link_lands_on_the_mention_with_its_offsets(page, tmp_path, cas):
    address = write(tmp_path / "page.html", s3cas.to_html(cas)).as_uri()
    for row in s3cas.mapping_rows(cas):
        page.goto(f"{address}#at={row['begin']}-{row['end']}")
        page.wait_for_selector(f".selected:text-is('{row['text']}')")


def test_two_cases_in_a_notebook_keep_apart(page, tmp_path, cas):
    cells = cas._repr_html_() + small_pipeline()("Cough.")._repr_html_()
    show(page, tmp_path, f'<meta charset="utf-8">{cells}')
    first, second = page.main_frame.child_frames
    first.get_by_role("button", name="cold").click()
    assert (selected(first), selected(second)) == (["cold"], [])
    assert first.text_content("#note") == NOTE


def test_a_long_index_is_cut_into_linked_pages(page, tmp_path, monkeypatch):
    monkeypatch.setattr("s3cas.writers.html.index.PAGE_SIZE", 2)
    for name in ("a", "b", "c", "d", "index~2"):
        write(tmp_path / "notes" / f"{name}.txt", "Fever.")
    s3cas.run(tmp_path / "notes", tmp_path / "out", small_pipeline(), format="html")
    page.goto((tmp_path / "out" / "index.html").as_uri())
    for names in (["a", "b"], ["c", "d"]):
        assert page.locator("td a").all_text_contents() == names
        page.get_by_role("link", name="More documents").click()
    assert page.get_by_role("link", name="More documents").count() == 0
    page.get_by_role("link", name="index~2").click()
    assert page.text_content("#note") == "Fever."


def test_a_disorder_shows_its_rivals(page, tmp_path):
    cas = s3cas.load("disorders")("She has chronic heart failure.")
    [disorder] = s3cas.select(cas, "Disorder")
    show(page, tmp_path, s3cas.to_html(cas))
    page.locator("#note .mark").click()
    shown = page.locator(".rival").all_text_contents()
    names = [f"✓ {disorder.name}", *disorder.rivalNames.elements]
    assert len(names) > 1 and [row.partition(" dsyn")[0] for row in shown] == names
