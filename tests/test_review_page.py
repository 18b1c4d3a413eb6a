import http.client
import json
import os
import shutil
import subprocess
import sysconfig
import threading
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review_fixtures import small_pipeline, vocabulary
from review_tools import Ehost
from support import write

import s3cas
from s3cas.review.answer_log import Answer, AnswerLog
from s3cas.review.serving.server import ReviewServer

NOTES = {
    "a": "🙂 Seen <today> & now.\r\nHas a cold and chest pain.\r\nNo rash. Podagra too.",
    "b": "Known MS.",
}


def export(folder, **options):
    for name, text in NOTES.items():
        write(folder / "notes" / f"{name}.txt", text)
    options = {"reviewers": ["ana", "ben"], "tool": "browser", **options}
    s3cas.export_review(folder / "notes", folder / "review", small_pipeline(), **options)
    return folder / "review"


@pytest.fixture
def review(tmp_path):
    return export(tmp_path)


@pytest.fixture
def serve():
    """Starts a server for a review, and gives each person's link."""
    with ExitStack() as stack:

        def start(folder, **options):
            server = stack.enter_context(ReviewServer(folder, **options))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return dict(server.links())

        yield start


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert not faults


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page.text_content("#words").strip("“”")


def press(page, keys):
    """Types without waiting, as a quick reviewer does, and gives the term that is then asked."""
    for key in keys.split():
        page.keyboard.type(key[1:]) if key.startswith("=") else page.keyboard.press(key)
    return settled(page)


def send(link, body, method="POST", **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.netloc, timeout=20)
    headers = {"Origin": f"http://{address.netloc}", **headers}
    content = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method, address.path, content, {k: v for k, v in headers.items() if v})
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def act(link, action, view=None, **fields):
    """One request, about the current term of `view` if that is given."""
    about = {"note": view["note"], "key": view["current"]} if view else {}
    status, reply = send(link, {"action": action, **about, **fields})
    assert status == 200, reply
    return json.loads(reply)


def answer_all(link, statuses="present present absent present"):
    view = act(link, "Start")
    for status in statuses.split():
        first = view["terms"][view["current"]]["options"][0]
        act(link, "Choose", view, id=first["id"], type=first["type"])
        view = act(link, "SetStatus", view, status=status)
    return view


def gold(review, **options):
    s3cas.write_gold(review, review.parent / "gold", **options)
    return [
        (each.get_covered_text(), each.conceptId, each.status)
        for document in s3cas.read(review.parent / "gold")
        for each in s3cas.select(document.to_cas(), "Mapping")
    ]


def test_a_review_by_keyboard_alone_becomes_gold(page, review, serve):
    page.goto(serve(review)["ana"])
    assert settled(page) == "cold" and page.text_content("#note") == NOTES["a"]
    number = page.get_by_role("button", name="common cold").get_attribute("data-key")
    assert press(page, f"{number} p") == "pain"
    assert press(page, "Shift+ArrowUp") == "chest pain"
    assert press(page, "/ =angi Enter m") == "rash"
    assert press(page, "1 p") == "MS"
    assert press(page, "u") == "rash"
    assert press(page, "n =podagra Enter") == "Podagra"
    assert press(page, "/ =C0018099 Enter h") == "MS"
    assert page.text_content("#progress") == "4 of 5 answered · 1 without a status"
    assert press(page, "x ArrowLeft ArrowLeft a") == "rash"
    assert page.is_visible("#finished")
    assert gold(review, min_reviewers=1) == [
        ("cold", "X:cold", "present"),
        ("chest pain", "X:chest-pain", "possible"),
        ("rash", "X:rash", "absent"),
        ("Podagra", "C0018099", "past"),
    ]


def test_selected_words_mend_or_add_a_term(page, review, serve):
    page.goto(serve(review)["ana"])
    settled(page)
    for word, key in (("Has", "s"), ("Podagra", "n")):
        page.locator("#note").evaluate(
            """(note, word) => {
              const node = [...note.childNodes].find((each) => each.data?.includes(word));
              const start = node.data.indexOf(word);
              getSelection().setBaseAndExtent(node, start, node, start + word.length + 1);
            }""",
            word,
        )
        assert press(page, key) == word
    assert press(page, "u u") == "cold"


def test_a_refused_key_is_shown_and_costs_no_answer(page, review, serve):
    page.goto(serve(review)["ana"])
    assert press(page, "9") == "cold" and "no option 9" in page.text_content("#problem")
    assert press(page, "1 p") == "pain" and page.is_hidden("#problem")


def test_only_the_adjudicator_sees_and_settles_the_answers_of_others(page, review, serve):
    links = serve(review)
    untouched = act(links["ben"], "Start")
    answer_all(links["ana"])
    assert act(links["ben"], "Start") == untouched
    answer_all(links["ben"], "present present past present")
    assert s3cas.review_agreement(review)["conflicts"] == 1
    page.goto(links["adjudicator"])
    assert settled(page) == "rash" and page.text_content("#progress") == "0 of 1 answered"
    assert page.locator("#votes dd").all_text_contents() == ["rash, absent", "rash, past"]
    press(page, "1 a")
    report = s3cas.review_agreement(review)
    assert (report["agreed"], report["adjudicated"], report["conflicts"]) == (3, 1, 0)
    assert ("rash", "X:rash", "absent") in gold(review)


def test_terms_that_both_add_agree_however_they_were_marked(review, serve):
    links, begin = serve(review), NOTES["a"].index("Podagra")
    for name, first_end in (("ana", begin + 7), ("ben", begin + 3)):
        view = act(links[name], "Add", note="a", span=[begin, first_end])
        act(links[name], "SetSpan", view, span=[begin, begin + 7])
        act(links[name], "Choose", view, id="C0018099")
    assert gold(review) == [("Podagra", "C0018099", None)]


