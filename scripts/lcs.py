"""Runs lcs-fast from a fresh clone: python scripts/lcs.py bisect --dim 2 --gradient 0.3"""

import signal
import subprocess
import sys

from environment import prepare

if __name__ == "__main__":
    needs_tables = sys.argv[1:2] not in (["run"], ["bisect"])
    with subprocess.Popen([prepare("full" if needs_tables else "") / "lcs-fast", *sys.argv[1:]]) as command:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the command, which ends in good order
    sys.exit(command.returncode)
