from lcs_fast.problems.datasets import *  # MOVED  # noqa: F403
