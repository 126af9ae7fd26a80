"""The account that a run keeps of each entry, for the manifest and the log."""

from collections.abc import Sequence
from typing import Any

from levelrank_jobs.batch import log, manifest
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.plan import Failure, Plan, Record
from levelrank_jobs.batch.privacy import PublicNames


class Records:
    def __init__(self, job: Job, last: dict[str, Record]) -> None:
        self.job = job
        self._last = last
        self._records: dict[str, Record] = {}
        self._kept: set[str] = set()  # in the cache, beside the results of published tables
        self.failures: list[Record] = []

    def last(self, entry: Entry) -> Record:
        """The record of the entry's last good files."""
        return self._last.get(entry.name, {"folder": entry.folder, "files": {}, "cache": []})

    def unchanged(self, entry: Entry) -> None:
        last = self.last(entry)
        units = [unit | {"cached": True} for unit in last.get("units", [])]
        self._records[entry.name] = last | {"status": "unchanged", "units": units, "seconds": {}}
        log.unchanged(entry)

    def published(self, plan: Plan, outcome: Record, program: str) -> None:
        entry = plan.entry
        # A backtest lists every file that it might read, and a league just those that it does.
        inputs = plan.read if entry.kind == "league" else plan.inputs | plan.read
        options: Record = {"models": plan.models or entry.models, "formats": entry.formats}
        options |= entry.options | entry.outlook
        if entry.compare_to:
            options["compare_to"] = f"{entry.compare_to.days}d"
        self._records[entry.name] = record = {
            "status": "published",
            "folder": entry.folder,
            "games": plan.public(entry.shown_source) if entry.kind == "league" else [],
            "inputs": plan.public(inputs),
            "options": plan.public(options),
            "seconds": {stage: round(taken, 3) for stage, taken in plan.seconds.items()},
            **outcome,
            "fingerprint": plan.fingerprint(program, inputs),
            "cache": plan.cache_keys,
        }
        log.published(entry, record, sorted(plan.last["files"].keys() - record["files"].keys()))

    def failed(
        self,
        entry: Entry,
        public: PublicNames,
        failures: Sequence[Failure],
        cache_keys: Sequence[str] = (),
    ) -> None:
        """The record of the last good files stands, and so do the results behind them."""
        details = {
            (unit and unit.season, unit and unit.options.model, error): detail
            for error, unit, detail in failures
        }
        listed = [
            {"name": entry.name, "season": season, "model": model, "error": error}
            for season, model, error in details
        ]
        self.failures += [failure | {"error": public(failure["error"])} for failure in listed]
        self.keep_in_cache(*cache_keys)  # the next run may use them
        last = self.last(entry)
        self._records[entry.name] = self._without_folders(last) | {"status": "failed"}
        log.failed(entry, listed, [*details.values()], kept=bool(last["files"]))

    def failed_names(self) -> list[str]:
        return [entry.name for entry in self.job.entries if self[entry]["status"] == "failed"]

    def keep_in_cache(self, *keys: str) -> None:
        self._kept.update(keys)

    def cache_keys(self) -> set[str]:
        """The keys of the cache entries that the next run may use."""
        return self._kept.union(*(record["cache"] for record in self._records.values()))

    def sections(self) -> dict[str, Any]:
        return {
            section: {entry.name: self[entry] for entry in self.job.entries if entry.kind == kind}
            for kind, section in manifest.SECTIONS.items()
        }

    def __getitem__(self, entry: Entry) -> Record:
        return self._records[entry.name]

    def _without_folders(self, record: Record) -> Record:
        """A record that 0.1.0 wrote has its inputs' whole paths."""
        return PublicNames(self.job.home, self.job.output, record.get("inputs", {}))(record)
