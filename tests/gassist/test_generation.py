"""The compiled generation against the specification."""

import itertools

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssistParams, problems
from lcs_fast._base.labels import stratify
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.ga import genes, genotype, selection
from lcs_fast.gassist.ga.loop import BREED
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.ga.state import widened
from lcs_fast.gassist.history import ACCURACY
from lcs_fast.gassist.loops import counting_sort, fill, total
from lcs_fast.gassist.params import DEFAULT_RULES, GRIDS, INITIALISATIONS, MOST_BINS
from tests.gassist import naive
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import assert_frequencies, seeds
from tests.kernels.naive import score_list

FROZEN = {"crossover_rate": 0, "mutation_rate": 0, "split_rate": 0, "merge_rate": 0, "reinitialise_begin": 0}


def start(params, X, y, nominal, seed=0, class_weight=None):
    data = check_training_data(X, y, nominal, None, class_weight, params.missing == "by_class")
    evolution = Evolution(params, data, seed)
    evolution.advance(0)
    return evolution, data


def start_multiplexer(size=6, **changes):
    return start(GAssistParams.paper(**changes), *problems.multiplexer(size), [True] * size)[0]


def latest_rows(evolution):
    first = evolution.state.progress.first_parent
    return range(first, first + evolution.settings.population_size)


def rule_numbers(evolution, row):
    return evolution.state.lists.rules[row, : evolution.state.lists.length[row]]


def chromosomes(evolution):
    """Each list of a multiplexer run as a string of bits, with each rule's class last."""
    lists = evolution.state.lists
    return [
        "".join(f"{word & 1}{word >> 1}" for word in lists.genes[rule]) + str(lists.label[rule])
        for row in latest_rows(evolution)
        for rule in rule_numbers(evolution, row)
    ]


@settings(max_examples=25)
@given(
    seed=seeds,
    rows=st.sampled_from([5, 63, 130, 1100]),
    generations=st.integers(0, 12),
    weights=st.sampled_from([None, {0: 3.0}]),
    params=st.builds(
        GAssistParams,
        population_size=st.just(6),
        initial_rules=st.integers(1, 4),
        n_strata=st.integers(1, 3),
        mdl=st.booleans(),
        mdl_start=st.just(2),
        deletion_start=st.sampled_from([0, 99]),
        deletion_floor=st.integers(1, 3),
        grids=st.sampled_from(GRIDS),
        default_rule=st.sampled_from(DEFAULT_RULES),
        initialisation=st.sampled_from(INITIALISATIONS),
        missing=st.sampled_from(["by_class", "class_free"]),
    ),
)
def test_scores_equal_the_row_by_row_twin(seed, rows, generations, weights, params):
    evolution, data = start(params, *mixed_table(seed, rows), NOMINAL, seed, weights)
    evolution.advance(generations)
    lists = evolution.state.lists
    window = evolution.strata == generations % params.n_strata
    weight = np.array(data.class_weights or [1.0] * 3)
    for row in latest_rows(evolution):
        rules = rule_numbers(evolution, row)
        passes = [naive.matches(evolution, data, lists.genes[rule])[window] for rule in rules]
        alive, correct = score_list(passes, lists.label[rules].astype(int), lists.default[row], data.labels[window], 3)
        theory = sum(naive.theory_length(evolution.encoding, lists.genes[rule]) for rule in rules[alive[:-1]])
        accuracy, mdl_weight = (
            correct @ weight / weight[data.labels[window]].sum(),
            evolution.state.progress.mdl_weight,
        )
        score = evolution.state.scores[row]
        assert (score.n_alive, int(score.theory_length)) == (alive.sum(), theory)
        assert score.accuracy == (pytest.approx(accuracy) if weights else accuracy)
        assert score.fitness == pytest.approx(naive.fitness(params, mdl_weight, accuracy, theory, alive.sum()))
        assert lists.default[row] not in lists.label[rules].tolist()
        if params.deletion_start < generations:
            assert alive[:-1].all() or len(rules) <= max(params.deletion_floor - (lists.default[row] >= 0), 1)
        for rule in rules:
            for attribute in np.flatnonzero(evolution.encoding.n_values == 0):
                passing, starts, _ = naive.read_test(evolution.encoding, lists.genes[rule], attribute)
                assert starts[0] and sum(starts) <= params.max_intervals
                assert all(starts[i] or passing[i] == passing[i - 1] for i in range(1, len(passing)))


