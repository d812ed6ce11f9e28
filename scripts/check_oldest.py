"""A short set of tests on the lowest versions that pyproject.toml allows: python scripts/check_oldest.py

Use the oldest supported Python, since old releases have no wheels for newer ones.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from environment import PROGRAMS, ROOT

TEST_TOOLS = ["pytest", "pytest-timeout", "hypothesis", "polars", "pyarrow", "bokeh", "duckdb"]
TESTS = [
    "tests/cli",
    "tests/io",
    "tests/stored",
    "tests/estimators/test_frames.py",
    "tests/sweeps/test_reuse.py",
    "tests/sweeps/test_cluster.py",
    "tests/compiler/test_cache.py",
    "tests/test_machine.py",
    "tests/test_plots.py",
    "tests/test_report.py",
]


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    return [wanted.replace(">=", "==") for wanted in (*project["dependencies"], *extras["full"], *extras["cluster"])]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python, pinned = Path(folder, PROGRAMS.name, "python"), lowest_versions()
        print("Installing", *pinned, flush=True)
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
        if subprocess.call([*install, *pinned, *TEST_TOOLS, "--editable", ROOT]):
            sys.exit("The installation failed; pip's messages are above.")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *(sys.argv[1:] or TESTS)]
        sys.exit(subprocess.call(command, cwd=ROOT, env=environment))
