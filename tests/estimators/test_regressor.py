import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from lcs_fast.estimators import XCSFRegressor
from tests.helpers import assert_same_state, ctrl_c_when

X = np.random.default_rng(0).integers(0, 256, (600, 2)).astype(float)
Y = np.sin(X[:, 0] / 50) + (X[:, 1] / 256) ** 2


def small(**arguments):
    return XCSFRegressor(**{"population_size": 300, "n_iterations": 15_000, "random_state": 0} | arguments)


def test_raw_scales_score_as_scaled_data_does():
    raw, target = X * [0.1, 400] + [1000, 20_000], 1e5 * Y + 1e7
    scores = [small().fit(a[:400], b[:400]).score(a[400:], b[400:]) for a, b in ((X / 256, Y), (raw, target))]
    assert scores[0] > 0.95 and scores[1] == pytest.approx(scores[0], abs=0.01)


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, lambda a: np.repeat(a, 2, axis=0)[::2], np.float32, np.uint8, pd.DataFrame, np.ndarray.tolist],
)
def test_every_form_of_the_same_values_gives_the_same_model(form):
    assert_same_state(small().fit(form(X), Y).engine_, small().fit(X, Y).engine_)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_target_names_its_row_and_keeps_the_model(method, bad):
    model = small().fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="y at row 17"):
        getattr(model, method)(X[:, : 1 if method == "fit" else 2], np.where(np.arange(600) == 17, bad, Y))
    assert (model.predict(X) == before).all()


@pytest.mark.parametrize(
    "arguments", [{"population_size": 0}, {"params": {"beta": -1}}, {"target_error": -1}, {"n_iterations": "many"}]
)
def test_a_bad_parameter_is_named_and_leaves_no_model(arguments):
    model = small(**arguments)
    with pytest.raises(ValueError, match=f"{next(iter(arguments.get('params', arguments)))} must"):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_categories_gaps_constants_and_far_points():
    kind = np.array(["a", "b", "c"])[X[:, 1].astype(int) % 3]
    frame = pd.DataFrame(
        {"x": pd.array(X[:, 0], "Int64"), "kind": kind, "flag": kind == "a", "constant": 1.0, "empty": np.nan}
    )
    y = X[:, 0] / 100 + 2 * (kind == "b")
    frame.loc[::50, "x"] = pd.NA
    model = small().fit(frame, y)
    assert model.score(frame.dropna(subset="x"), y[frame.x.notna()]) > 0.98
    strange = pd.DataFrame({"x": [1e90, None], "kind": ["new", None], "flag": [True, None], "constant": 7, "empty": 3})
    with pytest.warns(UserWarning, match="such as 'new'"):
        far, missing = model.predict(strange)
    assert 20 < far < 1e6 and abs(missing) < 20


def test_free_text_and_dates_are_named_and_left_out():
    frame = pd.DataFrame(
        {"x": X[:, 0], "day": pd.date_range("2020", periods=600), "name": [f"n{i}" for i in range(600)]}
    )
    with pytest.warns(UserWarning) as caught:
        model = small().fit(frame, Y)
    assert ["'day' looks like a date" in str(caught[0].message), "'name'" in str(caught[1].message)] == [True, True]
    assert model.engine_.n_inputs == 1


@pytest.mark.parametrize("predictor", ["constant", "linear_nlms", "linear_rls", "quadratic_rls"])
def test_the_table_of_local_models_reproduces_predictions_in_the_users_units(predictor):
    frame, y = pd.DataFrame(X + 1000, columns=["a", "b"]), np.column_stack([Y, 50 * X[:, 1]])
    model = small(condition="rectangle", predictor=predictor).fit(frame, y)
    table, point = model.local_models(), {"a": 1100.5, "b": 1050.5}
    inside = table[np.all([(table[f"low[{n}]"] < v) & (v < table[f"high[{n}]"]) for n, v in point.items()], axis=0)]
    factors = {"intercept": 1} | {f"slope[{n}]": v for n, v in point.items()}
    factors |= {f"curvature[{m}, {n}]": point[m] * point[n] for m, n in ("aa", "ab", "bb")}
    local = [sum(inside.get(f"y{o}:{term}", 0) * factor for term, factor in factors.items()) for o in range(2)]
    np.testing.assert_allclose(
        np.average(local, axis=1, weights=inside.fitness), model.predict(pd.DataFrame([point]))[0], rtol=1e-6
    )


def test_one_outlier_does_not_flatten_the_rest():
    assert small().fit(np.vstack([X, [1e6, 0]]), [*Y, 0]).score(X, Y) > 0.95


def test_the_best_stage_is_kept_condensation_shrinks_and_progress_shows(capsys):
    stopped = small(n_iterations="auto", verbose=1).fit(X, Y)
    assert len(stopped.validation_errors_) > 1
    assert stopped.n_iter_ == 10_000 * 2 ** np.argmin(stopped.validation_errors_)
    assert "validation error" in capsys.readouterr().err
    condensed = small(condensation=1.0).fit(X, Y)
    assert len(condensed.local_models()) < len(small().fit(X, Y).local_models()) / 2 and condensed.score(X, Y) > 0.95


def test_ctrl_c_leaves_a_usable_model():
    model = small(n_iterations=10**11)
    with (
        pytest.raises(KeyboardInterrupt),
        ctrl_c_when(lambda: hasattr(model, "engine_") and model.engine_.iteration > 9000),
    ):
        model.fit(X, Y)
    assert model.score(X, Y) > 0.9


def test_unseeded_fits_record_their_seeds():
    first, second = (small(random_state=None).fit(X, Y) for _ in range(2))
    assert first.seed_ != second.seed_
    assert_same_state(first.engine_, small(random_state=first.seed_).fit(X, Y).engine_)


def test_256_inputs_do_not_cover_for_ever(recwarn):
    wide = np.random.default_rng(0).random((300, 256))
    assert small(population_size=20, n_iterations=600, predictor="linear_nlms").fit(wide, wide[:, 0]).n_iter_ == 600
    assert not recwarn


@pytest.mark.parametrize("max_models", [None, 1])
@pytest.mark.parametrize("n_kinds", [2, 3, 9])
def test_the_table_of_local_models_reproduces_predictions_for_categories_and_gaps(n_kinds, max_models):
    codes = np.arange(600) % (n_kinds + 1)
    frame = pd.DataFrame({"kind": pd.Categorical.from_codes(codes - 1, list("abcdefghi")[:n_kinds]), "x": X[:, 0]})
    frame.loc[::7, "x"] = np.nan
    y = codes**2 + frame.x.fillna(-100) / 50
    whole_space = {"min_stretch": 2.0, "theta_ga": 1e12}
    model = small(n_iterations=100, max_models=max_models, params=whole_space).fit(frame, y)
    (_, local), *others = model.local_models().iterrows()
    rows = frame[frame.x.notna()][:20]
    names = [f"kind={kind}" if isinstance(kind, str) else "kind is missing" for kind in rows.kind]
    effects = np.array([local.get(f"slope[{name}]", 0) for name in names])
    assert not others
    assert local.intercept + effects + local["slope[x]"] * rows.x.to_numpy() == pytest.approx(model.predict(rows))