@pytest.mark.parametrize(("numeric", "values"), [(3, 32), (70, 33), (0, 70)])
def test_rules_share_a_phenotype_exactly_if_they_exclude_the_same_and_agree_in_class(numeric, values):
    random = np.random.default_rng(values)
    X = np.column_stack([np.arange(90) % values, random.random((90, numeric))])
    params = GAssistParams(population_size=20, initial_rules=3, one_probability=0.98, n_strata=1, deletion_start=99)
    evolution, _ = start(params, X, random.integers(3, size=90), [True] + [False] * numeric)
    evolution.advance(6)
    lists = evolution.state.lists
    decoded = evolution.state.decoded
    phenotypes = evolution.state.phenotypes
    numbers = {}
    rules = np.unique(np.concatenate([rule_numbers(evolution, row) for row in latest_rows(evolution)]))
    for rule, phenotype in zip(rules, decoded.phenotype[rules], strict=True):
        exclusions = phenotypes.exclusions[phenotypes.starts[phenotype] : phenotypes.starts[phenotype + 1]].tolist()
        assert exclusions == naive.exclusions(evolution, lists.genes[rule])
        assert decoded.theory_length[rule] == naive.theory_length(evolution.encoding, lists.genes[rule])
        assert phenotypes.label[phenotype] == lists.label[rule]
        assert numbers.setdefault((str(exclusions), lists.label[rule]), phenotype) == phenotype
    order = phenotypes.order[: evolution.state.progress.n_phenotypes]
    assert (
        sorted(order) == list(range(len(order)))
        and (np.diff(phenotypes.starts[order + 1] - phenotypes.starts[order]) >= 0).all()
    )


@pytest.mark.parametrize("initialisation", ["smart", "classwise"])
def test_seeded_rules_cover_a_row_of_their_class(initialisation):
    X, y = mixed_table(1, 200)
    params = GAssistParams(
        population_size=10, one_probability=0, initialisation=initialisation, default_rule="disabled"
    )
    evolution, data = start(params, X, y, NOMINAL)
    lists = evolution.state.lists
    for rule in range(200):
        assert lists.label[rule] in y[naive.matches(evolution, data, lists.genes[rule])]
    assert_frequencies(lists.label[:200].astype(int), np.bincount(y) if initialisation == "smart" else np.ones(3))


def test_mutation_changes_one_gene():
    evolution = start_multiplexer(
        **FROZEN | {"mutation_rate": 1, "population_size": 3000, "initial_rules": 1, "one_probability": 1}
    )
    evolution.advance(1)
    zeros = [text[:12].count("0") for text in chromosomes(evolution)]
    assert_frequencies(zeros, [0.1, 0.9])
    assert_frequencies([text.index("0") for text in chromosomes(evolution) if "0" in text[:12]], np.ones(12))


def test_crossover_cuts_both_parents_at_one_offset():
    offsets = set()
    for seed in range(120):
        params = GAssistParams.paper(
            **FROZEN | {"crossover_rate": 1}, population_size=2, tournament_size=1, elitism=False, initial_rules=3
        )
        evolution, _ = start(params, *problems.multiplexer(6), [True] * 6, seed)
        p, q = ("".join(chromosomes(evolution)[i : i + 3]) for i in (0, 3))
        evolution.advance(1)
        split = 13 * evolution.state.lists.length[latest_rows(evolution)[0]]
        children = "".join(chromosomes(evolution))[:split], "".join(chromosomes(evolution))[split:]
        cuts = [(13 * i + k, 13 * j + k, k) for i in range(3) for j in range(3) for k in range(14)]
        fitting = {k for a, b, k in cuts if {p[:a] + q[b:], q[:b] + p[a:]} == set(children)}
        assert fitting
        offsets |= fitting
    assert offsets == set(range(14))


