from lcs_fast._base.weights import *  # noqa: F403  # MOVED
