"""Whole blocks of columns become the same numbers as single columns do."""

import decimal

import numpy as np
import pandas as pd
import pytest

from lcs_fast.estimators import TableEncoder, encoding

FRAME = pd.DataFrame(
    {
        "float32": np.float32([0.1, np.nan, 2]),
        "large": [2**53 + 1, 0, 1],
        "colour": ["red", "blue", None],
        "nullable": pd.array([1, None, 3], "Int64"),
        "objects": pd.Series([decimal.Decimal("0.1"), None, 3], dtype=object),
    }
)
EXPECTED = [[np.float32(0.1), 2.0**53, 1, 1, 0.1], [np.nan, 0, 0, np.nan, np.nan], [2, 1, np.nan, 3, 3]]
FORMS = {
    "frame": FRAME,
    "objects": FRAME.to_numpy(object),
    "numbers as categories": FRAME.astype({"nullable": "category"}),
    "numbers as text": FRAME.assign(nullable=["1", None, "3"]),
    "only numeric types": FRAME.astype({"objects": float}),
}


@pytest.mark.parametrize("block_cells", [1, 4, 1000])
@pytest.mark.parametrize("form", FORMS)
def test_any_form_and_block_size_gives_the_same_table(monkeypatch, form, block_cells):
    monkeypatch.setattr(encoding, "_BLOCK_CELLS", block_cells)
    encoder = TableEncoder.fit(FRAME, named=False)
    np.testing.assert_array_equal(encoder.transform(FORMS[form]), EXPECTED)
    np.testing.assert_array_equal(encoder.transform(FORMS[form][:1]), EXPECTED[:1])


@pytest.mark.parametrize(
    ("cell", "dtype", "message"),
    [
        (np.inf, float, "row 1, column '2': inf is infinite"),
        (-1e101, object, "row 1, column '2': -1e\\+101 is infinite or beyond"),
        (10**400, object, "column 2 holds a number beyond"),
        ("red", object, "row 1, column '2': red is not a number"),
    ],
    ids=["infinite", "large", "too large for a float", "text"],
)
def test_a_bad_cell_in_a_block_is_named(cell, dtype, message):
    cells = np.ones((2, 4), dtype)
    encoder = TableEncoder.fit(pd.DataFrame(cells), named=False)
    cells[1, 2] = cell
    with pytest.raises(ValueError, match=message):
        encoder.transform(cells)
