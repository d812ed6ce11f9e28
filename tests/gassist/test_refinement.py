import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams
from lcs_fast.gassist.data.grids import threshold_between
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.refinement.editor import Editor
from lcs_fast.gassist.refinement.rows import make_cuts, make_rows
from lcs_fast.gassist.refinement.translation import as_rules
from lcs_fast.gassist.refinement.validation import held_out_weights
from lcs_fast.gassist.rules import DecisionList, Rule
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import seeds


def plain_loss(counts, shares):
    return -counts @ np.log((counts + shares) / (counts.sum() + 1)) + counts.sum() - counts.max()


@settings(max_examples=15)
@given(seeds, st.sampled_from([5, 64, 1100]), st.sampled_from([None, 3]), st.sampled_from([None, 4]), st.booleans())
def test_edits_lower_the_cost_and_the_list_agrees_with_classifying_each_row_anew(seed, n, max_rules, cap, by_class):
    params, random = GAssistParams.tuned(max_rules=max_rules, max_conditions=cap), np.random.default_rng(seed)
    data = check_training_data(*mixed_table(seed, n), NOMINAL, None, None, by_class)
    weights, cuts = random.integers(3, size=n) * random.random(n), make_cuts(data)
    rows = make_rows(data, cuts, weights)
    editor, donor = (Editor(params, rows, weights, np.random.SeedSequence([seed, i])) for i in range(2))
    donor.edit(40, 0.2)
    for _ in range(5):
        before = editor.cost(0.3)
        editor.edit(30, 0.3)
        bank = editor.explicit_rules()
        rejected = [
            [any(low <= cells[a] < high for a, low, high in runs[:count]) for runs, count in zip(*bank, strict=True)]
            for cells in rows.cells
        ]
        owners = [[*flags, False].index(False) for flags in rejected]
        counts = np.zeros((editor.n_rules, len(data.classes)))
        np.add.at(counts, (owners, data.labels), weights)
        assert editor.deciding().tolist() == owners and editor.cost(0.3) <= before + 1e-6
        assert editor.cost(0) == pytest.approx(sum(plain_loss(each, rows.shares) for each in counts), abs=1e-6)
        explicit = as_rules(bank, counts[:-1].argmax(axis=1), cuts, rows)
        result = DecisionList(data.attributes, data.classes, (*explicit, Rule((), 0)))
        assert by_class or result.apply(data.table).tolist() == owners
        assert result.n_conditions == editor.n_conditions <= (cap or 999) and editor.n_rules <= (max_rules or 500)


@given(seeds, st.integers(2, 6))
def test_every_group_is_held_out_once_and_whole_and_the_folds_are_even(seed, folds):
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(30), random.integers(1, 9, 30)))
    weights = 1 + random.random(len(groups))
    held_out = held_out_weights(random.integers(3, size=len(groups)), weights, groups, folds, random)
    groups_of_folds = [len(set(groups[fold > 0])) for fold in held_out]
    assert held_out.sum(axis=0) == pytest.approx(weights)
    assert sum(groups_of_folds) == 30 and np.ptp(groups_of_folds) <= 1


@given(*2 * [st.floats(-1e300, 1e300)], st.booleans())
def test_a_threshold_divides_its_neighbours(one, other, whole):
    below, above = sorted(float(round(value)) if whole else value for value in (one, other))
    assert below == above or below < threshold_between(below, above, whole) <= above


def test_a_lower_price_gives_a_longer_list_with_and_without_validation():
    X, y = mixed_table(1, 600)
    y[::4] = np.random.default_rng(0).integers(3, size=150)
    for folds in (0, 3):
        prices = (GAssistParams.tuned(validation_folds=folds, price_factor=price) for price in (0.1, 1, 1000))
        low, usual, high = (GAssist(params, seed=1).fit(X, y, NOMINAL).n_rules for params in prices)
        assert low > usual > high == 1


@pytest.mark.parametrize("rows", [600, 60_000])
def test_refinement_finds_the_rules_behind_noisy_rows(rows):
    (X, y), (fresh, truth) = mixed_table(1, rows, missing=0), mixed_table(2, 2000, missing=0)
    y[::20] = np.random.default_rng(0).integers(3, size=len(y[::20]))
    model = GAssist(GAssistParams.tuned(n_generations=5, refinement_edits=500), seed=1).fit(X, y, NOMINAL)
    assert (model.predict(fresh) == truth).mean() > 0.98 and model.n_rules <= 5
