"""The lines that a run writes: few enough to read in a mail from cron."""

from collections.abc import Iterable

from levelrank.errors import counted, examples
from levelrank.notes import Note
from levelrank.runtime.feedback import tell
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.plan import Record, Unit

MOST_LINES = 12


def say(lines: Iterable[str]) -> None:
    tell(Note("log", line) for line in lines)


def fitting(units: list[Unit], on_cluster: bool) -> None:
    if fits := sum(len(unit.seasons) for unit in units if unit.kind == "fit"):
        say([f"Fitting {counted(fits, 'unit')}{' on the cluster' if on_cluster else ''}."])


def unchanged(entry: Entry) -> None:
    say([f"{entry.name}: unchanged."])


def published(entry: Entry, record: Record, dropped: list[str]) -> None:
    units = record.get("units", [])
    fitted = sum(not unit["cached"] for unit in units)
    work = f"; fitted {fitted:,} of {counted(len(units), 'unit')}" if units else ""
    say([f"{entry.name}: published{work}."])
    _details(record["notes"], "note")
    if dropped:
        say([f"  No longer updated, and left in place: {examples(dropped)}."])


def failed(entry: Entry, failures: list[Record], details: list[str], kept: bool) -> None:
    say([f"{entry.name}: FAILED; {'its last good files stand' if kept else 'nothing published'}."])
    lines = (f"{_described(each)} {detail}" for each, detail in zip(failures, details, strict=True))
    _details([line.rstrip() for line in lines], "failure")


def _described(failure: Record) -> str:
    season = "" if failure["season"] is None else f"Season {failure['season']}: "
    model = f"{failure['model']}: " if failure["model"] else ""
    return f"{model}{season}{failure['error'].removeprefix(season)}"


def _details(lines: list[str], noun: str) -> None:
    """The first lines are about the input, and the last about the latest season."""
    if (extra := len(lines) - MOST_LINES) > 1:
        gap = f"... {counted(extra, f'more {noun}')} in manifest.json ..."
        lines = [*lines[: MOST_LINES // 2], gap, *lines[-MOST_LINES // 2 :]]
    say(f"  {line}" for line in lines)
