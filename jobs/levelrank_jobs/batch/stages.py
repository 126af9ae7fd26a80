"""Running one stage on one entry or unit, in whichever process, so that it cannot end the run."""

import re
import time
from contextlib import chdir, nullcontext
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from levelrank.api.publishing.inputs import recorded_reads
from levelrank.errors import LevelrankError
from levelrank.registry import MODELS, Registration
from levelrank.runtime.memory import NeedsWholeMemory
from levelrank.runtime.parallel import WorkerLostError
from levelrank_jobs.batch.plan import Failure


class Task(NamedTuple):
    stage: str  # "module:function", so that only the process that runs it imports the numerics
    arguments: tuple[Any, ...]
    home: Path | None = None  # where paths start from, if it reads any
    models: dict[str, Registration] = MODELS  # a worker does not know those added from outside


class Attempt(NamedTuple):
    outcome: Any  # the stage's result, or its Failure
    seconds: float
    read: dict[str, str]  # the hash of each input that it read


def attempt(task: Task) -> Attempt:
    MODELS.update(task.models)
    work = resolve_name(f"levelrank_jobs.batch.{task.stage}")
    began = time.perf_counter()
    with chdir(task.home) if task.home else nullcontext(), recorded_reads() as read:
        try:
            outcome = work(*task.arguments)
        except (KeyboardInterrupt, SystemExit, NeedsWholeMemory):
            raise
        except BaseException as error:  # a panic in Polars is no Exception
            outcome = failure_of(error)
    return Attempt(outcome, time.perf_counter() - began, read)


def as_attempt(result: Attempt | WorkerLostError) -> Attempt:
    return Attempt(failure_of(result), 0.0, {}) if isinstance(result, WorkerLostError) else result


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, LevelrankError):
        return Failure(error.message)
    if isinstance(error, MemoryError):
        return Failure("Out of memory. Use fewer --jobs, or no_se = true.")
    # The address of a database may hold a password.
    return Failure(
        f"Unexpected {type(error).__name__}.", detail=re.sub(r"://\S*", "://...", str(error))
    )
