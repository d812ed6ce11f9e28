from lcs_fast.sweeps.storage.database import FILE_NAME  # MOVED  # noqa: F401
