import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from lcs_fast.estimators import GAssistClassifier, XCSFRegressor


@parametrize_with_checks([GAssistClassifier(), XCSFRegressor()])
def test_scikit_learns_checks(estimator, check):
    assert check(estimator) is None


@pytest.mark.parametrize("kind", [GAssistClassifier, XCSFRegressor])
def test_feature_names(kind):
    assert check_dataframe_column_names_consistency(kind.__name__, kind()) is None


def test_pipelines_and_searches():
    X = np.random.default_rng(0).normal(size=(200, 2))
    pipeline = make_pipeline(StandardScaler(), XCSFRegressor(population_size=200, random_state=0))
    assert cross_val_score(pipeline, X, abs(X[:, 0]), cv=2).min() > 0.9
    search = GridSearchCV(GAssistClassifier(random_state=0), {"max_rules": [2, 4]}, cv=2).fit(X, X[:, 0] * X[:, 1] > 0)
    assert search.best_params_ == {"max_rules": 4}
