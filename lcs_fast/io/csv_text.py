"""Rows in CSV's syntax, and their way through pandas' parser."""

import functools
import io
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

# From pandas 3.1 on, exact parsing is the default and the option is deprecated.
_EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
_CHUNK_ROWS = 2**15
_CHUNK_CELLS = 2**23  # The parser needs 16 bytes for each cell of a chunk, beside its text.


@dataclass
class CsvText:
    """UTF-8 in which, from `start` on, every row has enough cells, and no cell needs trimming at its end."""

    content: bytes
    separator: str = ","
    start: int = 0

    def stream(self) -> io.BytesIO:
        """Return the rows as a file."""
        stream = io.BytesIO(self.content)
        stream.seek(self.start)
        return stream

    def parse(self, **options: Any) -> Any:
        """Return what `pandas.read_csv` gives."""
        return pd.read_csv(
            self.stream(),
            sep=self.separator,
            header=None,
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EXACT_FLOATS,
            **options,
        )

    def columns(
        self, width: int, wanted: list[int], numeric: set[int], missing: dict[int, Collection[str]], **options: Any
    ) -> dict[int, pd.Series]:
        """Return the `wanted` columns as text, except those in `numeric` that hold only numbers and missing values.

        pandas is fastest if it reads chunks and finds their types itself, which it does for the columns that have words
        in `missing`. One whose type it finds wrongly, or differently in two chunks, is read again as a whole.
        """
        parse = functools.partial(self.parse, na_values=missing, **options)
        n_rows = min(_CHUNK_ROWS, _CHUNK_CELLS // width)
        chunks = list(parse(usecols=wanted, dtype=dict.fromkeys(wanted - missing.keys(), object), chunksize=n_rows))
        frame = pd.concat(chunks) if len(chunks) > 1 else chunks[0]
        columns = dict(frame.items())
        doubtful = {position for position in missing.keys() - numeric if infer_dtype(columns[position]) != "string"}
        for position, *types in zip(wanted, *(chunk.dtypes for chunk in chunks), strict=True):
            if len(set(types)) > 1 and any(dtype.kind not in "fi" for dtype in types):
                doubtful.add(position)
        if doubtful:
            columns.update(parse(usecols=doubtful, dtype=dict.fromkeys(doubtful - numeric, object)).items())
        return columns
