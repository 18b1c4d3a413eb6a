import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from review_fixtures import contents, small_pipeline, texts, vocabulary
from support import write

import s3cas
from s3cas.writers.html.markup import Wrap, marked

MARKUP = "</script></article><img src=x onerror=\"document.title='run'\"><b>&amp; <!-- \"' "
NOTE = f"No fever. Has a cold 🙂 {MARKUP} on aspirin.\nKnown MS."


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
    assert len(note.find_class("mark")) == len(s3cas.select(cas, "Mapping"))


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted), max_size=8))
def test_spans_that_nest_and_cross_each_wrap_just_their_text(spans):
    text = "ab<d&f🙂hijkl"
    wraps = [Wrap(begin, end, f'class="w{n}"') for n, (begin, end) in enumerate(spans)]
    tree = html.fromstring(f"<div>{marked(text, wraps)}</div>")
    assert tree.text_content() == text
    for n, (begin, end) in enumerate(spans):
        pieces = [each.text_content() for each in tree.find_class(f"w{n}")]
        assert pieces and "".join(pieces) == text[begin:end]


def test_patient_columns_stay_out_and_no_note_replaces_the_index(command, tmp_path):
    write(tmp_path / "n.csv", "note_id,mrn,text\nindex,PATIENT-7,Has a cold today.\n")
    command("run", "n.csv", "-o", "out", "--format", "html", "-j", 2, "--vocabulary", vocabulary())
    pages = {path.name: content for path, content in contents(tmp_path / "out").items()}
    assert pages.keys() == {"index.html", "index~2.html"}
    assert b'"index~2.html"' in pages["index.html"]
    assert not any(b"PATIENT-7" in content for content in pages.values())


