"""The tables of docs/performance.md that show what a user waits for outside the engines' loops."""

import importlib
import pkgutil

from benchmarks import everyday
from benchmarks.report import main


def _rows_of(name):
    return lambda: importlib.import_module(f"benchmarks.everyday.{name}").rows()


if __name__ == "__main__":
    names = [module.name for module in pkgutil.iter_modules(everyday.__path__) if module.name != "__main__"]
    main(__doc__, {name: _rows_of(name) for name in names})
