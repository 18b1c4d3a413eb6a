import json
import random
from collections import Counter

import numpy as np
import pytest
from lxml import html
from scipy import sparse
from support import write, write_csv

import s3cas
from s3cas.profiling import clustering, curves
from s3cas.profiling.gains import GAINS, NO_GAIN, TOO_FEW, judge_gains
from s3cas.profiling.groups import Group, NoteProfile
from s3cas.profiling.vectors import tf_idf

HOSTILE = '<script>alert("x")</script>'
WORDS = {
    "heart": ("angina", "dyspnea", "syncope", "edema", "palpitation", "fatigue"),
    "skin": ("eczema", "psoriasis", "acne", "vitiligo", "rosacea", "impetigo"),
    HOSTILE: ("insulin", "warfarin", "digoxin", "heparin", "aspirin", "codeine"),
}
TYPES = dict(zip(WORDS, ("sosy", "dsyn", "phsu"), strict=True))


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")
    rows = [f"{word}\t{word}\t{TYPES[group]}" for group in WORDS for word in WORDS[group]]
    table = write(folder / "v.tsv", "\n".join(["id\tname\ttypes", *rows, "q\tQuillfeather\tdsyn"]))
    s3cas.build_vocabulary([table], folder / "v")
    return folder / "v"


def notes(count=12):
    choose = random.Random(0).sample
    for group, words in WORDS.items():
        for number in range(count):
            name = "Seen by Dr. Quillfeather for Zorbalina. " * (group == "skin" and number % 4 > 0)
            yield group, f"{name}Visit {number}: {', '.join(choose(words, 4))}."


def export(path, rows):
    return write_csv(path, [("note_type", "text"), *rows])


def note(words, rank=0, types=(), patterns=()):
    return NoteProfile("", rank, Counter(words.split()), set(), Counter(types), np.array(patterns))


def test_the_report(tmp_path, command, vocabulary):
    export(tmp_path / "notes.csv", [*notes(), ("rare", "angina")])
    figures = json.loads(
        command("profile", "notes.csv", "--vocabulary", vocabulary, "--json", "--keep-names").stdout
    )
    assert figures["purity"] == figures["f_score"] == 1
    for name, group in figures["groups"].items():
        assert group["schema_accuracy_on"] == {other: float(other == name) for other in WORDS}
    telling = [set(cluster["telling_words"]) for cluster in figures["clusters"]]
    assert {*WORDS["skin"], "[dsyn]"} in telling
    page = (tmp_path / "profile.html").read_text(encoding="utf-8")
    assert "quillfeather" not in page.lower() and "zorbalina" not in page.lower()
    tree = html.fromstring(page)
    assert HOSTILE in tree.text_content() and "notes: rare (1 note)." in tree.text_content()
    assert tree.find("body/section/h2").text == figures["conclusion"]
    assert len(tree.xpath("//svg")) == 3
    assert not tree.xpath("//script | //link | //*[@src] | //*[@href[not(starts-with(., '#'))]]")


def test_the_sample_is_bounded_and_no_order_changes_it(tmp_path, vocabulary):
    rows = list(notes(100))  # More than a batch, all of which is annotated.
    for name, order in (("a", rows), ("b", rows[::-1])):
        path = export(tmp_path / f"{name}.csv", order)
        summary = s3cas.profile(path, tmp_path / f"{name}.html", vocabulary=vocabulary, sample=8)
        assert summary.documents < len(rows)
        assert {(g["notes"], g["sampled"]) for g in summary.figures["groups"].values()} == {
            (100, 8)
        }
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_folders_are_groups_and_may_hold_no_terms(tmp_path, vocabulary):
    for number, (group, text) in enumerate(notes(6)):
        folder, text = (group, text) if group != HOSTILE else ("bare", f"Seen {number} times")
        write(tmp_path / "in" / folder / f"{number}.txt", text)
    summary = s3cas.profile(tmp_path / "in", tmp_path / "p.html", vocabulary=vocabulary, jobs=2)
    groups = summary.figures["groups"]
    assert set(groups) == {"heart", "skin", "group 1"}
    assert set(groups["group 1"]["schema_accuracy_on"].values()) == {None}


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "two groups"), (("-o", "notes.csv"), ".html"), (("--sample", "0"), "sample")],
)
def test_refusals(tmp_path, command, options, message):
    export(tmp_path / "notes.csv", list(notes())[:12])
    assert message in command("profile", "notes.csv", *options, status=2).stderr
    assert not (tmp_path / "profile.html").exists()


