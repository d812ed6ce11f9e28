"""The compiled scan. It scores a set of attributes by what it adds to the best of its subsets.

Every set is written as three rising attributes, with 0 for none: (0, 0, c) is a single attribute and (0, b, c) a pair.
The first two are its *prefix*, whose joint values divide the rows into cells.
"""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel
from lcs_fast._compiler.simd.bits import ZERO, larger
from lcs_fast._compiler.simd.lanes import LANE_WORDS
from lcs_fast.kernels import cross_tabulate
from lcs_fast.screening.packing import PackedLevels

_BLOCKS_IN_CACHE = 32


@entry()
def scan_prefixes(
    table: PackedLevels,
    prefixes: Array,
    fits: Array,
    best: Array,
    sets: Array,
    cells: Array,
    scratch: Array,
    found: Array,
) -> None:
    """Extend each prefix by every later attribute. Keep each attribute's `best` evidence, and its set in `sets`.

    `fits[b, c]` holds the deviance and the degrees of freedom of the set (0, b, c). Larger sets read them there, so
    they are written as far as there is room. The last three arguments are working space.
    """
    n_blocks = len(table.blocks)
    for start in range(0, n_blocks, _BLOCKS_IN_CACHE):
        for prefix in range(len(prefixes)):
            a = prefixes[prefix, 0]
            b = prefixes[prefix, 1]
            n_cells = _form_cells(table, a, b, cells)
            for block in range(max(start, b // LANE_WORDS), min(start + _BLOCKS_IN_CACHE, n_blocks)):
                levels = table.blocks[block, : table.n_levels[block]]
                cross_tabulate(cells[:n_cells], levels, table.runs, table.weights, table.terms, scratch, found)
                first = block * LANE_WORDS
                # Only the empty set, (0, 0, 0), ends in its prefix's last attribute.
                for c in range(max(first, b + (b > 0)), min(first + LANE_WORDS, table.n_attributes)):
                    fit = (found[0, c - first], found[1, c - first])
                    _judge((a, b, c), fit, table.inflations, fits, best, sets)


@kernel
def _form_cells(table: PackedLevels, a: int, b: int, cells: Array) -> int:
    """Write the rows of each joint value of two attributes that occurs to `cells`, and return their number."""
    block_a, lane_a = divmod(a, LANE_WORDS)
    block_b, lane_b = divmod(b, LANE_WORDS)
    n_cells = 0
    for level_a in range(table.n_levels[block_a] if a else 1):
        for level_b in range(table.n_levels[block_b]):
            occupied = ZERO
            for word in range(cells.shape[1]):
                rows = table.blocks[block_a, level_a, word, lane_a] & table.blocks[block_b, level_b, word, lane_b]
                cells[n_cells, word] = rows
                occupied |= rows
            if occupied:
                n_cells += 1
    return n_cells


@kernel
def _judge(
    members: tuple[int, int, int], fit: tuple[float, float], inflations: Array, fits: Array, best: Array, sets: Array
) -> None:
    """Record a set, with its deviance and degrees of freedom in `fit`, for each member whose best it beats."""
    a, b, c = members
    if a == 0 and b < len(fits):
        fits[b, c, 0] = fit[0]
        fits[b, c, 1] = fit[1]
    inflation = larger(larger(inflations[a], inflations[b]), inflations[c])
    to_beat = min(best[a], best[b], best[c])
    evidence = _evidence(fit, fits[a, b], inflation, to_beat)
    if evidence <= to_beat:
        return
    if b:
        evidence = min(evidence, _evidence(fit, fits[a, c], inflation, to_beat))
    if a:
        evidence = min(evidence, _evidence(fit, fits[b, c], inflation, to_beat))
    for member in members:
        if evidence > best[member]:
            best[member] = evidence
            for place in range(3):
                sets[member, place] = members[place]


@kernel
def _evidence(fit: tuple[float, float], subset_fit: Array, inflation: float, to_beat: float) -> float:
    """Return minus the logarithm of Chernoff's bound on the p-value of a set beside a subset, or 0 if it cannot win."""
    g = (subset_fit[0] - fit[0]) / inflation
    freedom = larger(fit[1] - subset_fit[1], 1.0)
    excess = larger(g - freedom, 0.0)
    # This upper bound spares nearly all sets the logarithm.
    if excess * excess <= 2 * to_beat * (excess + 2 * freedom):
        return 0.0
    return (excess - freedom * math.log(g / freedom)) / 2
