"""Tables of thousands of columns, as PLINK writes them."""

import gzip

import numpy as np
import pytest

from lcs_fast.io import ReadOptions, limits, open_table, read_problem, read_table

GENOTYPES = np.random.default_rng(0).choice([0, 1, 2, np.nan], (12, 1200))
NAMES = [f"rs{number}_A" for number in range(GENOTYPES.shape[1])]


def plink_rows():
    rows = [["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", *NAMES]]
    for number, genotypes in enumerate(GENOTYPES):
        phenotype = {3: "-9", 4: "NA"}.get(number, str(1 + number % 2))
        cells = ["NA" if np.isnan(value) else f"{value:.0f}" for value in genotypes]
        rows.append([f"f{number}", str(number), "0", "0", "1", phenotype, *cells])
    return rows


def write(path, rows, separator=" ", line_end="\n"):
    content = "".join(separator.join(row) + line_end for row in rows).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


@pytest.mark.parametrize(
    ("name", "separator", "line_end"),
    [("a.raw", " ", "\n"), ("a.raw", "\t", "\n"), ("a.raw.gz", " ", "\r\n"), ("a.raw", "  ", " \n")],
)
def test_genotypes_take_four_bytes_each(tmp_path, name, separator, line_end):
    file = open_table(write(tmp_path / name, plink_rows(), separator, line_end), ReadOptions())
    problem = read_problem(file, print, drop_unlabelled=True)
    assert list(problem.X) == ["SEX", *NAMES]
    assert set(problem.X.dtypes) == {np.dtype(np.float32)}
    np.testing.assert_array_equal(problem.X[NAMES], np.delete(GENOTYPES, [3, 4], axis=0))
    assert problem.y.tolist() == [1, 2, 1, 2, 1, 2, 1, 2, 1, 2]


def test_a_dosage_keeps_its_digits_and_a_word_may_mean_missing(tmp_path):
    rows = plink_rows()
    rows[-1][6:9] = ["0.998", "9", "-9"]
    frame = read_table(write(tmp_path / "a.raw", rows), missing=["9"]).frame
    np.testing.assert_array_equal(frame.iloc[-1, 6:9].tolist(), [0.998, np.nan, -9])
    assert list(frame)[6:] == NAMES


def test_a_word_among_genotypes_is_named(tmp_path):
    rows = plink_rows()
    rows[9][700] = "x"
    with pytest.raises(ValueError, match="line 10, column 'rs694_A': 'x' is not a number"):
        read_table(write(tmp_path / "a.raw", rows))


def test_a_header_that_fills_the_sample_still_has_rows(tmp_path):
    width = 100_001
    rows = [[f"c{number}" for number in range(width)], ["1"] * width, ["2"] * width]
    assert read_table(write(tmp_path / "a.csv", rows, ",")).frame.shape == (2, width)


def test_too_many_columns_are_refused(tmp_path):
    with pytest.raises(ValueError, match="more than 250,000 columns"):
        read_table(write(tmp_path / "a.raw", [["1"] * (limits.MOST_COLUMNS + 2)] * 3))
