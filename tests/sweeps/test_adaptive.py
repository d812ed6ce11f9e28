"""The adaptive search beside bisection, mostly on made-up errors whose crossing is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lcs_fast.sweeps import bisect
from lcs_fast.sweeps.search import adaptive, bisection
from lcs_fast.sweeps.search.line import Line
from lcs_fast.sweeps.search.scale import Scale
from tests.helpers import seeds
from tests.sweeps.simulated import simulate


def smooth(size, random):
    """Fifty windows, which vary together and apart."""
    return (size / 1000) ** -0.4 * (0.97 + 0.015 * random.normal() + 0.04 * random.normal(size=50))


def learns_or_stalls(size, random):
    return (0.5 if random.random() < 1 / (1 + (1000 / size) ** 4) else 3.0) + 0.01 * random.normal()


def many(search, error, start, count=100):
    """The logarithms of the answers, the intervals, and the trials."""
    found, trials = zip(*(simulate(search, error, start, seed=seed) for seed in range(count)), strict=True)
    return np.log([answer.value for answer in found]), np.array([answer.interval for answer in found], float), trials


def holding(intervals, value):
    return np.mean(~(intervals[:, 0] > value) & ~(intervals[:, 1] < value))


def test_it_finds_what_bisection_finds_with_a_third_of_the_runs_and_no_more_spread():
    (slow, slow_ends, slow_trials), (fast, ends, trials) = (
        many(search, smooth, 1100) for search in (bisection.from_estimate, adaptive.search)
    )
    assert abs(fast.mean() - slow.mean()) < slow.std() and fast.std() < slow.std()
    assert min(holding(ends, np.exp(slow.mean())), holding(slow_ends, np.exp(slow.mean()))) >= 0.9
    assert sum(len(t.made) for t in trials) < sum(len(t.made) for t in slow_trials) / 3


def test_where_runs_learn_or_stall_it_mostly_halves_and_its_interval_is_wide_and_honest():
    (slow, _, _), (_, ends, trials) = (
        many(search, learns_or_stalls, 1100) for search in (bisection.from_estimate, adaptive.search)
    )
    assert np.mean([t.trail[-1]["method"] == "bisect" for t in trials]) > 0.5
    assert holding(ends, np.exp(slow.mean())) >= 0.9 and np.nanmedian(ends[:, 1] / ends[:, 0]) > 1.2


def test_an_interval_stops_short_of_a_batch_that_failed_beyond_doubt():
    def scattered(size, random):
        return (size / 1000) ** -0.7 * random.lognormal(0, 0.6)

    answers, ends, _ = many(adaptive.search, scattered, 300)
    assert holding(ends, np.exp(answers.mean())) >= 0.9 and np.nanmedian(ends[:, 0]) > np.exp(answers.mean()) / 3


def test_one_stalled_run_does_not_send_it_far_off():
    stalls = iter([3.0])  # the first run is the one at the larger size
    _, trials = simulate(adaptive.search, lambda size, random: smooth(size, random) + next(stalls, 0), 1000)
    assert max(size for size, _ in trials.made) < 2000


@given(st.integers(3, 10**5), st.integers(2, 10**6))
def test_a_step_is_bracketed_from_any_start(smallest, start):
    answer, _ = simulate(adaptive.search, lambda size, _: 2.0 if size < smallest else 0.5, start)
    low, high = answer.interval
    assert (low or 0) <= smallest <= (high or np.inf) and smallest <= answer.value <= smallest / 0.95 + 1


@given(st.floats(-7, 7), st.booleans(), seeds)
def test_a_real_setting_is_found_in_either_direction_from_afar(distance, smallest, seed):
    def error(value, random):
        return (value / 0.03) ** (-0.5 if smallest else 0.5) * (1 + 0.01 * random.normal())

    scale = Scale(1e-6, 1e3, whole=False, wants_smallest=smallest)
    answer, _ = simulate(adaptive.search, error, 0.03 * np.exp(distance), scale=scale, seed=seed)
    assert answer.value == pytest.approx(0.03, rel=0.1)


def test_a_finer_precision_gives_a_narrower_interval():
    answer, _ = simulate(adaptive.search, smooth, 1100, scale=Scale(2, 10**6, precision=0.01))
    assert answer.interval[1] / answer.interval[0] < 1.04


@pytest.mark.parametrize("level", [0.5, 2.0])
def test_at_its_limits_it_gives_up_or_leaves_the_interval_open(level):
    answer, _ = simulate(adaptive.search, lambda *_: level, 1000)
    assert answer is None if level > 1 else (answer.value, answer.interval[0]) == (2, None)


@given(seeds)
def test_at_the_ends_of_fiellers_interval_the_line_is_just_significantly_off_zero(seed):
    x = np.repeat([-0.2, 0, 0.3], 4)
    y = 0.02 - 0.5 * x + np.random.default_rng(seed).normal(0, 0.02, len(x))
    line = Line(x, y[:, None], 10)
    assert line.crossing == pytest.approx(-(fit := stats.linregress(x, y)).intercept / fit.slope)
    for end in line.interval():
        shifted = stats.linregress(x - end, y)
        assert abs(shifted.intercept / shifted.intercept_stderr) == pytest.approx(stats.t.isf(0.025, 10))


def test_on_real_runs_threads_change_nothing_and_bisection_agrees():
    cell = {"n_min": 20, "preset": "lean", "iterations": 80_000, "start": "theory"}
    (one, three), slow = (bisect(**cell, search="adaptive", jobs=jobs) for jobs in (1, 3)), bisect(**cell)
    assert one == three and one["runs_made"] < slow["runs_made"] / 2
    assert one["population_low"] < one["population_size"] < one["population_high"]
    assert one["population_size"] == pytest.approx(slow["population_size"], rel=0.12)
