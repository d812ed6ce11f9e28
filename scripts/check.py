"""Every check, from a fresh clone: python scripts/check.py [--all] [arguments for pytest]

--all adds the long comparisons, such as the one with stock Numba, and runs the benchmarks of asv and pytest once.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import ROOT, prepare

# Bounds checks need their own compilation, so they run on the tests that drive the kernels hardest.
BOUNDS_CHECKED = [
    "tests/kernels/test_matching.py",
    "tests/kernels/test_updates.py",
    "tests/kernels/test_sampling.py",
    "tests/kernels/test_decision_lists.py",
    "tests/kernels/test_variation.py",
    "tests/kernels/test_slots.py",
    "tests/kernels/test_population.py",
    "tests/kernels/test_ternary.py",
    "tests/kernels/test_screening.py",
    "tests/screening",
    "tests/michigan/test_shortcuts.py",
    "tests/xcsf/test_alignment.py",
    "tests/xcsf/test_cover_shift.py",
    "tests/xcsf/test_iteration.py",
    "tests/xcsf/test_model.py",
    "tests/xcsf/test_operators.py",
    "tests/xcs/test_limits.py",
    "tests/xcs/test_step.py",
    "tests/ucs",
    "tests/estimators/test_batch_fit.py",
    "tests/releases/test_seeded.py",
    "tests/gassist",
]
BOUNDS = {"NUMBA_BOUNDSCHECK": "1"}
# The workers already use every core.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
PYTEST = ["pytest", "--quiet", "--numprocesses=auto", "--dist=loadfile"]  # a file's tests share what they compile


class Checks:
    """Runs the programs of the checkout's environment, says how far they are, and remembers which failed."""

    def __init__(self, programs: Path) -> None:
        self.programs = programs
        self.started = time.monotonic()
        self.failed: list[str] = []

    def run(self, command: list[str], environment: dict[str, str] | None = None, live: bool = True) -> None:
        """Run one command. Unless it is `live`, its output comes at its end, so that several can run at once."""
        environment = environment or {}
        title = " ".join([*(f"{name}={value}" for name, value in environment.items()), *command[:4]])
        self.say(f"started  {title}")
        path = f"{self.programs}{os.pathsep}{os.environ.get('PATH', '')}"
        ended = subprocess.run(
            [self.programs / command[0], *command[1:]],
            cwd=ROOT,
            env=os.environ | {"PATH": path} | ONE_THREAD | environment,
            stdout=None if live else subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if ended.returncode:
            sys.stdout.buffer.write(ended.stdout or b"")
            self.failed.append(title)
        self.say(f"{'FAILED ' if ended.returncode else 'passed '}  {title}")

    def say(self, message: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - self.started), 60)
        print(f"[{minutes:2}:{seconds:02}] {message}\n", end="", flush=True)  # one write, for threads


def compile_and_lint(checks: Checks) -> None:
    """Compile the engines once, so that the tests' workers find them in the cache."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(checks.run, command, environment, live=False)
            for command, environment in [
                (["lcs-fast", "warmup"], BOUNDS),
                (["ruff", "check"], None),
                (["ruff", "format", "--check"], None),
                (["lint-imports"], None),
                (["lcs-fast", "warmup"], None),
                (["mypy"], None),
                (["python", "scripts/manual.py"], None),
            ]
        ]
    for job in jobs:
        job.result()


def run_benchmarks(checks: Checks, every: bool) -> None:
    with tempfile.TemporaryDirectory() as home:  # asv keeps its description of the machine in the home folder
        if every:
            checks.run(["pytest", "--quiet", "benchmarks/micro.py", "--benchmark-disable"])
            checks.run(["asv", "machine", "--yes"], {"HOME": home}, live=False)
            checks.run(["asv", "run", "--python=same", "--quick", "--show-stderr"], {"HOME": home})
        else:
            checks.run(["asv", "check", "--python=same"], {"HOME": home}, live=False)


if __name__ == "__main__":
    checks = Checks(prepare("dev"))
    compile_and_lint(checks)
    checks.run([*PYTEST, *sys.argv[1:]])
    checks.run([*PYTEST, *BOUNDS_CHECKED], BOUNDS)
    run_benchmarks(checks, every="--all" in sys.argv)
    checks.say(f"FAILED: {'; '.join(checks.failed)}" if checks.failed else "All checks passed.")
    sys.exit(bool(checks.failed))