def test_the_page_goes_on_from_ehost_and_outranks_it(tmp_path, serve):
    review = export(tmp_path, tool="ehost", reviewers=["ana"])
    editor = Ehost(review / "reviewers" / "ana", "a")
    editor.choose("cold", "common cold")
    editor.choose("pain", "1")
    editor.save()
    [link] = serve(review).values()
    view = act(link, "Start")
    assert view["progress"]["answered"] == 2
    act(link, "SetSpan", act(link, "Move", view, step=-1), span=None)
    assert gold(review) == [("cold", "X:cold", None)]


def test_answers_and_undo_survive_a_kill(review, serve):
    program = Path(sysconfig.get_path("scripts"), "s3cas")
    arguments = [program, "review", "serve", review, "--reviewer", "ANA"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            name, link = process.stdout.readline().split()
            answer_all(link, "present past")
        finally:
            process.kill()
    assert name == "ana:" and urlsplit(link).hostname == "127.0.0.1"
    with (review / "reviewers" / "ana" / "answers.jsonl").open("a") as log:
        log.write('{"note": "a", "ke')
    link = serve(review)["ana"]
    assert act(link, "Start")["progress"] == {"answered": 2, "total": 4, "withoutStatus": 0}
    assert act(link, "Undo")["progress"]["withoutStatus"] == 1
    assert s3cas.review_agreement(review)["problems"] == []


@settings(max_examples=25)
@given(steps=st.lists(st.none() | st.tuples(st.sampled_from("xy"), st.integers(1, 3)), max_size=8))
def test_a_log_read_again_holds_what_was_not_undone(tmp_path_factory, steps):
    desk, expected = tmp_path_factory.mktemp("desk"), []
    log = AnswerLog(desk, {"a": "text"})
    for step in steps:
        if step is None:
            assert log.undo() == (expected.pop()[0] if expected else None)
        else:
            expected.append((("a", step[0]), Answer((0, step[1]))))
            log.record(*expected[-1])
    assert AnswerLog(desk, {"a": "text"}).answers == log.answers == dict(expected)


def test_a_damaged_line_is_reported_and_costs_no_other(review, serve):
    answer_all(serve(review)["ana"])
    path = review / "reviewers" / "ana" / "answers.jsonl"
    first, *others = path.read_bytes().splitlines()
    write(path, b"\xef\xbb\xbf" + b"\r\n".join([first, b"", b'{"note": "z"}', *others]))
    act(serve(review)["ana"], "Undo")
    report = s3cas.review_agreement(review)
    assert report["reviewers"]["ana"]["answered"] == 4
    assert report["problems"] == [f"{path}: line 3 is no answer to this review"]


def test_requests_that_are_not_the_pages_own_are_refused(review, serve):
    link, start = serve(review)["ana"], {"action": "Start"}
    term = {"note": "a", "key": act(link, "Start")["current"]}
    for expected, (status, reply) in [
        (403, send(link[:-2], start)),
        (403, send(link[:-33], None, "GET", Origin=None)),
        (403, send(link, None, "GET", Origin=None, Host="notes.example")),
        (403, send(link, start, Host="notes.example", Origin="http://notes.example")),
        (403, send(link, start, Origin="http://notes.example")),
        (403, send(link, start, Origin=None)),
        (413, send(link, None, **{"Content-Length": "99999"})),
        (400, send(link, "[")),
        (400, send(link, {"action": "Choose"})),
        (422, send(link, {"action": "Undo"})),
        (422, send(link, {"action": "Choose", **term, "id": "C0000000"})),
        (422, send(link, {"action": "SetStatus", **term, "status": "gone"})),
        (422, send(link, {"action": "SetSpan", **term, "span": [-4, -1]})),
        (422, send(link, {"action": "Add", "note": "../b", "span": [0, 1]})),
        (422, send(link, {"action": "Add", "note": "b", "span": [5, 8]})),
    ]:
        assert status == expected and "cold" not in reply
    assert not (review / "reviewers" / "ana" / "answers.jsonl").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_the_answers_are_as_private_as_the_review(tmp_path, serve):
    review = export(tmp_path, tool="ehost")
    (review / "review.json").chmod(0o600)
    answer_all(serve(review)["ana"], "present")
    assert (review / "reviewers" / "ana" / "answers.jsonl").stat().st_mode & 0o077 == 0


def test_without_its_vocabulary_a_review_still_offers_rivals_and_types(tmp_path, serve):
    moved = shutil.copytree(small_pipeline().models["vocabulary"].folder, tmp_path / "v")
    write(tmp_path / "a.txt", "Has a cold.")
    s3cas.export_review(tmp_path / "a.txt", tmp_path / "review", s3cas.load(vocabulary=moved))
    (moved / "manifest.json").unlink()
    link = serve(tmp_path / "review")["reviewer1"]
    assert answer_all(link, "past")["progress"]["answered"] == 1
    assert [each["type"] for each in act(link, "Search", query="sign or")["results"]] == ["sosy"]


def test_the_page_declares_the_language_of_the_notes(page, tmp_path, serve):
    german = s3cas.load("clinical-de", vocabulary=vocabulary())
    note = write(tmp_path / "brief.txt", "Bekannte MS.")
    s3cas.export_review(note, tmp_path / "review", german, reviewers=["ana"], tool="browser")
    page.goto(serve(tmp_path / "review")["ana"])
    settled(page)
    assert page.get_attribute("#note", "lang") == "de"
