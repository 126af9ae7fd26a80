"""The memory guard, on made-up cgroup trees and in real workers."""

import os
import time

import pytest

from levelrank.runtime import memory, parallel

MB = 10**6
NO_LIMIT_IN_V1 = 9223372036854771712


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def mount(membership, root, kind, files):
        (tmp_path / "cgroup").write_text(f"5:cpu,cpuacct:/elsewhere\n{membership}\n")
        (tmp_path / "mountinfo").write_text(
            "25 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
            f"30 25 0:26 {root} {tmp_path}/fs rw shared:4 - {kind} cgroup rw\n"
        )
        for name, content in files.items():
            (tmp_path / "fs" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "fs" / name).write_text(f"{content}\n")

    monkeypatch.setattr(memory, "OWN_PROCESS", tmp_path)
    return mount


def test_a_systemd_slice_above_the_service_limits_it(cgroups):
    files = {
        "a.slice/b.service/memory.max": "max",
        "a.slice/memory.max": 90 * MB,
        "a.slice/memory.current": 70 * MB,
        "a.slice/memory.stat": f"anon 5\nactive_file {10 * MB}\ninactive_file {20 * MB}",
    }
    cgroups("0::/a.slice/b.service", "/", "cgroup2", files)
    assert memory.available_memory() == 50 * MB


def test_a_slurm_job_under_version_1_limits_its_step(cgroups):
    files = {
        "slurm/job_7/step_0/memory.limit_in_bytes": NO_LIMIT_IN_V1,
        "slurm/job_7/memory.limit_in_bytes": 80 * MB,
        "slurm/job_7/memory.usage_in_bytes": 30 * MB,
        "slurm/job_7/memory.stat": f"total_inactive_file {10 * MB}",
    }
    cgroups("4:memory:/slurm/job_7/step_0", "/", "cgroup", files)
    assert memory.available_memory() == 60 * MB


@pytest.mark.parametrize("root", ["/docker/abc", "/unrelated"])
def test_a_container_sees_only_its_own_part_of_the_tree(cgroups, root):
    cgroups("4:memory:/docker/abc", root, "cgroup", {"memory.limit_in_bytes": 40 * MB})
    assert memory.available_memory() == 40 * MB
    assert not memory.fits(300 * MB)


def test_tasks_that_cannot_share_the_memory_take_turns(monkeypatch):
    def work(need):
        has_room, began = memory.fits(need), time.time()
        time.sleep(0.2)
        return has_room, began, time.time(), os.getpid()

    monkeypatch.setattr(parallel, "available_memory", lambda: 500 * MB)
    needs = [300 * MB, 300 * MB, 220 * MB, 600 * MB]
    workers = parallel.Workers(2, isolate_from=0)
    results = dict(workers.stream(work, needs.__getitem__, [1] * 4, "Tasks"))
    assert [results[task][0] for task in range(4)] == [True, True, True, False]
    assert os.getpid() not in {pid for *_, pid in results.values()}
    for large in (0, 1):
        _, began, ended, _ = results[large]
        others = [result for task, result in results.items() if task != large]
        assert all(end <= began or start >= ended for _, start, end, _ in others)
