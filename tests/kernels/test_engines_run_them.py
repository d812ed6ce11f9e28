"""Importers get the very code that the engines run."""

import json
import os
import subprocess
import sys

from tests.kernels.test_public import COMPILED, ROOT

# Each of these calls only kernels that an engine runs. The text says why no engine runs it whole.
COMPOSITIONS = {
    "find_identical": "the engines search by the same steps for any representation, and compare actions too",
    "insert_condition": "the engines insert by the same steps for any representation, with a classifier's other values",
    "find_subsumer": "the engines take the same steps on their own state, where an operator can replace the test",
    "insert_rule": "the engines take the same steps on their own state, where an operator can replace the vote",
    "update_votes": "the engines take the same steps on their own state, where an operator can replace the vote",
    "update_errors": "the engines count a set's copies in the pass that sums its time stamps",
    "match_scan": "the engines always have an index, and ask this kernel's test only about doubtful slots",
    "set_votes": "the engines run it for an operator's votes, and write the built-in ones straight to the wheel",
    "random_normal": "it is for users' operators; the built-in ones draw only uniform numbers",
}


def test_an_engine_runs_each_public_kernel_or_all_its_parts():
    command = [sys.executable, "-m", "tests.kernels.engine_calls", *COMPILED]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ended = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    unreached = json.loads(ended.stdout)
    assert sorted(unreached) == sorted(COMPOSITIONS)
    for name, parts in unreached.items():
        assert parts and all(parts.values()), f"no engine runs some part of {name}: {parts}"
