"""Without a hook, or without any, the results are the same."""

import hashlib
import json
import pickle
from pathlib import Path

import pytest

from lcs_fast._compiler import hooks
from tests.helpers import python
from tests.stored import recipes

ROOT = Path(__file__).parents[2]

# For each hook, a part that it relies on, which is swapped for one that does not fit while lcs_fast is imported.
MISFITS = {
    "lowering": "numba.core.lowering.Lower.lower_getitem",
    "options": "numba.core.cpu.CPUTargetOptions",
    "dispatcher": "numba.core.registry.CPUDispatcher.get_call_template",
    "linking": "numba.core.codegen.JITCodeLibrary._finalize_final_module",
    "private routines": "llvmlite.binding.Linkage",
    "typing of checked kernels": "types.SimpleNamespace",  # its probe then has no type
    "bundles": "numba.extending.models.TupleModel",
    "compile events": "numba.core.event.register",
    "cache files": "numba.core.caching.IndexDataCacheFile._load_data",
}
WITH_A_MISFIT = """
from unittest import mock
import numba, numpy as np
numba.njit(lambda: 0).targetctx.refresh()
with mock.patch({part!r}, lambda: None):
    from lcs_fast import kernels
    from lcs_fast._compiler import bundles, hooks
conditions = kernels.ELLIPSOID, np.array([[0.5], [0.6]]), np.array([[0.3], [0.1]]), np.zeros((2, 0, 0))
print(numba.njit(lambda conditions: kernels.more_general(*conditions, 0, 1))(conditions))
print(kernels.more_general(*conditions, 1, 0))
print(*(name for name, active in hooks.active.items() if not active))
"""


def test_each_hook_has_a_misfit():
    assert set(hooks.active) == set(MISFITS)


@pytest.mark.long
@pytest.mark.parametrize("hook", MISFITS)
def test_a_hook_that_does_not_fit_gives_way_with_one_warning(hook):
    ended = python(WITH_A_MISFIT.format(part=MISFITS[hook]))
    assert ended.stdout.splitlines() == ["True", "False", hook], ended.stderr
    (warning,) = ended.stderr.splitlines()
    assert warning.startswith(f"This Numba does not fit lcs_fast's {hook} (")


def test_an_override_of_a_method_that_numba_renamed_is_noticed():
    class Stock:
        def new_name(self): ...

    class Ours(Stock):
        def old_name(self): ...

    with pytest.raises(AttributeError, match="old_name"):
        hooks.check_overrides(Ours)


def seeded_results():
    """A digest of each part of three models, and of their predictions."""
    models = {name: recipes.MODELS[name]() for name in ("xcsf", "gassist")}
    models["xcsf with operators"] = recipes.MODELS["xcsf"](recipes.OPERATORS["xcsf"])
    states = {name: m.__getstate__() | {"predictions": m.predict(3 * recipes.X - 1)} for name, m in models.items()}
    states["gassist"]["history"][:, -1] = 0  # the seconds
    return {
        f"{name}: {part}": hashlib.sha256(pickle.dumps(value)).hexdigest()
        for name, state in states.items()
        for part, value in state.items()
    }


@pytest.mark.long
@pytest.mark.timeout(900)  # the stock compiler is slow
def test_stock_numba_gives_the_same_models_bit_for_bit():
    code = f"from {__name__} import *; print(json.dumps([seeded_results(), hooks.active]))"
    ended = python(code, ROOT, LCS_FAST_STOCK_NUMBA="1")
    assert (ended.returncode, ended.stderr) == (0, "")
    results, active = json.loads(ended.stdout)
    assert active and not any(active.values())
    assert results == seeded_results()
