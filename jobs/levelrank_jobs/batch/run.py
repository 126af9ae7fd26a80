"""Running a job: skip what is unchanged, take the rest through three stages, record it all."""

from collections.abc import Iterator
from contextlib import chdir
from datetime import UTC, date, datetime
from functools import partial
from typing import Any, NamedTuple

from levelrank.errors import InputError
from levelrank.runtime.parallel import Pool, Workers, mapping_on
from levelrank_jobs.batch import log, manifest
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.folder import is_intact, locked, sweep, targets
from levelrank_jobs.batch.front_page import write_front_page
from levelrank_jobs.batch.inputs import input_hashes, public_names
from levelrank_jobs.batch.job import Job
from levelrank_jobs.batch.owner import owner_fields, refuse_other_job
from levelrank_jobs.batch.plan import Failure, Plan, Setting
from levelrank_jobs.batch.records import Records
from levelrank_jobs.batch.stages import Task, as_attempt, attempt, failure_of
from levelrank_jobs.site.file_names import FRONT_PAGE

# Guesses at the work, which decide where a task runs and in what order.
SECONDS_PER_BYTE = 2e-8
SECONDS_PER_BACKTEST = 2.0
LARGE_TASK = 0.1  # some 100,000 games; large enough to be kept from the main process
LARGE_JOB = 10_000_000  # bytes of input; workers will be needed, so they may as well read it


class Request(NamedTuple):
    """How to run a job this time."""

    jobs: int | None = None
    cluster: Pool | None = None
    replayed: date | None = None
    accepts_fewer_games: bool = False
    takes_over: bool = False  # the output of another job


def run_job(job: Job, request: Request) -> list[str]:
    """Bring the output up to date, and give the names of whatever failed."""
    with locked(job.output) as cache:
        last = manifest.read_manifest(job.output)
        if not request.takes_over:
            refuse_other_job(job, last)
        owner, versions, started = owner_fields(job), manifest.versions(), datetime.now(UTC)
        job = job.on_night(request.replayed) if request.replayed else job
        setting = Setting(
            home=job.home,
            output=job.output,
            cache=cache,
            program=key_of(versions),
            started=started,
            replayed=request.replayed,
            accepts_fewer_games=request.accepts_fewer_games,
        )
        run = _Run(job, setting, Records(job, last.records))
        sweep(job.output, job.entries)
        run.bring_up_to_date(request)
        failed = run.records.failed_names()
        for name, write in [
            (FRONT_PAGE, partial(write_front_page, run.records, setting)),
            (manifest.NAME, partial(run.write_manifest, owner, versions)),
        ]:
            try:
                write()
            except InputError as error:
                log.say([error.message])
                failed.append(name)
        cache.prune(run.records.cache_keys())
        sweep(job.output, job.entries)
    return failed


