import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from support import covered, pipeline_of, write

import s3cas
from s3cas.segmentation.statistics import SCALINGS, log_likelihood, scalings

EXAMPLES = Path(__file__).parent.parent / "examples" / "periods"


@pytest.fixture
def gold(tmp_path):
    return Path(shutil.copytree(EXAMPLES, tmp_path / "gold"))


def content(model):
    return b"".join(path.read_bytes() for path in sorted(model.iterdir())).lower()


def test_log_likelihood_is_the_g_statistic():
    expected = chi2_contingency([[30, 2], [970, 8998]], False, "log-likelihood")[0]
    assert log_likelihood(30, 2, (1000, 9000)) == pytest.approx(expected)


def test_every_combination_of_scaling_factors():
    values = dict(zip(SCALINGS, scalings(10.0, 1, 3, 2, 1, 7), strict=True))
    assert len(values) == 63
    assert values["S2"] == pytest.approx(-np.log1p(5))
    assert values["S3 S4 S5 S6"] == pytest.approx(np.log1p(10 / np.e**2 * 2 / 2**3 + 7))


def test_a_trained_model_runs_and_holds_no_name(command, gold, tmp_path):
    write(tmp_path / "raw.txt", "Seen by Zyxwell. Zyxwell agrees.")
    write(tmp_path / "short.txt", "\ufeffQwrt.\r\n")
    options = "--notes", "raw.txt", "--abbreviations", "short.txt"
    command("train", "sentences", "gold", "-o", "model", *options)
    pipeline = pipeline_of(tmp_path, "sentences: {model: model}")
    sentences = ["Seen by Dr. Roe.", "The qwrt. is dry."]
    assert covered(pipeline(" ".join(sentences)), "Sentence") == sentences
    assert not any(name in content(tmp_path / "model") for name in (b"okonjo", b"zyxwell"))


def test_all_words_keeps_them_and_training_is_repeatable(gold, tmp_path):
    for name in "ab":
        s3cas.train_sentences(gold / "periods.tsv", tmp_path / name, all_words=True)
    assert b"okonjo" in content(tmp_path / "a")
    assert content(tmp_path / "a") == content(tmp_path / "b")


def test_gold_sentences_teach_as_labelled_periods_do(gold, tmp_path):
    s3cas.run(sorted(gold.glob("*.txt")), tmp_path / "xmi", pipeline_of(tmp_path, "sentences"))
    s3cas.train_sentences(tmp_path / "xmi", tmp_path / "model")
    report = s3cas.evaluate_sentences(gold, model=tmp_path / "model")
    assert min(report["abbreviation"], report["sentence"]) > 0.9
    assert (report["list_markers"], report["markers_kept"]) == (2, 1)


def test_another_language_needs_a_dictionary(gold, tmp_path):
    with pytest.raises(s3cas.S3casError, match="--dictionary"):
        s3cas.train_sentences(gold, tmp_path / "model", language="nl")
    words = write(tmp_path / "nl.dic", "2\nkoorts/S\nhoest\n")
    s3cas.train_sentences(gold, tmp_path / "model", language="nl", dictionaries=[words])
    assert b"koorts\n" in content(tmp_path / "model")


def test_the_papers_tables(command, gold):
    report = json.loads(command("evaluate", "sentences", gold, "--folds", 2, "--json").stdout)
    first, second = report["tables"]["abbreviation"], report["tables"]["sentence"]
    assert [len(first["alone"]), len(second["stepwise"])] == [8, 9]
    assert first["alone"][0]["accuracy"] == first["stepwise"][0]["accuracy"]
    assert first["stepwise"][-1]["accuracy"] > first["baseline"]
    squares = [each["w2"] for each in first["alone"][2]["top_features"]]
    assert len(squares) == 10 and squares == sorted(squares, reverse=True)
    assert all(0 <= row["p_baseline"] <= 1 for row in second["alone"])


@pytest.mark.parametrize(
    ("row", "message"),
    [("note1.txt\t2\tX", "one of the roles"), ("note9.txt\t2\tS", "not among the inputs")],
)
def test_bad_labels_are_refused_by_line(gold, row, message):
    write(gold / "periods.tsv", f"document\toffset\trole\n{row}\n")
    with pytest.raises(s3cas.S3casError, match=f"line 2: .*{message}"):
        s3cas.evaluate_sentences(gold)


def test_a_wrong_offset_costs_its_note_alone(gold):
    write(gold / "more.csv", "Document,Offset,Role\nnote1,0,s\n")
    report = s3cas.evaluate_sentences(gold, model="sentences-en")
    [failure] = report["failures"]
    assert "more.csv, line 2" in failure and report["periods"] > 20


def test_notes_without_labels_are_refused(gold, tmp_path):
    with pytest.raises(s3cas.S3casError, match="label no period"):
        s3cas.train_sentences(gold / "note1.txt", tmp_path / "model")
