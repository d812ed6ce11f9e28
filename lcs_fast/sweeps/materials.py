from lcs_fast.sweeps.components import *  # MOVED  # noqa: F403
from lcs_fast.sweeps.components import Components as Materials  # MOVED  # noqa: F401
