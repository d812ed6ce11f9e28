"""The cores and memory that this process may use, within the limits of a container or a Slurm job."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from lcs_fast._base.checks import whole_number

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def resolve_jobs(jobs: int | None, name: str = "jobs") -> int:
    """Return a thread count. None and -1 mean every core that this process may use, -2 all but one, and so on."""
    count = whole_number(name, -1 if jobs is None else jobs, -4096, 4096)
    if count == 0:
        raise ValueError(f"{name} must be a number of threads, or -1 for every core, not 0")
    return count if count > 0 else max(usable_cores() + 1 + count, 1)


def must_fit_in_memory(size: float, what: str, advice: str) -> None:
    """Refuse work that would need more bytes than this process may use."""
    if size <= 2**28:  # Reading the limits would take longer than such work.
        return
    limit = memory_limit()
    if size > limit:
        raise ValueError(
            f"{what} would need {size / 1e9:,.1f} GB of memory and this process may use {limit / 1e9:,.1f} GB; {advice}"
        )


def usable_cores() -> int:
    """Return the number of cores that this process may use."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")
    for folder in _cgroups("cpu"):
        share = _numbers(folder / "cpu.max") or _numbers(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us")
        if len(share) == 2:  # without a quota, only the period is a positive number
            limits.append(math.ceil(share[0] / share[1]))
    return min(limits)


def memory_limit() -> int:
    """Return the bytes of memory that this process may use."""
    per_core = [size * cores for size in _slurm("MEM_PER_CPU") for cores in _slurm("CPUS_ON_NODE")]
    limits = [psutil.virtual_memory().total, *(2**20 * size for size in _slurm("MEM_PER_NODE") + per_core)]
    for folder in _cgroups("memory"):
        limits += _numbers(folder / "memory.max", folder / "memory.limit_in_bytes")
    return min(limits)


def _cgroups(controller: str) -> Iterator[Path]:
    """Yield this process's groups and all above them, in version 2's tree and in version 1's for `controller`."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            inner = PurePosixPath(group.lstrip("/"))
            tree = _CGROUPS / controller if controllers else _CGROUPS
            yield from (tree / level for level in (inner, *inner.parents))


def _text(file: Path) -> str:
    with contextlib.suppress(OSError):
        return file.read_text()
    return ""


def _positive(words: list[str]) -> list[int]:
    return [int(word) for word in words if word.isdecimal() and int(word)]


def _numbers(*files: Path) -> list[int]:
    return _positive([word for file in files for word in _text(file).split()])


def _slurm(name: str) -> list[int]:
    return _positive([os.environ.get(f"SLURM_{name}", "")])
