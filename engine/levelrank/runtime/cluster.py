"""joblib's Dask backend, made to report lost workers. As it comes, it would wait for ever."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from levelrank.errors import InputError
from levelrank.runtime.parallel import WorkerLostError

PATIENCE = 60.0  # seconds for which a cluster may be without workers


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A joblib backend for the scheduler at an address."""
    # It would log a lost scheduler as a string of tracebacks, and we report that ourselves.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address, or leave "
            "out --scheduler to work on this machine."
        ) from None
    with client:
        backend, finished = _Backend(client), threading.Event()
        threading.Thread(target=backend.watch, args=(address, finished), daemon=True).start()
        try:
            yield backend
        finally:
            finished.set()


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def __init__(self, client: Any) -> None:
        super().__init__(client=client, wait_for_workers_timeout=0)
        self.outstanding: set[Future[Any]] = set()
        self.lost: WorkerLostError | None = None

    def effective_n_jobs(self, n_jobs: int) -> int:
        if self.lost:
            raise self.lost
        # Asked for one worker, joblib would use this process.
        return max(self._threads(), 2)

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        future = super().submit(func, lambda result: None)
        self.outstanding.add(future)
        future.add_done_callback(self.outstanding.discard)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        outcome = future.exception() or future.result()
        if isinstance(outcome, KilledWorker):
            raise BrokenExecutor
        if isinstance(outcome, BaseException):
            raise self.lost or WorkerLostError(
                f"The cluster gave no result ({type(outcome).__name__}). Check that it is "
                "running, and that its workers have this version of levelrank."
            )
        return super().retrieve_result_callback(outcome)

    def watch(self, address: str, finished: threading.Event) -> None:
        """Fail what is outstanding once the cluster has long had no workers."""
        last_seen = time.monotonic()
        while not finished.wait(PATIENCE / 60):
            if self._threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > PATIENCE:
                self.lost = WorkerLostError(
                    f"The cluster at {address} has had no workers for {PATIENCE:g} s. "
                    "Start some, and run again."
                )
                for future in list(self.outstanding):
                    future.set_exception(self.lost)

    def _threads(self) -> int:
        with suppress(Exception):  # Dask has many ways to say that the scheduler is gone
            return sum(self.client.nthreads().values())
        return 0
