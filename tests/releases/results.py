"""How a release's pickles of what its models and readers return were made. Never replace them.

At each release, add them with: python -m tests.releases.results tests/releases/COMMIT
"""

import dataclasses
import pickle
import sys
import tempfile
from pathlib import Path

from lcs_fast import GAssist, GAssistParams
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.io import read_table
from tests.stored import recipes

if __name__ == "__main__":
    X = recipes.X[:60].copy()
    X[:, -1] = (3 * X[:, -1]).astype(int)
    nominal = [False] * (X.shape[1] - 1) + [True]
    model = GAssist(GAssistParams(population_size=6, n_generations=8), seed=1).fit(X, recipes.LABELS[:60], nominal)
    population = pickle.dumps(model.population)  # before any list is decoded
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.csv").write_text("a,b\n1,x\n2,y\n")
        table = read_table(Path(folder, "table.csv"))
    table = dataclasses.replace(table, frame=None)  # whose pickle is pandas' own affair
    path = XCSFRegressor(max_models=3, n_iterations=500, random_state=1).fit(recipes.X, recipes.VALUES).size_path_
    content = {"population": population, "lists": list(model.population), "table": table, "path": path}
    with Path(sys.argv[1], "results.pickle").open("xb") as stream:
        pickle.dump(content, stream)
