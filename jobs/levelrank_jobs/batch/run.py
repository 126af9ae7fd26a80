"""Running a job: skip what is unchanged, take the rest through three stages, record it all."""

import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, nullcontext
from dataclasses import asdict
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any

from levelrank.errors import InputError, LevelrankError
from levelrank.notes import Note
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import WorkerLostError, Workers
from levelrank_jobs.batch import log, manifest
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.folder import file_names, locked, sweep
from levelrank_jobs.batch.inputs import input_hashes
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.plan import Failure, Plan, Record, Setting, Unit

# Guesses at the work, which decide where a task runs and in what order.
SECONDS_PER_BYTE = 2e-8
SECONDS_PER_BACKTEST = 2.0
LARGE_TASK = 0.1  # some 100,000 games; large enough to be kept from the main process
LARGE_JOB = 10_000_000  # bytes of input; workers will be needed, so they may as well read it


def run_job(job: Job, jobs: int | None = None, scheduler: str | None = None) -> list[str]:
    """Bring the output up to date, and give the names of whatever failed."""
    with locked(job.output) as cache:
        versions = manifest.versions()
        home = job.path.parent.resolve()
        setting = Setting(home, job.output, cache, key_of(versions), datetime.now(UTC))
        run = _Run(job, setting)
        sweep(job.output, job.entries)
        plans = list(run.changed())
        is_large = sum(plan.input_bytes for plan in plans) >= LARGE_JOB
        workers = Workers(jobs or job.jobs, isolate_from=0 if is_large else LARGE_TASK)
        plans = run.split(plans, workers)
        run.compute(plans, workers, scheduler)
        run.publish(plans, workers)
        records = {entry.name: run.records[entry.name] for entry in job.entries}
        failed = [name for name, record in records.items() if record["status"] == "failed"]
        cache.prune(run.attempted.union(*(record["cache"] for record in records.values())))
        sweep(job.output, job.entries)
        sections = {
            section: {
                entry.name: records[entry.name] for entry in job.entries if entry.kind == kind
            }
            for kind, section in manifest.SECTIONS.items()
        }
        about = {
            "started": setting.started.isoformat(timespec="seconds"),
            "seconds": round((datetime.now(UTC) - setting.started).total_seconds(), 3),
            "job": job.path.name,
            "versions": versions,
            "failures": run.failures,
        }
        try:
            manifest.write_manifest(job.output, about | sections)
        except InputError as error:
            tell([Note("not written", error.message)])
            return [*failed, manifest.NAME]
    return failed


