"""PLINK's `.raw` files of genotypes, whose first six columns have fixed names and meanings."""

from dataclasses import replace

from lcs_fast.io.columns import IDENTIFIER
from lcs_fast.io.table import Heading, Table

_FIRST_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_IDENTIFIERS = dict.fromkeys(range(4), IDENTIFIER)  # of the family, the individual, the father and the mother
_PHENOTYPE = 5
_NO_PHENOTYPE = [-9, "-9"]


def is_raw_file(heading: Heading) -> bool:
    return heading.names[: len(_FIRST_COLUMNS)] == _FIRST_COLUMNS


def declare_columns(heading: Heading) -> Heading:
    return replace(heading, target=_PHENOTYPE, unusable=_IDENTIFIERS)


def declare_table(table: Table) -> Table:
    """Return the table with its target and identifiers named, and with PLINK's code for no phenotype as missing."""
    phenotypes = table.frame.iloc[:, _PHENOTYPE]
    frame = table.frame.assign(PHENOTYPE=phenotypes.mask(phenotypes.isin(_NO_PHENOTYPE)))
    unusable = {_FIRST_COLUMNS[position]: reason for position, reason in _IDENTIFIERS.items()}
    return replace(table, frame=frame, target="PHENOTYPE", declared_unusable=unusable)
