"""Fast learning classifier systems: XCSF for functions, XCS for actions, and UCS and GAssist for labels."""

import importlib.util
import sys
from typing import TYPE_CHECKING, Any

from lcs_fast._store.pickles import FormerModules

if TYPE_CHECKING:
    from lcs_fast._base.checks import NotFittedError
    from lcs_fast._base.operators import Operators
    from lcs_fast._base.version import __version__ as __version__
    from lcs_fast._saving import load, save
    from lcs_fast.gassist import GAssist, GAssistParams
    from lcs_fast.rules import Attribute, Condition, Rule
    from lcs_fast.ucs import UCS, UCSParams
    from lcs_fast.xcs import XCS, XCSParams
    from lcs_fast.xcsf import XCSF, XCSFParams

__all__ = [
    "UCS",
    "XCS",
    "XCSF",
    "Attribute",
    "Condition",
    "GAssist",
    "GAssistParams",
    "NotFittedError",
    "Operators",
    "Rule",
    "UCSParams",
    "XCSFParams",
    "XCSParams",
    "load",
    "save",
]

_HOMES = {
    "UCS": "ucs",
    "UCSParams": "ucs",
    "XCS": "xcs",
    "XCSF": "xcsf",
    "Attribute": "rules",
    "Condition": "rules",
    "GAssist": "gassist",
    "GAssistParams": "gassist",
    "NotFittedError": "_base.checks",
    "Operators": "_base.operators",
    "Rule": "rules",
    "XCSFParams": "xcsf",
    "XCSParams": "xcs",
    "load": "_saving",
    "save": "_saving",
    "__version__": "_base.version",
}

sys.meta_path.append(FormerModules())


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command can take charge of Ctrl-C before the second that Numba takes."""
    if name in _HOMES:
        return getattr(importlib.import_module(f"lcs_fast.{_HOMES[name]}"), name)
    if name.isidentifier() and not name.startswith("_") and importlib.util.find_spec(f"lcs_fast.{name}"):
        return importlib.import_module(f"lcs_fast.{name}")
    raise AttributeError(f"module 'lcs_fast' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