def test_markup_is_shown_as_text(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    page.get_by_role("button", name="aspirin").click()
    assert page.text_content("#note") == NOTE
    assert page.text_content("#panel h2") == page.text_content("h1") == MARKUP
    assert page.locator("img").count() == 0 and page.title() == MARKUP.strip()


def test_a_term_shows_its_rivals_and_their_types_in_full(page, tmp_path, cas):
    term = s3cas.select(cas, "Term")[1]
    term.probabilities.elements = [0.25, 0.75]
    show(page, tmp_path, s3cas.to_html(cas))
    page.get_by_role("button", name="cold").click()
    first, second = page.locator(".rival").all_text_contents()
    assert term.candidates.elements[1].name in first and "75%" in first and "25%" in second
    assert "Sign or Symptom" in first + second and "sosy" not in page.text_content("#panel")


def test_why_this_sense_names_and_lights_up_the_words(page, tmp_path, pipeline):
    show(page, tmp_path, s3cas.to_html(pipeline("Joint swelling from RA, on methotrexate.")))
    page.locator("#note").get_by_text("RA", exact=True).click()
    assert "“methotrexate”" in page.text_content(".why")
    assert "methotrexate" in page.locator(".clue").all_text_contents()


def test_an_undecided_term_says_why(page, tmp_path):
    cautious = s3cas.load(vocabulary=vocabulary(), settings={"s3.threshold": 1})
    show(page, tmp_path, s3cas.to_html(cautious("Known MS.")))
    page.get_by_role("button", name="MS").click()
    assert page.text_content(".why") == "No candidate reaches the threshold of 100%."


def test_a_pattern_is_told_in_words(cas):
    mapping = s3cas.select(cas, "Mapping")[1]
    mapping.method, mapping.semanticType = "pattern", "dsyn"
    types = cas.typesystem.get_type("uima.cas.StringArray")(elements=["sosy", "dsyn"])
    features = {"types": [types], "semanticType": ["dsyn"], "probability": [0.4]}
    s3cas.annotate(cas, "Pattern", [mapping.begin], [mapping.end], **features)
    assert "Sign or Symptom → Disease or Syndrome. Beside such neighbours, 40%" in s3cas.to_html(
        cas
    )


def test_groups_and_negation_show_at_a_glance(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    fever, cold, aspirin, _ = page.locator("#note .mark").evaluate_all(
        "all => all.map(e => getComputedStyle(e)).map(s => [s.textDecorationLine, s.background])"
    )
    assert (fever[0], cold[0]) == ("line-through", "none") and cold[1] != aspirin[1]


def test_by_keyboard_alone(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    page.locator("#layers input").last.focus()
    for keys, term in [
        ("Tab", "fever"),
        ("ArrowRight", "cold"),
        ("Shift+ArrowRight", "MS"),
        ("ArrowLeft", "aspirin"),
        ("Escape", None),
        ("Enter", "aspirin"),
        ("End", "MS"),
        ("Home", "fever"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        assert selected(page) == ([term] if term else []), keys
    assert "negated" in page.text_content("#panel") and "“No”" in page.text_content("#panel")


def test_one_click_shows_one_group_and_another_shows_all(page, tmp_path, cas):
    show(page, tmp_path, s3cas.to_html(cas))
    shown = page.locator("#note .mark:not(.off)")
    page.get_by_role("button", name="Drugs").click()
    assert shown.all_text_contents() == ["aspirin"]
    page.get_by_role("button", name="Drugs").click()
    assert shown.count() == 4
    page.get_by_label("Drugs and chemicals").uncheck()
    assert shown.all_text_contents() == ["fever", "cold", "MS"]


def test_overlapping_split_and_undecided_terms_can_be_selected(page, tmp_path):
    cas = small_pipeline()("Cold, pain in the arm")
    cas.remove(s3cas.select(cas, "Mapping")[0])
    pieces = s3cas.annotate(cas, "Fragment", [6, 18], [10, 21])
    fragments = cas.typesystem.get_type("uima.cas.FSArray")(elements=pieces)
    s3cas.annotate(cas, "Disorder", [6], [21], fragments=[fragments], name=["Arm pain"])
    show(page, tmp_path, s3cas.to_html(cas))
    headings = []
    for word in ("Cold", "pain", "pain"):
        page.locator("#note").get_by_text(word).click()
        headings.append(page.text_content("#panel h2"))
    assert headings == ["No concept chosen", "pain", "Arm pain"]
    assert selected(page) == ["pain", "arm"]


def labels(page):
    """What the style sheet draws into the note, which is no part of its text."""
    return page.locator("#note .label:visible").evaluate_all("all => all.map(e => e.dataset.label)")


def test_status_shows_at_once_and_other_labels_on_request(page, tmp_path, pipeline):
    show(page, tmp_path, s3cas.to_html(pipeline("Medications:\nShe is not taking warfarin.")))
    assert labels(page) == ["absent"]
    for name in ("Codes", "Sections"):
        page.get_by_label(name).check()
    assert labels(page) == ["medications", "absent", "RxNorm 11289"]


def test_doses_and_values_are_listed_and_lead_to_their_terms(page, tmp_path, pipeline):
    show(page, tmp_path, s3cas.to_html(pipeline("Takes warfarin 5 mg daily. BP 138/82.")))
    drug, dose, status = page.locator("#medications td").all_text_contents()
    assert (drug, status) == ("Warfarin", "present") and "5 mg" in dose and "daily" in dose
    values = page.locator("#measurements td:nth-child(2)").all_text_contents()
    assert [value.split()[0] for value in values] == ["138", "82"]
    page.get_by_role("link", name="Warfarin").click()
    assert selected(page) == ["warfarin"] and dose in page.text_content("#panel")


def test_a_note_without_terms_opens_on_its_structure_in_its_language(page, tmp_path):
    cas = s3cas.load("clinical-de")("Diagnosen:\nZ.n. Sturz. Keine Fraktur.")
    show(page, tmp_path, s3cas.to_html(cas))
    assert page.get_attribute("html", "lang") == page.get_attribute("#note", "lang") == "de"
    assert "3 sentences" in page.text_content("header") and "diagnoses" in labels(page)


@pytest.mark.parametrize(
    ("text", "direction"), [("שרה כהן\nHas a cold today.", "ltr"), ("MS אצל החולה היום", "rtl")]
)
def test_most_letters_decide_the_direction(text, direction):
    tree = html.fromstring(s3cas.to_html(small_pipeline()(text)))
    assert tree.get_element_by_id("note").get("dir") == direction


def test_on_a_phone_the_panel_closes_and_words_stay_whole(page, tmp_path, pipeline):
    page.set_viewport_size({"width": 340, "height": 700})
    show(page, tmp_path, s3cas.to_html(pipeline("Takes hydrochlorothiazide.")))
    assert page.is_hidden("#panel")
    for opener in (page.get_by_role("button", name="Help"), page.locator("#note .mark")):
        opener.click()
        assert page.is_visible("#panel")
        page.get_by_label("Close").click()
        assert page.is_hidden("#panel")
    assert page.locator("#note .mark").evaluate("mark => mark.getClientRects().length") == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_link_lands_on_the_mention_with_its_offsets(page, tmp_path, cas):
    address = write(tmp_path / "page.html", s3cas.to_html(cas)).as_uri()
    for row in s3cas.mapping_rows(cas):
        page.goto(f"{address}#at={row['begin']}-{row['end']}")
        page.wait_for_selector(f".selected:has-text('{row['text']}')")


def test_two_cases_in_a_notebook_keep_apart(page, tmp_path, cas):
    cells = cas._repr_html_() + small_pipeline()("Cough.")._repr_html_()
    show(page, tmp_path, f'<meta charset="utf-8">{cells}')
    first, second = page.main_frame.child_frames
    first.get_by_role("button", name="cold").click()
    assert (selected(first), selected(second)) == (["cold"], [])
    assert first.text_content("#note") == NOTE


def test_a_disorder_shows_its_rivals(page, tmp_path):
    cas = s3cas.load("disorders")("She has chronic heart failure.")
    [disorder] = s3cas.select(cas, "Disorder")
    show(page, tmp_path, s3cas.to_html(cas))
    page.locator("#note").get_by_text("failure").click()
    shown = page.locator(".rival").all_text_contents()
    names = [f"✓ {disorder.name}", *disorder.rivalNames.elements]
    assert len(names) > 1 and [row.partition(" Disease or")[0] for row in shown] == names
