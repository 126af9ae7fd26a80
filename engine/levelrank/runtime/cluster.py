"""Tasks on a Dask cluster. No wait is without end, and no worker runs code other than ours."""

import asyncio
import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import distributed

from levelrank.errors import LevelrankError
from levelrank.runtime.memory import Allowance, allowed
from levelrank.runtime.parallel import Pool, Result, Task, WorkerLostError, longest_first
from levelrank.runtime.source import source_hash
from levelrank.runtime.threads import hold_to_one_thread

PATIENCE = 60.0  # seconds for which a cluster may be silent, or without workers
TASKS_A_THREAD = 2  # sent ahead, so that no worker waits and few tasks are in memory

Code = tuple[tuple[str, ...], str]  # some modules, and the hash of their source


class Cluster(Pool):
    """The cluster of the scheduler at `address`. Its workers must have our source of `modules`."""

    def __init__(self, address: str, modules: Sequence[str] = ("levelrank",)) -> None:
        self.address = address
        self.code: Code = tuple(modules), source_hash(modules)
        self.lost: WorkerLostError | None = None  # once it is, no task waits for it again
        self.was_reached = False
        # Dask would log a lost scheduler as a string of tracebacks, and we report that ourselves.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    def _run(
        self,
        work: Callable[[Task], Result],
        task_at: Callable[[int], Task],
        seconds: Sequence[float],
    ) -> Iterator[tuple[int, Result | WorkerLostError]]:
        unfinished = dict.fromkeys(longest_first(seconds))
        if unfinished and not self.lost:
            with asyncio.Runner() as loop:
                session = _Session(self, task_at, list(unfinished))
                try:
                    loop.run(session.open(work))
                    while unfinished:
                        for index, result in loop.run(session.next_results()):
                            del unfinished[index]
                            yield index, result
                except WorkerLostError as error:
                    self.lost = error
                finally:
                    loop.run(session.close())
        if self.lost:
            yield from ((index, self.lost) for index in unfinished)


class _Session:
    """One connection. It is asynchronous, because only then can every wait be given up."""

    def __init__(self, cluster: Cluster, task_at: Callable[[int], Any], waiting: list[int]) -> None:
        self.cluster, self.task_at, self.waiting = cluster, task_at, waiting[::-1]
        self.running: dict[asyncio.Task[Any], int] = {}
        self.suspects: list[int] = []  # under way when a worker died; each is tried again alone
        self.retried: set[int] = set()
        self.client: Any = None
        self.threads: int | None = None  # None while the scheduler does not answer

    async def open(self, work: Callable[[Any], Any]) -> None:
        address = self.cluster.address
        try:
            self.client = distributed.Client(address, asynchronous=True, set_as_default=False)  # type: ignore[no-untyped-call]
            await asyncio.wait_for(self.client, PATIENCE)
        except (OSError, ValueError, RuntimeError) as error:
            raise WorkerLostError(
                f"Cannot reach a Dask scheduler at {address} ({str(error) or 'no answer'}). Check "
                "the address, or leave out --scheduler to work on this machine."
            ) from None
        self.cluster.was_reached = True
        self.work = self._submit(bytes, cloudpickle.dumps(work))
        await self._count_threads()

    async def close(self) -> None:
        for task in self.running:
            task.cancel()
        if self.client is not None:
            with suppress(Exception):  # Dask has many ways to say that the scheduler is gone
                await self.client.close(timeout=PATIENCE / 20)

    async def next_results(self) -> list[tuple[int, Any]]:
        """Keep the workers supplied until some task is finished."""
        last_seen = time.monotonic()
        while True:
            self._start_tasks()
            done, _ = await asyncio.wait(
                self.running, timeout=PATIENCE / 60, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                return [found for task in done for found in self._finished(task)]
            if await self._count_threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > PATIENCE:
                raise self._given_up()

    def _start_tasks(self) -> None:
        while self.waiting and len(self.running) < TASKS_A_THREAD * (self.threads or 1):
            self._start(self.waiting.pop())
        if not self.running:
            self.retried.add(self.suspects[-1])
            self._start(self.suspects.pop())

    def _start(self, index: int) -> None:
        # Tasks travel as bytes, so that a worker opens none before it has checked its own code.
        task = cloudpickle.dumps(self.task_at(index))
        self.running[asyncio.create_task(self._outcome(task))] = index

    async def _outcome(self, task: bytes) -> Any:
        return pickle.loads(await self._submit(_on_worker, self.cluster.code, self.work, task))

    def _submit(self, *call: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(*call, pure=False)

    def _finished(self, task: asyncio.Task[Any]) -> list[tuple[int, Any]]:
        index = self.running.pop(task)
        try:
            return [(index, task.result())]
        except distributed.KilledWorker:
            if index in self.retried:
                return [(index, WorkerLostError.died_twice())]
            self.suspects.append(index)
            return []
        except WorkerLostError as error:
            return [(index, error)]
        except LevelrankError:
            raise
        except (CancelledError, asyncio.CancelledError):
            raise WorkerLostError(
                f"The cluster at {self.cluster.address} has gone. Restart it, and run again."
            ) from None
        except Exception as error:
            problem = (
                f"The cluster gave no result ({type(error).__name__}). Check that it is running, "
                "and that all its machines have this very levelrank."
            )
            return [(index, WorkerLostError(problem))]

    async def _count_threads(self) -> int | None:
        self.threads = None
        with suppress(Exception):
            by_worker = await asyncio.wait_for(self.client.nthreads(), PATIENCE / 4)
            self.threads = sum(by_worker.values())
        return self.threads

    def _given_up(self) -> WorkerLostError:
        fault, remedy = (
            ("not answered", "Restart its scheduler")
            if self.threads is None
            else ("had no workers", "Start some")
        )
        return WorkerLostError(
            f"The cluster at {self.cluster.address} has {fault} for {PATIENCE:g} s. {remedy}, "
            "and run again."
        )


def _on_worker(code: Code, work: bytes, task: bytes) -> bytes:
    modules, expected = code
    worker = distributed.get_worker()
    # A worker that was upgraded while it ran has one code in memory and another on disk.
    if {_first_source_hash(modules), source_hash(modules)} != {expected}:
        raise WorkerLostError(
            f"The worker at {worker.address} has other code than this levelrank. Install the very "
            "same on every machine, and restart the workers."
        )
    hold_to_one_thread()
    limit = worker.memory_manager.memory_limit
    share = limit / worker.state.nthreads if limit else float("inf")
    with allowed(Allowance(share, share)):
        result: bytes = cloudpickle.dumps(_opened(work)(pickle.loads(task)))
    return result


_first_source_hash = cache(source_hash)
_opened = lru_cache(maxsize=1)(pickle.loads)
