"""What XCS learns, and how fast it is beside the C library xcsf, for docs/results/."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from benchmarks.suite.workloads import MULTIPLEXERS
from lcs_fast import XCS, XCSParams
from lcs_fast.problems import Checkerboard, Maze, Multiplexer, Parity

SEEDS = range(10)
# For each size: the most steps, and the runs.
EFFORT = {6: (10**5, 10), 11: (10**5, 10), 20: (10**6, 10), 37: (10**6, 10), 70: (5 * 10**6, 5), 135: (2 * 10**7, 1)}
MAZES = [
    ("woods1", 3000, {"population_size": 800}),
    ("maze4", 4000, {}),
    ("maze5", 4000, {}),
    ("maze6", 4000, {}),
    ("woods14", 6000, {"population_size": 4000, "discount": 0.9, "target_error": 0.5}),
    ("woods14", 6000, {"population_size": 4000, "discount": 0.9, "target_error": 0.5, "theta_ga": 400}),
]


def _spread(values, form):
    return f"{np.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def _changes(params, usual):
    return ", ".join(f"`{k}={v}`" for k, v in vars(params).items() if v != getattr(usual, k))


def _as_in_the_textbook(params):
    return XCSParams.paper(**params.changed())


def _steps_to_learn(params, size, seed):
    """Until the best action is right on a block of 1,000 inputs, and the microseconds per step."""
    problem = Multiplexer(size)
    model = XCS(params, size, seed=seed)
    seconds = 0.0
    block = min(EFFORT[size][0] // 50, 100_000)
    while model.iteration < EFFORT[size][0]:
        spent, right = cpu_seconds(partial(model.learn, *problem.sample(block, seed=seed * 10**9 + model.iteration)))
        seconds += spent
        solved = right.reshape(-1, 1000).all(axis=1)
        if solved.any():
            return model.iteration - block + 1000 * (solved.argmax() + 1), 1e6 * seconds / model.iteration
    return np.inf, 1e6 * seconds / model.iteration


def _runs(params, size):
    steps, micros = np.transpose([_steps_to_learn(params, size, seed) for seed in range(EFFORT[size][1])])
    cost = f"{np.median(micros):.2g}" if micros.max() < 10 else f"{np.median(micros):.0f}"
    return steps, cost


def _multiplexer_row(size):
    params = MULTIPLEXERS[size]
    return {"bits": size, "N": f"{params.population_size:,}", "settings": _changes(params, XCSParams())}


@excerpt("bits", "N", "runs", "median steps", "most steps")
def multiplexers():
    XCS().learn([0], [0])
    for size in (6, 11, 20, 37, 70):
        steps, cost = _runs(MULTIPLEXERS[size], size)
        papers_steps, papers_cost = _runs(_as_in_the_textbook(MULTIPLEXERS[size]), size)
        yield _multiplexer_row(size) | {
            "runs": len(steps),
            "fewest steps": f"{steps.min():,.0f}",
            "median steps": f"{np.median(steps):,.0f}",
            "most steps": f"{steps.max():,.0f}",
            "µs per step": cost,
            "steps from `paper()`": _spread(papers_steps, ",.0f"),
            "µs from `paper()`": papers_cost,
        }


@excerpt("bits", "N", "steps")
def largest():
    XCS().learn([0], [0])
    (steps,), cost = _runs(MULTIPLEXERS[135], 135)
    yield _multiplexer_row(135) | {"steps": f"{steps:,.0f}", "µs per step": cost}


def _learn_with_noise(params, deviation, flipped, seed, steps=200_000):
    random = np.random.default_rng(seed)
    X, y = Multiplexer(20).sample(steps, seed=seed + len(SEEDS))
    actions = random.integers(2, size=steps)
    rewards = 1000 * (((actions == y) ^ (random.random(steps) < flipped)) + deviation * random.normal(size=steps))
    model = XCS(params, 20, seed=seed)
    model.learn_transitions(X, actions, rewards, X, np.ones(steps, bool))
    return 1 - Multiplexer(20).shortfall(model), model.macroclassifiers


@excerpt("noise", "right, by default", "right, with `paper()`")
def noise():
    kinds = {
        "none": (0, 0),
        "a deviation of 300": (0.3, 0),
        "a deviation of 500": (0.5, 0),
        "2% of the labels flipped": (0, 0.02),
        "10% flipped": (0, 0.1),
        "20% flipped": (0, 0.2),
    }
    settings = {
        "by default": XCSParams,
        "with β = 0.2": partial(XCSParams, beta=0.2),
        "with `paper()`": XCSParams.paper,
    }
    for kind, amounts in kinds.items():
        row = {"noise": kind}
        for name, preset in settings.items():
            runs = [_learn_with_noise(preset(population_size=2000), *amounts, seed) for seed in SEEDS[:5]]
            right, rules = np.median(runs, axis=0)
            row |= {f"right, {name}": f"{right:.1%}", f"rules, {name}": f"{rules:,.0f}"}
        yield row


def labellings():
    problems = {
        "real 6-input multiplexer": (Multiplexer(6, real=True), 2000, 50_000),
        "checkerboard, 3 × 3 × 3": (Checkerboard(3, 3), 6400, 200_000),
        "parity of 5 among 20 bits": (Parity(20, 5), 6400, 200_000),
    }
    for name, (problem, size, episodes) in problems.items():
        params = XCSParams(population_size=size, condition="rectangle" if problem.input_range else "ternary")
        models = [XCS.for_problem(problem, params, seed=seed) for seed in SEEDS]
        for model in models:
            model.learn_problem(problem, episodes)
        yield {
            "problem": name,
            "N": f"{size:,}",
            "episodes": f"{episodes:,}",
            "right": _spread([1 - problem.shortfall(model) for model in models], ".1%"),
            "optimal rules present": _spread([problem.optimal_share(model) for model in models], ".0%"),
        }


def _walks(maze, params, episodes):
    """Return the steps of the last episodes and of the final policy, and the rules before and after condensation."""
    results = []
    for seed in SEEDS:
        model = XCS.for_problem(maze, params, seed=seed)
        steps = model.learn_problem(maze, episodes).steps[-1000:].mean()
        result = steps, maze.mean_path(model), model.macroclassifiers
        model.start_condensation()
        results.append((*result, model.macroclassifiers))
    return np.transpose(results)


def mazes():
    for name, episodes, changes in MAZES:
        maze = Maze.named(name)
        params = XCSParams.maze(**changes)
        steps, paths, *_ = _walks(maze, params, episodes)
        yield {
            "maze": name,
            "changes to `maze()`": _changes(params, XCSParams.maze()),
            "episodes": f"{episodes:,}",
            "optimum": f"{maze.optimum:.2f}",
            "last 1,000 episodes": _spread(steps, ".2f"),
            "final policy": _spread(paths, ".2f"),
        }


@excerpt("maze", "episodes", "fewest possible steps", "worst run's steps")
def default_mazes():
    for name, episodes in {name: episodes for name, episodes, _ in MAZES}.items():
        maze = Maze.named(name)
        steps, paths, rules, merged = _walks(maze, None, episodes)
        yield {
            "maze": name,
            "episodes": f"{episodes:,}",
            "fewest possible steps": f"{maze.optimum:.2f}",
            "last 1,000 episodes": _spread(steps, ".2f"),
            "final policy": _spread(paths, ".2f"),
            "worst run's steps": f"{paths.max():.2f}",
            "rules": f"{np.median(rules):.0f}",
            "after merging": f"{np.median(merged):.0f}",
        }


def beside_peer():
    XCS().learn([0], [0])
    for size, steps in {11: 20_000, 20: 50_000, 37: 50_000}.items():
        params, (X, y) = MULTIPLEXERS[size], Multiplexer(size).sample(steps)
        peer, actions = peers.peer_xcs(params, size), np.random.default_rng(1).integers(2, size=steps)
        # A shared machine's speed drifts, so each tenth of the peer's run is followed by a whole run of ours.
        theirs, ours = 0.0, []
        for seed, rows in enumerate(np.split(np.arange(steps), 10)):
            theirs += cpu_seconds(partial(peers.explore, peer, X[rows].astype(float), actions[rows], y[rows]))[0]
            ours.append(cpu_seconds(partial(XCS(params, size, seed=seed).learn, X, y))[0])
        yield {
            "bits": size,
            "steps": f"{steps:,}",
            "µs per step": f"{1e6 * np.mean(ours) / steps:.2f}",
            "`xcsf`'s µs": f"{1e6 * theirs / steps:.0f}",
            "times as fast": f"**{theirs / np.mean(ours):.0f}**",
        }


if __name__ == "__main__":
    tables = multiplexers, noise, labellings, default_mazes, mazes, beside_peer, largest
    main(__doc__, {table.__name__: table for table in tables})
