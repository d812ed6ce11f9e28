"""The papers' experiments, behind `lcs-fast reproduce`. Each is a function that fills in an `Experiment`."""

import pkgutil
from pathlib import Path
from typing import Any

from lcs_fast._base.checks import needs_extra

__all__: list[str] = []

# Modules are imported on demand, since they need pandas and matplotlib.
EXPERIMENTS = {
    "xcsf-2": "xcsf_model:figure_2",
    "xcsf-3": "xcsf_scalability:figure_3",
    "xcsf-4": "xcsf_rotation:figure_4",
    "xcsf-sine": "xcsf_sine:sine",
    "xcs-multiplexer": "xcs_multiplexer:multiplexers",
    "ilas-2": "ilas_uci:figure_2",
    "ilas-3": "ilas_convergence:figure_3",
    "ilas-4": "ilas_stratification:figure_4",
    "ilas-5": "ilas_convergence:figure_5",
    "ilas-6": "ilas_cost:figure_6",
    "ilas-7": "ilas_cost:figure_7",
}
SEARCHING = ("xcsf-3", "xcsf-4", "xcs-multiplexer")


def reproduce(name: str, **settings: Any) -> tuple[list[dict[str, str]], list[Path]]:
    """Run an experiment with the `settings` of an `Experiment`. Return our values beside the paper's, and its files."""
    with needs_extra("full"):
        from lcs_fast.papers.experiment import Experiment

    experiment = Experiment(**settings)
    files = experiment.run(name, pkgutil.resolve_name(f"lcs_fast.papers.{EXPERIMENTS[name]}"))
    return experiment.comparison, files
