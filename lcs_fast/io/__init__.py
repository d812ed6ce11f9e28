"""Table readers. They need the extra `full`. Model files are `lcs_fast.save` and `lcs_fast.load`."""

from lcs_fast.io.reading import read_table
from lcs_fast.io.table import Table

__all__ = ["Table", "read_table"]
