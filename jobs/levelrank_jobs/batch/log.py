"""The lines that a run writes: few enough to read in a mail from cron."""

from collections.abc import Iterable

from levelrank.errors import counted, examples
from levelrank.runtime.feedback import logger
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.plan import Record, Unit

MOST_LINES = 12


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        logger.warning("%s", line)


def fitting(units: list[Unit], scheduler: str | None) -> None:
    if fits := sum(unit.kind == "fit" for unit in units):
        _say([f"Fitting {counted(fits, 'unit')}{f' on {scheduler}' if scheduler else ''}."])


def finished(entry: Entry, record: Record, dropped: list[str]) -> None:
    if record["status"] == "unchanged":
        _say([f"{entry.name}: unchanged."])
        return
    units = record.get("units", [])
    fitted = sum(not unit["cached"] for unit in units)
    work = f"; fitted {fitted:,} of {counted(len(units), 'unit')}" if units else ""
    _say([f"{entry.name}: published{work}."])
    _details(record["notes"], "note", "the report")
    if dropped:
        _say([f"  No longer updated, and left in place: {examples(dropped)}."])


def failed(entry: Entry, failures: list[Record], kept: bool) -> None:
    _say([f"{entry.name}: FAILED; {'its last good files stand' if kept else 'nothing published'}."])
    _details([_described(failure) for failure in failures], "failure", "manifest.json")


def _described(failure: Record) -> str:
    season = "" if failure["season"] is None else f"Season {failure['season']}: "
    model = f"{failure['model']}: " if failure["model"] else ""
    return f"{model}{season}{failure['error'].removeprefix(season)}"


def _details(lines: list[str], noun: str, where: str) -> None:
    """The first lines are about the input, and the last about the latest season."""
    if (extra := len(lines) - MOST_LINES) > 1:
        gap = f"... {counted(extra, f'more {noun}')} in {where} ..."
        lines = [*lines[: MOST_LINES // 2], gap, *lines[-MOST_LINES // 2 :]]
    _say(f"  {line}" for line in lines)
