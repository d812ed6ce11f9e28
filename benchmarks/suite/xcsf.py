"""Whole XCSF runs. Times are for 20,000 iterations or predictions."""

from lcs_fast import XCSF, XCSFParams, problems
from lcs_fast.sweeps import bisect

from .workloads import condensation_workload, linear_workload, ridge_workload, samples

ROWS = 20_000


class _Warmed:
    def warm(self, params, dim, function, iterations):
        self.model = XCSF(params, dim, seed=1)
        self.model.learn_function(function, iterations)
        self.X, self.y = samples(dim, function, ROWS)
        self.model.predict(self.X[:1])


class Iterations(_Warmed):
    params = [
        ["rectangle", "ellipsoid", "rotating_rectangle", "rotating_ellipsoid"],
        ["constant", "linear_nlms", "linear_rls", "quadratic_rls"],
        [2, 4],
    ]
    param_names = ["condition", "predictor", "n"]

    def setup(self, condition, predictor, n):
        self.warm(
            XCSFParams(population_size=1000, condition=condition, predictor=predictor), n, problems.radial_sine, ROWS
        )

    def time_learn(self, *_):
        self.model.learn(self.X, self.y)


class Scaling(_Warmed):
    params, param_names = [[2, 6], [1760, 17_600]], ["n", "N"]

    def setup(self, n, size):
        self.warm(*linear_workload(n, size / 17.6, size), 100_000)

    def time_learn(self, *_):
        self.model.learn(self.X, self.y)

    def time_predict(self, *_):
        self.model.predict(self.X)


class Rotated(_Warmed):
    """The default model on the oblique sine, where a match set has hundreds of members."""

    params, param_names = [["default", "aligned"], [3, 5, 7, 10]], ["preset", "n"]

    def setup(self, preset, n):
        self.warm(XCSFParams(alignment=preset == "aligned"), n, problems.oblique_sine, ROWS)

    def time_learn(self, *_):
        self.model.learn(self.X, self.y)

    def time_predict(self, *_):
        self.model.predict(self.X)


class OneRow:
    params, param_names = [["learn", "predict", "jacobian"]], ["method"]

    def setup(self, method):
        X, y = samples(3, problems.oblique_sine, 60_000)
        model = XCSF(XCSFParams(population_size=1000), 3, seed=1)
        model.learn(X, y)
        self.call = getattr(model, method)
        self.batch = (X[:5000], y[:5000]) if method == "learn" else (X[:5000],)
        self.rows = list(zip(*self.batch, strict=True))
        self.call(*self.batch)

    def time_row_by_row(self, method):
        for arguments in self.rows:
            self.call(*arguments)

    def time_in_a_batch(self, method):
        self.call(*self.batch)


class Condensation:
    params, param_names, number = [["compaction", "pruning"], [2000, 20_000]], ["method", "N"], 1

    def setup(self, method, size):
        self.condense = condensation_workload(method, size)

    def time_condense(self, *_):
        self.condense()


class Memory:
    params, param_names = [[100_000, 2_000_000]], ["iterations"]

    def peakmem_learn(self, iterations):
        params, dim, function = linear_workload(2)
        XCSF(params, dim, seed=1).learn_function(function, iterations)


class Quality:
    """So that a faster but worse commit shows."""

    params, param_names = [["linear 2", "linear 6", "ridge"]], ["problem"]

    def track_error(self, problem):
        params, dim, function = ridge_workload() if problem == "ridge" else linear_workload(int(problem[-1]))
        model = XCSF(params, dim, seed=1)
        model.learn_function(function, 100_000)
        return float(model.curve.error[-10:].mean())

    track_error.unit = "mean absolute error"


def track_aligned_error():
    model = XCSF(XCSFParams.aligned(), 7, seed=1)
    model.learn_function(problems.oblique_sine, 100_000)
    return float(model.curve.error[-10:].mean())


track_aligned_error.unit = "mean absolute error"


class Bisection:
    def setup(self):
        bisect(n_min=1, iterations=1000, runs=1)

    def time_bisect(self):
        self.track_population()

    def track_population(self):
        return bisect(dim=2, n_min=20, iterations=50_000, runs=4, jobs=1)["population_size"]

    track_population.unit = "classifiers"
