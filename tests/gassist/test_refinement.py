import itertools

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams
from lcs_fast.gassist.data import grids
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.refinement import editable_list, growing, histograms, tuning
from lcs_fast.gassist.refinement.editor import Editor
from lcs_fast.gassist.refinement.exclusions import SEARCH_RULE, encode_rule, have_same_tests
from lcs_fast.gassist.refinement.table import make_table
from lcs_fast.gassist.refinement.thresholds import exact_thresholds
from lcs_fast.gassist.refinement.validation import held_out_weights
from lcs_fast.rules import Condition, DecisionList, Rule, information, threshold_between
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import seeds


def plain_loss(counts, shares):
    return -counts @ np.log((counts + shares) / (counts.sum() + 1)) + counts.sum() - counts.max()


@settings(max_examples=15)
@given(seeds, st.sampled_from([5, 64, 1100]), st.sampled_from([None, 3]), st.sampled_from([None, 4]), st.booleans())
def test_edits_lower_the_cost_and_the_list_agrees_with_classifying_each_row_anew(seed, n, max_rules, cap, by_class):
    params = GAssistParams.tuned(max_rules=max_rules, max_conditions=cap)
    random = np.random.default_rng(seed)
    data = check_training_data(*mixed_table(seed, n), NOMINAL, None, None, by_class)
    weights = random.integers(3, size=n) * random.random(n)
    layout, table = make_table(data)
    editor = Editor(params, data, table, weights, np.random.SeedSequence(seed))
    for _ in range(5):
        before = editor.cost(0.3)
        list(editor.improve(800, 0.3))
        exclusions = [rule.exclusions[: rule.n_runs] for rule in editor.list.rules[editor.slots]]
        deciding = [
            [any(low <= column < high for low, high in pairs for column in columns) for pairs in exclusions].index(
                False
            )
            for columns in (table.cells + table.first_column[:-1]).tolist()
        ]
        counts = np.zeros((len(exclusions), len(data.classes)))
        np.add.at(counts, (deciding, data.labels), weights)
        assert editor.deciding().tolist() == deciding
        assert editor.cost(0.3) <= before + 1e-6
        assert editor.cost(0) == pytest.approx(sum(plain_loss(each, table.shares) for each in counts), abs=1e-6)
        rules = tuple(Rule(layout.conditions(pairs), 0) for pairs in exclusions)
        result = DecisionList(data.attributes, data.classes, rules)
        assert by_class or result.apply(data.table).tolist() == deciding
        assert result.n_conditions == editor.list.n_conditions[editor.slots].sum() <= (cap or 999)
        assert len(rules) <= (max_rules or 500)
        for rule, record in zip(rules, np.zeros(len(rules), SEARCH_RULE), strict=True):
            encode_rule(rule.conditions, data, layout, record)
            assert layout.conditions(record.exclusions[: record.n_runs]) == rule.conditions


@numba.njit
def _histograms(table, current, search, rule, attribute):
    """Return the exact net gains of one attribute, and leave the sample's histogram of all."""
    histograms.exact_histogram(table, current, search, rule, attribute)
    net = search.histogram[0] - search.histogram[1]
    totals = histograms.sample_rows(table, current, search, rule)
    histograms.sampled_histogram(table, search, search.candidates)
    return net, totals


@numba.njit
def _scans(table, histogram, levels, attribute, seed, wins, losses):
    step = growing._best_side(table, histogram, attribute, seed, wins, losses, (1e-6, -1, 0, 0))
    return step, tuning._most_saved(levels, table.n_ordered[attribute])


