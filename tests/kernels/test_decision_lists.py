import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from tests.helpers import seeds
from tests.kernels import naive


@given(
    seed=seeds,
    rows=st.sampled_from([1, 63, 64, 65, 1023, 1024, 2100]),
    n_rules=st.integers(0, 6),
    default=st.integers(-1, 2),
)
def test_bit_sliced_scoring_equals_row_by_row(seed, rows, n_rules, default):
    random = np.random.default_rng(seed)
    n_levels = [*random.integers(1, 80, 3).tolist(), 3]
    first, levels = (np.cumsum([0, *np.add(n_levels, 1)]).tolist(), random.integers(n_levels, size=(rows, 4)).T.copy())
    table = kernels.new_table(rows, first[-1])
    for attribute in range(4):
        kernels.pack_attribute(table, first[attribute], n_levels[attribute], levels[attribute])
        unpacked = np.unpackbits(table.transpose(1, 0, 2).copy().view(np.uint8), axis=-1, bitorder="little").reshape(
            first[-1], -1
        )
        expected = levels[attribute] >= np.arange(n_levels[attribute] + 1)[:, None]
        assert (unpacked[first[attribute] : first[attribute + 1], :rows] == expected).all() and not unpacked[
            :, rows:
        ].any()

    starts = np.cumsum([0, *random.integers(0, 5, 6)])
    exclusions, passes = np.zeros((starts[-1], 2), np.int64), np.ones((6, rows), bool)
    for rule in range(6):
        for i, attribute in enumerate(random.integers(3, size=starts[rule + 1] - starts[rule]), starts[rule]):
            low, high = np.sort(random.integers(n_levels[attribute] + 1, size=2))
            exclusions[i] = first[attribute] + low, first[attribute] + high
            passes[rule] &= (levels[attribute] < low) | (levels[attribute] >= high)
    rules, labels, matches = (
        random.integers(6, size=n_rules),
        random.integers(3, size=6),
        np.zeros((6, 16), np.uint64),
    )
    alive, by_class, total = np.zeros(n_rules + 1, bool), np.zeros(3, np.int64), np.zeros(1, np.int64)
    for block in table:
        kernels.match_rules(block, first[3], rules, exclusions, starts, matches)
        for correct in (by_class, total):
            kernels.score_list(block, first[3], rules, matches, labels, default, alive, correct)

    twin_alive, twin_correct = naive.score_list(passes[rules], labels[rules], default, levels[3], 3)
    assert (alive.tolist(), by_class.tolist(), total[0]) == (
        twin_alive.tolist(),
        twin_correct.tolist(),
        twin_correct.sum(),
    )
