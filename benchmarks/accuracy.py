"""XCSF's tables of docs/results/accuracy.md: what `lean()` and `aligned()` gain."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from lcs_fast import XCSF, XCSFParams, problems
from lcs_fast.sweeps import run_sweep


@excerpt("N_min", "N needed / N_min", "final rules / N_min")
def lean():
    rows = pd.DataFrame(
        run_sweep({"preset": "lean", "n_min": [100, 300], "dim": [1, 2, 3, 4, 5, 6]}, "results/lean").rows
    )
    for n_min, cells in rows.groupby(rows.n_min.round()):
        factors = cells.set_index("dim")[["population_factor", "macroclassifier_factor"]]
        yield {
            "N_min": f"{n_min:.0f}",
            "N needed / N_min": f"{factors.population_factor.mean():.1f}",
            "final rules / N_min": f"{factors.macroclassifier_factor.mean():.2f}",
        } | {f"n = {dim}": "{:.1f}, {:.2f}".format(*pair) for dim, pair in factors.iterrows()}


def lean_options():
    variants = {
        "`lean()`": {},
        "`pruned_share=0`": {"pruned_share": 0},
        "`theta_ga=50`": {"theta_ga": 50},
        "`mutation_rate=0.05`": {"mutation_rate": 0.05},
        "`closest_matching=True`": {"closest_matching": True},
        "`closest_copies=20`": {"closest_copies": 20},
    }
    for label, changes in variants.items():
        rows = run_sweep(
            {"preset": "lean", "n_min": 100, "population_size": 700, "dim": [1, 2, 4, 6], "runs": 3} | changes
        ).rows
        yield {"variant": label} | {f"n = {row['dim']}": f"{row['worst_error']:.4f}" for row in rows}


@excerpt("function", "default", "`aligned()`")
def alignment():
    plane = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 2)))[0]
    cases = {
        "crossed ridge": (2, problems.crossed_ridge),
        "sine-in-sine": (2, problems.sine_in_sine),
        "radial sine, n = 2": (2, problems.radial_sine),
        "radial sine, n = 4": (4, problems.radial_sine),
        "sine-in-sine (m = 2) on an oblique plane, n = 5": (
            5,
            lambda X: problems.sine_in_sine((X - 0.5) @ plane + 0.5, 2),
        ),
    }
    XCSF(XCSFParams.aligned(), 2).learn_function(problems.linear, 3000)  # compiles
    for name, (dim, function) in cases.items():
        row = {"function": name}
        for preset, params in {"default": XCSFParams(), "`aligned()`": XCSFParams.aligned()}.items():
            model = XCSF(params, dim, seed=1)
            seconds, _ = cpu_seconds(partial(model.learn_function, function, 100_000))
            row[preset] = f"{model.curve.error[-10:].mean():.4f}"
            row[f"{preset}, µs"] = f"{10 * seconds:.0f}"
        yield row


if __name__ == "__main__":
    tables = lean, lean_options, alignment
    main(__doc__, {table.__name__: table for table in tables})
