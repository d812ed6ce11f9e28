from lcs_fast.problems.datasets import *  # MOVED  # noqa: F403
from lcs_fast.problems.datasets import GENERATED_TABLES as GENERATED  # MOVED  # noqa: F401
