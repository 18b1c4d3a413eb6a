"""Which terms a review asks about."""

import pytest
from review_steps import asked, export

from s3cas.review.sampling import cochran_size


def test_cochrans_size():
    assert cochran_size(0.95, 0.03) == 1067
    assert (cochran_size(0.95, 0.05), cochran_size(0.95, 0.05, 1000)) == (384, 278)


def test_each_note_type_gets_its_own_sample_whatever_the_order(tmp_path):
    rows = [(f"n{n}", "ED" if n % 5 else "Clinic", "Fever. Cough.", "") for n in range(100)]
    samples = []
    for name, notes, seed in (("a", rows, 0), ("b", rows[::-1], 0), ("c", rows, 1)):
        (tmp_path / name).mkdir()
        samples.append(asked(export(tmp_path / name, notes, margin=0.2, seed=seed)))
    assert samples[0] == samples[1] != samples[2]
    clinic = sum(int(name[1:]) % 5 == 0 for name, _ in samples[0])
    wanted = [cochran_size(0.95, 0.2, population) for population in (40, 160)]
    assert [clinic, len(samples[0]) - clinic] == wanted


@pytest.mark.parametrize(
    ("plan", "sizes"),
    [({"unit": "term"}, {1}), ({}, {2, 4}), ({"unit": "note"}, {6})],
)
def test_units_are_drawn_whole(tmp_path, plan, sizes):
    rows = [("a", "", "Cold and fever. Then MS, pain, cough and rash.", "")]
    assert len(asked(export(tmp_path, rows, size=1, **plan))) in sizes


def test_the_least_certain_come_first(tmp_path):
    assert asked(export(tmp_path, order="uncertain", size=2)) == [("a", "cold"), ("a", "MS")]
