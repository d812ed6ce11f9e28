from lcs_fast.registry import *  # MOVED  # noqa: F403
