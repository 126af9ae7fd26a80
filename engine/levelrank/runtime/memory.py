"""How much memory a fit may take: what the machine, its limits and the other workers leave."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from typing import NamedTuple

ALWAYS_FITS = 2e8  # bytes
OWN_PROCESS = Path("/proc/self")


class Allowance(NamedTuple):
    """The bytes that a worker's task may take: beside the other workers, and alone."""

    share: float = math.inf
    whole: float = math.inf


class NeedsWholeMemory(BaseException):
    """A task wants more than its share. Only the workers' pool catches this, to run it alone."""


class _CgroupFiles(NamedTuple):
    limit: str
    usage: str
    cached: tuple[str, ...]  # the lines of memory.stat for pages that the kernel can give back


_CGROUP_FILES = {
    "cgroup2": _CgroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
    "cgroup": _CgroupFiles(
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}
_UNLIMITED = Allowance()
_allowance: ContextVar[Allowance] = ContextVar("allowance", default=_UNLIMITED)


@contextmanager
def allowed(allowance: Allowance) -> Iterator[None]:
    """Hold this thread's fits to an allowance."""
    token = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(token)


def fits(memory: float) -> bool:
    """Is there room for so many more bytes?

    The answer does not depend on the number of workers: a task that would fit only without the
    others is stopped, and run again alone.
    """
    if memory < ALWAYS_FITS:
        return True
    share, whole = _allowance.get()
    if memory < min(share, available_memory()):
        return True
    if share < whole and memory < whole:
        raise NeedsWholeMemory
    return False


def available_memory() -> float:
    """Bytes that this process can still take, within every limit that is set on it."""
    import psutil

    process = psutil.Process()
    free = [psutil.virtual_memory().available, _allowance.get().whole, *_free_in_cgroups()]
    if hasattr(psutil, "RLIMIT_AS") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(address_space - process.memory_info().vms)
    return float(max(min(free), 0))


def _free_in_cgroups() -> Iterator[int]:
    """Containers, systemd and Slurm set limits on a process's cgroup, or on one above it."""
    for folder, files in _cgroups():
        with suppress(OSError, ValueError):  # no such file, or "max": no limit here
            limit = int((folder / files.limit).read_text())
            yield limit - _in_use(folder, files)


def _in_use(folder: Path, files: _CgroupFiles) -> int:
    used = 0
    with suppress(OSError, ValueError):
        used = int((folder / files.usage).read_text())
        counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        used -= sum(int(counts.get(name, 0)) for name in files.cached)
    return used


def _cgroups() -> Iterator[tuple[Path, _CgroupFiles]]:
    """The folders of this process's memory cgroups and of those above, as in cgroups(7)."""
    try:
        memberships = (OWN_PROCESS / "cgroup").read_text(errors="replace").splitlines()
        mounts = (OWN_PROCESS / "mountinfo").read_text(errors="replace").splitlines()
    except OSError:
        return
    own = {}
    for _, controllers, path in (line.split(":", 2) for line in memberships):
        if not controllers or "memory" in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for mount in mounts:
        place, _, filesystem = mount.partition(" - ")
        kind, (root, mount_point) = filesystem.split()[0], place.split()[3:5]
        if kind in own:
            # A container may be shown only its own part of the tree.
            inside = own[kind].relative_to(root) if own[kind].is_relative_to(root) else Path()
            for group in (inside, *inside.parents):
                yield Path(mount_point, group), _CGROUP_FILES[kind]
