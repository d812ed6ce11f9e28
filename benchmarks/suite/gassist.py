"""Whole GAssist runs."""

import numpy as np

from lcs_fast import GAssist, GAssistParams, problems
from lcs_fast.estimators import GAssistClassifier

from .workloads import numeric_table


def _warm_up():
    GAssist(GAssistParams.tuned(n_generations=1, refinement_edits=1)).fit(*numeric_table(20, 3))


class Generations:
    params, param_names = [[2000, 50_000], [5, 20], [1, 8]], ["rows", "attributes", "strata"]

    def setup(self, rows, attributes, strata):
        _warm_up()
        self.table = numeric_table(rows, attributes)

    def time_30_generations(self, rows, attributes, strata):
        GAssist(GAssistParams.keel(n_generations=30, n_strata=strata), seed=1).fit(*self.table)


class Classifier:
    params, param_names = [[500, 10_000]], ["rows"]

    def setup(self, rows):
        _warm_up()
        X, y = numeric_table(rows, 20)
        self.table = X, y ^ (np.arange(rows) % 10 == 0)  # with noise

    def time_default_fit(self, rows):
        GAssistClassifier(random_state=1).fit(*self.table)


class Fits:
    def setup(self):
        _warm_up()
        self.table = numeric_table(200_000, 20)
        self.model = GAssist(GAssistParams.keel(n_generations=20), seed=1).fit(*numeric_table(2000, 20))

    def time_mx11(self):
        GAssist(GAssistParams.paper(n_generations=300), seed=1).fit(*problems.multiplexer(11), [True] * 11)

    def time_predict(self):
        self.model.predict(self.table[0])

    def peakmem_fit(self):
        GAssist(GAssistParams.keel(n_generations=3), seed=1).fit(*self.table)

    def track_generations_to_solve_mx11(self):
        params, table = (GAssistParams.paper(n_generations=1000, stop_when_perfect=True), problems.multiplexer(11))
        return float(np.median([GAssist(params, seed=s).fit(*table, [True] * 11).generation for s in range(15)]))

    track_generations_to_solve_mx11.unit = "generations"

    def track_led_test_error(self):
        model, (X, y) = (
            GAssist(GAssistParams.tuned(), seed=1).fit(*problems.led(), [True] * 7),
            problems.led(20_000, seed=1),
        )
        return float((model.predict(X) != y).mean())

    track_led_test_error.unit = "error rate"
