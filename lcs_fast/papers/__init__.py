"""The papers' experiments, one module each, behind `lcs-fast reproduce`."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.writing import csv_bytes
from lcs_fast.papers.report import Setup
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.folder import OutputFolder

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
_COMPARISON = "-comparison.csv"


def reproduce(name: str, setup: Setup) -> tuple[list[Result], list[Path]]:
    """Run an experiment and write its files. Returns our values beside the paper's, and the paths."""
    module, function = EXPERIMENTS[name]
    with needs_extra("full"):
        from lcs_fast.plots.style import rendered
    stem = f"{name}-quick" if setup.quick else name  # never overwrite what took an hour
    table, comparison_table, figure = names = _file_names(stem)
    folder = OutputFolder(setup.out, _from_old_release)
    folder.claim(*names)
    setup.out.mkdir(parents=True, exist_ok=True)
    report = getattr(importlib.import_module(f"lcs_fast.papers.{module}"), function)(setup)
    comparison = [dict(zip(("quantity", "lcs_fast", "paper"), line, strict=True)) for line in report.comparison]
    folder.write(table, csv_bytes(report.rows))
    folder.write(comparison_table, csv_bytes(comparison))
    folder.write(figure, rendered(report.ax))
    return comparison, [setup.out / name for name in names]


def _file_names(stem: str) -> list[str]:
    return [f"{stem}.csv", f"{stem}{_COMPARISON}", f"{stem}.png"]


def _from_old_release(folder: Path) -> Iterator[Path]:
    """An experiment's files are known by the header of its comparison."""
    for comparison in folder.glob(f"*{_COMPARISON}"):
        if comparison.read_bytes().startswith(b"quantity,lcs_fast,paper\n"):
            files = (folder / name for name in _file_names(comparison.name.removesuffix(_COMPARISON)))
            yield from filter(Path.is_file, files)
