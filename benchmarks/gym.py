"""XCS with no settings on Gymnasium's tasks, beside Q-learning and a random policy, for docs/results/accuracy.md.

The other tables show longer runs, scaled rewards, irrelevant bits, and what each of XCS's mechanisms gains.
"""

import contextlib
import functools
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple
from unittest import mock

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation, TransformReward

from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from lcs_fast import XCS, XCSParams
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.michigan import DONT_CARE
from lcs_fast.rl import Environment

SEEDS = range(5)
FEWER_SEEDS = range(3)  # for the costly variations
STEPS = 100_000
RANDOM_BITS = 10
TILINGS = 8


def _without(name, result):
    """Return an ablation in which a function of `lcs_fast.xcs` has no effect."""
    return functools.partial(mock.patch, f"lcs_fast.xcs.{name}", result)


# Each has changes to `XCSParams`, or a function that returns a context in which the model is made and learns.
ABLATIONS = {
    "no replay": {"replay": 0},
    "no optimism": {"initial_prediction": -1000},
    "no annealing": {"annealing": 0},
    "evolution from the start": {"generalise_late": False, "discount": 0.99, "annealing": 0.0001, "replay": 16},
    "a constant β of 0.2": {"beta": 0.2},
    "every bit counts as relevant": _without("review.relevant_bits", lambda log, _: np.ones(log.X.shape[1], bool)),
    "no reviews of the range and the covers": _without("driver.review", lambda *_: None),
    "no advantage learning": {"advantage": 0},
    "no forgetting": {"rls_forgetting": 1},
    "constant predictions": {"predictor": "constant"},
    "no settling": {"settling": 0},
}
OF_BITS = list(ABLATIONS)[:6]
OF_REALS = list(ABLATIONS)[:3] + list(ABLATIONS)[6:-1]


class Task(NamedTuple):
    name: str
    options: dict
    episodes: int  # of evaluation: more where chance plays a larger part
    rate: float  # Q-learning's α
    tiles: int = 0  # for Q-learning, along each real input
    reach: tuple | None = None  # of those tiles from 0, if the declared bounds will not do


TASKS = {
    "FrozenLake": Task("FrozenLake-v1", {"is_slippery": False}, 20, 0.5),
    "FrozenLake, slippery": Task("FrozenLake-v1", {}, 1000, 0.1),
    "CliffWalking": Task("CliffWalking-v1", {"max_episode_steps": 200}, 20, 0.5),
    "Taxi": Task("Taxi-v4", {}, 500, 0.5),
    "CartPole": Task("CartPole-v1", {}, 100, 0.2, 6, (2.4, 3.0, 0.21, 3.5)),
    "MountainCar": Task("MountainCar-v0", {}, 100, 0.5, 8),
    "Acrobot": Task("Acrobot-v1", {}, 100, 0.2, 4),
}


class Result(NamedTuple):
    earned: float  # the mean greedy return, in the task's own units
    seconds: float = 0.0  # of learning, with the environment's steps
    rules: int = 0
    random_tests: float = 0.0  # the share of the rules' tests that are on the random bits


def _make(task):
    return gymnasium.make(TASKS[task].name, **TASKS[task].options)


def _with_random_bits(env, seed):
    random = np.random.default_rng(seed)
    space = spaces.Tuple([env.observation_space, spaces.MultiBinary(RANDOM_BITS)])
    return TransformObservation(env, lambda observation: (observation, random.integers(2, size=RANDOM_BITS)), space)


def run_xcs(task, seed, steps, scale=1.0, random_bits=False, condensing_steps=0, ablation=None):
    env = TransformReward(_make(task), lambda reward: scale * reward)
    environment = Environment(_with_random_bits(env, seed) if random_bits else env)
    change = ABLATIONS[ablation] if ablation else {}
    with change() if callable(change) else contextlib.nullcontext():
        params = None if callable(change) else XCSParams(**change)
        environment.learn(XCS.for_problem(environment, params, seed=seed), steps=600)  # compiling is not timed
        model = XCS.for_problem(environment, params, seed=seed)
        seconds, _ = cpu_seconds(lambda: environment.learn(model, steps=steps))
        if condensing_steps:
            model.start_condensation()
            environment.learn(model, steps=condensing_steps)
        earned = environment.evaluate(model, TASKS[task].episodes, seed=seed).rewards.mean() / scale
    tests = model.population.conditions != DONT_CARE
    return Result(earned, seconds, model.macroclassifiers, tests[:, -RANDOM_BITS:].sum() / max(tests.sum(), 1))


def _tile_coder(task, space):
    """Return the function from an observation to its tiles. A table has one tile for each."""
    if not task.tiles:
        return lambda observation: [observation]
    high = np.array(task.reach or space.high)
    low = -high if task.reach else space.low
    # Odd multiples keep the tilings off the diagonal.
    offsets = np.outer(range(TILINGS), range(1, 2 * len(low), 2)) / TILINGS % 1

    def tiles(observation):
        cells = (np.clip((observation - low) / (high - low), 0, 1) * task.tiles + offsets).astype(int)
        return [(tiling, *cell) for tiling, cell in enumerate(cells.tolist())]

    return tiles


def _mean_return(task, seed, choose):
    env = _make(task)
    env.reset(seed=10**6 + seed)
    earned = 0.0
    for _ in range(TASKS[task].episodes):
        observation, _ = env.reset()
        ended = False
        while not ended:
            observation, reward, terminated, truncated, _ = env.step(choose(observation))
            earned += reward
            ended = terminated or truncated
    return earned / TASKS[task].episodes


