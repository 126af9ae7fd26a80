"""Tuning the allocator of a process that is levelrank's own: the command, or a worker."""


def keep_freed_pages() -> None:
    """glibc returns freed memory to the system until it has seen one large block freed.

    Fetching those pages again would take a sixth of each mid-sized fit. See mallopt(3).
    """
    bytes(30_000_000)
