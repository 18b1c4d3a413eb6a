"""Training runs on JAX and inference on NumPy, and the two must agree."""

import subprocess
import sys

import jax
import numpy as np
import pytest
from conftest import ROOT

import s3cas
from s3cas.framework.store import SHIPPED
from s3cas.neural.backend import NUMPY
from s3cas.neural.convolution import blocks, neighbours, tag_scores
from s3cas.neural.descent import JAX, Batch, Settings, cross_entropy, minimise
from s3cas.parsing import batching, chart, network
from s3cas.parsing.loss import log_partition, tree_loss
from s3cas.parsing.model import Parser
from s3cas.tagging.model import open_tagger

SETTINGS = Settings(rate=0.05, vector_rate=0.1)


def classifier_loss(weights, vectors, labels):
    return cross_entropy(vectors @ weights["output"], labels).sum()


def classifier_weights():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(5, 4)).astype(np.float32)
    vectors[0] = 0
    return {"vectors": vectors, "output": random.normal(size=(4, 2))}


def test_descent_learns_and_leaves_unused_rows_alone():
    features, labels = np.array([[1, 0], [2, 3], [2, 0], [1, 3]]), np.array([0, 1, 1, 0])
    start = classifier_weights()
    for wanted in (labels, 1 - labels):
        found = minimise(classifier_loss, start, [Batch(features, wanted)] * 60, 60, SETTINGS)
        scores = found["vectors"][features].sum(1) @ found["output"]
        assert scores.argmax(1).tolist() == wanted.tolist()
        assert (found["vectors"][[0, 4]] == classifier_weights()["vectors"][[0, 4]]).all()


def test_training_that_diverges_gives_no_model():
    start = classifier_weights()
    start["output"][0] = np.inf
    batch = Batch(np.array([[1, 0]] * 4), np.zeros(4, int))
    with pytest.raises(s3cas.S3casError, match="diverged"):
        minimise(classifier_loss, start, [batch], 1, SETTINGS)


def test_the_tagger_scores_alike_on_numpy_and_jax():
    tagger = open_tagger(SHIPPED / "tagger-en")[0]
    words, bounds = ["She", "denies", "chest", "pain", ".", "Blorfing", "well"], [0, 5, 7]
    inputs = tagger.layers, tagger.output, tagger._words.embed(words), neighbours(bounds)
    on_jax = jax.jit(tag_scores, static_argnums=0)(JAX, *map(np.array, inputs))
    np.testing.assert_allclose(tagger.scores(words, bounds), on_jax, atol=1e-3)


def test_the_parser_scores_alike_on_numpy_and_jax():
    weights = Parser.open(SHIPPED / "parser-en")[0].weights
    random = np.random.default_rng(0)
    rows, lengths = network.pad([random.integers(2, 999, (length, 4)) for length in (7, 1, 4)])
    spans = np.array([[0, 0, 7], [0, 2, 5], [1, 0, 1], [2, 1, 4]])

    def scores(backend, weights):
        roles = network.gap_roles(backend, weights, weights["vectors"][rows].sum(2), lengths)
        of_labels = network.label_scores(backend, weights, roles, spans)
        return network.span_scores(backend, weights, roles), of_labels

    on_jax = jax.jit(scores, static_argnums=0)(JAX, weights)
    for ours, theirs in zip(scores(NUMPY, weights), on_jax, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_the_chart_gives_the_gradient_of_the_log_partition():
    scores = np.random.default_rng(0).normal(0, 2, (4, 8, 8)).astype(np.float32)
    lengths = np.array([7, 4, 2, 1])
    gradient = jax.jit(jax.grad(lambda each: log_partition(each, lengths).sum()))(scores)
    np.testing.assert_allclose(gradient, chart.probabilities(scores, lengths), atol=1e-4)


def test_padding_does_not_change_the_parsers_loss(monkeypatch):
    monkeypatch.setattr(batching, "_DROPOUT", 0)
    monkeypatch.setattr(batching, "_HIDDEN", 0)
    random = np.random.default_rng(0)
    weights = network.initial_weights(9, 3, random)
    rows, gold = [random.integers(2, 9, (3, 4))], [np.array([[0, 3, 1], [1, 3, 2]])]

    def loss(sentences, longest):
        step = batching.Step(batching.Shape(sentences, longest), [0])
        features, trees = batching.make_batch(step, rows, gold, random)
        return float(jax.jit(tree_loss)(weights, weights["vectors"][features].sum(2), trees))

    assert 0 < loss(1, 3) == pytest.approx(loss(3, 6), rel=1e-4)


def test_every_example_is_trained_on_in_batches_of_few_shapes():
    random = np.random.default_rng(0)
    lengths = random.geometric(0.04, 5000).clip(1, 200).tolist()
    steps = batching.plan_steps(lengths, [list(range(5000))] * 2, 600, random)
    assert sorted(n for step in steps for n in step.examples) == sorted([*range(5000)] * 2)
    assert 1 < len({step.shape for step in steps}) < 10
    for shape, examples in steps:
        assert len(examples) <= shape.sentences
        assert max(lengths[number] for number in examples) <= shape.longest


@pytest.mark.parametrize(
    ("arguments", "is_neural"),
    [
        ("train parser trees/notes.mrg -o OUT", True),
        ("train tagger tagged --method network -o OUT", True),
        ("evaluate parser trees/notes.mrg --folds 2", True),
        ("train tagger tagged -o OUT", False),
        ("train schema notes -o OUT", False),
        ("evaluate parser trees/notes.mrg", False),
    ],
)
def test_only_neural_training_needs_the_extra(tmp_path, arguments, is_neural):
    program = (
        "import sys; sys.modules['jax'] = sys.modules['optax'] = None\n"
        "from s3cas.cli.main import main; sys.exit(main(sys.argv[1:]))"
    )
    words = [str(tmp_path / "model") if word == "OUT" else word for word in arguments.split()]
    done = subprocess.run(
        [sys.executable, "-c", program, *words],
        cwd=ROOT / "examples",
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == (2 if is_neural else 0), done.stderr
    assert ("or the extra 'train'" in done.stderr) == is_neural


def test_only_a_sentence_of_many_thousand_tokens_is_cut():
    spans = [(start, stop) for start, stop, _ in blocks([0, 5, 5000, 25_000])]
    assert spans == [(0, 5), (5, 5000), (5000, 13_192), (13_192, 21_384), (21_384, 25_000)]
