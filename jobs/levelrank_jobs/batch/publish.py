"""The last stage: a league's finished units become its tables, snapshots and report."""

from datetime import datetime
from pathlib import Path

import polars as pl

from levelrank.api.fit import merged_notes
from levelrank.api.team_info import with_team_info
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank_jobs.batch.cache import unpack
from levelrank_jobs.batch.compute import with_lines
from levelrank_jobs.batch.folder import REPORT, SNAPSHOTS, in_formats, write_together
from levelrank_jobs.batch.plan import Failure, Plan, Record, Setting, Unit
from levelrank_jobs.batch.snapshots import Snapshots, with_changes
from levelrank_jobs.site.ratings import ModelView, ratings_page


def publish(plan: Plan, setting: Setting) -> Record | list[Failure]:
    """Write the league's files, or say why its units failed and write nothing."""
    entry, folder = plan.entry, setting.output / plan.entry.folder
    options = Options.parse(entry.options)
    frames = unpack(setting.cache.require(plan.fingerprint))[1]
    league = Games(
        frames["lines"],
        frames["teams"].to_series(),
        plan.units[0].files,
        spellings=frames["spellings"],
    )
    if plan.failures:
        return plan.failures

    # Snapshots go first: a table must never be published that the next run cannot compare with.
    new_snapshots: dict[Path, bytes] = {}
    contents: dict[Path, bytes] = {}
    views, units, tables = [], [], {}
    for model in entry.models:
        view, fits = _gathered(model, plan.units, league, setting)
        snapshots = Snapshots(folder / SNAPSHOTS / model)
        taken, content = snapshots.current(view.table, setting.started)
        if content:
            new_snapshots[snapshots.path(taken)] = content
        since, earlier = snapshots.baseline(taken, entry.compare_to)
        view.table, info_notes = with_team_info(with_changes(view.table, earlier), league, options)
        view.notes += [*info_notes, *dict.fromkeys(snapshots.notes)]
        view.updated, view.since = taken, since
        contents |= in_formats(view.table, folder / model, entry.formats)
        views.append(view)
        units += fits
        tables[model] = {
            "snapshot": _named(snapshots, taken, folder),
            "compared_with": _named(snapshots, since, folder),
        }

    records = plan.notes + options.idle_notes(entry.models) + _said_once(views)
    notes = [note.for_command() for note in records]
    contents[folder / REPORT] = ratings_page(
        entry.name, views, notes, [*plan.inputs], options.confidence
    )
    hashes = write_together(new_snapshots | contents)
    files = {path.name: hashes[path] for path in contents}
    return {"files": files, "tables": tables, "units": units, "notes": notes}


def _gathered(
    model: str, units: list[Unit], league: Games, setting: Setting
) -> tuple[ModelView, list[Record]]:
    """One model's seasons from the cache, and the manifest's record of each."""
    tables, games, notes, summaries, records, trend = [], [], [], [], [], []
    for unit in (unit for unit in units if unit.options.model == model):
        about, frames = unpack(setting.cache.require(unit.key))
        if unit.kind == "precision":
            trend = about
            continue
        tables.append(frames["table"])
        places = league.rows[frames["games"]["line"] + unit.first_row]
        files = pl.Series("file", league.files).gather(places["file"])
        games.append(frames["games"].with_columns(files, places["line"]))
        notes.append(
            (
                unit.season,
                [with_lines(Note.from_json(note), unit, league) for note in about["notes"]],
            )
        )
        summaries.append(about["summary"])
        took = {"cached": unit.cached, "seconds": round(about["seconds"], 4)}
        records.append(about["summary"] | took)
    table = pl.concat(tables, rechunk=True)
    return ModelView(model, table, summaries, games, trend, merged_notes(notes)), records


def _said_once(views: list[ModelView]) -> list[Note]:
    """The models' notes, with the model's name on those that do not hold for all."""
    shared = set.intersection(*(set(view.notes) for view in views))
    said = (
        note if note in shared else note.about(view.model) for view in views for note in view.notes
    )
    return list(dict.fromkeys(said))


def _named(snapshots: Snapshots, taken: datetime | None, folder: Path) -> str | None:
    return snapshots.path(taken).relative_to(folder).as_posix() if taken else None
