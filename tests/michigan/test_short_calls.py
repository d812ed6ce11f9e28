"""Calls with one sample or a few, which compiled code checks by itself."""

import copy
import threading
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, XCSF, NotFittedError, XCSFParams, XCSParams
from lcs_fast.michigan.core import Core
from lcs_fast.problems import Multiplexer
from lcs_fast.xcsf import CoveringWarning
from tests.helpers import assert_same_state

X = np.random.default_rng(0).uniform(-1, 2, (2600, 2))
Y = np.sin(X[:, 0]) * X[:, 1]
BITS, LABELS = Multiplexer(6).sample(1500)


def regression(params=None, rows=300, **options):
    model = XCSF(params or XCSFParams(population_size=100), 2, input_range=(-1, 2), seed=1, **options)
    model.learn(X[:rows], Y[:rows])
    return model


def agent():
    model = XCS(XCSParams(population_size=100), 6, seed=1)
    model.learn(BITS[:300], LABELS[:300])
    return model


@settings(max_examples=6)
@given(st.lists(st.integers(1, 20), min_size=1, max_size=5))
@pytest.mark.parametrize("preset", [XCSFParams.lean, XCSFParams.aligned])
def test_short_calls_learn_what_one_long_call_does(preset, sizes):
    """The rows pass two points of the curve, an estimate of the directions and the start of condensation."""
    params = preset(population_size=100, condensation_start=2345)
    whole = regression(params, rows=0)
    piecewise = regression(params, rows=0)
    ends = np.cumsum(np.resize(sizes, len(X)))
    pieces = np.split(np.arange(len(X)), ends[ends < len(X)])
    errors = np.concatenate([piecewise.learn(X[piece], Y[piece]) for piece in pieces])
    assert np.array_equal(errors, whole.learn(X, Y))
    assert_same_state(piecewise, whole)


@pytest.mark.parametrize("form", [np.array, list, tuple, lambda x: np.repeat(x, 2)[::2], lambda x: x.astype(">f8")])
def test_a_lone_sample_gives_its_row_of_a_table(form):
    model = regression()
    twin = regression()
    for x, y in zip(X[:5], Y[:5], strict=True):
        assert model.predict(form(x)) == twin.predict([x])[0]
        assert np.array_equal(model.jacobian(form(x)), twin.jacobian([x])[0])
        error = model.learn(form(x), y)
        assert isinstance(error, float) and error == twin.learn([x], [y])[0]
    assert np.array_equal([model.predict(x) for x in 3 * X[:50]], model.predict(3 * X[:50]))
    assert np.array_equal([model.jacobian(x) for x in X[:50]], model.jacobian(X[:50]))


def test_lone_samples_of_several_outputs_and_of_one_input():
    model = XCSF(n_inputs=2, n_outputs=3, n_predictor_inputs=4, seed=1)
    for _ in range(2):
        assert np.ndim(model.learn([0.1, 0.2], [1, 2, 3], predictor_inputs=[0, 0, 0, 0])) == 0
        assert model.predict([0.1, 0.2], predictor_inputs=[0, 0, 0, 0]) == pytest.approx([1, 2, 3])
        assert model.jacobian([0.1, 0.2]).shape == (3, 4)
    line = XCSF(seed=1)
    assert [np.shape(line.learn(*sample)) for sample in [(0.5, 2), ([0.5], [2]), ([0.5, 0.6], [2, 2])]] == [
        (),
        (1,),
        (2,),
    ]
    assert [np.shape(line.predict(x)) for x in (0.5, [0.5], [[0.5]])] == [(), (1,), (1,)]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([0.5, np.nan], 1.0, "column 1 is not finite"),
        ([2.5, 0.5], 1.0, "column 0 lies outside input_range"),
        ([0.5, 0.5], np.inf, "y at row 0, column 0 is not finite"),
        ([0.5, 0.5], 1e200, "is beyond"),
        ([[0.5, 0.5], [0.5, 9]], [1, 1], "row 1, column 1"),
        ([[0.5, 0.5], [0.5, 0.5]], 1.0, "X has 2 rows but y has 1"),
        ([0.5, 0.5], [1, 2], "X has 1 rows but y has 2"),
        ([0.5, 0.5, 0.5], 1.0, r"shape \(rows, 2\), not \(3,\)"),
        (0.5, 1.0, r"shape \(rows, 2\), not \(\)"),
        ([0.5, 1j], 1.0, "complex"),
        (np.ma.array([0.5, 0.5], mask=[0, 1]), 1.0, "masked"),
        ([0.5, 0.5], None, "y at row 0, column 0 is not finite"),
    ],
)
def test_a_bad_sample_is_refused_and_changes_nothing(x, y, message):
    model = regression()
    before = copy.copy(model)
    with pytest.raises(ValueError, match=message):
        model.learn(x, y)
    assert_same_state(model, before)


