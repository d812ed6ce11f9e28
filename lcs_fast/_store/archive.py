"""The container of model files: an .npz without pickle, holding one JSON document and the arrays it names."""

import json
import os
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import check_limit
from lcs_fast._base.writing import replacing

FORMAT_VERSION = 1
MOST_BYTES = 2**30  # of a model's arrays, after decompression
_FORMAT = "lcs_fast model"
_DOCUMENT = "document"


def write_archive(
    path: str | os.PathLike[str], content: dict[str, Any], verify: Callable[[IO[bytes]], object] | None = None
) -> None:
    """Write the content to `path`. `verify` gets the new file as a stream, and can raise to keep the old one."""
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise ValueError(f"a model file cannot hold the {type(value).__name__} {value!r}; use pickle instead")
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"$array": name}

    _check_keys(content)
    document = json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, **content}, default=set_aside)
    arrays[_DOCUMENT] = np.frombuffer(document.encode(), np.uint8)
    check_limit("bytes in a model", sum(array.nbytes + 128 for array in arrays.values()), MOST_BYTES)
    with replacing(path) as stream:
        np.savez_compressed(stream, **arrays)
        if verify:
            verify(stream)


def _check_keys(value: Any) -> None:
    """Refuse a dictionary whose keys JSON would silently turn into text."""
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise ValueError("a model file can hold only dictionaries whose keys are text; use pickle instead")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            _check_keys(part)


def read_archive(stream: IO[bytes]) -> dict[str, Any]:
    """Return a file's content, or raise whatever zipfile, NumPy or json make of a damaged file."""
    if not zipfile.is_zipfile(stream):
        raise ValueError("it is not a complete .npz archive")
    with zipfile.ZipFile(stream) as archive:
        check_limit("bytes", sum(entry.file_size for entry in archive.infolist()), MOST_BYTES)
        if f"{_DOCUMENT}.npy" not in archive.namelist():
            raise ValueError("lcs_fast did not write it")
        if damaged := archive.testzip():
            raise ValueError(f"the checksum of {damaged} is wrong")

        def array(name: str) -> Array:
            with archive.open(f"{name}.npy") as entry:
                return np.lib.format.read_array(entry, allow_pickle=False)

        document = array(_DOCUMENT).tobytes()
        head = json.loads(document)
        if head["format"] != _FORMAT:
            raise ValueError("lcs_fast did not write it")
        if head["version"] > FORMAT_VERSION:
            raise ValueError(f"it has the newer format {head['version']}; upgrade lcs_fast")
        return json.loads(document, object_hook=lambda item: array(item["$array"]) if "$array" in item else item)
