"""The compile cache, and installations without ordinary source files."""

import py_compile
import zipfile
from pathlib import Path

import pytest

import lcs_fast
from tests.helpers import python

PACKAGE = Path(lcs_fast.__file__).parent
# The smallest entry point, so that each compilation takes about a second.
PACK = """
import numpy as np
from lcs_fast.gassist import GAssistParams
from lcs_fast.gassist.data import levels, training
from lcs_fast.gassist.ga import run
data = training.check_training_data([[0], [1], [1]], [0, 1, 1], [True], None, None, False)
table = run.Evolution(GAssistParams(), data, 0).windows.table
print(table.sum(), len(levels._pack.stats.cache_hits))
"""


def pack(cache, **environment):
    ended = python(PACK, NUMBA_CACHE_DIR=str(cache), **environment)
    assert ended.returncode == 0, ended.stderr
    return tuple(map(int, ended.stdout.split()))


def flip_the_middle(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 4]) + content[middle + 1 :]


def test_a_damaged_cache_heals(tmp_path):
    result, _ = pack(tmp_path)
    for pattern, damage in (("*.nbi", lambda _: b""), ("*.nbc", lambda text: text[:999]), ("*.nbc", flip_the_middle)):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert pack(tmp_path) == (result, 0)
    assert pack(tmp_path) == (result, 1)


def test_each_processor_has_files_of_its_own(tmp_path):
    assert pack(tmp_path) == pack(tmp_path, NUMBA_CPU_NAME="generic")
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


@pytest.mark.parametrize("sources", [True, False])
def test_it_runs_from_a_zip(tmp_path, sources):
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        for file in PACKAGE.rglob("*.py"):
            name = file.relative_to(PACKAGE.parent).as_posix()
            compiled = None if sources else py_compile.compile(file, tmp_path / "compiled", dfile=f"gone/{name}")
            archive.write(compiled or file, name + "c" * (not sources))
    where = "import lcs_fast; assert 'app.zip' in lcs_fast.__file__"
    ended = python(where + PACK, tmp_path, PYTHONPATH=str(tmp_path / "app.zip"), XDG_CACHE_HOME=str(tmp_path))
    assert ended.returncode == 0 and int(ended.stdout.split()[0]) > 0, ended.stderr
