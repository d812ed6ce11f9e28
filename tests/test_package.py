import importlib
import pkgutil

import pytest

import lcs_fast
from tests.helpers import python

NOT_COMPILED = """
import gc
from lcs_fast._compiler.jit import announcements
from lcs_fast._compiler.templates import Template
templates = [each.function for each in gc.get_objects() if type(each) is Template and not each.built]
print([function.__name__ for function in templates + [entry for entry in announcements if not entry.signatures]])
"""


def test_importing_loads_only_numpy_and_numba():
    loaded = python("import sys, lcs_fast.kernels; from lcs_fast import *; print(*sys.modules)").stdout.split()
    assert "numba" in loaded and not {"pandas", "sklearn", "matplotlib", "typer", "rich", "dask"} & set(loaded)


def test_names_and_modules_are_imported_on_first_use():
    code = "import sys, lcs_fast; print('numpy' in sys.modules, lcs_fast.problems.__name__, hasattr(lcs_fast, 'XCF'))"
    assert python(code).stdout.split() == ["False", "lcs_fast.problems", "False"]
    assert set(lcs_fast.__all__) <= set(dir(lcs_fast))


def test_warmup_compiles_every_entry():
    imports = "[__import__(m.name) for m in pkgutil.walk_packages(l.__path__, 'lcs_fast.')]"
    ended = python(f"import pkgutil, lcs_fast as l; {imports}; l.cli.warmup.warmup()\n{NOT_COMPILED}")
    assert ended.stdout.splitlines()[-1:] == ["['audit_operators']"], ended.stderr  # only a user's operators need it


def test_a_missing_extra_names_the_install_line():
    ended = python("import sys; sys.modules['pandas'] = None; from lcs_fast.cli import main; main(['cv', 'table.csv'])")
    assert ended.returncode == 2 and 'pip install ".[full]"' in ended.stderr


def test_named_tuples_have_unique_names_and_exports_exist():
    """Numba tells NamedTuple classes apart by name, and would run one's code on the other."""
    names = [m.name for m in pkgutil.walk_packages(lcs_fast.__path__, "lcs_fast.") if "__main__" not in m.name]
    modules = [lcs_fast, *map(importlib.import_module, names)]
    tuples = {v for m in modules for v in vars(m).values() if isinstance(v, type) and issubclass(v, tuple)}
    assert len({kind.__name__ for kind in tuples}) == len(tuples)
    assert all(hasattr(module, name) for module in modules for name in getattr(module, "__all__", ()))


def test_without_a_writable_cache_the_import_still_works():
    code = (
        "from numba.core.caching import CacheImpl as C; C._locator_classes = []; import lcs_fast as l; print(l.XCSF())"
    )
    assert "0 macroclassifiers" in python(code).stdout


ALL_LEARNERS = """
import numpy as np
from lcs_fast import *
from lcs_fast.problems import Parity
X = np.random.default_rng(0).random((150, 4))
for params in (XCSFParams(population_size=20, theta_ga=5), XCSFParams.lean(population_size=20, condensation_start=100)):
    print(XCSF(params, 4, seed=1).learn(X, X[:, 0] ** 2).sum())
for condition in ("ternary", "ellipsoid"):
    model = XCS(XCSParams(population_size=20, theta_ga=5, condition=condition), 4, seed=1)
    model.learn(X.round(), X[:, 0] > 0.5)
    model.learn_problem(Parity(4), 20)
    print(model.population.fitness.sum())
params = GAssistParams.tuned(population_size=6, n_generations=4, initial_rules=3, refinement_edits=10)
print(GAssist(params, seed=1).fit(X.round(1), X[:, 0] > X[:, 1], [False, False, True, False]).history.accuracy.sum())
"""


def test_the_python_bodies_give_what_the_compiled_code_gives():
    compiled, plain = python(ALL_LEARNERS), python(ALL_LEARNERS, NUMBA_DISABLE_JIT="1")
    assert len(plain.stdout.split()) == 5, plain.stderr
    assert list(map(float, plain.stdout.split())) == pytest.approx(list(map(float, compiled.stdout.split())))