def run_q_learning(task, seed, steps, discount=0.99, exploration=0.1):
    env = _make(task)
    random = np.random.default_rng([seed, 1])  # the environment has the seed's own stream
    tiles = _tile_coder(TASKS[task], env.observation_space)
    weights = defaultdict(lambda: np.zeros(env.action_space.n))

    def values(active):
        return sum(weights[tile] for tile in active)

    def learn():
        active = tiles(env.reset(seed=seed)[0])
        for _ in range(steps):
            q = values(active)
            choices = np.flatnonzero((q == q.max()) | (random.random() < exploration))
            action = int(choices[random.integers(len(choices))])
            observation, reward, terminated, truncated, _ = env.step(action)
            following = tiles(observation)
            error = reward + (0.0 if terminated else discount * values(following).max()) - q[action]
            for tile in active:
                weights[tile][action] += TASKS[task].rate * error / len(active)
            active = tiles(env.reset()[0]) if terminated or truncated else following

    seconds, _ = cpu_seconds(learn)
    return Result(_mean_return(task, seed, lambda observation: int(values(tiles(observation)).argmax())), seconds)


def run_random(task, seed):
    actions = _make(task).action_space
    actions.seed(seed)
    return Result(_mean_return(task, seed, lambda _: actions.sample()))


def _attempt(run, task, seed, settings):
    """A run that stops with an error, as when its predictions run away, earns -inf and does not end the others."""
    try:
        return run(task, seed, **settings)
    except ValueError as error:
        print(f"{task}, seed {seed}, {settings}: {error}", file=sys.stderr)
        return Result(-np.inf)


@functools.cache
def _pool():
    return ProcessPoolExecutor(resolve_jobs(None))


@functools.cache
def _start(run, task, **settings):
    """Start a run for each seed, unless an earlier table has."""
    is_costly = "ablation" in settings or "scale" in settings or settings.get("steps", 0) > STEPS
    seeds = FEWER_SEEDS if is_costly else SEEDS
    return [_pool().submit(_attempt, run, task, seed, settings) for seed in seeds]


def _results(columns, tasks=TASKS):
    """Yield each task with a `Result` of arrays over the seeds for each column. All runs start at once."""
    started = {task: [_start(run, task, **settings) for run, settings in columns] for task in tasks}
    for task, cells in started.items():
        yield task, [Result(*np.transpose([future.result() for future in futures])) for futures in cells]


def _xcs(**settings):
    return run_xcs, {"steps": STEPS} | settings


def _median(result):
    return f"{np.median(result.earned):.4g}"


@excerpt("task", "XCS", "its worst seed", "Q-learning", "random", "XCS's rules")
def returns():
    for task, (ours, q_learning, chance) in _results([_xcs(), (run_q_learning, {"steps": STEPS}), (run_random, {})]):
        yield {
            "task": task,
            "XCS": _median(ours),
            "its worst seed": f"{ours.earned.min():.4g}",
            "Q-learning": _median(q_learning),
            "random": _median(chance),
            "XCS's rules": f"{np.median(ours.rules):,.0f}",
            "XCS, s": f"{np.median(ours.seconds):.1f}",
            "Q-learning, s": f"{np.median(q_learning.seconds):.1f}",
        }


def longer():
    for task, results in _results([_xcs(), _xcs(steps=5 * STEPS), (run_random, {})]):
        early, late, chance = (np.median(result.earned) for result in results)
        yield {
            "task": task,
            f"{STEPS:,} steps": f"{early:.4g}",
            f"{5 * STEPS:,} steps": f"{late:.4g}",
            "gain kept": f"{(late - chance) / (early - chance):.0%}" if early > chance else "none to keep",
        }


def settling():
    columns = [_xcs(steps=5 * STEPS), _xcs(steps=5 * STEPS, ablation="no settling")]
    for task, (settled, shaken) in _results(columns, list(TASKS)[4:]):
        yield {"task": task, f"{5 * STEPS:,} steps": _median(settled), "with `settling=0`": _median(shaken)}


def scales():
    for task, results in _results([_xcs(scale=0.001), _xcs(), _xcs(scale=1000.0)]):
        labels = ("rewards × 0.001", "× 1", "× 1,000")
        yield {"task": task} | dict(zip(labels, map(_median, results), strict=True))


def random_bits():
    columns = [_xcs(), _xcs(random_bits=True), _xcs(random_bits=True, condensing_steps=STEPS // 5)]
    for task, (plain, noisy, condensed) in _results(columns, ["FrozenLake", "CliffWalking"]):
        yield {
            "task": task,
            "without random bits": _median(plain),
            "with them": _median(noisy),
            "after condensation": _median(condensed),
            "rules then": f"{np.median(condensed.rules):,.0f}",
            "tests on random bits": f"{np.median(condensed.random_tests):.0%}",
        }


def _ablations(labels, tasks, noisy_tasks=()):
    results = dict(_results([_xcs(), *(_xcs(ablation=label) for label in labels)], tasks))
    columns = [_xcs(random_bits=True), *(_xcs(random_bits=True, ablation=label) for label in labels)]
    results |= {f"{task} with random bits": cells for task, cells in _results(columns, noisy_tasks)}
    for place, label in enumerate(["the defaults", *labels]):
        yield {"change": label} | {task: _median(cells[place]) for task, cells in results.items()}


def ablations_on_bits():
    return _ablations(OF_BITS, list(TASKS)[:4], ["CliffWalking"])


def ablations_on_reals():
    return _ablations(OF_REALS, ["CartPole", "MountainCar"])


if __name__ == "__main__":
    makers = returns, random_bits, longer, scales, ablations_on_bits, ablations_on_reals, settling
    tables = {f"gym_{table.__name__}": table for table in makers}
    main(__doc__, tables)
