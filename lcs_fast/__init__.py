"""Fast learning classifier systems: XCSF for functions, XCS for actions, and GAssist with ILAS for decision lists."""

from lcs_fast._base.checks import NotFittedError
from lcs_fast._base.operators import Operators
from lcs_fast._base.version import __version__ as __version__
from lcs_fast._files import load, save
from lcs_fast.gassist import GAssist, GAssistParams
from lcs_fast.xcs import XCS, XCSParams
from lcs_fast.xcsf import XCSF, XCSFParams

__all__ = [
    "XCS",
    "XCSF",
    "GAssist",
    "GAssistParams",
    "NotFittedError",
    "Operators",
    "XCSFParams",
    "XCSParams",
    "load",
    "save",
]
