import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("LCS_FAST_DATA")
    if not folder:
        pytest.skip("LCS_FAST_DATA is not set")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process and returns its exit code, output and messages."""
    from lcs_fast.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run
