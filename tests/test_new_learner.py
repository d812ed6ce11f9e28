"""A learner from outside the package is saved, loaded, shown, swept, resumed, replayed and reported."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from lcs_fast import load, save
from lcs_fast.model import LearningCurve, Model
from lcs_fast.registry import LEARNERS, Learner, Parameters, register, whole
from lcs_fast.report import write_report
from lcs_fast.sweeps import Dataset, bisect, estimate_sweep, read_sweep, replay, run_sweep


@dataclass(frozen=True, kw_only=True)
class NeighboursParams(Parameters):
    n_draws: int = whole(40, 1)


class Neighbours(Model):
    """Draws rows at random, keeps those that it gets wrong, and predicts the label of the nearest."""

    def __init__(self, params, *, seed=0, operators=None):
        self.params = params
        self.seed = seed

    def fit(self, X, y, nominal=None, *, callback=None, every=None):
        self.X, self.y = X[:1], y[:1]
        points = []
        for row in np.random.default_rng(self.seed).integers(len(X), size=self.params.n_draws):
            if self.predict(X[[row]]) != y[row]:
                self.X, self.y = np.vstack([self.X, X[row]]), np.append(self.y, y[row])
            points.append([np.mean(self.predict(X) == y), len(self.y)])
        self.points = np.array(points)
        return self

    def predict(self, X):
        return self.y[abs(X[:, None] - self.X).sum(axis=2).argmin(axis=1)]

    def learning_curve(self):
        accuracy, kept = self.points.T
        columns = {"draw": np.arange(1, len(kept) + 1), "accuracy": accuracy, "kept": kept}
        return LearningCurve(columns=columns, score="accuracy", size="kept", labels={})

    def summary(self):
        return f"{len(self.y)} neighbours"

    def to_state(self):
        return {"params": vars(self.params), "seed": self.seed, "X": self.X, "y": self.y, "points": self.points}

    @classmethod
    def from_state(cls, state):
        model = cls(NeighboursParams(**state["params"]), seed=state["seed"])
        model.X, model.y, model.points = state["X"], state["y"], state["points"]
        return model


class NeighboursLearner(Learner):
    name = "neighbours"
    engine = Neighbours
    parameters = NeighboursParams
    presets = {"default": NeighboursParams}
    subject = "data"
    findings = {"kept": lambda model: len(model.y)}


X = np.random.default_rng(0).random((90, 2))
DATA = Dataset("diagonal", X, X[:, 0] > X[:, 1])
SPEC = {"learner": "neighbours", "data": DATA, "n_draws": [2, 80], "folds": 3, "runs": 2}


@pytest.fixture(autouse=True)
def registered():
    register(NeighboursLearner())
    yield
    LEARNERS.pop("neighbours", None)


def test_it_is_saved_loaded_and_shown(cli, tmp_path):
    model = Neighbours(NeighboursParams(), seed=1).fit(DATA.X, DATA.y)
    save(model, tmp_path / "model.npz")
    assert np.array_equal(load(tmp_path / "model.npz").predict(X), model.predict(X))
    code, printed, _ = cli("show", tmp_path / "model.npz", "--plot", tmp_path / "curve.png")
    assert (code, printed.strip()) == (0, f"{len(model.y)} neighbours")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_it_is_swept_resumed_replayed_and_reported(tmp_path):
    assert estimate_sweep(SPEC).remaining_runs == 12
    assert run_sweep(SPEC | {"runs": 1}, tmp_path).computed_runs == 6
    resumed = run_sweep(SPEC, tmp_path)
    assert resumed.computed_runs == 6
    assert resumed.rows == run_sweep(SPEC).rows
    few, many = resumed.rows
    assert few["test_accuracy"] < 0.85 < many["test_accuracy"]
    assert few["kept"] < many["kept"] < many["kept_high"]

    run = read_sweep(tmp_path, "stored").query("n_draws == 80").iloc[-1]
    assert len(replay(tmp_path, run.run, data=DATA).y) == run.kept
    assert read_sweep(tmp_path, "curves").draw.max() == 80
    page = write_report(tmp_path).read_text("utf-8")
    assert "has 2 cells" in page
    assert "Kept: means" in page


def test_the_command_sweeps_it_and_plots_the_rows(cli, tmp_path):
    settings = "--set", "learner=neighbours", "--set", "n_draws=2,20"
    code, printed, _ = cli("sweep", "--data", "mx6", *settings, "--runs", 2, "--out", tmp_path)
    assert code == 0
    assert "kept" in printed
    assert (tmp_path / "results.png").exists()


def test_a_search_finds_one_of_its_parameters():
    row = bisect(learner="neighbours", data=DATA, find="n_draws", criterion="train_accuracy > 0.9")
    assert row["train_accuracy"] > 0.9
    assert 5 < row["n_draws"] < 200


def test_a_worker_process_runs_it():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert run_sweep(SPEC, executor=pool).rows == run_sweep(SPEC).rows


def test_a_new_version_reuses_no_run(tmp_path, monkeypatch):
    run_sweep(SPEC, tmp_path)
    monkeypatch.setattr(NeighboursLearner, "version", 2)
    with pytest.raises(ValueError, match="another version of Neighbours"):
        replay(tmp_path, read_sweep(tmp_path, "runs").run[0], data=DATA)
    assert run_sweep(SPEC, tmp_path).computed_runs == 12


def test_its_sweep_asks_for_it_when_it_is_not_registered(tmp_path):
    run_sweep(SPEC, tmp_path)
    del LEARNERS["neighbours"]
    for table in ("results", "stored"):
        with pytest.raises(ValueError, match="register it first"):
            read_sweep(tmp_path, table)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"engine": None}, "must set engine"),
        ({"findings": {}}, "must set findings"),
        ({"subject": "table"}, "subject must be one of"),
        ({"engine": type("XCS", (Model,), {})}, "XCS is that of xcs"),
    ],
)
def test_a_faulty_learner_is_not_registered(changes, message):
    faulty = type("Faulty", (NeighboursLearner,), {"name": "faulty"} | changes)
    with pytest.raises(ValueError, match=message):
        register(faulty())
    with pytest.raises(TypeError, match="an instance"):
        register(faulty)
    assert "faulty" not in LEARNERS


@pytest.mark.parametrize(("extra", "message"), [({"seen": [{0: 1.0}]}, "keys are text"), ({"version": 2}, "version")])
def test_a_state_that_would_come_back_changed_is_refused(extra, message, tmp_path):
    model = Neighbours(NeighboursParams()).fit(DATA.X, DATA.y)
    state = model.to_state() | extra
    model.to_state = lambda: state
    with pytest.raises(ValueError, match=message):
        save(model, tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


def test_a_file_of_a_learner_that_is_not_registered_says_what_to_do(tmp_path):
    save(Neighbours(NeighboursParams()).fit(DATA.X, DATA.y), tmp_path / "model.npz")
    del LEARNERS["neighbours"]
    with pytest.raises(ValueError, match=r"'Neighbours' is none of .*register"):
        load(tmp_path / "model.npz")


def test_a_plain_field_is_a_parameter_too():
    @dataclass(frozen=True, kw_only=True)
    class Plain(Parameters):
        k: int = 3

    assert Plain(k=5).changed() == {"k": 5}
