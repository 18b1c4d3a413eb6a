"""The steps that turn sampled notes into a schema's tables."""

import json

import numpy as np
import pytest
from conftest import ROOT
from scipy import sparse
from support import files, write

import s3cas
from s3cas.senses import classifier, sample
from s3cas.senses.schema import WEIGHT_STEP


def test_joining_notes_does_not_change_the_schema(tmp_path, monkeypatch):
    def arrays(name):
        s3cas.train_schema(ROOT / "examples" / "notes", tmp_path / name)
        return {path.name: np.load(path) for path in (tmp_path / name).glob("*.npy")}

    joined = arrays("joined")
    monkeypatch.setattr(sample, "in_batches", iter)
    single = arrays("single")
    assert len(joined["senses.keys.npy"]) and joined.keys() == single.keys()
    for name, array in joined.items():
        np.testing.assert_allclose(array, single[name], atol=1e-2, err_msg=name)


@pytest.mark.parametrize("types", [2, 3])
def test_a_classifiers_weights_are_evidence_without_the_prior(types):
    """Feature 1 says nothing, feature 2 marks the rare type 0, and type 1 is the commonest."""
    labels = np.array([0] * 100 + [1] * 800 + [types - 1] * 100)
    features = np.column_stack([np.ones(1000), np.where(labels == 0, 2, 0)]).astype(np.uint64)
    features[::2, 0] = 0
    features[-1, 0] = 0  # A feature with no information at all would not be kept.
    targets = sparse.csr_matrix(np.eye(4, dtype=np.float32)[labels])
    table = classifier.fit([features], targets, limit=9, min_count=1, epochs=5, seed=0)
    common, marker = table[np.array([1, 2])] * WEIGHT_STEP
    assert marker[0] - marker[1] > 3
    assert types == 2 or abs(common[1] - common[2]) < 0.5
    assert not table.values[:, 3].any()


def test_one_type_alone_gives_no_evidence():
    features = np.array([[1], [2], [2]], np.uint64)
    targets = sparse.csr_matrix(np.eye(3, dtype=np.float32)[[1, 1, 1]])
    table = classifier.fit([features], targets, limit=9, min_count=1, epochs=2, seed=0)
    assert not table.values.any()


def test_neither_order_nor_workers_change_the_schema(tmp_path):
    """Notes that differ only in their numbers have one rank, and the sample keeps one of them."""
    texts = [f"Gout and MS. Weight {numbers} aspirin." for numbers in ("1", "1 2", "1 2 3")]
    texts += [path.read_text() for path in sorted((ROOT / "examples" / "notes").iterdir())]
    for name, order, jobs in (("a", texts, 1), ("b", texts[::-1], 2)):
        notes = write(tmp_path / "notes.jsonl", "\n".join(json.dumps({"text": t}) for t in order))
        s3cas.train_schema(notes, tmp_path / name, jobs=jobs)
    assert files(tmp_path / "a") == files(tmp_path / "b")
