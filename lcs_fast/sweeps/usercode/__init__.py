"""Recognises the user's functions and operators, so that a stored run or a worker never stands for other code.

The docstring of `run_sweep` states the rules, under "When a stored run is reused" and "Clusters".
"""

from lcs_fast.sweeps.usercode.code import MODULE_AND_NAME, Code, found_function, imported, label_of, name_of, takes
from lcs_fast.sweeps.usercode.fingerprint import UserCode

__all__ = ["MODULE_AND_NAME", "Code", "UserCode", "found_function", "imported", "label_of", "name_of", "takes"]
