"""The tables of docs/xcs-results.md: what XCS learns, and how fast it is beside the C library xcsf."""

import runpy
from functools import partial
from types import SimpleNamespace

import numpy as np

from benchmarks import peers
from benchmarks.report import DOCS, cpu_seconds, main
from benchmarks.suite.workloads import MULTIPLEXERS
from lcs_fast import XCS, XCSParams, kernels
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


def _steps_to_learn(size, seed):
    """Until the best action is right on a block of 1,000 inputs, and the microseconds per step."""
    problem, model, seconds = Multiplexer(size), XCS(MULTIPLEXERS[size], size, seed=seed), 0.0
    block = min(EFFORT[size][0] // 50, 100_000)
    while model.iteration < EFFORT[size][0]:
        spent, right = cpu_seconds(partial(model.learn, *problem.sample(block, seed=seed * 10**9 + model.iteration)))
        seconds, solved = seconds + spent, right.reshape(-1, 1000).all(axis=1)
        if solved.any():
            return model.iteration - block + 1000 * (solved.argmax() + 1), 1e6 * seconds / model.iteration
    return np.inf, 1e6 * seconds / model.iteration


def multiplexers(sizes=(6, 11, 20, 37, 70)):
    XCS().learn([0], [0])
    for size in sizes:
        steps, micros = np.transpose([_steps_to_learn(size, seed) for seed in range(EFFORT[size][1])])
        yield {
            "bits": size,
            "settings": _changes(MULTIPLEXERS[size], XCSParams()),
            "runs": len(steps),
            "steps": _spread(steps, ",.0f") if len(steps) > 1 else f"{steps[0]:,.0f}",
            "µs per step": f"{np.median(micros):.2g}" if micros.max() < 10 else f"{np.median(micros):.0f}",
        }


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


def mazes():
    for name, episodes, changes in MAZES:
        maze, params = Maze.named(name), XCSParams.maze(**changes)
        models = [XCS.for_problem(maze, params, seed=seed) for seed in SEEDS]
        steps = [model.learn_problem(maze, episodes).steps[-1000:].mean() for model in models]
        yield {
            "maze": name,
            "changes to `maze()`": _changes(params, XCSParams.maze()),
            "episodes": f"{episodes:,}",
            "optimum": f"{maze.optimum:.2f}",
            "last 1,000 episodes": _spread(steps, ".2f"),
            "final policy": _spread([maze.mean_path(model) for model in models], ".2f"),
        }


def _pushing_along(example, random):
    """The steps of the usual rule of thumb: push the way that the car is going."""
    world, steps = SimpleNamespace(x=np.zeros(2)), 1
    example["start"].py_func(world, random)
    while not example["step"].py_func(world, 2 * (world.x[1] >= 0), random)[1]:
        steps += 1
    return steps


def control():
    car, lake = (runpy.run_path(str(DOCS.parent / f"examples/{name}.py")) for name in ("mountain_car", "frozen_lake"))
    for slippery in (False, True):
        shares = [lake["share_of_the_best_value"](slippery, seed) for seed in SEEDS]
        yield {
            "task": f"FrozenLake{', slippery' * slippery}: share of the best value",
            "result": _spread(shares, ".0%"),
        }
    for predictor in ("linear_nlms", "linear_rls", "constant"):
        steps = [car["steps_to_the_top"](predictor, seed) for seed in SEEDS]
        yield {"task": f"mountain car, `{predictor}`: steps", "result": _spread(steps, ".0f")}
    random = kernels.random_state(0)
    steps = [np.mean([_pushing_along(car, random) for _ in range(500)]) for _ in SEEDS]
    yield {"task": "mountain car, always pushing the way that it goes: steps", "result": _spread(steps, ".0f")}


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
            "first steps": f"{steps:,}",
            "`learn`, µs": f"{1e6 * np.mean(ours) / steps:.2f}",
            "`xcsf`, µs": f"{1e6 * theirs / steps:.0f}",
            "ratio": f"**{theirs / np.mean(ours):.0f}**",
        }


if __name__ == "__main__":
    tables = {table.__name__: table for table in (multiplexers, labellings, mazes, control, beside_peer)}
    main(__doc__, "xcs-results.md", tables | {"largest": partial(multiplexers, [135])})
