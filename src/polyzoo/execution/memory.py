"""Memory budgets: parsing, defaults, and the messages for exceeding them."""

import os
import re

from polyzoo.errors import InputError, format_value, validate_int
from polyzoo.execution.cgroups import read_memory_limit

MEGABYTE, GIGABYTE = 1 << 20, 1 << 30
SUFFIX_BYTES = {"k": 1 << 10, "m": MEGABYTE, "g": GIGABYTE, "t": 1 << 40}
DEFAULT_MEMORY_FRACTION = 0.6
UNLIMITED_BYTES = 1 << 60
WORKING_BYTES = 64 * MEGABYTE  # sufficient for a unit that processes one shard
SHARDING_UNIT_BYTES = 2 * WORKING_BYTES  # the working memory, and as much for pending states


def parse_memory_budget(memory: int | str | None) -> int:
    """Return `memory`, an integer or a string such as `8G`, in bytes.

    The default for None is a fraction of the physical memory, or of the cgroup limit if lower.
    """
    if memory is None:
        physical_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        usable_bytes = min(physical_bytes, read_memory_limit() or physical_bytes)
        return int(DEFAULT_MEMORY_FRACTION * usable_bytes)
    if not isinstance(memory, str):
        return min(UNLIMITED_BYTES, validate_int(memory, "memory"))
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) *([kmgt])i?b?", memory.strip().lower())
    if not match or not float(match[1]):
        raise InputError(
            "memory must be a positive amount with a unit, such as 500M or 8G,"
            f" got {format_value(memory)}"
        )
    return min(UNLIMITED_BYTES, int(float(match[1]) * SUFFIX_BYTES[match[2]]))


def compute_state_budget(bytes_per_thread: int, thread_count: int) -> int:
    """Return the bytes left for pending states after each thread's working memory is reserved."""
    return thread_count * (bytes_per_thread - min(bytes_per_thread // 2, WORKING_BYTES))


def format_bytes(byte_count: int) -> str:
    if byte_count >= GIGABYTE:
        return f"{byte_count / GIGABYTE:.3g} GB"
    return f"{byte_count / MEGABYTE:.3g} MB"


def describe_budget_exceeded(budget: int) -> tuple[str, str]:
    """Return the requirement and the hint for a count that needs more than `budget` bytes."""
    hint = "increase --memory, or use fewer --jobs"
    return f"more than {format_bytes(budget)} of memory", hint


def describe_allocation_failure() -> tuple[str, str]:
    """Return the requirement and the hint for a `MemoryError`."""
    import resource

    for resource_id, flag in ((resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d")):
        if (soft_limit := resource.getrlimit(resource_id)[0]) != resource.RLIM_INFINITY:
            requirement = (
                f"more than the {format_bytes(soft_limit)} of memory that `ulimit {flag}` allows"
            )
            return requirement, "raise that limit, or use fewer --jobs"
    return "more memory than the system can allocate", "free memory, or use fewer --jobs"


def describe_memory_error() -> str:
    """Explain a `MemoryError`.

    Returns:
        One line that names the memory limit of this process, if it has one, and a remedy.

    Examples:
        >>> pz.describe_memory_error().startswith("this needs more")
        True
    """
    return "this needs {}; {}".format(*describe_allocation_failure())