def test_a_group_that_is_left_out_is_not_named_after_a_person(tmp_path, vocabulary):
    path = export(tmp_path / "notes.csv", [*list(notes(6))[:12], ("Zorbalina Quill", "angina")])
    summary = s3cas.profile(path, tmp_path / "p.html", vocabulary=vocabulary)
    assert summary.figures["left_out"] == {"group 1": 1}
    assert "Zorbalina" not in (tmp_path / "p.html").read_text(encoding="utf-8")


def test_groups_gain_where_the_same_words_lead_to_different_types(tmp_path, vocabulary):
    rows = [
        (group, f"Visit {number}. She was seen today because of {WORDS[group][number % 6]}.")
        for group in ("heart", "skin")
        for number in range(60)
    ]
    path = export(tmp_path / "notes.csv", rows)
    figures = s3cas.profile(path, tmp_path / "p.html", vocabulary=vocabulary).figures
    # The one schema can name only one of the two types there, and so fails the other group.
    assert figures["conclusion"] == "1 of 2 groups gains from a schema of its own"


def test_a_gain_must_hold_across_notes():
    def scores(differences):
        return np.array([(60, 20, 20 + each) for each in differences]).reshape(-1, 3)

    steady, one_note, short = [2, 1, 3] * 4, [30] + [0] * 11, [9] * 4
    found = judge_gains([scores(each) for each in (steady, one_note, short, [])], seed=0)
    assert [gain.verdict for gain in found] == [GAINS, NO_GAIN, TOO_FEW, TOO_FEW]
    assert found[0].p_value == pytest.approx(4 / 2**12, abs=0.001)


def test_a_group_keeps_each_text_once():
    group = Group("a")
    for rank in (5, 3, 3, 9, 1, 7):
        group.add(note("", rank), 3)
    assert (group.seen, [each.rank for each in group.notes]) == (6, [1, 3, 5])


def test_the_stop_word_rules():
    first = [note("template fax own rash", types=["fndg", "sosy"]) for _ in range(3)]
    second = [note("template fax rash mine") for _ in range(3)] + [note("seldom")]
    vectors, features = tf_idf([first, second], ["Mine"])
    assert features == ["[sosy]", "rash", "template"]
    assert (vectors.toarray()[[0, 3]] > 0).tolist() == [[True, False, False], [False, True, True]]


def test_purity_and_f_score():
    leaves = [clustering.Cluster(np.array(members)) for members in ([0, 1, 2, 4], [3, 5])]
    found = clustering.agreement(np.array([0, 0, 0, 0, 1, 1]), leaves)
    assert found.purity == pytest.approx(4 / 6)
    assert found.f_score == pytest.approx([3 / 4, 1 / 3])


def test_the_tree_parts_the_unlike_first_and_stops_at_equal_notes():
    vectors = sparse.csr_matrix(np.array([[1, 0, 0], [0.8, 0.6, 0], [0, 0, 1]]).repeat(5, axis=0))
    tree = clustering.bisect(vectors, 6)
    assert tree.children[1].members.tolist() == list(range(10, 15))
    assert [len(leaf.members) for leaf in tree.leaves()] == [5, 5, 5]


def test_curves():
    assert curves.type_curve([note("", types="a" * 6 + "b" * 3 + "c")]).needed == 2
    narrow, broad = curves.pattern_curves(
        [[note("", patterns=[1, 1, 1, 2, 2, 3])], [note("", patterns=[1, 1, 2, 3, 4, 5])]]
    )
    assert narrow.shares == pytest.approx([3 / 6, 5 / 6])
    assert broad.shares == pytest.approx([2 / 6])
