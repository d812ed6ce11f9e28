"""Bacardit et al. (2004), Figures 6 and 7: the time of a generation against the number of strata.

Bit-sliced scoring makes the paper's tables too small for strata to pay, so each is joined by larger ones.
Timings use one thread and are never stored.
"""

from collections.abc import Sequence

import numpy as np

from lcs_fast import theory
from lcs_fast.gassist import GAssistParams
from lcs_fast.papers.report import Report, Setup, column
from lcs_fast.plots.style import log_scale, panels
from lcs_fast.sweeps.datasets import generated_dataset
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.timing import generation_seconds

_STRATA = np.array([1, 2, 4, 8, 16])
_SMALL = ["mx6", "mx6_2", "mx6_4"]
_LARGE = ["mx6_4x16", "mx6_4x32", "mx6_4x64", "mx6_4x256"]
_CHECKS = ["mx11", "led", "mx11x64", "led:131072"]


def _time(setup: Setup, names: Sequence[str]) -> list[Result]:
    params, rows = GAssistParams.paper(n_generations=100 if setup.quick else 300), []
    for name in names:
        data = generated_dataset(name)
        seconds = generation_seconds(data, params, _STRATA.tolist(), 1 if setup.quick else 5)
        shared = {"data": name, "rows": len(data.y), "overhead": theory.fit_overhead(_STRATA, seconds)}
        rows += [
            shared | {"n_strata": int(s), "alpha_ms": 1000 * alpha, "relative": alpha / seconds[0]}
            for s, alpha in zip(_STRATA, seconds, strict=True)
        ]
    return rows


def figure_6(setup: Setup) -> Report:
    rows, comparison, axes = _time(setup, _SMALL + _LARGE), [], panels(1, 2)
    for name in _SMALL + _LARGE:
        size, overhead = (column(rows, key, data=name)[0] for key in ("rows", "overhead"))
        for ax, key in zip(axes, ("alpha_ms", "relative"), strict=True):
            ax.plot(_STRATA, column(rows, key, data=name), "o-" if name in _LARGE else "x--", label=f"{size:,} rows")
        comparison.append(
            (f"{name}, {size:,} rows: b", f"{overhead:.2f}", "time about 1/s" if name in _SMALL else "not tried")
        )
    axes[1].plot(_STRATA, 1 / _STRATA, "k:", label="1/s")
    for ax, label in zip(axes, ("α, ms per generation", "α′, relative to one stratum"), strict=True):
        ax.set(xlabel="strata", ylabel=label, xticks=_STRATA)
    log_scale(axes[0], "y")
    axes[0].figure.legend(*axes[1].get_legend_handles_labels(), loc="outside right center", fontsize=8)
    return Report(rows, comparison, axes[0])


def figure_7(setup: Setup) -> Report:
    calibration = _time(setup, _LARGE)
    model = theory.CostModel.fit(*(column(calibration, key, n_strata=1) for key in ("rows", "overhead")))
    rows = [row | {"model": float(1 / model.speed_up(row["rows"], row["n_strata"]))} for row in _time(setup, _CHECKS)]
    comparison, axes = ([("c and d of b = c/D + d", f"{model.c:.0f}, {model.d:.3f}", "not printed")], panels(2, 2))
    for name, ax in zip(_CHECKS, axes, strict=True):
        measured, predicted, size = (column(rows, key, data=name) for key in ("relative", "model", "rows"))
        title = f"{'LED' if 'led' in name else 'MX11'}, {size[0]:,} rows"
        ax.plot(_STRATA, measured, "o", label="measured")
        ax.plot(_STRATA, predicted, label="model")
        ax.set(title=title, xlabel="strata", ylabel="α′", ylim=(0, 1.2), xticks=_STRATA)
        printed = "quite accurate" if size[0] < 10_000 else "not tried"
        comparison.append(
            (f"{title}: largest gap between model and measured α′", f"{abs(measured - predicted).max():.2f}", printed)
        )
    axes[0].legend()
    return Report(rows, comparison, axes[0])
