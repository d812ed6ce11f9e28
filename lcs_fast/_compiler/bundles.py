"""Large NamedTuples that compiled functions pass as one value.

Numba takes a tuple apart into all its scalars for each call, and puts it together again. For an engine's state that is
most of the code to compile. A `routine` that is called often should take arrays instead, as a bundle is copied whole.
"""

from typing import Any, TypeVar

import numba
from numba import types
from numba.extending import models, register_model, typeof_impl

from lcs_fast._compiler import hooks

Kind = TypeVar("Kind", bound=type)


class Bundle(types.NamedTuple):
    pass


def _make_model() -> Any:
    @hooks.check_overrides
    class BundleModel(models.TupleModel):
        def get_argument_type(self) -> Any:
            return self.get_value_type()

        def as_argument(self, builder: Any, value: Any) -> Any:
            return value

        def from_argument(self, builder: Any, value: Any) -> Any:
            return value

    return register_model(Bundle)(BundleModel)


_MODEL = hooks.attempt("bundles", _make_model)


def bundled(kind: Kind) -> Kind:
    if _MODEL:
        typeof_impl.register(kind)(lambda value, _: Bundle([numba.typeof(part) for part in value], kind))
    return kind
