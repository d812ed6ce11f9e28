"""The papers' experiments, one module each, behind `lcs-fast reproduce`."""

import importlib
from pathlib import Path

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.text import save_rows
from lcs_fast.papers.report import Setup
from lcs_fast.sweeps.runs import Result

__all__: list[str] = []

# Modules are imported on demand, since they need matplotlib.
EXPERIMENTS = {
    "xcsf-2": ("xcsf_model", "figure_2"),
    "xcsf-3": ("xcsf_scalability", "figure_3"),
    "xcsf-4": ("xcsf_rotation", "figure_4"),
    "xcsf-sine": ("xcsf_sine", "sine"),
    "xcs-multiplexer": ("xcs_multiplexer", "multiplexers"),
    "ilas-2": ("ilas_uci", "figure_2"),
    "ilas-3": ("ilas_convergence", "figure_3"),
    "ilas-4": ("ilas_stratification", "figure_4"),
    "ilas-5": ("ilas_convergence", "figure_5"),
    "ilas-6": ("ilas_cost", "figure_6"),
    "ilas-7": ("ilas_cost", "figure_7"),
}
SEARCHING = ("xcsf-3", "xcsf-4", "xcs-multiplexer")


def reproduce(name: str, setup: Setup) -> tuple[list[Result], list[Path]]:
    """Run an experiment and write its files. Returns our values beside the paper's, and the paths."""
    module, function = EXPERIMENTS[name]
    with needs_extra("full"):
        from lcs_fast.plots.style import save
    setup.out.mkdir(parents=True, exist_ok=True)
    report = getattr(importlib.import_module(f"lcs_fast.papers.{module}"), function)(setup)
    comparison = [dict(zip(("quantity", "lcs_fast", "paper"), line, strict=True)) for line in report.comparison]
    stem = name + "-quick" * setup.quick  # never overwrite what took an hour
    files = [setup.out / f"{stem}{ending}" for ending in (".csv", "-comparison.csv", ".png")]
    save_rows(files[0], report.rows)
    save_rows(files[1], comparison)
    save(report.ax, files[2])
    return comparison, files
