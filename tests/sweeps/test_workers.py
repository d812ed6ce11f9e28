"""Which differences between the client's function and a worker's make the worker refuse."""

import importlib
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cloudpickle
import pytest

from lcs_fast.sweeps import run_sweep, workers
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.runs import RefusedError, Run

SPEC = {"population_size": 30, "iterations": 1000, "runs": 1}
HEADER = """
import functools, numba, numpy as np
from numba.experimental import jitclass
def noise(X): return np.random.normal(0, 0.001, len(X))
def bump(X): return np.hypot(*(X - 0.5).T) < 1e-5  # between the probed points
"""
NEIGHBOURS = """
from sklearn.neighbors import KNeighborsRegressor
A = np.random.default_rng(0).random((100, 2))
model = KNeighborsRegressor().fit(A, A[:, 0])
"""
COUNTER = "calls = 0\ndef f(X):\n global calls\n calls += 1\n return "
MEMO = "memo = {'k': EDIT}\ndef f(X):\n memo['w'] = memo.get('w', 0) + 1\n return "
OBJECT = "class F:\n def __init__(self, k): self.k, self.n = k, 0\n def __call__(self, X):\n  self.n += 1\n  return "
JITCLASS = "@jitclass([('k', numba.f8)])\nclass J:\n def __init__(self, k): self.k = k\n"
CHANGED_BY_CALLS = {
    "a library's counters": NEIGHBOURS + "def f(X): return model.predict(X)",
    "a counter": COUNTER + "X[:, 0]",
    "a counter and noise": COUNTER + "noise(X)",
    "a memo": MEMO + "X[:, 0]",
    "a memo and noise": MEMO + "memo['k'] + noise(X)",
    "an attribute": OBJECT + "self.k * X[:, 0]\no = F(EDIT)\ndef f(X): return o(X)",
    "a buffer": "last = np.zeros(2)\ndef f(X):\n last[:] = X.sum(axis=0) + last\n return X[:, 0]",
    "a jitclass": JITCLASS + "j = J(2.0)\ndef f(X): return J(1.0).k + j.k + noise(X)",
    "singledispatch": "@functools.singledispatch\ndef g(X): return noise(X)\ndef f(X): return g(X)",
}
EDITED = {
    "a number": ("K = EDIT\n" + COUNTER + "K * bump(X)", "differs from the client's in terrain.K[.]"),
    "an array": ("K = np.full(2, EDIT)\n" + COUNTER + "K[0] * bump(X)", " in terrain.K[.]"),
    "an attribute": (OBJECT + "self.k * bump(X)\no = F(EDIT)\ndef f(X): return o(X)", " in F.k[.]"),
    "a default": ("def f(X, k=EDIT): return k * bump(X)", " in f.k[.]"),
    "a list and noise": ("K = [EDIT]\n" + COUNTER + "K[0] + noise(X)", " in terrain.K[.]"),
    "a setting in a memo": (MEMO + "memo['k'] + noise(X)", r" in memo\.k[.]"),
    "a global that is only declared": ("K = EDIT\ndef f(X):\n global K\n return K + noise(X)", " in terrain.K[.]"),
    "a setter that is not called": (
        "K = EDIT\ndef g(k):\n global K\n K = k\ndef f(X): return K + noise(X)",
        "terrain.K",
    ),
    "a key of a local": ("K = EDIT\ndef f(X):\n y = noise(X)\n y[K] = 1\n return y", " in terrain.K[.]"),
    "a library's function": (
        "g = [0, 0, 0, np.sin, np.cos][EDIT]\ndef f(X): return g(1) + noise(X)",
        " in terrain.g[.]",
    ),
    "a list": ("K = [EDIT]\ndef f(X): return K[0] * X[:, 0]", "other values"),
    "code": (COUNTER + "EDIT * bump(X)", " in its code"),
}


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Imports a module afresh, as another process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def imported(text, edit=3):
        (tmp_path / "terrain.py").write_text(HEADER + text.replace("EDIT", str(edit)))
        importlib.invalidate_caches()
        sys.modules.pop("terrain", None)
        return importlib.import_module("terrain")

    yield imported
    sys.modules.pop("terrain", None)


def packed(function):
    """What a worker calls to execute a run."""
    run = Run(Grid(SPEC | {"function": function}).cell(0).task, 0)
    order, parcel = workers.pack_order(run), cloudpickle.dumps(run.task.components)
    return lambda: pickle.loads(order, buffers=[parcel])


@pytest.mark.parametrize("name", CHANGED_BY_CALLS)
def test_state_that_calls_change_is_no_reason_to_refuse(name, imported):
    function = imported(CHANGED_BY_CALLS[name]).f
    run_sweep(SPEC | {"function": function})
    execute = packed(function)
    imported(CHANGED_BY_CALLS[name])
    assert execute()["errors"]


@pytest.mark.parametrize("name", EDITED)
def test_a_stale_worker_names_what_differs(name, imported):
    text, told = EDITED[name]
    execute = packed(imported(text, 4).f)
    imported(text, 3)
    with pytest.raises(RefusedError, match=told):
        execute()


def test_one_process_serves_two_functions_that_share_a_model_twice(imported):
    module = imported(NEIGHBOURS + "def f(X): return model.predict(X)\ndef g(X): return 2 * model.predict(X)")
    spec = SPEC | {"function": [module.f, module.g]}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert run_sweep(spec, executor=pool).rows == run_sweep(spec, executor=pool).rows == run_sweep(spec).rows


def test_an_installed_package_is_the_users_own_as_a_whole(tmp_path, monkeypatch):
    package = tmp_path / "site-packages" / "survey"
    package.mkdir(parents=True)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (package / "__init__.py").touch()
    (package / "surface.py").write_text(HEADER + "from .shapes import shape\ndef f(X): return shape(X) + noise(X)")

    def forget():
        for name in ("survey", "survey.shapes", "survey.surface"):
            sys.modules.pop(name, None)

    def computed():
        return run_sweep(SPEC | {"function": "survey.surface:f"}, tmp_path).computed_runs

    try:
        (package / "shapes.py").write_text("K = 1\ndef shape(X): return K * X[:, 0]")
        counts, execute = [computed(), computed()], packed("survey.surface:f")
        sys.modules["survey.shapes"].K = 2
        assert [*counts, computed()] == [1, 0, 1]
        forget()
        (package / "shapes.py").write_text("K = 1\ndef shape(X): return K * X[:, 1]")
        with pytest.raises(RefusedError, match=" in its code"):
            execute()
    finally:
        forget()
