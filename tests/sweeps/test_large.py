"""The work for each run stays small in a large sweep. It is counted in calls, which a busy machine does not change."""

import cProfile
import pstats
from concurrent.futures import ThreadPoolExecutor

from lcs_fast.sweeps import read_sweep, run_sweep
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.subjects.function import FunctionTask

SPEC = {"population_size": 10, "iterations": 1000, "runs": 1}


def calls(function, *arguments, **keywords):
    with cProfile.Profile() as profile:
        function(*arguments, **keywords)
    return pstats.Stats(profile).total_calls


def test_reading_the_curves_costs_little_more_than_reading_the_runs(tmp_path):
    run_sweep(SPEC | {"n_min": 5, "runs": 300}, tmp_path)
    assert len(read_sweep(tmp_path, "curves")) == 300
    assert calls(read_sweep, tmp_path, "curves") < 2 * calls(read_sweep, tmp_path, "runs")


def test_an_edited_function_costs_no_more_for_each_cell_of_a_larger_grid(tmp_path):
    def calls_per_cell(count):
        spec = SPEC | {"slope": list(range(count))}
        run_sweep(spec | {"function": lambda X, slope: slope * X[:, 0]}, tmp_path / str(count))
        edited = spec | {"function": lambda X, slope: slope * X[:, 1]}
        with ThreadPoolExecutor(1) as executor:
            return calls(run_sweep, edited, tmp_path / str(count), executor=executor) / count

    assert calls_per_cell(300) < 1.1 * calls_per_cell(50)


def test_progress_expects_the_runs_that_are_not_stored(tmp_path):
    spec = SPEC | {"n_min": [5, 6, 7], "runs": 4}
    run_sweep(spec | {"n_min": 5, "runs": 3}, tmp_path)
    reports = []
    run_sweep(spec, tmp_path, jobs=1, progress=lambda done, expected: reports.append((done, expected)))
    assert {expected for _, expected in reports} == {9}
    assert reports[-1] == (9, 9)


def test_cells_share_a_probe_and_a_trial_model_where_they_can(monkeypatch):
    lengths = []
    built = []

    def plane(X):
        lengths.append(len(X))
        return X[:, 0]

    monkeypatch.setattr(FunctionTask, "new_model", lambda task, seed: built.append(task.params.population_size))
    Grid(SPEC | {"function": plane, "noise": [0, 0.1, 0.2], "population_size": [10, 20]})
    assert len(lengths) == 3  # one call counts the outputs, and two show whether the values repeat
    assert built == [10, 20]
