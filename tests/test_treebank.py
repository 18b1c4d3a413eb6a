import json
import re
from random import Random

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support import write

import s3cas
from s3cas.framework.annotations.trees import Tree
from s3cas.framework.formats.brackets import read_trees
from s3cas.parsing import foster, spans
from s3cas.parsing.measures import constituent_distribution
from s3cas.writers.tree_drawing import draw_tree

TREES = ROOT / "examples" / "trees"

words = st.sampled_from(["pain", "0", "-LRB-", "µg", "🙂", "a&b", "<", "_"])
tokens = st.builds(Tree, st.sampled_from(["NN", ":", "-LRB-"]), word=words)
nulls = st.builds(Tree, st.just("-NONE-"), word=st.sampled_from(["0", "0", "*", "*T*-1"]))
labels = st.sampled_from(["S", "NP", "NP-SBJ-1", "VP=2", "SBAR"])


def phrases(children):
    return st.builds(Tree, labels, st.lists(children, min_size=1, max_size=4))


trees = phrases(st.recursive(tokens | nulls, phrases, max_leaves=8)).filter(Tree.tokens)


def tree(text):
    [(_, found)] = read_trees([text])
    return found


def report(command, *arguments, **options):
    return json.loads(command("treebank", *arguments, "--json", **options).stdout)


@given(st.lists(trees, min_size=1, max_size=3))
def test_trees_survive_brackets_and_xmi(tmp_path_factory, written):
    folder = tmp_path_factory.getbasetemp() / "round-trip"
    [document] = s3cas.read(write(folder / "a.mrg", "".join(f"{each}\n" for each in written)))
    cas = document.to_cas()
    for phrase in s3cas.select(cas, "Constituent"):
        outer = phrase.parent or phrase
        assert outer.begin <= phrase.begin <= phrase.end <= outer.end
    [again] = s3cas.read(write(folder / "a.xmi", s3cas.to_xmi(cas)))
    assert s3cas.trees_in(again.to_cas()) == [each.rooted() for each in written]


@given(trees)
def test_labelled_spans_lose_nothing(written):
    plain = spans.simplified(written)
    found = sorted(spans.to_spans(plain), key=lambda span: (span[0], -span[1]))
    assert spans.to_tree(found, plain.tokens()) == plain


@given(trees)
def test_a_drawing_is_well_formed_and_shows_every_node(written):
    shown = [text.text for text in etree.fromstring(draw_tree(written)).iter("{*}text")]
    assert len(shown) == len([*written.nodes(), *written.leaves()])
    assert set(written.words()) <= set(shown)


def test_convert_keeps_function_tags_and_null_elements(command, tmp_path):
    command("treebank", "convert", TREES / "notes.mrg", "-o", "xmi")
    command("treebank", "convert", "xmi", "--format", "penn", "-o", "penn")
    lines = (TREES / "notes.mrg").read_text().splitlines()
    assert (tmp_path / "penn/notes.mrg").read_text().splitlines() == [f"(ROOT {x})" for x in lines]
    assert report(command, "compare", TREES / "notes.mrg", "xmi/notes.xmi")["complete_match"] == 1


def test_only_missing_words_are_restored_elements():
    [general], [notes] = (s3cas.read(TREES / name) for name in ("general.mrg", "notes.mrg"))
    found = s3cas.select(general.to_cas(), "Constituent")
    assert not any(phrase.nullElements for phrase in found)
    assert [phrase.traces.elements for phrase in found if phrase.traces] == [["*-1"], ["0"]]
    restoring = [p.label for p in s3cas.select(notes.to_cas(), "Constituent") if p.nullElements]
    assert restoring == ["VP", "NP", "VP", "VP", "PP", "VP"]


@pytest.mark.parametrize(
    ("parameters", "results", "f1"),
    [("sample.prm", "sample.rsl", 89.12), ("COLLINS.prm", "sample.COLLINS.generated.rsl", 88.65)],
)
def test_scores_are_those_of_evalb(command, data, parameters, results, f1):
    folder = data / "evalb"
    files = folder / "sample.gld", folder / "sample.tst"
    found = report(command, "compare", *files, "--parameters", folder / parameters)
    assert round(100 * found["f1"], 2) == f1
    expected = re.findall(
        r"^(?!.*FMeasure).*\w +=  *([\d.]+)$", (folder / results).read_text(), re.M
    )
    scales = dict.fromkeys(["sentences", "errors", "skipped", "valid"], 1)
    scales |= {"recall": 100, "precision": 100, "complete_match": 100, "average_crossing": 1}
    scales |= dict.fromkeys(["no_crossing", "two_or_less_crossing", "tagging_accuracy"], 100)
    ours = [part[key] * scale for part in (found, found["short"]) for key, scale in scales.items()]
    assert ours == pytest.approx(list(map(float, expected)), abs=0.0051)


