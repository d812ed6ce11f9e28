"""Builds the manual's site in build/site: python scripts/manual.py

A broken link is an error.
"""

import shutil
import subprocess
import sys

from environment import ROOT, prepare

PAGES = ROOT / "build" / "pages"
COMMANDS = "docs/reference/commands.md"


def build() -> int:
    programs = prepare("docs")
    shutil.rmtree(PAGES, ignore_errors=True)
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, PAGES / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("README.md", "CHANGELOG.md", "LICENSE", "tests/test_new_learner.py"):
        (PAGES / file).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / file, PAGES / file)
    typer = [programs / "python", "-m", "typer", "lcs_fast.cli", "utils", "docs", "--name", "lcs-fast"]
    subprocess.run([*typer, "--title", "Commands", "--output", PAGES / COMMANDS], cwd=ROOT, check=True)
    return subprocess.call([programs / "python", "-m", "mkdocs", "build", "--strict"], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(build())
