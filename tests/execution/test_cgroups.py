"""The default memory budget respects the limits of control groups."""

import pytest

from polyzoo.execution import cgroups, memory

LIMIT = 100_000_000
V1, V2 = "cgroup cgroup rw,memory", "cgroup2 cgroup2 rw"
V1_UNLIMITED = 9223372036854771712


@pytest.fixture
def create_cgroups(monkeypatch, tmp_path):
    monkeypatch.setattr(cgroups, "PROCESS_DIRECTORY", str(tmp_path))

    def create_files(membership, file_system, root, limits):
        (tmp_path / "cgroup").write_text(f"3:cpu,cpuacct:/other\n{membership}\n")
        (tmp_path / "mountinfo").write_text(
            "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
            f"30 20 0:30 {root} {tmp_path}/mount rw shared:9 - {file_system}\n"
        )
        for name, value in limits.items():
            path = tmp_path / "mount" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{value}\n")

    return create_files


@pytest.mark.parametrize(
    ("membership", "file_system", "root", "limits"),
    [
        ("0::/job/step", V2, "/", {"job/step/memory.max": LIMIT, "job/memory.max": 2 * LIMIT}),
        ("0::/job/step", V2, "/", {"job/step/memory.max": "max", "job/memory.max": LIMIT}),
        ("0::/job", V2, "/", {"job/memory.high": LIMIT, "other/memory.max": 1}),
        ("0::/", V2, "/", {"memory.max": LIMIT}),
        ("4:memory:/docker/a", V1, "/docker/a", {"memory.limit_in_bytes": LIMIT}),
        (
            "4:memory:/job/step\n0::/",
            V1,
            "/",
            {"job/step/memory.limit_in_bytes": V1_UNLIMITED, "job/memory.limit_in_bytes": LIMIT},
        ),
    ],
)
def test_the_lowest_limit_applies(membership, file_system, root, limits, create_cgroups):
    create_cgroups(membership, file_system, root, limits)
    assert memory.parse_memory_budget(None) == 60_000_000
    assert memory.parse_memory_budget("1G") == 1 << 30


@pytest.mark.parametrize(
    ("membership", "file_system", "root", "limits"),
    [
        ("0::/", V2, "/", {"memory.max": "max"}),
        ("4:memory:/", V1, "/", {"memory.limit_in_bytes": V1_UNLIMITED}),
        ("0::/job", V2, "/other", {"memory.max": LIMIT}),
    ],
)
def test_without_a_limit_the_default_uses_physical_memory(
    membership, file_system, root, limits, create_cgroups
):
    default_budget = memory.parse_memory_budget(None)
    create_cgroups(membership, file_system, root, limits)
    assert memory.parse_memory_budget(None) == default_budget > LIMIT
