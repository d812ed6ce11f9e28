import shutil
import sys

import pytest

from lcs_fast.sweeps import run_sweep
from tests.sweeps import lab


@pytest.fixture(scope="session")
def laboratory(tmp_path_factory):
    """A folder with lab.py, spec.toml, and in `out` that sweep, left alone."""
    folder = tmp_path_factory.mktemp("laboratory")
    shutil.copy(lab.__file__, folder)
    (folder / "spec.toml").write_text(lab.SPEC)
    with pytest.MonkeyPatch.context() as patched:
        patched.syspath_prepend(folder)
        assert not run_sweep(folder / "spec.toml", folder / "out", jobs=1).failures
        yield folder
    del sys.modules["lab"]
