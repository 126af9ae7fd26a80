"""A record of what was read, so that a cache can be keyed by the very bytes that were parsed."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_digests: ContextVar[dict[str, str] | None] = ContextVar("digests", default=None)


@contextmanager
def recorded_reads() -> Iterator[dict[str, str]]:
    """Collect the SHA-256 of each file and query that is read within, by its path or name.

    One that changes between two readings has both digests, joined, and so equals neither.
    """
    digests: dict[str, str] = {}
    token = _digests.set(digests)
    try:
        yield digests
    finally:
        _digests.reset(token)


def is_recording() -> bool:
    return _digests.get() is not None


def record_read(name: str, data: bytes) -> None:
    if (digests := _digests.get()) is not None:
        digest = hashlib.sha256(data).hexdigest()
        if digest not in digests.setdefault(name, digest):
            digests[name] += f"+{digest}"