class _Run:
    def __init__(self, job: Job, setting: Setting) -> None:
        self.job, self.setting = job, setting
        self.last = manifest.read_records(job.output)
        self.records: dict[str, Record] = {}
        self.failures: list[Record] = []
        self.attempted: set[str] = set()  # results that failed leagues may use next time

    def changed(self) -> Iterator[Plan]:
        """A plan for each entry whose files are not just what its inputs would give."""
        output = self.job.output
        targets = {
            (output / entry.folder / name).resolve()
            for entry in self.job.entries
            for name in file_names(entry)
        }
        for entry in self.job.entries:
            try:
                with chdir(self.setting.home):
                    inputs, size = input_hashes(entry, targets)
            except LevelrankError as error:
                self._fail(entry, [Failure(error.message)])
                continue
            fingerprint = key_of(self.setting.program, asdict(entry), inputs)
            last = self.last.get(entry.name, {})
            if last.get("fingerprint") == fingerprint and all(
                manifest.file_hash(output / entry.folder / name) == last["files"].get(name, "")
                for name in file_names(entry)
            ):
                units = [unit | {"cached": True} for unit in last.get("units", [])]
                self._finish(entry, last | {"status": "unchanged", "units": units, "seconds": {}})
            else:
                yield Plan(entry, inputs, fingerprint, size)

    def split(self, plans: list[Plan], workers: Workers) -> list[Plan]:
        """The plans that are still good, with the units of the leagues."""
        leagues = [plan for plan in plans if plan.entry.kind == "league"]
        good = [plan for plan in plans if plan.entry.kind != "league"]
        for plan, outcome, seconds in self._for_each(
            leagues, workers, "Reading", league="split:split"
        ):
            if isinstance(outcome, Failure):
                self._fail(plan.entry, [outcome])
            else:
                outcome.seconds = {"read": seconds, "fit": 0.0}
                good.append(outcome)
        return good

    def compute(self, plans: list[Plan], workers: Workers, scheduler: str | None) -> None:
        """Put each missing unit's result in the cache, or its failure in its plan."""
        missing = [(plan, unit) for plan in plans for unit in plan.units if not unit.cached]
        cache = self.setting.cache
        log.fitting([unit for _, unit in missing], scheduler)

        def task_at(index: int) -> tuple[Any, ...]:
            unit = missing[index][1]
            if scheduler:
                return "compute:compute", None, unit, cache.require(unit.games_key)
            return "compute:compute_in_cache", None, unit, cache

        guesses = [unit.seconds for _, unit in missing]
        for index, result in workers.stream(_attempt, task_at, guesses, "Fitting", scheduler):
            plan, unit = missing[index]
            outcome, seconds = _opened(result)
            plan.seconds["fit"] += seconds
            try:
                if isinstance(outcome, bytes):
                    cache.put(unit.key, outcome)
            except InputError as error:
                outcome = Failure(error.message)
            if isinstance(outcome, Failure):
                plan.failures.append(Failure(outcome.error, unit))

    def publish(self, plans: list[Plan], workers: Workers) -> None:
        stages = {"league": "publish:publish", "backtest": "backtest:backtest"}
        for plan, outcome, seconds in self._for_each(plans, workers, "Publishing", **stages):
            entry = plan.entry
            if not isinstance(outcome, dict):
                self._fail(entry, outcome if isinstance(outcome, list) else [outcome], plan.units)
                continue
            timings = plan.seconds | {"publish": seconds}
            settings = {"models": entry.models, "formats": entry.formats, **entry.options}
            if entry.compare_to:
                settings["compare_to"] = f"{entry.compare_to.days}d"
            record = {
                "status": "published",
                "folder": entry.folder,
                "inputs": plan.inputs,
                "options": settings,
                "seconds": {stage: round(taken, 3) for stage, taken in timings.items()},
                **outcome,
                "fingerprint": plan.fingerprint,
                "cache": [unit.key for unit in plan.units],
            }
            self._finish(entry, record)

    def _for_each(
        self, plans: list[Plan], workers: Workers, label: str, **stages: str
    ) -> Iterator[tuple[Plan, Any, float]]:
        """Take each plan through the stage named for its kind, on this machine."""

        def task_at(index: int) -> tuple[Any, ...]:
            plan = plans[index]
            return stages[plan.entry.kind], self.setting.home, plan, self.setting

        guesses = [
            plan.input_bytes * SECONDS_PER_BYTE
            if plan.entry.kind == "league"
            else SECONDS_PER_BACKTEST
            for plan in plans
        ]
        for index, result in workers.stream(_attempt, task_at, guesses, label):
            yield plans[index], *_opened(result)

    def _fail(self, entry: Entry, failures: list[Failure], units: Sequence[Unit] = ()) -> None:
        """The record of the last good files stands, and so do the results behind them."""
        last = self.last.get(entry.name, {"folder": entry.folder, "files": {}, "cache": []})
        distinct = dict.fromkeys(
            (entry.name, unit and unit.season, unit and unit.options.model, error)
            for error, unit in failures
        )
        listed = [
            dict(zip(("name", "season", "model", "error"), row, strict=True)) for row in distinct
        ]
        self.failures += listed
        self.attempted.update(unit.key for unit in units)
        self.records[entry.name] = last | {"status": "failed"}
        log.failed(entry, listed, kept=bool(last["files"]))

    def _finish(self, entry: Entry, record: Record) -> None:
        self.records[entry.name] = record
        dropped = self.last.get(entry.name, record)["files"].keys() - record["files"].keys()
        log.finished(entry, record, sorted(dropped))


def _attempt(task: tuple[Any, ...]) -> tuple[Any, float]:
    """A stage's result or its Failure, and the time taken.

    Stages go by name, so that only the process that runs one imports the numerics.
    """
    stage, home, *arguments = task
    work = resolve_name(f"levelrank_jobs.batch.{stage}")
    began = time.perf_counter()
    try:
        with chdir(home) if home else nullcontext():
            outcome = work(*arguments)
    except (KeyboardInterrupt, SystemExit):
        raise
    except LevelrankError as error:
        outcome = Failure(error.message)
    except MemoryError:
        outcome = Failure("Out of memory. Use fewer --jobs, or no_se = true.")
    except BaseException as error:  # a panic in Polars is no Exception
        outcome = Failure(f"Unexpected {type(error).__name__}: {error}")
    return outcome, time.perf_counter() - began


def _opened(result: tuple[Any, float] | WorkerLostError) -> tuple[Any, float]:
    return (Failure(result.message), 0.0) if isinstance(result, WorkerLostError) else result
