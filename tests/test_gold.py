from types import SimpleNamespace

import numpy as np
import pytest
from review_fixtures import small_pipeline
from support import write

import s3cas
from s3cas.senses.gold import fitting
from s3cas.senses.intervals import ratio_intervals


def concept(id=None, scheme=None, cui=None, name=None, type="dsyn"):
    types = SimpleNamespace(elements=[type])
    names = ("conceptId", "codingScheme", "cui", "name", "semanticType", "semanticTypes")
    return SimpleNamespace(**dict(zip(names, (id, scheme, cui, name, type, types), strict=True)))


@pytest.mark.parametrize(
    ("gold", "right"),
    [
        (concept("D2", "MSH"), [False, True]),
        (concept("C0000001", "UMLS", "C0000001"), [True, False]),
        (concept("D3", "MSH", name="Other"), [False, False]),
        (concept("X:3", "unknown"), [False, False]),
        (concept("X:2", "X", name="second"), [False, True]),
        (concept(), [True, True]),
        (concept("corpus-id"), [True, True]),
        (concept("C0000009", cui="C0000009"), [False, True]),
        (concept(type=None), [False, False]),
    ],
)
def test_which_candidates_are_right(gold, right):
    rivals = [concept("D1", "MSH", "C0000001", "First"), concept("D2", "MSH", name="Second")]
    assert fitting(gold, rivals) == right


def test_terms_of_one_note_do_not_count_as_independent():
    [alike] = ratio_intervals(np.array([[(50, 50)], [(0, 50)]] * 10), 0.95)
    [mixed] = ratio_intervals(np.array([[(25, 50)]] * 20), 0.95)
    assert (alike["low"], alike["high"]) == pytest.approx((0.28, 0.72), abs=0.04)
    assert (mixed["low"], mixed["high"]) == pytest.approx((0.469, 0.531), abs=0.001)


def test_a_perfect_score_is_still_uncertain():
    perfect, empty = ratio_intervals(np.array([[(10, 10), (0, 0)]]), 0.95)
    assert (perfect["low"], perfect["high"], empty) == (pytest.approx(0.722, abs=0.001), 1, None)


def test_intervals_belong_to_the_reported_figures_and_to_each_note_type(tmp_path):
    for number, sense in enumerate(["X:cold", "X:chill", "X:cold", "X:chill"]):
        cas = s3cas.Document("A cold, fever.", note_type="ED" if number else "Clinic").to_cas()
        labels = {"conceptId": [sense, "X:fever"], "method": ["reviewed"] * 2}
        s3cas.annotate(cas, "Mapping", [2, 8], [6, 13], **labels)
        write(tmp_path / f"{number}.xmi", s3cas.to_xmi(cas))
    report = s3cas.evaluate_senses(tmp_path, small_pipeline())
    figures = report["terms"] | report["ambiguous"]
    for name, interval in report["intervals"].items():
        assert interval["low"] < interval["value"] == figures[name] < interval["high"]
    assert list(report["note_types"]) == ["Clinic", "ED"]
