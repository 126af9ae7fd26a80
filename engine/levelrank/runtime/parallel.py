"""The one place where work is spread over processes."""

import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from levelrank.errors import LevelrankError
from levelrank.runtime.allocator import keep_freed_pages
from levelrank.runtime.feedback import advance
from levelrank.runtime.memory import Allowance, NeedsWholeMemory, allowed, available_memory
from levelrank.runtime.threads import hold_to_one_thread, one_thread

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_WORKERS = 2.5  # seconds of work; starting workers takes most of one


class WorkerLostError(LevelrankError):
    """A task has no result, because the process that ran it is gone."""

    @classmethod
    def died_twice(cls) -> "WorkerLostError":
        return cls(
            "A worker process died twice on this, most likely for want of memory. Use fewer "
            "--jobs, or --no-se."
        )


class Pool(ABC):
    """Somewhere to run tasks. BLAS has one thread in each, because its sums depend on the number
    of threads and results must not."""

    def stream(
        self,
        work: Callable[[Task], Result],
        task_at: Callable[[int], Task],
        seconds: Sequence[float],
        label: str,
    ) -> Iterator[tuple[int, Result | WorkerLostError]]:
        """Each task's number and result, as it is finished. Tasks are made only as needed."""
        for done, finished in enumerate(self._run(work, task_at, seconds), 1):
            advance(label, done, len(seconds))
            yield finished

    @abstractmethod
    def _run(
        self,
        work: Callable[[Task], Result],
        task_at: Callable[[int], Task],
        seconds: Sequence[float],
    ) -> Iterator[tuple[int, Result | WorkerLostError]]: ...


def longest_first(seconds: Sequence[float]) -> list[int]:
    """The tasks' numbers in the order for workers, so that no long task is left to run alone."""
    return sorted(range(len(seconds)), key=lambda index: -seconds[index])


_chosen_pool: ContextVar[Pool | None] = ContextVar("pool", default=None)


@contextmanager
def mapping_on(pool: Pool | None) -> Iterator[None]:
    """Send the tasks of every `parallel_map` to this pool, such as a cluster."""
    token = _chosen_pool.set(pool)
    try:
        yield
    finally:
        _chosen_pool.reset(token)


def parallel_map(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    seconds: Sequence[float],
    jobs: int | None,
    label: str,
) -> list[Result]:
    """`work` of each task, in order. `seconds` is a rough guess at each one's time."""
    pool = _chosen_pool.get()
    if len(tasks) == 1 and pool is None:
        return [work(tasks[0])]
    results: dict[int, Result] = {}
    finished = (pool or Workers(jobs)).stream(work, tasks.__getitem__, seconds, label)
    with one_thread():  # once for all the tasks that run here, which may be very many
        for index, result in finished:
            if isinstance(result, WorkerLostError):
                raise result
            results[index] = result
    return [results[index] for index in range(len(tasks))]


class Workers(Pool):
    """Up to `jobs` processes, started when the work repays it and then kept.

    Tasks run in this process, the smallest first, until what is left would repay the start of
    workers; those take the largest first.

    A task of `isolate_from` seconds or more gets a worker in any case, so that running out of
    memory cannot end this process. With `jobs=1` there are no workers at all.
    """

    def __init__(self, jobs: int | None, isolate_from: float = math.inf) -> None:
        self.jobs = jobs
        self.isolate_from = isolate_from
        self.started = 0

    def _run(
        self,
        work: Callable[[Task], Result],
        task_at: Callable[[int], Task],
        seconds: Sequence[float],
    ) -> Iterator[tuple[int, Result | WorkerLostError]]:
        waiting = longest_first(seconds)
        left, guessed, spent = sum(seconds), 0.2, 0.2
        while waiting:
            if self._needed(seconds[waiting[0]], left, pace=spent / guessed):
                break
            index = waiting.pop()
            with one_thread():
                began = time.perf_counter()
                result = work(task_at(index))
                spent += time.perf_counter() - began
            left, guessed = left - seconds[index], guessed + seconds[index]
            yield index, result
        if waiting:
            yield from _despite_deaths(work, task_at, waiting, *self._local(len(waiting)))

    def _needed(self, largest: float, left: float, pace: float) -> bool:
        if self.jobs == 1:
            return False
        if self.started or largest >= self.isolate_from:
            return True
        if (left - largest) * pace <= WORTH_WORKERS:
            return False
        import joblib

        return bool(joblib.effective_n_jobs(self.jobs or -1) > 1)

    def _local(self, tasks: int) -> tuple[Any, int]:
        from joblib.parallel import LokyBackend, effective_n_jobs

        # Asked for one worker, joblib would use this process.
        self.started = max(self.started, min(effective_n_jobs(self.jobs or -1), tasks), 2)
        backend = LokyBackend(
            inner_max_num_threads=1, initializer=_start_worker, initargs=(os.getpid(),)
        )
        return backend, self.started


def _despite_deaths(
    work: Callable[[Task], Result],
    task_at: Callable[[int], Task],
    waiting: list[int],
    backend: Any,
    count: int,
) -> Iterator[tuple[int, Result | WorkerLostError]]:
    """When a worker dies, each task then under way is tried again alone, to find the cause.

    So is a task that needs more than its share of the memory.
    """
    import joblib

    under_way: dict[int, None] = {}

    def calls(indices: list[int]) -> Iterator[Any]:
        free, at_once = available_memory(), min(count, len(indices))
        allowance = Allowance(free / at_once, free)
        for index in indices:
            under_way[index] = None
            yield joblib.delayed(_on_worker)(work, index, task_at(index), allowance)

    rounds = [(waiting, False)]
    while rounds:
        indices, is_retry = rounds.pop()
        unfinished = dict.fromkeys(indices)
        under_way.clear()
        try:
            run = joblib.Parallel(count, backend, return_as="generator_unordered", max_nbytes=None)
            for index, result in run(calls(indices)):
                del unfinished[index]
                if isinstance(result, NeedsWholeMemory):
                    rounds.append(([index], False))
                else:
                    yield index, result
        except BrokenExecutor:
            if is_retry:
                yield indices[0], WorkerLostError.died_twice()
                continue
            if untried := [index for index in unfinished if index not in under_way]:
                rounds.append((untried, False))
            rounds += [([index], True) for index in unfinished if index in under_way]


def _on_worker(
    work: Callable[[Task], Result], index: int, task: Task, allowance: Allowance
) -> tuple[int, Result | NeedsWholeMemory]:
    hold_to_one_thread()
    try:
        with allowed(allowance):
            return index, work(task)
    except NeedsWholeMemory as need:
        return index, need


def _start_worker(parent: int) -> None:
    """Keep to one core, and never outlive the parent, even one that was killed outright."""
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    keep_freed_pages()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
