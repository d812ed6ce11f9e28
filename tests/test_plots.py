import matplotlib.pyplot as plt
import numpy as np
import pytest

from lcs_fast import XCSF, XCSFParams, plots, problems
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.michigan import SHAPES
from tests.stored import recipes


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("condition", SHAPES)
def test_outlines_lie_on_the_conditions_edges(condition):
    model = XCSF(XCSFParams(population_size=30, condition=condition), 2, input_range=(0, 10), seed=1)
    model.learn_function(problems.linear, 500)
    outlines = np.array([path.vertices for path in plots.plot_conditions(model, scale=1).collections[0].get_paths()])
    for points in outlines.transpose(1, 0, 2):
        np.testing.assert_allclose(model.population.distances(points / 10), 1)


def test_surfaces_curves_and_coverage_show_the_model():
    engine, classifier = recipes.MODELS["xcsf"](), recipes.MODELS["classifier"]()
    surface, error = plots.plot_surface(engine), plots.plot_surface_error(engine, problems.linear)
    assert surface.collections[0].get_array()[-1, 0] == engine.predict([[0, 1]])[0]
    assert error.collections[0].get_array()[-1, -1] == engine.predict([[1, 1]])[0] - 2
    assert (plots.plot_learning_curve(engine).lines[0].get_ydata() == engine.curve.error).all()
    assert (plots.plot_learning_curve(classifier).lines[0].get_ydata() == classifier.history_.accuracy).all()
    assert sum(bar.get_width() for bar in plots.plot_rule_coverage(classifier).patches) == len(recipes.X)
    with pytest.raises(ValueError, match="two inputs"):
        plots.plot_surface(classifier)


def test_a_regressors_surface_is_in_the_users_units():
    model = XCSFRegressor(population_size=40, n_iterations=500, random_state=0).fit(100 * recipes.X, recipes.VALUES)
    ax = plots.plot_surface(model)
    assert (ax.get_xlim(), ax.get_xlabel()) == ((0, 100), "x0")
    assert ax.collections[0].get_array()[-1, 0] == pytest.approx(model.predict([[0, 100]])[0])
