from lcs_fast.michigan.sampling import BLOCK, block_random, evaluate  # noqa: F401  # MOVED
