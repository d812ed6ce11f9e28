"""Every check, from a fresh clone: python scripts/check.py"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, prepare

# Bounds checks need their own compilation, so they run on the tests that drive the kernels hardest.
BOUNDS_CHECKED = [
    "tests/kernels/test_matching.py",
    "tests/kernels/test_updates.py",
    "tests/kernels/test_sampling.py",
    "tests/kernels/test_decision_lists.py",
    "tests/kernels/test_variation.py",
    "tests/kernels/test_slots.py",
    "tests/michigan/test_shortcuts.py",
    "tests/xcsf/test_alignment.py",
    "tests/xcsf/test_iteration.py",
    "tests/xcsf/test_operators.py",
    "tests/xcsf/test_model.py",
    "tests/kernels/test_ternary.py",
    "tests/xcs/test_step.py",
    "tests/gassist",
]
# It compiles both engines once more, so it runs beside the other tests.
STOCK_NUMBA = "tests/compiler/test_fallback.py"


def run(*command: str, **environment: str) -> bool:
    path = f"{programs}{os.pathsep}{os.environ.get('PATH', '')}"
    ended = subprocess.run(
        [programs / command[0], *command[1:]],
        cwd=ROOT,
        env=os.environ | {"PATH": path, "OPENBLAS_NUM_THREADS": "1"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    sys.stdout.buffer.write(f"\n$ {' '.join(command)}\n".encode() + ended.stdout)
    sys.stdout.flush()
    return ended.returncode == 0


def check_the_rest() -> bool:
    with tempfile.TemporaryDirectory() as home:  # asv keeps its description of the machine in the home folder
        return all(
            [
                run("pytest", "-q", "-p", "no:cacheprovider", *BOUNDS_CHECKED, NUMBA_BOUNDSCHECK="1"),
                run("pytest", "-q", "-p", "no:cacheprovider", "benchmarks/micro.py", "--benchmark-disable"),
                run("pytest", "-q", "-p", "no:cacheprovider", STOCK_NUMBA),
                run("asv", "machine", "--yes", HOME=home),
                run("asv", "run", "--python=same", "--quick", "--show-stderr", HOME=home),
            ]
        )


if __name__ == "__main__":
    programs = prepare("dev")
    passed = all([run("ruff", "check"), run("ruff", "format", "--check"), run("mypy"), run("lint-imports")])
    print("\nRunning the tests; from a cold cache this takes 20 to 35 minutes on two cores.", flush=True)
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(check_the_rest)
        passed &= run("pytest", "-q", f"--ignore={STOCK_NUMBA}", *sys.argv[1:]) & rest.result()
    print("\nAll checks passed." if passed else "\nSome checks FAILED.")
    sys.exit(not passed)
