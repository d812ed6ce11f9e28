import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.refinement.run import Refinement
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import seeds


@settings(max_examples=15)
@given(seeds, st.sampled_from([5, 64, 1100]), st.sampled_from([None, 3]), st.sampled_from([None, {1: 4.0}]))
def test_the_editable_list_agrees_with_classifying_each_row_anew(seed, rows, max_rules, weights):
    params = GAssistParams.tuned(population_size=10, n_generations=2, max_rules=max_rules, refinement_edits=200)
    data = check_training_data(*mixed_table(seed, rows), NOMINAL, None, weights, False)
    evolution = Evolution(params, data, seed)
    evolution.advance(2)
    refinement = Refinement(params, data, evolution.levels, *evolution.best(), seed)
    for editor in refinement.editors * 4:
        editor.edit(50)
        rules, cells = editor.rules, editor.rows.cells
        order = rules.order[: rules.size.length + 1]
        owners = [next(slot for slot in order if rules.allowed[slot, row].all()) for row in cells]
        assert rules.owner.tolist() == owners and (rules.right == (rules.label[owners] == data.labels)).all()
        assert (rules.position[rules.order] == np.arange(len(rules.order))).all() and len(order) <= (max_rules or 500)


@pytest.mark.parametrize("rows", [600, 60_000])
def test_refinement_finds_the_rules_behind_noisy_rows(rows):
    (X, y), (fresh, truth) = mixed_table(1, rows, missing=0), mixed_table(2, 2000, missing=0)
    y[::20] = np.random.default_rng(0).integers(3, size=len(y[::20]))
    model = GAssist(GAssistParams.tuned(n_generations=5, refinement_edits=500), seed=1).fit(X, y, NOMINAL)
    assert (model.predict(fresh) == truth).mean() > 0.98 and model.n_rules <= 5
