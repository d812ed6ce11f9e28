"""Threads and callbacks that share a model."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone

from lcs_fast import XCSF, GAssist, GAssistParams, XCSFParams, load, problems, save
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
from tests.helpers import assert_same_state

X = np.random.default_rng(0).random((3000, 2))
Y = problems.crossed_ridge(X)


def xcsf():
    return XCSF(XCSFParams(population_size=100), 2, seed=1)


def gassist():
    return GAssist(GAssistParams.tuned(population_size=20, n_generations=300, refinement_edits=50), seed=1)


LEARNERS = {
    "learn": (xcsf, lambda model, **options: model.learn(X, Y, **options)),
    "learn_function": (xcsf, lambda model, **options: model.learn_function(problems.crossed_ridge, 3000, **options)),
    "fit": (gassist, lambda model, **options: model.fit(X, Y > 0.5, **options)),
}


@pytest.mark.parametrize("threaded", [False, True])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_second_call_to_learn_is_refused_and_the_model_stays_whole(name, threaded):
    make, learn = LEARNERS[name]
    model, alone, refusals = make(), make(), []

    def intrude(_):
        with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="already learning") as refusal:
            pool.submit(learn, model).result() if threaded else learn(model)
        refusals.append(refusal)

    learn(model, callback=intrude, every=100)
    learn(alone)
    assert refusals and (model.predict(X) == alone.predict(X)).all()
    learn(model)  # it is free again


@pytest.mark.parametrize("name", LEARNERS)
def test_other_threads_may_predict_and_save_meanwhile(name):
    make, learn = LEARNERS[name]
    model, alone, begun, ended = make(), make(), threading.Event(), threading.Event()

    def read():
        begun.wait()
        while np.isfinite(pickle.loads(pickle.dumps(model)).predict(X[:9]) + model.predict(X)[:9]).all():
            if ended.is_set():
                return True
        return False

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            learn(model, callback=lambda _: begun.set(), every=25)
        finally:
            begun.set()
            ended.set()
    learn(alone)
    assert all(reader.result() for reader in readers) and (model.predict(X) == alone.predict(X)).all()


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (GAssistClassifier(params={"n_generations": 5}, random_state=0), "fit"),
        (XCSFRegressor(n_iterations=3000, random_state=0), "fit"),
        (XCSFRegressor(random_state=0), "partial_fit"),
    ],
)
def test_an_estimator_refuses_a_second_thread(model, method):
    class Labels:
        def __array__(self, dtype=None, copy=None):
            with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="already learning"):
                pool.submit(model.fit, X[:, :1], Y > 0.9).result()
            return (Y > 0.5).astype(int)

    expected = getattr(clone(model), method)(X, (Y > 0.5).astype(int)).predict(X)
    assert (getattr(model, method)(X, Labels()).predict(X) == expected).all()


@pytest.mark.parametrize(
    "model",
    [
        GAssistClassifier(params={"n_generations": 5}, n_lists=2, random_state=0),
        XCSFRegressor(n_iterations=3000, random_state=0),
    ],
)
def test_an_estimator_serves_its_old_model_until_a_refit_ends(model, tmp_path, monkeypatch):
    old, served = model.fit(X, Y > 0.5).predict(X[:50]), []

    def serve():
        save(model, tmp_path / "model")
        served.extend([model.predict(X[:50]), load(tmp_path / "model").predict(X[:50])])

    def interleaved(learn):
        def learn_after_serving(*arguments, **options):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(serve).result()
            return learn(*arguments, **options)

        return learn_after_serving

    monkeypatch.setattr(GAssist, "fit", interleaved(GAssist.fit))
    monkeypatch.setattr(XCSF, "learn", interleaved(XCSF.learn))
    model.fit(X[:, :1], Y < 0.5)
    assert len(served) >= 4 and (np.array(served) == old).all() and model.n_features_in_ == 1


def test_a_callback_cannot_smuggle_in_bad_rows():
    model, alone, rows = xcsf(), xcsf(), X.copy()
    with pytest.raises(ValueError, match="changed during the call"):
        model.learn(rows, Y, callback=lambda _: rows.fill(np.nan))
    alone.learn(X[:1000], Y[:1000])
    assert_same_state(model, alone)


def test_what_the_buffers_were_sized_for_cannot_be_changed():
    model = xcsf()
    for name in ("n_inputs", "n_outputs", "n_predictor_inputs"):
        with pytest.raises(AttributeError):
            setattr(model, name, 50)
    with pytest.raises(ValueError, match="input_range"):
        model.input_range = np.zeros(50), np.ones(50)
    model.input_range = -1, 1
    assert len(model.learn(-X, Y)) == len(X)
