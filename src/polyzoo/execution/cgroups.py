"""The memory limit that Linux control groups put on this process, as under Slurm or Docker."""

# Importing pathlib would be a tenth of the time of a small count.
# ruff: noqa: PTH118, PTH123

import os
from collections.abc import Iterator

PROCESS_DIRECTORY = "/proc/self"
# By file system type. Above `memory.high` a process is throttled, and above the others killed.
LIMIT_FILES = {"cgroup": ("memory.limit_in_bytes",), "cgroup2": ("memory.max", "memory.high")}


def read_memory_limit() -> int | None:
    """Return the lowest limit in bytes of this process's cgroups and their ancestors, if any."""
    values = [value for path in _find_limit_files() for value in _read_lines(path)]
    return min((int(value) for value in values if value.isdecimal()), default=None)


def _find_limit_files() -> Iterator[str]:
    cgroup_paths = {}  # by file system type
    for line in _read_lines(f"{PROCESS_DIRECTORY}/cgroup"):
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            cgroup_paths["cgroup" if controllers else "cgroup2"] = path
    for line in _read_lines(f"{PROCESS_DIRECTORY}/mountinfo"):
        mount, _, file_system = line.partition(" - ")
        mount_type, options = file_system.partition(" ")[0], file_system.rpartition(" ")[2]
        has_memory = mount_type == "cgroup2" or "memory" in options.split(",")
        if mount_type not in cgroup_paths or not has_memory:
            continue
        # A container mounts only the subtree at `root`.
        root, mount_point = mount.split(" ")[3:5]
        names = os.path.relpath(cgroup_paths[mount_type], root).split("/")
        if ".." not in names:
            for depth in range(len(names) + 1):
                for file_name in LIMIT_FILES[mount_type]:
                    yield os.path.join(mount_point, *names[:depth], file_name)


def _read_lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as stream:
            return [os.fsdecode(line) for line in stream.read().splitlines()]
    except OSError:
        return []
