"""Problems, operators, measures and searches of the user's choice."""

import numba
import numpy as np
import pytest

from lcs_fast import XCSF, Operators, XCSFParams, operators
from lcs_fast.sweeps import GaveUpError, bisect, read_sweep, replay, run_sweep
from lcs_fast.sweeps.grid import Grid
from tests.stored.recipes import shortest
from tests.sweeps import lab

SHORT = {"population_size": 200, "iterations": 10_000, "runs": 2}


def test_a_functions_arguments_are_axes_however_they_are_given(tmp_path):
    bare = run_sweep(SHORT | {"function": lab.wave, "height": [0.1, 3]}, tmp_path)
    table = run_sweep(SHORT | {"function": lab.wave, "arguments": {"height": [0.1, 3]}}, tmp_path)
    assert (table.computed_runs, table.rows) == (0, bare.rows) and [row["height"] for row in bare.rows] == [0.1, 3]
    assert bare.rows[0]["error_high"] < bare.rows[1]["error_low"]


def test_a_compiled_function_takes_arguments_too():
    compiled = numba.njit(lambda x, offset=0.0, height=1.0: offset + height * np.sin(x[0]))
    small, large = run_sweep(SHORT | {"function": compiled, "height": [0.1, 3.0]}).rows
    assert 3 * small["error"] < large["error"]


def test_a_run_is_the_model_that_one_would_build_by_hand(tmp_path):
    run_sweep(SHORT | {"function": lab.wave, "input_range": "-3:3 0:10", "operators": lab.twice, "runs": 1}, tmp_path)
    (run,) = read_sweep(tmp_path, "runs").itertuples()
    params = XCSFParams.paper(population_size=200, condensation_start=9000)
    model = XCSF(params, 2, input_range=([-3, 0], [3, 10]), seed=run.seed, operators=lab.twice)
    model.learn_function(lab.wave, 10_000)
    assert (run.error, run.macroclassifiers) == (model.curve.error[-1], len(model.population))


def test_noise_is_seeded_is_taught_and_is_not_counted_as_error():
    spec = SHORT | {"gradient": 0.01, "noise": [0, 0.5], "iterations": 30_000}
    clean, noisy = rows = run_sweep(spec, jobs=1).rows
    assert rows == run_sweep(spec, jobs=3).rows
    assert 5 * clean["error"] < noisy["error"] < 0.2  # against the noisy values it would be 0.4


def test_a_sampler_decides_what_is_learned_and_tested():
    def corner(random, rows, low, high):
        return 0.1 * random.random((rows, len(low)))

    spec = SHORT | {"gradient": 1, "sampler": [None, corner], "measures": {"reach": lambda model, X, y: X.max()}}
    everywhere, cornered = run_sweep(spec).rows
    assert everywhere["reach"] > 0.99 > 0.1 > cornered["reach"] and cornered["error"] < everywhere["error"] / 3


def test_the_arm_is_learned_from_separate_predictor_inputs(tmp_path):
    spec = {"function": "robot_arm", "preset": "default", "target_error": 0.03, "population_size": 2000, "runs": 1}
    assert run_sweep(spec | {"iterations": 40_000}, tmp_path).rows[0]["error"] < 0.05  # constants reach 0.67
    model = replay(tmp_path, read_sweep(tmp_path, "runs").run[0])
    assert (model.n_inputs, model.n_predictor_inputs, model.n_outputs) == (2, 2, 2)


def mutating(times):
    @numba.njit
    def mutate(population, slot, random):
        for _ in range(times):
            operators.mutate(population, slot, random)

    return Operators(mutate=mutate)


def test_operators_run_beside_the_baseline_and_an_edit_is_noticed(tmp_path, caplog):
    spec = SHORT | {"n_min": 10}
    baseline = run_sweep(spec, tmp_path).rows[0]
    results = [run_sweep(spec | {"operators": {"old": None, "new": mutating(k)}}, tmp_path) for k in (1, 1, 2)]
    assert [result.computed_runs for result in results] == [2, 0, 2] and "has changed" in caplog.text
    errors = [[row["error"] for row in result.rows] for result in results]
    assert errors[0] == [baseline["error"]] * 2 and errors[2][0] == baseline["error"] != errors[2][1]
    assert [row["operators"] for row in results[0].rows] == ["old", "new"]


def test_gassist_takes_operators_and_measures():
    @numba.njit
    def shorten(offspring, random):
        if operators.count_rules(offspring) > 1:
            operators.drop_rule(offspring, 0)

    measures = {"right": lambda model, X, y: (model.predict(X) == y).mean()}
    spec = {"data": "mx6", "n_generations": 40, "folds": 2, "runs": 1, "measures": measures}
    plain, shortened = run_sweep(spec | {"operators": [None, Operators(edit=shorten)]}).rows
    assert shortened["population_rules"] < plain["population_rules"] and plain["right"] == plain["test_accuracy"]


def test_an_edited_measure_is_computed_again_on_the_same_models(tmp_path):
    spec = SHORT | {"n_min": 10}
    results = [
        run_sweep(spec | {"measures": {"size": lambda model, k=k: k * len(model.population)}}, tmp_path)
        for k in (1, 1, 2)
    ]
    assert [result.computed_runs for result in results] == [2, 0, 2]
    first, _, last = (result.rows[0] for result in results)
    assert (first["size"], first["size_sd"]) == (first["macroclassifiers"], first["macroclassifiers_sd"])
    assert last["size"] == 2 * first["size"]


