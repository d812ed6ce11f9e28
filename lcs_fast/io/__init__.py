"""Table readers. They need the extra `full`. Model files are `lcs_fast.save` and `lcs_fast.load`.

`__all__` lists what users call. The other names serve the estimators and the commands.
"""

from lcs_fast.io import limits as limits
from lcs_fast.io.cells import MISSING as MISSING
from lcs_fast.io.cells import is_number as is_number
from lcs_fast.io.columns import is_row_counter as is_row_counter
from lcs_fast.io.columns import unusable_reason as unusable_reason
from lcs_fast.io.reading import read_table
from lcs_fast.io.table import Table

__all__ = ["Table", "read_table"]