def test_agreement_between_two_annotators(command):
    found = report(command, "compare", TREES / "notes.mrg", TREES / "second-annotator.mrg")
    assert found["complete_match"] == 10 / 12
    assert (found["recall"], found["precision"]) == (54 / 57, 54 / 56)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(S (NN Smith))\n", "has 12 trees|fewer trees"),
        ("(S (NN Smith))\n(S (NN Smith)\n", "line 2: a bracket"),
        ("(S " * 300 + "(NN Smith)" + ")" * 300, "more than 200 deep"),
        ("", "no trees"),
    ],
)
def test_files_that_cannot_be_paired_are_refused(command, tmp_path, content, message):
    test = write(tmp_path / "test.mrg", content)
    error = command("treebank", "compare", TREES / "notes.mrg", test, status=2).stderr
    assert re.search(message, error) and "Smith" not in error


def test_a_wrong_parameter_file_is_refused(tmp_path):
    with pytest.raises(s3cas.S3casError, match="Did you mean 'LABELED'"):
        s3cas.compare_trees(*[TREES / "notes.mrg"] * 2, write(tmp_path / "p", "LABELLED 1"))


def test_count_gives_restoring_rules_and_survives_a_bad_tree(command, tmp_path):
    broken = write(tmp_path / "broken.mrg", "(S (NN a)\n")
    found = report(command, "count", TREES / "notes.mrg", TREES / "general.mrg", broken, status=1)
    rules = ["NP -> -NONE-", "PP -> -NONE- NP"]
    rules += [f"VP -> -NONE- {rest}" for rest in ("ADJP", "NP", "PP PP", "VP")]
    assert found["rules"] == [{"rule": rule, "count": 1} for rule in rules]
    assert (found["sentences"], len(found["failures"])) == (18, 1)


def test_only_a_real_difference_in_distribution_is_significant():
    heading, clause = tree("(FRAG (NP (NN a)))"), tree("(S (NP (NN a)))")
    found = constituent_distribution([heading] * 8 + [clause] * 2, [clause] * 10)
    rows = {row["label"]: row for row in found["labels"]}
    assert (rows["FRAG"]["share"], rows["FRAG"]["other_share"]) == (0.4, 0)
    assert rows["FRAG"]["p"] == pytest.approx(2 * 125_970 / 76_904_685)  # C(20, 8) / C(40, 8)
    assert [label for label, row in rows.items() if not row["significant"]] == ["NP"]


PASSIVE = (
    "(S (NP-SBJ (PRP It)) (VP (VBD was) (VP (VBN cut) (NP (-NONE- *)) (PP (IN by) (NP (NN x))))))"
)


@pytest.mark.parametrize(
    ("kind", "whole", "part"),
    [
        ("subject", PASSIVE, "(S (NP (-NONE- 0)) (VP (VBD Was)"),
        ("auxiliary", PASSIVE, "(VP (-NONE- 0) (VP (VBN cut) (PP"),
        ("preposition", PASSIVE, "(PP (-NONE- 0) (NP (NN x)))"),
        ("verb", "(S (NP (PRP It)) (VP (VBZ is) (ADJP (JJ red))))", "(VP (-NONE- 0) (ADJP"),
    ],
)
def test_a_deleted_element_leaves_a_null(kind, whole, part):
    plain = spans.simplified(tree(whole))
    assert foster.delete(plain, Random(0), {kind: 1}) == kind
    assert part in str(plain)
    assert foster.delete(plain, Random(0), {kind: 1}) is None


def test_damage_inserts_words_under_x():
    copies = [spans.simplified(tree(PASSIVE)) for _ in range(60)]
    for seed, copy in enumerate(copies):
        foster.damage(copy, Random(seed))
    longer = [copy for copy in copies if len(copy.tokens()) > 5]
    assert longer and all("(X (" in str(copy) for copy in longer)
