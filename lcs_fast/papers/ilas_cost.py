"""Bacardit et al. (2004), Figures 6 and 7: the time of a generation against the number of strata.

Bit-sliced scoring makes the paper's tables too small for strata to pay, so each is joined by larger ones.
Timings use one thread and are never stored.

Figure 7 fits the cost model, b = c/D + d, to the four large tables of Figure 6. At the paper's sizes that line gives
b = 1, although strata still save a little there.
"""

from typing import Any

import numpy as np

from lcs_fast import theory
from lcs_fast.gassist import GAssistParams
from lcs_fast.papers.experiment import Experiment
from lcs_fast.plots import log_scale
from lcs_fast.sweeps import generated_dataset, generation_seconds

_STRATA = [1, 2, 4, 8, 16]
_SMALL = ["mx6", "mx6_2", "mx6_4"]
_LARGE = ["mx6_4x16", "mx6_4x32", "mx6_4x64", "mx6_4x256"]
_CHECKS = ["mx11", "led", "mx11x64", "led:131072"]


def _timings(experiment: Experiment, name: str) -> dict[str, Any]:
    """Time a generated table, and return the columns that describe it."""
    data = generated_dataset(name)
    params = GAssistParams.paper(n_generations=100 if experiment.quick else 300)
    seconds = np.array(generation_seconds(data, params, _STRATA, 1 if experiment.quick else 5))
    return {
        "data": name,
        "rows": len(data.y),
        "overhead": theory.fit_overhead(_STRATA, seconds),
        "n_strata": _STRATA,
        "alpha_ms": 1000 * seconds,
        "relative": seconds / seconds[0],
    }


def figure_6(experiment: Experiment) -> None:
    absolute, relative = experiment.panels(1, 2)
    for name in _SMALL + _LARGE:
        table = experiment.record(**_timings(experiment, name))
        size = f"{table.rows[0]:,} rows"
        line = "x--" if name in _SMALL else "o-"
        absolute.plot(_STRATA, table.alpha_ms, line)
        relative.plot(_STRATA, table.relative, line, label=size)
        printed = "time about 1/s" if name in _SMALL else "not tried"
        experiment.compare(f"{name}, {size}: b", f"{table.overhead[0]:.2f}", printed)
    relative.plot(_STRATA, np.divide(1, _STRATA), "k:", label="1/s")
    absolute.set(xlabel="strata", ylabel="α, ms per generation", xticks=_STRATA)
    relative.set(xlabel="strata", ylabel="α′, relative to one stratum", xticks=_STRATA)
    log_scale(absolute, "y")
    relative.figure.legend(loc="outside right center", fontsize=8)


def figure_7(experiment: Experiment) -> None:
    large = [_timings(experiment, name) for name in _LARGE]
    model = theory.CostModel.fit([table["rows"] for table in large], [table["overhead"] for table in large])
    experiment.compare("c and d of b = c/D + d", f"{model.c:.0f}, {model.d:.3f}", "not printed")
    axes = experiment.panels(2, 2)
    for ax, name in zip(axes, _CHECKS, strict=True):
        table = experiment.record(**_timings(experiment, name))
        n_rows = table.rows[0]
        table["model"] = 1 / model.speed_up(n_rows, _STRATA)
        title = f"{'LED' if 'led' in name else 'MX11'}, {n_rows:,} rows"
        ax.plot(_STRATA, table.relative, "o", label="measured")
        ax.plot(_STRATA, table.model, label="model")
        ax.set(title=title, xlabel="strata", ylabel="α′", ylim=(0, 1.2), xticks=_STRATA)
        gap = max(abs(table.relative - table.model))
        printed = "quite accurate" if n_rows < 10_000 else "not tried"
        experiment.compare(f"{title}: largest gap between model and measured α′", f"{gap:.2f}", printed)
    axes[0].legend()
