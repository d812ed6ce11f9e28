"""The version, and digests of the code that this process imported."""

import hashlib
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable

__version__ = "0.1.0"


def _file_digests(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, str]]:
    for item in folder.iterdir() if folder.is_dir() else ():
        if item.name.endswith((".py", ".pyc")) and item.is_file():
            yield prefix + item.name, hashlib.sha256(item.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        elif item.name.isidentifier() and item.name != "__pycache__":
            yield from _file_digests(item, f"{prefix}{item.name}/")


# Read at import, since the files can be replaced under a running process.
_FILES = dict(sorted(_file_digests(resources.files("lcs_fast"))))


def source_digest(*prefixes: str) -> str:
    """Return a digest of the version, and of the package's files whose paths start with one of `prefixes`."""
    chosen = [item for item in _FILES.items() if item[0].startswith(prefixes)]
    return hashlib.sha256(repr((__version__, chosen)).encode()).hexdigest()[:12]


BUILD = f"{__version__} ({source_digest('')})"
