import pytest
from scipy.stats import chi2_contingency
from support import write

import s3cas
from s3cas.profiling.similarity import Types, chi_squared, corpus_similarity

PROSE = [["DT", "NN", "VBZ", "JJ"]] * 30
LISTS = [["JJ", "NN"]] * 50 + [["DT", "NN"]] * 10


def test_chi_squared_is_pearsons():
    expected = chi2_contingency([[30, 70], [12, 188]], correction=False).statistic
    assert chi_squared(30, 100, 12, 200) == pytest.approx(expected)
    assert chi_squared(5, 5, 9, 9) == 0


def test_types_and_those_in_common():
    found = corpus_similarity({"prose": PROSE, "lists": LISTS})
    assert [found.types["prose"][n].total for n in (1, 2, 3)] == [4, 3, 2]
    assert [found.types["lists"][n].total for n in (1, 2, 3)] == [3, 2, 0]
    overlap = found.overlaps["lists", "prose"]
    assert [overlap[n].common for n in (1, 2, 3)] == [3, 1, 0]
    assert overlap[2].top == [(("DT", "NN"), chi_squared(30, 90, 10, 60))]


def test_like_groups_have_no_significant_type():
    overlap = corpus_similarity({"a": PROSE, "b": PROSE * 9}).overlaps["a", "b"][3]
    assert (overlap.common, overlap.significant, overlap.mean_chi_squared) == (2, 0, 0)


def test_groups_are_sampled_to_one_size():
    groups = {"a": PROSE * 5, "b": LISTS, "empty": []}
    assert corpus_similarity(groups).tokens == {"a": 120, "b": 120, "empty": 0}
    assert corpus_similarity(groups, tokens=7).tokens == {"a": 7, "b": 7, "empty": 0}


def test_types_by_frequency():
    group = [["A"]] * 9 + [["B"]] * 10 + [["C"]] * 1000 + [["D"]] * 1001
    assert corpus_similarity({"a": group}).types["a"][1] == Types(4, 1, 2, 1)


def test_the_profile_compares_the_groups_grammar(tmp_path):
    for number in range(5):
        write(
            tmp_path / "in" / "prose" / f"{number}.txt", f"She has had a cough for {number} days."
        )
        write(
            tmp_path / "in" / "story" / f"{number}.txt", f"He has had a fever for {number} weeks."
        )
        write(tmp_path / "in" / "lists" / f"{number}.txt", f"Cough, fever, nausea, edema {number}.")
    groups = s3cas.profile(tmp_path / "in", tmp_path / "p.html", keep_names=True).figures["groups"]
    trigrams = groups["prose"]["pos_ngrams"]["3"]
    assert trigrams["with"]["story"]["common"] == trigrams["types"]["total"] == 7
    assert trigrams["with"]["lists"]["common"] == 0
    assert "Types in common" in (tmp_path / "p.html").read_text(encoding="utf-8")
