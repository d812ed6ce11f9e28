from lcs_fast._store.archive import read_archive, write_archive  # MOVED  # noqa: F401
