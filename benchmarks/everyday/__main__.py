"""What a user waits for outside the engines' loops, for docs/results/speed.md."""

import importlib

from benchmarks.report import main

# Each table's module and function. A module is imported only if one of its tables is asked for.
TABLES = {
    "calls": ("calls", "rows"),
    "compiling": ("compiling", "rows"),
    "gassist": ("gassist", "rows"),
    "kernels": ("kernels", "rows"),
    "one_row": ("tables", "one_row"),
    "python_sweeps": ("sweeps", "python_sweeps"),
    "reading": ("tables", "reading"),
    "regressor": ("regressor", "rows"),
    "rotated": ("rotated", "rows"),
    "sweeps": ("sweeps", "under_the_gil"),
}


def _table(module, function):
    return lambda: getattr(importlib.import_module(f"benchmarks.everyday.{module}"), function)()


if __name__ == "__main__":
    main(__doc__, {name: _table(*place) for name, place in TABLES.items()})
