"""From a file to the reader for its format."""

import io
import itertools
import os
import re
from collections.abc import Sequence

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.writing import user_path
from lcs_fast.io.columns import OUTPUT
from lcs_fast.io.table import ReadOptions, Role, Table, TableFile, naming

_DECLARATION = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_DATA = re.compile(r"^[ \t]*@data\b", re.IGNORECASE | re.MULTILINE)


def read_table(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    skip_lines: Sequence[int] = (),
    missing: Sequence[str] = (),
    categorical: Sequence[str] = (),
) -> Table:
    """Read a delimited, ARFF, KEEL or PLINK `.raw` file, gzipped or not. The content tells the format.

    Options that are left out are detected from the first 300 rows or 100,000 cells, and from at least five rows. Where
    a file is ambiguous, a `ValueError` names the line and the option that settles it. The commands read files in the
    same way, and have a flag for each option.

    Parameters
    ----------
    path : str or path
        The file. A leading `~` is the home folder.
    separator : str, optional
        "tab", "space", or any ASCII character but a quote or a line end. A tab, `;`, `|`, `,` and white space are
        detected.
    decimal : {".", ","}, optional
        The decimal mark. Numbers may have thousands marks too. `1,234` alone is ambiguous, but in `$1,234` the comma
        marks thousands.
    header : bool, optional
        Whether the first row names the columns. If not, they are called `column1`, `column2` and so on.
    encoding : str, optional
        The text's encoding. UTF-8, UTF-16 with a byte-order mark, and Windows-1252 are detected.
    skip_lines : sequence of int
        Lines to leave out, counted from 1, such as a row of units, a second header or a subtotal.
    missing : sequence of str
        Further words that mean "no value". An empty cell always does, and so do `?`, `NA`, `N/A`, `n/a`, `#N/A`, `NaN`,
        `nan`, `NULL`, `null` and `<null>`.
    categorical : sequence of str
        Columns to read as labels, by name or by number from 1. This also keeps `007` and `NA` as they are. Otherwise, a
        column is numeric if half of its cells are, and any other cell in it is then an error.

    Returns
    -------
    Table
        The rows, as its `frame`, and notes on what the reader decided.

    Notes
    -----
    **Delimited text.** Empty rows, trailing separators, a title above the header and an exported index column are
    dropped. Columns are numbered from 1 without that index. Unquoted cells are trimmed, while quoted text stays as it
    is, so `" x"` and `"x"` differ. The words for a missing value count with or without quotes.

    **Formatted numbers.** Numbers may keep a spreadsheet's format:

    - `$32,370.00`, `32.370,00 €` and `CHF 32'370.00` are 32370.
    - `-$5.50`, `($5.50)`, `(5.50)` and `5.50-` are -5.5.
    - `$ -` is 0, and `12.5%` is 0.125.

    It is an error if a column mixes currencies, or mixes percentages with bare numbers other than 0. Other units, as in
    `5 kg`, are an error too. In a column that also has words, up to 20 different formatted values count as labels. An
    example is a column of `1%`, `2%`, `whole` and `skim`.

    **Totals.** A last row counts as totals if two things hold. It has a word such as `Total` or `Sum` that no other row
    has, and at least half of its numbers are within 0.2% of their columns' sums. The commands `fit`, `cv`, `screen` and
    `strata`, and sweeps, drop such a row with a note. `read_table` and the command `predict` keep it and only note it.
    There, the word is an error if it stands among numbers that are needed. A row with only the word, or only the sums,
    is always kept and noted.

    **PLINK.** A file whose header begins `FID IID PAT MAT SEX PHENOTYPE` is one of PLINK's `.raw` files. Its target is
    `PHENOTYPE`, in which -9 is missing. The first four columns are identifiers, and are read as text.

    **ARFF and KEEL.**

    - Commas separate a row's values if that fits the attributes. As in KEEL, this allows empty cells, and `light blue`
      without quotes. Otherwise, as in Weka, any run of white space and commas separates them.
    - `{light blue, red}` declares two values, unless the rows use `light` or `blue` alone. `{a b c}` declares three.
    - Quoted text stays as it is, with Weka's escapes. `?`, `<null>`, an empty cell and the number `NaN` are missing.
      The quoted `'?'` is a value in a string attribute, or in a list that declares it.
    - KEEL's target is the last of `@outputs`. Without that line, it is the last attribute that `@inputs` does not list.
    - String, date and relational attributes are read as text, and listed in `Table.declared_unusable`. So are those
      that `@inputs` and `@outputs` leave out.
    - Instance weights are refused.

    **Speed.** Tidy rows are read fastest. A row with white space at the end of a cell, or with a quote inside an
    unquoted cell, is read on its own. So is each distinct cell of a column that holds anything but plain numbers. Among
    more than 1,000 columns, those that hold only whole numbers from -9 to 99 are read many times faster, as `float32`.
    They may have gaps of up to two characters, such as `NA`.

    **Limits.** Bytes, lines and separators are counted as the file streams by. So too much text, too long a line, and
    too many rows or cells are refused in little memory. Columns are counted once the text is loaded, and a pipe is held
    in memory first. The limit on a cell's length also holds in a column that is left out.
    """
    options = ReadOptions(separator, decimal, header, encoding, skip_lines, _texts(missing), _texts(categorical))
    file = open_table(path, options)
    roles = dict.fromkeys(range(len(file.names)), Role.VALUES)
    roles |= {position: Role.TEXT for position, reason in file.unusable.items() if reason != OUTPUT}
    table = file.read(roles)
    table.has_header = file.has_header
    table.declared_unusable = {file.names[position]: reason for position, reason in file.unusable.items()}
    if file.target is not None:
        table.target = file.names[file.target]
    return table


def _texts(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> TableFile:
    """Find a file's format, layout and rows, so that the caller can choose the columns to read."""
    with needs_extra("full"):
        from lcs_fast.io.arff import open_arff
        from lcs_fast.io.delimited import open_delimited
        from lcs_fast.io.text import read_text

    with naming(path):
        text = _without_lines(read_text(user_path(path), options.encoding), options.skip_lines)
        if _is_arff(text):
            return open_arff(path, text.decode().split("\n"), options)
        return open_delimited(path, text, options)


def _without_lines(text: bytes, numbers: Sequence[int]) -> bytes:
    """Return the text with those lines empty."""
    lines = text.split(b"\n", min(max(numbers, default=0), len(text)))
    for number in numbers:
        if 1 <= number <= len(lines):
            lines[number - 1] = b""
    return b"\n".join(lines)


def _is_arff(text: bytes) -> bool:
    """Return whether a declaration comes first or, below stray text, some stand with @data outside quoted cells."""
    lines = (line.decode().removesuffix("\n") for line in io.BytesIO(text))
    content = (line for line in lines if line.strip() and not line.lstrip().startswith("%"))
    head = "\n".join(line[: 2**14] for line in itertools.islice(content, 300))
    unquoted = "".join(head.split('"')[::2])
    return bool(_DECLARATION.match(head) or (_DECLARATION.search(unquoted) and _DATA.search(unquoted)))
