"""The sizes past which input is refused before it is read or fitted."""

import os
import sys
from pathlib import Path

MIN_PEOPLE = 10
MIN_OBSERVED = 10  # people with a value in a column, and people with a rescan
MAX_PARSED_BYTES = 500_000_000  # a text file, or a workbook once unpacked
MAX_VALUES = 1_000_000_000  # one table, or one stack of images
MAX_COVARIATES = 250_000
MAX_COEFFICIENTS = 500_000_000

# A study's memory in bytes, a little above the peaks that benchmarks/commands.py measures.
BASE = 1_000_000_000
PER_X_VALUE = 70
PER_Y_VALUE = 40
PER_COEFFICIENT = 180
PER_SQUARE = 300  # of a side's covariance, which is no larger than people × people
RESERVED = 2_000_000_000  # addresses that libraries claim and never fill, which ulimit counts


def check_size(subject: object, size: int, limit: int, unit: str, fix: str) -> None:
    if size > limit:
        raise ValueError(f"{subject}: {size:,} {unit} is past the limit of {limit:,}; {fix}")


def check_values(subject: object, size: int) -> None:
    check_size(subject, size, MAX_VALUES, "values", "use fewer columns, a smaller mask or an atlas")


def memory_of_fit(scans: int, covariates: int, responses: int) -> int:
    return (
        scans * (PER_X_VALUE * covariates + PER_Y_VALUE * responses)
        + PER_COEFFICIENT * covariates * responses
        + PER_SQUARE * min(scans, covariates + responses) ** 2
    )


def memory_needed(scans: int, covariates: int, responses: int) -> int:
    return BASE + memory_of_fit(scans, covariates, responses)


def check_memory(scans: int, covariates: int, responses: int) -> None:
    needed, allowed = memory_needed(scans, covariates, responses), memory_allowed()
    # A small study is always tried: it fails at once, if at all.
    if allowed is not None and needed > max(allowed, 1.1 * BASE):
        raise ValueError(
            f"{scans:,} scans, {covariates:,} covariates and {responses:,} responses need about "
            f"{needed / 1e9:,.1f} GB of memory, and this process may use {allowed / 1e9:,.1f} GB; "
            "choose fewer columns, or use an atlas"
        )


def memory_allowed() -> int | None:
    """The least of the machine's memory and the caps of ulimit, a container or a cluster's job."""
    if sys.platform == "win32":
        return None
    import resource

    ulimits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    caps = [max(size - RESERVED, 1) for size in ulimits if size > 0]
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *caps, *_control_group_caps()])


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
