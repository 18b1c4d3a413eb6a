import itertools
import json
import re
import time

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cases, covered, write

import s3cas
from s3cas.framework.store import SHIPPED
from s3cas.parsing import chart
from s3cas.parsing.model import Parser

TREES = ROOT / "examples" / "trees"


@pytest.fixture(scope="module")
def parse():
    return s3cas.load("parse")


def notation(node):
    if node.word is not None:
        return node.word
    return f"[{node.label} {' '.join(map(notation, node.children))}]".replace(" - ", "-")


@pytest.mark.parametrize("case", cases("parses.txt"))
def test_conventions(parse, case):
    text = re.sub(r" (?=[.:])", "", " ".join(re.sub(r"\[[A-Z]+|\]| 0\b", "", case).split()))
    [tree] = s3cas.trees_in(parse(text))
    assert notation(tree) == f"[ROOT {case}]"


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*'-/:.()\n "', "pain", "is", "5", "🙂", "s/p", "[**a b**]"])))
def test_every_token_is_in_one_tree_for_each_sentence(parse, pieces):
    cas = parse("".join(pieces))
    trees = s3cas.trees_in(cas)
    assert len(trees) == len(s3cas.select(cas, "Sentence"))
    assert all(len(tree.children) == 1 and tree.children[0].word is None for tree in trees)
    tokens = [token.replace(" ", "_") for token in covered(cas, "Token")]
    assert [word for tree in trees for word in tree.words()] == tokens


def test_a_very_long_sentence_gets_a_flat_fragment_quickly(parse):
    started = time.process_time()
    cas = parse("pain and " * 3000)
    assert time.process_time() - started < 2
    for tree in s3cas.trees_in(cas):
        [flat] = tree.children
        assert (flat.label, flat.children) == ("FRAG", tree.tokens())


def test_parsing_again_replaces_the_trees(command, tmp_path):
    command("run", ROOT / "examples/notes", "-p", "parse", "-o", "xmi")
    command("run", "xmi", "-p", "parse", "--format", "penn", "-o", "again")
    command("treebank", "convert", "xmi", "--format", "penn", "-o", "first")
    first = (tmp_path / "first/cardiology.mrg").read_text()
    assert "(-NONE- 0)" in first and first == (tmp_path / "again/cardiology.mrg").read_text()


def test_brackets_need_a_parse(command, tmp_path):
    note = write(tmp_path / "note.txt", "No cough.")
    assert "-p parse" in command("run", note, "--format", "penn", "-o", "out", status=1).stderr


def test_span_probabilities_are_those_of_all_trees():
    scores = np.random.default_rng(0).normal(size=(2, 5, 5))
    found = chart.probabilities(scores, np.array([4, 3]))
    for sentence, length in enumerate((4, 3)):
        inner = [
            span for span in itertools.combinations(range(length + 1), 2) if span != (0, length)
        ]
        mass = np.zeros((5, 5))
        for kept in itertools.product((False, True), repeat=len(inner)):
            spans = [(0, length), *itertools.compress(inner, kept)]
            if not any(a < c < b < d for a, b in spans for c, d in spans):
                mass[tuple(np.transpose(spans))] += np.exp(sum(scores[sentence][s] for s in spans))
        assert found[sentence] == pytest.approx(mass / mass[0, length])


def test_the_heavier_corpus_wins_and_no_name_is_kept(command, tmp_path):
    for label in ("AA", "BB"):
        tree = f"(S ({label} (NNP Zyqwold) (NN cough)) (VP (VBD stopped) (NP (CD 7/4/1951))))\n"
        write(tmp_path / f"{label}.mrg", tree * 3)
    for label in ("AA", "BB"):
        weighting = "--weight", f"{label}.mrg=6", "--epochs", 25
        command("train", "parser", "AA.mrg", "BB.mrg", *weighting, "-o", "model")
        pipeline = s3cas.load("parse", settings={"parser.model": tmp_path / "model"})
        [tree] = s3cas.trees_in(pipeline("Zyqwold cough stopped 7/4/1951"))
        assert tree.children[0].children[0].label == label
    features = Parser.open(tmp_path / "model")[0].features
    assert "=cough" in features and not re.search("zyq|old|1951", " ".join(features))


def test_going_on_from_the_shipped_parser_adds_a_label_and_keeps_the_rest(tmp_path):
    gold = write(tmp_path / "own.mrg", "(FRAG (DOSE (CD 5) (NN mg)) (. .))\n")
    corpora = [(gold, 4), (TREES / "notes.mrg", 1)]
    s3cas.train_parser(corpora, tmp_path / "model", start="parser-en", epochs=30)
    assert s3cas.evaluate_parser(gold, tmp_path / "model")["f1"] == 1
    assert s3cas.evaluate_parser(TREES / "general.mrg", tmp_path / "model")["f1"] > 0.85


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--weight", "other.mrg=2"], "not among the training corpora"),
        (["--weight", f"{TREES / 'notes.mrg'}=-1"], "from 0 to 1000"),
        (["--weight", f"{TREES / 'notes.mrg'}=0"], "no tree to learn from"),
        (["--from", "tagger-en"], "not a parser"),
        (["--damaged", "2"], "from 0 to 1"),
    ],
)
def test_wrong_training_settings_are_refused(command, tmp_path, arguments, message):
    done = command("train", "parser", TREES / "notes.mrg", *arguments, "-o", "model", status=2)
    assert message in done.stderr and not (tmp_path / "model").exists()


def test_evaluation_reports_brackets_and_restorations(command):
    done = command("evaluate", "parser", TREES / "notes.mrg", "--deletions", "--json")
    report = json.loads(done.stdout)
    assert report["valid"] == 12 and report["f1"] > 0.85
    assert (report["restored"]["gold"], report["restored"]["intact_sentences"]) == (6, 6)
    deleted = report["deletions"]
    assert deleted["gold"] == sum(kind["gold"] for kind in deleted["kinds"].values()) >= 5
    assert deleted["f1"] > 0.5


def test_cross_validation_compares_three_ways_of_training(command):
    corpora = TREES / "notes.mrg", "--general", TREES / "general.mrg"
    done = command("evaluate", "parser", *corpora, "--folds", 2, "--epochs", 20, "--json")
    found = json.loads(done.stdout)["training"]
    assert list(found) == ["general", "in-domain", "mixed"]
    assert found["mixed"]["f1"] > found["general"]["f1"]


def test_the_shipped_parser_is_small():
    assert sum(file.stat().st_size for file in (SHIPPED / "parser-en").iterdir()) < 5_000_000


def test_the_page_draws_a_tree_for_each_sentence(command, tmp_path):
    note = write(tmp_path / "note.txt", "Sodium 131. Pain <b> is worse.")
    command("run", note, "-p", "parse", "--format", "html", "-o", "out")
    page = (tmp_path / "out/note.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 2 and ">-NONE-</text>" in page and "Pain <b>" not in page
