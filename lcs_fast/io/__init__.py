"""Table readers. They need the extra `full`. Model files are `lcs_fast.save` and `lcs_fast.load`.

`__all__` lists what users call. The other names serve the estimators, sweeps and the commands.
"""

from lcs_fast.io import limits as limits
from lcs_fast.io.cells import MISSING as MISSING
from lcs_fast.io.cells import is_number as is_number
from lcs_fast.io.columns import is_row_counter as is_row_counter
from lcs_fast.io.columns import unusable_reason as unusable_reason
from lcs_fast.io.plain_rows import warm_up as warm_up
from lcs_fast.io.problem import LearningProblem as LearningProblem
from lcs_fast.io.problem import read_columns as read_columns
from lcs_fast.io.problem import read_problem as read_problem
from lcs_fast.io.reading import open_table as open_table
from lcs_fast.io.reading import read_table
from lcs_fast.io.table import ReadOptions as ReadOptions
from lcs_fast.io.table import Role as Role
from lcs_fast.io.table import Table
from lcs_fast.io.table import TableFile as TableFile

__all__ = ["Table", "read_table"]
