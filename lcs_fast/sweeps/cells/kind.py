from lcs_fast.sweeps.subjects.base import *  # MOVED  # noqa: F403
