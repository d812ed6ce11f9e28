from lcs_fast.registry import generation_seconds as generation_seconds  # MOVED
