import pytest
from review_fixtures import small_pipeline
from support import write

import s3cas

NOTES = {
    "denies": "Denies atrial fibrillation. Has a cough.",
    "plain": "She has atrial fibrillation. Takes warfarin.",
    "ward 1/a#b&c": "Her mother has atrial fibrillation. She has paroxysmal atrial fibrillation."
    " She takes furosemide. She is in atrial fibrillation today.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, pipeline):
    folder = tmp_path_factory.mktemp("index")
    for name, text in NOTES.items():
        write(folder / "notes" / f"{name}.txt", text)
    s3cas.run(folder / "notes", folder / "out", pipeline, format="html")
    return folder


@pytest.fixture
def index(page, folder):
    page.goto((folder / "out" / "index.html").as_uri())
    return page


def rows(page, name):
    """Each row of a list as its name and its numbers."""
    return page.locator(f"#{name} tbody tr").evaluate_all(
        "all => all.map(({cells: [first, ...others]}) =>"
        " [first.firstChild.textContent, ...others.map(cell => Number(cell.textContent))])"
    )


def choose(page, words):
    page.get_by_label("Search the concepts").fill(words)
    page.keyboard.press("Enter")


def test_counts_are_for_the_chosen_concept_with_its_subtypes_and_statuses(index):
    choose(index, "afib")
    assert rows(index, "concepts")[0] == ["Atrial fibrillation", 2, 3]
    assert rows(index, "documents") == [["plain", 1], ["ward 1/a#b&c", 2]]
    index.get_by_label("Count subtypes").uncheck()
    assert rows(index, "documents") == [["plain", 1], ["ward 1/a#b&c", 1]]
    index.get_by_role("button", name="absent").click()
    assert rows(index, "documents") == [["denies", 1]]


def test_search_takes_synonyms_classes_and_codes(index):
    for words, name in {
        "Lasix": "furosemide",
        "anticoagulants": "anticoagulant",
        "C0004238": "atrial fibrillation",
        "i48.0": "paroxysmal atrial fibrillation",
        "RxNorm:11289": "warfarin",
    }.items():
        index.get_by_label("Search the concepts").fill(words)
        first, documents, _ = rows(index, "concepts")[0]
        assert first.lower().startswith(name) and documents, words


def test_a_link_steps_through_the_matches_and_every_way_back_keeps_the_state(index):
    choose(index, "afib")
    before = rows(index, "concepts"), rows(index, "documents")
    for go_back in (index.go_back, index.get_by_role("link", name="Index").click):
        index.get_by_role("link", name="ward 1").click()
        index.wait_for_selector(".selected")
        assert index.text_content(".selected") == "paroxysmal atrial fibrillation"
        index.get_by_role("button", name="Next").click()
        assert index.text_content("#matches span") == "Match 2 of 2"
        assert index.text_content("#panel h2") == "Atrial fibrillation"
        index.keyboard.press("p")
        assert index.text_content("#matches span") == "Match 1 of 2"
        go_back()
        index.wait_for_selector("#documents td")
        assert (rows(index, "concepts"), rows(index, "documents")) == before
    index.reload()
    assert (rows(index, "concepts"), rows(index, "documents")) == before
    assert index.get_by_label("Search the concepts").input_value() == "afib"


def test_by_keyboard_alone(index):
    index.get_by_label("Search the concepts").focus()
    for key in ("Tab", "ArrowDown", "Enter"):
        index.keyboard.press(key)
    assert f"with {rows(index, 'concepts')[1][0]}" in index.text_content("#documents .hint")
    index.keyboard.press("Escape")
    assert len(rows(index, "documents")) == len(NOTES)


def test_converted_xmi_has_the_shipped_hierarchy_too(page, folder, pipeline, tmp_path):
    s3cas.run(folder / "notes", tmp_path / "xmi", pipeline)
    s3cas.run(tmp_path / "xmi", tmp_path / "out", "convert", format="html")
    page.goto((tmp_path / "out" / "index.html").as_uri())
    choose(page, "afib")
    assert rows(page, "concepts")[0] == ["Atrial fibrillation", 2, 3]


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
