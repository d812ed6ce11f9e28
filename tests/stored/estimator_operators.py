"""How the estimators' files with operators were made. Never replace them.

python -m tests.stored.estimator_operators tests/stored/estimator_operators1
"""

import json
import sys
from pathlib import Path

import numba

from lcs_fast import Operators, operators, save
from lcs_fast.estimators import GAssistClassifier, UCSClassifier, XCSFRegressor
from tests.stored.recipes import FRAME, LABELS, VALUES, census, count_generations


@numba.njit
def keep_two_rules(offspring, random):
    while operators.count_rules(offspring) > 2:
        operators.drop_rule(offspring, 2)


COUNTING = Operators(mutate=count_generations, observe=census, fields={"generation": 1}, columns=["copies", "oldest"])
# Each estimator's class, its arguments for a short fit, its operators and its targets.
CASES = {
    "gassist": (
        GAssistClassifier,
        {"params": {"n_generations": 20, "refinement_edits": 0}},
        Operators(edit=keep_two_rules),
        LABELS,
    ),
    "ucs": (UCSClassifier, {"params": {"population_size": 40, "n_iterations": 1200}}, COUNTING, LABELS),
    "regressor": (XCSFRegressor, {"population_size": 30, "n_iterations": 1200}, COUNTING, VALUES),
}


def answers(model):
    return getattr(model, "predict_proba", model.predict)(FRAME[:20]).ravel().tolist()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    expected = {}
    for name, (kind, arguments, own, y) in CASES.items():
        model = kind(**arguments, operators=own, random_state=1).fit(FRAME, y)
        save(model, folder / f"{name}.npz")
        expected[name] = answers(model)
    (folder / "expected.json").write_text(json.dumps(expected))
