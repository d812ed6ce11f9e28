import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked as long")


def pytest_configure():
    # A shell's background jobs inherit an ignored SIGINT, and would pass it on to the processes that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        long = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=long)
        items[:] = [item for item in items if item not in long]


@pytest.fixture(scope="session", autouse=os.environ.get("NUMBA_BOUNDSCHECK") == "1")
def steady_types():
    """Templates are called without Numba's check of types. So beside the bounds, check that those never vary."""
    from tests.helpers import noted_types

    with pytest.MonkeyPatch.context() as patch:
        kinds = noted_types(patch)
        yield
    assert [name for name, types in kinds.items() if len(types) > 1] == []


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
