"""The representations of conditions, with a file for each. `interface` says what one must provide."""

from lcs_fast.michigan.representations.bits import Ternary
from lcs_fast.michigan.representations.boxes import SHAPES
from lcs_fast.michigan.representations.interface import Region
from lcs_fast.michigan.representations.interface import Representation as Representation

# By the value of the parameter `condition`.
REPRESENTATIONS: dict[str, Region] = {"ternary": Ternary(), **SHAPES}