def adi_test(*intervals):
    """From (width, bit) pairs."""
    test = first = 0
    for width, bit in intervals:
        test |= 1 << (MOST_BINS + first) | bit * (2**width - 1) << first
        first += width
    return test


@pytest.mark.parametrize(
    ("operator", "before", "odds"),
    [
        ("split", [(1, 0), (3, 1)], {((1, 0), (3, 1)): 2, ((1, 0), (1, 1), (2, 1)): 1, ((1, 0), (2, 1), (1, 1)): 1}),
        ("split", [(2, 0), (1, 1), (1, 0)], {((2, 0), (1, 1), (1, 0)): 1}),
        ("merge", [(2, 0), (1, 1), (1, 0)], {((3, 0), (1, 0)): 2, ((2, 0), (2, 1)): 1, ((2, 0), (2, 0)): 1}),
        ("merge", [(4, 1)], {((4, 1),): 1}),
        ("new", [], {((1, 1), (3, 1)): 4, ((2, 1), (2, 1)): 4, ((3, 1), (1, 1)): 4}
            | {((1, 1), (1, 1), (2, 1)): 3, ((1, 1), (2, 1), (1, 1)): 3, ((2, 1), (1, 1), (1, 1)): 6}),
    ],
)  # fmt: skip
def test_interval_operators_have_their_distributions(operator, before, odds):
    random, outcomes = np.random.SFC64(1).state["state"]["state"], [adi_test(*after) for after in odds]
    draws = [
        outcomes.index(_change_test(random, adi_test(*before), ["split", "merge", "new"].index(operator)))
        for _ in range(2000)
    ]
    assert_frequencies(draws, list(odds.values()))


@given(st.lists(st.integers(1, 2), min_size=1, max_size=13))
def test_interval_bounds_follow_the_widths(widths):
    test, edges = adi_test(*((width, 1) for width in widths)), np.cumsum([0, *widths]).tolist()
    assert [_bounds(test, edges[-1], i) for i in range(len(widths))] == list(itertools.pairwise(edges))


@numba.njit
def _bounds(test, bins, interval):
    return genotype.interval_bounds(test, bins, interval)


@numba.njit
def _change_test(random, test, operator):
    if operator == 0:
        return genes.split_test(random, test, 4, 3)
    return genes.merge_test(random, test, 4) if operator == 1 else genes.new_numeric_test(random, np.array([4]), 3, 1.0)


def test_interval_operators_hit_each_test_at_their_rate():
    X = np.random.default_rng(0).random((100, 6))
    params = GAssistParams(**FROZEN | {"merge_rate": 0.2}, max_intervals=2, population_size=200, initial_rules=5)
    evolution, _ = start(params, X, X[:, 0] > 0.5, None)
    evolution.advance(1)
    rules = np.concatenate([rule_numbers(evolution, row) for row in latest_rows(evolution)])
    intervals = np.bitwise_count(evolution.state.lists.genes[rules] >> MOST_BINS & 2**MOST_BINS - 1)
    assert_frequencies((intervals == 1).sum(axis=1), [1 * 4**6, 6 * 4**5, 15 * 4**4, 20 * 4**3, 15 * 4**2, 6 * 4, 1])


@numba.njit
def _select(settings, state):
    selection.select_parents(settings, state)
    return state.niches.selected


def test_tournaments_are_without_replacement_and_hierarchical():
    evolution = start_multiplexer(population_size=30, hierarchical_start=1, hierarchical_threshold=100)
    rows = latest_rows(evolution)
    evolution.state.scores["fitness"][rows] = np.arange(30)
    evolution.state.scores["size"][rows] = np.arange(30)[::-1]
    wins = np.bincount(_select(evolution.settings, evolution.state) - rows[0], minlength=30)
    assert wins[0] == 3 and not wins[-2:].any()
    evolution.state.progress.generation = 2
    wins = np.bincount(_select(evolution.settings, evolution.state) - rows[0], minlength=30)
    assert wins[-1] == 3 and not wins[:2].any()


