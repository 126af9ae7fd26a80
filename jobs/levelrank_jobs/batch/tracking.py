"""A rating table against its past: its snapshot, and its change columns."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from levelrank.api.publishing.units import Directory, anchored_teams
from levelrank.errors import InputError
from levelrank.notes import Note
from levelrank.options import Options, Scope
from levelrank.registry import options_not_taken
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.changes import with_changes
from levelrank_jobs.batch.folder import SNAPSHOTS
from levelrank_jobs.batch.plan import Plan, Record, Setting
from levelrank_jobs.batch.snapshots import Snapshot, Snapshots

# Any option but these may shift the ratings or the ranks, so changes do not count across it.
KEEP_THE_SCALE = {
    *(each.name for each in Options.within(Scope.PRECISION | Scope.SOLVING | Scope.RUNNING)),
    *("model", "season", "until", "confidence", "rank_range", "team_info", "rank_within"),
    *("aliases", "skip_bad_rows", "no_header", "time_zone"),
}
OTHER_OPTIONS = Note(
    "no baseline",
    "The earlier table was made with other settings, so the change columns are empty.",
)


class Track(NamedTuple):
    table: pl.DataFrame  # with its change columns
    updated: datetime
    since: datetime | None  # what they count from
    new_snapshot: dict[Path, bytes]  # empty if the last one holds this table
    record: Record  # for the manifest
    notes: list[Note]


def tracked(
    table: pl.DataFrame, summary: Record, league: Directory, plan: Plan, setting: Setting
) -> Track:
    model, folder = summary["model"], setting.output / plan.entry.folder
    snapshots = Snapshots(folder / SNAPSHOTS / model, setting.started)
    scale = scale_key(plan.entry.options, model)
    if summary.get("uses_margins") is False:  # the games can turn points into log odds
        scale = key_of(scale, "wins")
    unmarked = _unmarked_scale(plan.last, model) or scale
    current = snapshots.current(table, scale, setting.replayed)
    baseline = snapshots.baseline(current, plan.entry.compare_to)
    notes, earlier = snapshots.notes, None
    if baseline and (baseline.scale or unmarked) != (current.scale or unmarked):
        notes, baseline = [*notes, OTHER_OPTIONS], None
    if baseline:
        earlier = baseline.table.with_columns(league.current_names(baseline.table["team"]))

    def named(snapshot: Snapshot | None) -> str | None:
        return snapshots.path(snapshot.taken).relative_to(folder).as_posix() if snapshot else None

    anchors = anchored_teams(league.games, Options.parse(plan.entry.options))
    return Track(
        with_changes(table, earlier, anchors),
        current.taken,
        baseline.taken if baseline else None,
        {snapshots.path(current.taken): current.content} if current.content else {},
        {"snapshot": named(current), "compared_with": named(baseline), "first_scale": unmarked},
        notes,
    )


def scale_key(written: dict[str, Any], model: str) -> str:
    """Equal for two sets of options under which a model's ratings and ranks can be compared."""
    declared = {each.name for each in fields(Options)}
    known = declared - KEEP_THE_SCALE - set(options_not_taken(model))
    options = Options.parse({name: written[name] for name in written if name in declared})
    shaping = {name: getattr(options, name) for name in options.changed() if name in known}
    # Of a file, only the name counts.
    return key_of(sorted((name, getattr(value, "name", value)) for name, value in shaping.items()))


def _unmarked_scale(last: Record, model: str) -> str | None:
    """The snapshots of 0.1.0 do not say their options, but the manifest beside them did."""
    table = last.get("tables", {}).get(model)
    if table is None:
        return None
    try:
        return str(table.get("first_scale") or scale_key(last.get("options", {}), model))
    except InputError:
        return "unknown"
