"""The sizes past which input is refused before it is read or fitted."""

import os
import sys
from pathlib import Path

import psutil

MIN_PEOPLE = 10
MIN_OBSERVED = 10  # people with a value in a column, and people with a rescan
MAX_PARSED_BYTES = 500_000_000  # a text file, or a workbook once unpacked
MAX_VALUES = 1_000_000_000  # one table, or one stack of images
MAX_COVARIATES = 250_000

BASE = 600_000_000  # bytes: the libraries, and the blocks that are being worked on
RESERVED = 2_000_000_000  # addresses that libraries claim and never fill, which ulimit counts


def check_size(subject: object, size: int, limit: int, unit: str, fix: str) -> None:
    if size > limit:
        raise ValueError(f"{subject}: {size:,} {unit} is past the limit of {limit:,}; {fix}")


def check_values(subject: object, size: int, bytes_each: int = 0) -> None:
    """Before so many values are read, each of which takes this much memory meanwhile."""
    fix = "use fewer columns, a smaller mask or an atlas"
    check_size(subject, size, MAX_VALUES, "values", fix)
    check_memory(f"{subject}: {size:,} values", size * bytes_each, fix)


def check_memory(subjects: str, size: int, fix: str) -> None:
    # What is small is always tried: it fails at once, if at all.
    if size > BASE / 10 and BASE + size > (allowed := memory_allowed()):
        raise ValueError(
            f"{subjects} need about {(BASE + size) / 1e9:,.1f} GB of memory, and this process may "
            f"use {allowed / 1e9:,.1f} GB; {fix}"
        )


def memory_allowed() -> int:
    """The least of the machine's memory and the caps of ulimit, a container or a cluster's job."""
    return min([psutil.virtual_memory().total, *_ulimit_caps(), *_control_group_caps()])


def _ulimit_caps() -> list[int]:
    if sys.platform == "win32":
        return []
    import resource

    ulimits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [max(size - RESERVED, 1) for size in ulimits if size > 0]


def _control_group_caps() -> list[int]:
    membership = Path("/proc/self/cgroup")
    if not membership.exists():
        return []
    groups = [Path(line.split(":", 2)[2]) for line in membership.read_text().splitlines()]
    files = [
        Path(f"/sys/fs/cgroup{controller}{folder}", name)
        for group in groups
        for folder in (group, *group.parents)
        for controller, name in (("", "memory.max"), ("/memory", "memory.limit_in_bytes"))
    ]
    texts = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(text) for text in texts if text.isdecimal()]