def test_niches_share_the_tournaments_until_they_are_alike():
    evolution = start_multiplexer(default_rule="auto", population_size=100)
    winners = _select(evolution.settings, evolution.state)
    assert np.bincount(evolution.state.lists.default[winners]).tolist() == [50, 50]
    evolution.advance(14)
    assert evolution.state.progress.niching
    evolution.advance(300)
    assert not evolution.state.progress.niching


@pytest.mark.parametrize("n_strata", [1, 3])
def test_elitism_never_loses_a_stratums_best_accuracy(n_strata):
    evolution = start_multiplexer(
        11, n_strata=n_strata, mdl=False, population_size=10, mutation_rate=1, crossover_rate=1
    )
    evolution.advance(90)
    assert (np.diff(evolution.state.history[:90, ACCURACY].reshape(-1, n_strata), axis=0) >= 0).all()


def test_the_mdl_weight_starts_relaxes_and_freezes():
    evolution = start_multiplexer(**FROZEN, population_size=20)
    progress = evolution.state.progress
    evolution.advance(25)
    best = evolution.state.scores[progress.best]
    expected = 0.075 / 0.925 * (105 - 100 * best.accuracy) / (best.theory_length * 2 / best.n_alive)
    weights = []
    for generation in range(25, 48):
        evolution.advance(generation)
        weights.append(progress.mdl_weight)
    assert weights == pytest.approx([0] + [expected] * 10 + [0.9 * expected] * 10 + [0.81 * expected] * 2)

    solving = start_multiplexer()
    solving.advance(200)
    frozen = solving.state.progress.mdl_weight
    solving.advance(400)
    assert solving.state.progress.perfect_streak == 10 and solving.state.progress.mdl_weight == frozen


def test_lists_outgrow_their_first_buffers_without_a_change_in_the_result():
    small, large = (
        start_multiplexer(initial_rules=4, deletion_start=999, mdl=False, population_size=30) for _ in range(2)
    )
    for _ in range(5):
        large.use(widened(large.settings, large.encoding, large.state))
    small.advance(60)
    large.advance(60)
    assert small.state.lists.rules.shape[1] > 12 and chromosomes(small) == chromosomes(large)


def test_the_best_list_is_intact_wherever_ctrl_c_can_strike():
    evolution, _ = start(GAssistParams(population_size=30), *mixed_table(1, 200), NOMINAL)
    evolution.advance(5)
    best = evolution.best()
    evolution.use(widened(evolution.settings, evolution.encoding, evolution.state))
    assert evolution.best() == best
    evolution.run_steps(BREED, 6)
    assert evolution.best() == best


@given(seeds, st.integers(1, 200), st.integers(1, 9))
def test_strata_are_even_in_size_and_in_every_class(seed, rows, n_strata):
    random = np.random.default_rng(seed)
    labels = random.geometric(0.4, rows)
    strata = stratify(labels, n_strata, random)
    for chosen in (strata, *(strata[labels == label] for label in np.unique(labels))):
        assert np.ptp(np.bincount(chosen, minlength=n_strata)) <= 1


@numba.njit
def _sort_sum_and_fill(keys, starts, order):
    counting_sort(keys, starts, order)
    result = total(keys)
    fill(keys, 7)
    return result


@given(st.lists(st.integers(0, 5), max_size=20))
def test_the_compiled_loops_equal_numpys_calls(given_keys):
    keys = np.array(given_keys, np.int64)
    starts = np.ones(7, np.int64)
    order = np.zeros_like(keys)
    assert _sort_sum_and_fill(keys, starts, order) == sum(given_keys)
    assert order.tolist() == sorted(range(len(keys)), key=lambda place: (given_keys[place], -place))
    assert starts.tolist() == np.searchsorted(sorted(given_keys), range(7)).tolist()
    assert (keys == 7).all()
