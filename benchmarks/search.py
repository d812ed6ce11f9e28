"""The adaptive search beside bisection from the theory's estimate, for docs/results/accuracy.md."""

import numpy as np

from benchmarks.excerpts import excerpt
from benchmarks.report import main
from lcs_fast.sweeps import run_sweep

PAPERS_CELLS = {"preset": ["paper", "lean"], "dim": [1, 2, 3, 4, 5, 6], "n_min": [100, 300]}
CHEAP_CELLS = {"preset": ["paper", "lean"], "dim": [1, 2], "n_min": 20, "iterations": 200_000}


def _searches(cells, seeds):
    """For bisection and then the adaptive search: each column, by seed and cell."""
    rows = {"bisect": [], "adaptive": []}
    for seed in range(seeds):  # in turns, since a shared machine's speed drifts
        for turn, (search, found) in enumerate(rows.items()):
            result = run_sweep(cells | {"search": search, "seed": seed + turn * seeds})
            assert not result.failures, result.failures
            found.append([row | {"seconds": s} for row, s in zip(result.rows, result.seconds, strict=True)])
    return [
        {name: np.array([[row[name] for row in sweep] for sweep in found]) for name in found[0][0]}
        for found in rows.values()
    ]


def _compared(slow, fast, chosen):
    answers = [np.log(found["population_size"][:, chosen]) for found in (slow, fast)]
    return {
        "bisection's runs": f"{slow['runs_made'][:, chosen].mean():.0f}",
        "adaptive runs": f"{fast['runs_made'][:, chosen].mean():.0f}",
        "spread": ", ".join(f"{np.sqrt(logs.var(axis=0, ddof=1).mean()):.1%}" for logs in answers),
        "answers differ by": f"{np.expm1((answers[1] - answers[0]).mean()):+z.1%}",
    }


def cost():
    slow, fast = _searches(PAPERS_CELLS, seeds=3)
    groups = {f"n = {dim}": slow["dim"][0] == dim for dim in PAPERS_CELLS["dim"]}
    groups |= {f"`{preset}`": slow["preset"][0] == preset for preset in PAPERS_CELLS["preset"]}
    for name, chosen in (groups | {"all": slice(None)}).items():
        share = fast["seconds"][:, chosen].sum() / slow["seconds"][:, chosen].sum()
        yield {"cells": name, "CPU time, adaptive over bisection": f"{share:.2f}"} | _compared(slow, fast, chosen)


@excerpt("cell", "bisection's intervals", "adaptive intervals", "bisection's runs", "adaptive runs")
def coverage():
    slow, fast = _searches(CHEAP_CELLS, seeds=100)
    long_run = np.exp(np.log(slow["population_size"]).mean(axis=0))
    held = [
        ((found["population_low"].astype(float) <= long_run) & (long_run <= found["population_high"].astype(float)))
        for found in (slow, fast)
    ]
    for cell, answer in enumerate(long_run):
        row = {"cell": f"`{slow['preset'][0, cell]}`, n = {slow['dim'][0, cell]}", "long-run N": f"{answer:.0f}"}
        row["bisection's intervals"], row["adaptive intervals"] = (f"{share[:, cell].mean():.0%}" for share in held)
        yield row | _compared(slow, fast, [cell])


if __name__ == "__main__":
    main(__doc__, {"cost": cost, "coverage": coverage})