def test_bad_queries_are_refused_after_good_ones():
    model = regression()
    learner = agent()
    for query, good, bad in [
        (model.predict, X[0], np.inf),
        (model.jacobian, X[0], np.nan),
        (learner.predict, BITS[0], 2),
    ]:
        query(good)
        with pytest.raises(ValueError, match="row 0, column 0"):
            query([bad, *good[1:]])


def test_short_calls_see_a_new_range_and_a_new_population():
    model = regression()
    before = model.predict(X[0])
    model.input_range = (-2, 4)
    assert model.predict(2 * X[0]) == before
    model.population = {"centres": [[0.5, 0.5]], "stretches": 1.0}
    assert model.predict(X[0]) == 0
    model.population = {"centres": np.zeros((0, 2)), "stretches": 1.0}
    with pytest.raises(NotFittedError):
        model.predict(X[0])


def test_lone_samples_warn_of_endless_covering():
    model = regression(XCSFParams(population_size=10, min_stretch=1e-4, cover_stretch=0), rows=0)
    with pytest.warns(CoveringWarning):
        for x, y in zip(X[:300], Y[:300], strict=True):
            model.learn(x, y)


def test_a_callback_may_predict_a_sample_but_not_learn_one():
    model = regression()
    model.predict(X[0])

    def callback(model):
        assert model.predict(X[0]) == model.predict(X[:100])[0]
        model.learn(X[0], Y[0])

    with pytest.raises(RuntimeError, match="already learning"):
        model.learn(X[:20], Y[:20], callback=callback, every=10)


def test_threads_predict_lone_samples_while_another_learns_them():
    model = regression()
    alone = regression()
    finished = threading.Event()
    answers = []

    def ask():
        while not finished.is_set():
            answers.extend([model.predict(X[0]), *model.predict(X[:40])])

    threads = [threading.Thread(target=ask) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        for x, y in zip(X[:600], Y[:600], strict=True):
            model.learn(x, y)
    finally:
        finished.set()
        for thread in threads:
            thread.join()
    alone.learn(X[:600], Y[:600])
    assert_same_state(model, alone)
    assert answers and np.isfinite(answers).all()


def test_ctrl_c_just_after_the_loop_is_prepared_leaves_room_for_the_curve(monkeypatch):
    def interrupted(*arguments):
        prepare(*arguments)
        raise KeyboardInterrupt

    prepare = Core.prepare
    bits, labels = Multiplexer(6).sample(30_000)
    model = agent()
    model.learn(bits, labels)
    model.population = model.population  # its curve now has no spare room
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Core, "prepare", interrupted)
        model.act(bits[0])
    assert len(model._recording.points) >= model._prepared_until // 1000
    model.learn(bits, labels)
    assert len(model.curve.error) == 60


def test_xcs_takes_lone_samples():
    model = agent()
    assert [model.predict(x) for x in BITS[:30]] == model.predict(BITS[:30]).tolist()
    assert np.array_equal([model.payoffs(x) for x in BITS[:30]], model.payoffs(BITS[:30]), equal_nan=True)
    assert model.learn(BITS[0], LABELS[0]) == agent().learn(BITS[:1], LABELS[:1])[0]


def test_a_refused_step_or_a_prediction_leaves_the_episode_as_it_was():
    model = agent()
    twin = agent()
    with warnings.catch_warnings(action="error"):
        for step, x in enumerate(BITS):
            with pytest.raises(ValueError, match="is not 0 or 1"):
                model.act(x + 0.5)
            assert model.act(x) == twin.act(x)
            model.predict(1 - x)
            with pytest.raises(RuntimeError, match="no reward yet"):
                model.act(x)
            for each in (model, twin):
                each.reward(1000 * LABELS[step], done=step % 3 == 0)
    assert_same_state(model, twin)
