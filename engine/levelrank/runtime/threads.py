"""Holding BLAS to one thread, in every copy of it that a process loads."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_holds: list[ExitStack] = []  # those in force, the outermost first


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS to one thread for a while."""
    if _holds:
        yield
        return
    with ExitStack() as hold:
        hold.enter_context(_limit())
        _holds.append(hold)
        try:
            yield
        finally:
            _holds.remove(hold)


@cache
def hold_to_one_thread() -> None:
    """Hold BLAS to one thread for good: in a worker, other tasks may share the process."""
    _limit()
    _holds.insert(0, ExitStack())


def hold_new_libraries() -> None:
    """Call this after an import that may bring its own BLAS, as CHOLMOD does under pip."""
    _libraries.cache_clear()
    if _holds:
        _holds[0].enter_context(_limit())


def _limit() -> Any:
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  # its BLAS must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
