import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from lcs_fast import load, save
from lcs_fast.estimators import GAssistClassifier, InteractionSelector, UCSClassifier, XCSFRegressor

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "weights only compare rows, and do not count repeats",
    "check_sample_weight_equivalence_on_sparse_data": "weights only compare rows, and do not count repeats",
}


@parametrize_with_checks(
    [
        GAssistClassifier(),
        UCSClassifier(params={"n_iterations": 3000, "population_size": 300}),
        XCSFRegressor(),
        XCSFRegressor(max_models=3, n_iterations=500),
    ],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_scikit_learns_checks(estimator, check):
    assert check(estimator) is None


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks(
    [InteractionSelector(), InteractionSelector(2, method="multisurf")],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_scikit_learns_checks_of_the_selector(estimator, check):
    assert check(estimator) is None


@pytest.mark.parametrize("kind", [GAssistClassifier, InteractionSelector, UCSClassifier, XCSFRegressor])
def test_feature_names(kind):
    assert check_dataframe_column_names_consistency(kind.__name__, kind()) is None


@pytest.mark.parametrize("model", [GAssistClassifier(max_rules=2), XCSFRegressor(n_iterations=10)], ids=repr)
def test_without_a_random_state_numpys_global_seed_decides(model):
    def seeds():
        np.random.seed(3)  # noqa: NPY002
        return [clone(model).fit([[0], [1]], [0, 1]).seed_ for _ in range(2)]

    first = seeds()
    assert first == seeds() and first[0] != first[1]


def test_engine_parameters_are_nested_parameters(tmp_path):
    given = {"nu": 5}
    model = XCSFRegressor(params=given, n_iterations=200, random_state=0).set_params(params__beta=0.2)
    assert given == {"nu": 5} and XCSFRegressor(**model.get_params()).params == {"nu": 5, "beta": 0.2}
    assert clone(model).set_params(**model.get_params() | {"params": {"beta": 0.05}}).params == {"beta": 0.05}
    assert clone(model).set_params(**model.get_params()).params == {"nu": 5, "beta": 0.2}
    assert GAssistClassifier().set_params(params__n_strata=2, params={"max_rules": 3}).params.keys() == {
        "n_strata",
        "max_rules",
    }
    with pytest.raises(ValueError, match="did you mean 'beta'"):
        model.set_params(params__betta=0.1)

    X = np.linspace(0, 1, 40)[:, None]
    search = GridSearchCV(make_pipeline(model), {"xcsfregressor__params__beta": [0.1, 0.3]}, cv=2).fit(X, X[:, 0])
    save(search.best_estimator_[-1], tmp_path / "model")
    best = load(tmp_path / "model")
    assert best.engine_.params.beta == best.params["beta"] == search.best_params_["xcsfregressor__params__beta"]


def test_pipelines_and_searches():
    X = np.random.default_rng(0).normal(size=(200, 2))
    pipeline = make_pipeline(StandardScaler(), XCSFRegressor(population_size=200, random_state=0))
    assert cross_val_score(pipeline, X, abs(X[:, 0]), cv=2).min() > 0.9
    search = GridSearchCV(GAssistClassifier(random_state=0), {"max_rules": [2, 4]}, cv=2).fit(X, X[:, 0] * X[:, 1] > 0)
    assert search.best_params_ == {"max_rules": 4}