@pytest.mark.parametrize(
    ("measure", "told"),
    [(lambda model: np.nan, "one finite number"), (lambda model: 1 / 0, "raised ZeroDivisionError")],
)
def test_a_failing_measure_is_named(measure, told):
    assert told in run_sweep(SHORT | {"n_min": 5, "measures": {"mine": measure}}).rows[0]["failure"]


SEARCHES = {
    "iterations": {"n_min": 20, "population_size": 600, "start": 20_000, "criterion": "error < 0.012"},
    "target_error": {"gradient": 0.15, "population_size": 200, "iterations": 30_000},
    "height": {"function": lab.wave, "dim": 1, "want": "largest", **SHORT},
    "population_size": {"data": "mx6", "n_generations": 40, "criterion": "train_accuracy > 0.9"},
    "n_strata": {"data": "mx6", "n_generations": 100, "criterion": "train_accuracy > 0.85"},
}


@pytest.mark.parametrize("search", ["bisect", "adaptive"])
@pytest.mark.parametrize("find", SEARCHES)
def test_any_setting_is_found_where_its_criterion_begins_to_hold(find, search):
    spec = SEARCHES[find] | {"runs": 4}
    found = bisect(**spec, find=find, search=search)[find]
    name, comparison, bound = spec.get("criterion", "worst_error < target_error").split()
    fixed = {key: value for key, value in spec.items() if key not in ("start", "criterion", "want")}
    values = [type(found)(found * factor) or 1 for factor in (1 / 3, 3)]
    rows = run_sweep(fixed | {find: [min(value, 64) if find == "n_strata" else value for value in values]}).rows
    bounds = [row.get(bound, 0.01) if bound == "target_error" else float(bound) for row in rows]
    met = [(row[name] < limit) == (comparison == "<") for row, limit in zip(rows, bounds, strict=True)]
    assert met == ([True, False] if find in ("height", "n_strata") else [False, True])


def test_a_criterion_can_judge_a_measure():
    row = bisect(n_min=5, iterations=2000, runs=1, measures=lab.copies, criterion="copies >= 100")
    assert 100 <= row["population_size"] <= 105


def test_giving_up_names_the_criterion_and_the_limit():
    with pytest.raises(GaveUpError, match=r"no iterations up to 8,000 met error < 1e-09"):
        bisect(n_min=5, population_size=30, runs=1, find="iterations", highest=8000, criterion="error < 1e-9")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": "fast"}, "search must be one of"),
        ({"criterion": "error is small"}, "criterion must be"),
        ({"criterion": "eror < 1"}, "did you mean 'error'"),
        ({"find": "condition"}, "numeric setting to find"),
        ({"find": "beta", "beta": 0.2}, "finds beta itself"),
        ({"lowest": 50, "highest": 20}, "lowest < highest"),
        ({"precision": 0}, "precision must"),
        ({"population_size": 9, "search": "adaptive"}, "finds population_size itself"),
        ({"noise": -1}, "noise must"),
        ({"input_range": "3:1"}, "input_range"),
        ({"input_range": "0:1 0:1 0:1"}, "input_range"),
        ({"input_range": [[0, 1], [2, 3]]}, "ambiguous"),
        ({"arguments": {"height": 2}}, "height does not apply"),
        ({"sampler": lambda rows: rows}, r"must take \(random, rows, low, high\)"),
        ({"sampler": lambda random, rows, low, high: random.random((rows, 2)) + 1}, "outside input_range"),
        ({"operators": lab.mutate_twice}, "must be Operators"),
        ({"operators": Operators(fitness=shortest)}, "fitness"),
        ({"measures": lambda model: 1}, "cannot name a column"),
        ({"measures": {"error": len}}, "cannot be called error"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        run_sweep({"gradient": 0.1} | settings, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_large_grid_builds_few_cells_and_still_checks_every_axis_to_its_ends():
    spec = {"n_min": list(range(1, 1001)), "beta": np.linspace(0.01, 1, 100), "population_size": 50}
    grid = Grid(spec)
    assert len(grid) == 100_000 and len(grid.sample) <= 2000
    assert (grid.cell(12_345).label["n_min"], grid.cell(12_345).label["beta"]) == (124, spec["beta"][45])
    with pytest.raises(ValueError, match="beta must"):
        Grid(spec | {"beta": [*spec["beta"][:50], 7, *spec["beta"][50:]]})


def test_recomputing_with_a_measure_keeps_the_runs_of_other_problems(tmp_path):
    spec = SHORT | {"measures": lab.copies, "iterations": 1000}
    run_sweep(spec | {"function": ["radial_sine", "oblique_sine"]}, tmp_path)
    run_sweep(spec | {"function": "oblique_sine"}, tmp_path, recompute=True)
    assert run_sweep(spec | {"function": "radial_sine"}, tmp_path).computed_runs == 0


def test_optional_parameters_of_a_measure_get_the_data_only_if_named_for_it():
    measures = {"rows": lambda model, X=None, y=None: len(X), "own": lambda model, a=1, b=2: a + b}
    (row,) = run_sweep(SHORT | {"n_min": 5, "measures": measures}).rows
    assert (row["rows"], row["own"]) == (8192, 3)


def test_an_argument_is_whole_only_if_all_its_numbers_are():
    def whole(function, **given):
        return Grid(SHORT | {"function": function, "find": "height"} | given).cell(0).scale.whole

    assert whole(lambda X, height=1: X) and not whole(lambda X, height=1: X, lowest=0.01)
    assert not whole(lab.wave, start=1)
