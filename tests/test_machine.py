import os

import psutil
import pytest

from lcs_fast import XCSF, XCSFParams
from lcs_fast._base import machine as _machine
from lcs_fast._base.machine import resolve_jobs


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sixteen cores, with the given cgroup files and Slurm variables."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(_machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_machine, "_MEMBERSHIP", tmp_path / "membership")
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def describe(facts):
        for name, text in facts.items():
            if name.startswith("SLURM_"):
                monkeypatch.setenv(name, text)
            else:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text + "\n")

    return describe


V1 = {"membership": "4:memory:/slurm/job\n3:cpu,cpuacct:/docker/hidden\n1:name=systemd:/"}
LIMITED = {
    "docker": {"membership": "0::/", "cpu.max": "250000 100000", "memory.max": str(2**29)},
    "a parent group": {
        "membership": "0::/job/step",
        "job/cpu.max": "300000 100000",
        "job/memory.max": str(2**29),
        "job/step/cpu.max": "max 100000",
        "job/step/memory.max": "max",
    },
    "version 1": V1
    | {
        "cpu/cpu.cfs_quota_us": "300000",
        "cpu/cpu.cfs_period_us": "100000",
        "memory/memory.limit_in_bytes": str(2**63 - 4096),
        "memory/slurm/job/memory.limit_in_bytes": str(2**29),
    },
    "Slurm": {"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "4", "SLURM_MEM_PER_CPU": "128"},
    "Slurm by node": {"SLURM_CPUS_ON_NODE": "3", "SLURM_MEM_PER_NODE": "512"},
}


@pytest.mark.parametrize("name", LIMITED)
def test_limits_are_honoured(machine, name):
    machine(LIMITED[name])
    assert (resolve_jobs(None), _machine.memory_limit()) == (3, 2**29)
    with pytest.raises(ValueError, match=r"may use 0\.5 GB"):
        XCSF(XCSFParams(population_size=3_000_000), 2)


@pytest.mark.parametrize(
    "facts", [{}, V1 | {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000", "SLURM_MEM_PER_NODE": "0"}]
)
def test_without_limits_the_whole_machine_counts_on_any_system(machine, facts):
    machine(facts)
    assert _machine.memory_limit() == psutil.virtual_memory().total
    assert [resolve_jobs(jobs) for jobs in (None, -1, -2, -99, 5)] == [16, 16, 15, 1, 5]
    with pytest.raises(ValueError, match="not 0"):
        resolve_jobs(0)
