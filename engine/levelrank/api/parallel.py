"""The one place where work is spread over cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from levelrank.api.feedback import advance

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_WORKERS = 2.5  # seconds of work; starting workers takes most of one


def parallel_map(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    seconds: Sequence[float],
    jobs: int | None,
    label: str,
) -> list[Result]:
    """`work` of each task, in order. `seconds` is a rough guess at each one's time.

    Tasks run in this process, the smallest first, until what is left would repay the start of
    workers; those take the largest first. BLAS has one thread either way, because its sums depend
    on the number of threads and results must not.
    """
    if len(tasks) == 1:
        return [work(tasks[0])]
    waiting = sorted(range(len(tasks)), key=lambda index: -seconds[index])
    results: dict[int, Result] = {}
    left, guessed, started = sum(seconds), 0.2, time.perf_counter() - 0.2
    with one_thread():
        while waiting:
            pace = (time.perf_counter() - started) / guessed
            if jobs != 1 and (left - seconds[waiting[0]]) * pace > WORTH_WORKERS:
                break
            index = waiting.pop()
            results[index] = work(tasks[index])
            left, guessed = left - seconds[index], guessed + seconds[index]
            advance(label, len(results), len(tasks))
        if waiting:
            finished = in_workers(work, [tasks[index] for index in waiting], jobs)
            for index, result in zip(waiting, finished, strict=True):
                results[index] = result
                advance(label, len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None
) -> Iterator[Result]:
    import joblib

    workers = min(joblib.effective_n_jobs(jobs or -1), len(tasks))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        run = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
        yield from run(joblib.delayed(work)(task) for task in tasks)


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS to one thread."""
    limiter: AbstractContextManager[Any] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # its BLAS must be loaded to be found

    return ThreadpoolController()