class _Run:
    def __init__(self, job: Job, setting: Setting, records: Records) -> None:
        self.job, self.setting, self.records = job, setting, records

    def bring_up_to_date(self, request: Request) -> None:
        plans = list(self._changed())
        workers = Workers(request.jobs or self.job.jobs, _isolate_from(plans))
        leagues = [plan for plan in plans if plan.entry.kind == "league"]
        leagues = list(self._split(leagues, workers))
        leagues = list(self._add_outlook(leagues, workers))
        self._compute(leagues, request.cluster, workers)
        self._publish(leagues, "publish:publish", workers)
        # On a cluster, a backtest reads its files in this process and sends its parts from here.
        backtests = [plan for plan in plans if plan.entry.kind == "backtest"]
        with mapping_on(request.cluster):
            self._publish(
                backtests, "backtest:backtest", Workers(1) if request.cluster else workers
            )

    def write_manifest(self, owner: dict[str, str], versions: dict[str, str | None]) -> None:
        started = self.setting.started
        about = {
            "started": started.isoformat(timespec="seconds"),
            "seconds": round((datetime.now(UTC) - started).total_seconds(), 3),
            **owner,
            "until": self.setting.replayed,
            "versions": versions,
            "failures": self.records.failures,
        }
        manifest.write_manifest(self.job.output, about | self.records.sections())

    def _changed(self) -> Iterator[Plan]:
        """A plan for each entry whose files are not just what its inputs would give."""
        written = targets(self.job)
        for entry in self.job.entries:
            try:
                with chdir(self.setting.home):
                    inputs, size = input_hashes(entry, written)
            except Exception as error:
                self.records.failed(entry, public_names(self.job, entry), [failure_of(error)])
                continue
            last = self.records.last(entry)
            plan = Plan(entry, last, public_names(self.job, entry, inputs), inputs, size)
            is_same = last.get("fingerprint") == plan.fingerprint(self.setting.program, inputs)
            if is_same and is_intact(self.job.output / entry.folder, last):
                self.records.unchanged(entry)
            else:
                yield plan

    def _split(self, plans: list[Plan], workers: Workers) -> Iterator[Plan]:
        """The leagues that could be read, with their units."""
        for plan, outcome in self._for_each(plans, "split:split", workers, "read"):
            plan.units, plan.notes, read = outcome
            plan.note_reads(read)
            plan.seconds["fit"] = 0.0
            yield plan

    def _add_outlook(self, plans: list[Plan], workers: Workers) -> Iterator[Plan]:
        """The leagues that are still good, with any standings, predictions and projection."""
        yield from (plan for plan in plans if not plan.entry.outlook)
        asking = [plan for plan in plans if plan.entry.outlook]
        for plan, outcome in self._for_each(asking, "outlook:outlook", workers, "project"):
            plan.outlook_key, read = outcome
            plan.note_reads(read)
            yield plan

    def _compute(self, plans: list[Plan], cluster: Pool | None, workers: Workers) -> None:
        """Put each missing unit's result in the cache, or its failure in its plan."""
        missing = [(plan, unit) for plan in plans for unit in plan.units if not unit.cached]
        cache = self.setting.cache
        log.fitting([unit for _, unit in missing], on_cluster=cluster is not None)

        def task_at(index: int) -> Task:
            unit = missing[index][1]
            if cluster:
                return Task("compute:compute", (unit, cache.require(unit.games_key)))
            return Task("compute:compute_in_cache", (unit, cache))

        guesses = [unit.seconds for _, unit in missing]
        for index, result in (cluster or workers).stream(attempt, task_at, guesses, "Fitting"):
            plan, unit = missing[index]
            outcome, seconds, _ = as_attempt(result)
            plan.seconds["fit"] += seconds
            try:
                if isinstance(outcome, bytes):
                    cache.put(unit.key, outcome)
            except InputError as error:
                outcome = failure_of(error)
            if isinstance(outcome, Failure):
                plan.failures.append(outcome._replace(unit=unit))

    def _publish(self, plans: list[Plan], stage: str, workers: Workers) -> None:
        for plan in plans:
            if plan.failures:
                self.records.failed(plan.entry, plan.public, plan.failures, plan.cache_keys)
        ready = [plan for plan in plans if not plan.failures]
        for plan, outcome in self._for_each(ready, stage, workers, "publish"):
            self.records.published(plan, outcome, self.setting.program)

    def _for_each(
        self, plans: list[Plan], stage: str, workers: Workers, step: str
    ) -> Iterator[tuple[Plan, Any]]:
        """Take plans through a stage on this machine, and give those that pass, with results."""

        def task_at(index: int) -> Task:
            return Task(stage, (plans[index], self.setting), self.setting.home)

        guesses = [_expected_seconds(plan, step) for plan in plans]
        for index, result in workers.stream(attempt, task_at, guesses, f"{step.title()}ing"):
            plan = plans[index]
            outcome, plan.seconds[step], read = as_attempt(result)
            plan.note_reads(read)
            if isinstance(outcome, Failure):
                self.records.failed(plan.entry, plan.public, [outcome], plan.cache_keys)
            else:
                yield plan, outcome


def _isolate_from(plans: list[Plan]) -> float:
    """The size of task that gets a worker, so that its death cannot end the other entries' work."""
    if len(plans) == 1:
        return 10 * LARGE_TASK  # there are no others, and workers are slow to start
    return 0 if sum(plan.input_bytes for plan in plans) >= LARGE_JOB else LARGE_TASK


def _expected_seconds(plan: Plan, step: str) -> float:
    if plan.entry.kind == "backtest":
        return SECONDS_PER_BACKTEST
    fitting = max(unit.seconds for unit in plan.units) if step == "project" else 0
    return plan.input_bytes * SECONDS_PER_BYTE + fitting
