"""Sets up .venv in the checkout for the other scripts. Needs nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")


def prepare(extra: str) -> Path:
    """Install the project with an extra, unless that is done, and return the folder of its programs."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("lcs_fast needs Python 3.11 or later")
    stamp = FOLDER / f"installed-{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing lcs_fast into {FOLDER}", file=sys.stderr)
        if not any(PROGRAMS.glob("pip*")):
            venv.create(FOLDER, with_pip=True)
        command = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.call([*command, "--editable", f"{ROOT}[{extra}]" if extra else ROOT], stdout=sys.stderr):
            sys.exit("The installation failed; pip's messages are above.")
        stamp.write_text(wanted)
    return PROGRAMS