@settings(max_examples=15)
@given(seeds, st.sampled_from([5, 130, 2100]), st.integers(0, 3))
def test_histograms_and_their_scans_equal_plain_sums(seed, n, attribute):
    random = np.random.default_rng(seed)
    data = check_training_data(*mixed_table(seed, n), NOMINAL, None, None, False)
    weights = random.random(n)
    _, table = make_table(data)
    editor = Editor(GAssistParams.tuned(), data, table, weights, np.random.SeedSequence(seed))
    current, search = editor.list, editor._search
    search.reaching[:] = search.training
    search.scores[:] = current.scores[0] + [1, -1, 0.5]
    gains = weights * (search.scores - current.scores[0])[data.labels]
    net, (wins, losses) = _histograms(table, current, search, current.rules[1], attribute)

    n_levels, n_ordered = table.n_levels[attribute], table.n_ordered[attribute]
    columns = table.first_column[attribute] + np.arange(n_levels)
    cells = table.cells[:, attribute]
    assert net[columns] == pytest.approx(np.bincount(cells, gains, n_levels))
    for side, (own, most) in enumerate([(gains > 0, 250), (gains <= 0, 500)]):
        step = 1 + own.sum() // most
        rows = search.sampled[side, : search.n_sampled[side]]
        assert rows.tolist() in [np.flatnonzero(own)[first::step].tolist() for first in range(step)]
        sums = np.bincount(cells[rows], step * abs(gains[rows]), n_levels)
        assert search.histogram[side, columns] == pytest.approx(sums)
        assert (wins, losses)[side] == pytest.approx(sums.sum())

    def foil_gain(low, high):
        won, lost = search.histogram[:, columns[low:high]].sum(axis=1)
        return won * np.log(won / (won + lost) * (wins + losses) / wins) if won else 0.0

    row = random.integers(n)
    own = int(cells[row])
    levels = search.histogram[:, columns].T.copy()
    (gain, found, low, high), bound = _scans(table, search.histogram, levels, attribute, row, wins, losses)
    sides = [(cut, n_ordered) for cut in range(own + 1)] + [(0, cut + 1) for cut in range(own, n_ordered)]
    assert gain == pytest.approx(
        max(1e-6, *itertools.starmap(foil_gain, sides if own < n_ordered else [(own, own + 1)]))
    )
    assert found < 0 or (low <= own < high and gain == pytest.approx(foil_gain(low, high)))
    net = levels[:, 0] - levels[:, 1]
    below = np.cumsum([0, *net[:n_ordered]])
    most_kept = (below - np.minimum.accumulate(below)).max() + net[n_ordered:].clip(0).sum()
    assert bound >= most_kept - net.sum() - 1e-9


@numba.njit
def _list_rows(mask, listed):
    return listed[: editable_list.list_rows(mask, listed)]


@given(seeds, st.sampled_from([0, 0.01, 0.5, 1]))
def test_a_bitsets_rows_are_listed_in_order(seed, share):
    flags = np.random.default_rng(seed).random(2048) < share
    mask = np.packbits(flags, bitorder="little").view(np.uint64).reshape(2, 16)
    assert _list_rows(mask, np.zeros(2048 + 8, np.uint32)).tolist() == np.flatnonzero(flags).tolist()


@numba.njit
def _same(rules):
    return have_same_tests(rules[0], rules[1])


@given(*[st.lists(st.sampled_from([(0, 1), (0, 2), (4, 6)]), unique=True)] * 2)
def test_rules_have_the_same_tests_in_any_order(one, other):
    rules = np.zeros(2, SEARCH_RULE)
    for rule, runs in zip(rules, (one, other), strict=True):
        rule.n_runs = len(runs)
        rule.exclusions[: len(runs)] = np.reshape(runs, (-1, 2))
    assert _same(rules) == (set(one) == set(other))


@given(seeds, st.integers(1, 8))
def test_a_supervised_cut_leaves_the_least_information(seed, n_bins):
    below = np.random.default_rng(seed).integers(4, size=(n_bins + 1, 3)).cumsum(axis=0)
    remaining = information(below - below[0]) + information(below[-1] - below)
    gain, _, _, split = grids._best_split(below, 0, n_bins)
    assert (gain, remaining[split]) == pytest.approx((remaining[0] - remaining.min(), remaining.min()), abs=1e-9)


@pytest.mark.parametrize("start", [0.3, 0.45, 0.6])
def test_a_threshold_moves_to_the_gap_that_divides_the_classes(start):
    X = np.random.default_rng(0).random((500, 1))
    data = check_training_data(X, X[:, 0] > 0.42, None, None, None, False)
    rules = [Rule((Condition(0, ((start, np.inf),)),), 1), Rule((), 0)]
    deciding = (X[:, 0] < start).astype(int)
    moved = exact_thresholds(data, rules, deciding, data.tally(deciding, 2))
    assert (DecisionList(data.attributes, data.classes, tuple(moved)).predict(X) == (X[:, 0] > 0.42)).all()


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
