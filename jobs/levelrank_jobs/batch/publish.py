"""The last stage: a league's finished units become its tables, snapshots and pages."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from levelrank.api.fit import merged_notes
from levelrank.api.publishing.evidence import Evidence
from levelrank.api.publishing.units import Directory
from levelrank.api.team_info import with_team_info
from levelrank.notes import Note
from levelrank.options import Options
from levelrank_jobs.batch.cache import Cache, unpack
from levelrank_jobs.batch.folder import in_formats, sweep_pieces, write_together
from levelrank_jobs.batch.outlook import cached_outlook
from levelrank_jobs.batch.plan import Plan, Record, Setting, Unit
from levelrank_jobs.batch.tally import tally_file
from levelrank_jobs.batch.tracking import Track, tracked
from levelrank_jobs.site.file_names import PIECES
from levelrank_jobs.site.front import league_card
from levelrank_jobs.site.league import league_files
from levelrank_jobs.site.results import LeagueResults, ModelResults


class _Season(NamedTuple):
    """One model's results for one season, from the cache."""

    table: pl.DataFrame
    summary: dict[str, Any]
    notes: list[Note]
    evidence: Evidence
    work: Record  # how long the fit took, and whether this run did it


class _Model(NamedTuple):
    results: ModelResults
    track: Track
    notes: list[Note]
    units: list[Record]


def publish(plan: Plan, setting: Setting) -> Record:
    """Write the league's files, all or none."""
    entry, folder = plan.entry, setting.output / plan.entry.folder
    options = Options.parse(entry.options)
    league = Directory.restored(*unpack(setting.cache.require(plan.key("directory"))))
    models = {name: _model(name, league, options, plan, setting) for name in plan.models}
    notes = plan.public(plan.notes + options.idle_notes([*models]) + _said_once(models))
    outlook, more_notes = cached_outlook(plan.outlook_key, setting.cache, notes)
    notes += more_notes
    results = LeagueResults(
        name=entry.name,
        options=options,
        models=[model.results for model in models.values()],
        notes=notes,
        updated=max(model.track.updated for model in models.values()),
        unit=entry.unit,
        standings=outlook.get("standings"),
        coming=outlook.get("predictions"),
        projection=outlook.get("projection"),
    )

    # What the next run compares with goes first, and the page that readers open goes last.
    kept = tally_file(setting.cache.require(plan.key("tally")), entry, setting.output)
    contents: dict[Path, bytes] = {}
    for name, model in models.items():
        kept |= model.track.new_snapshot
        contents |= in_formats(model.results.table, folder / name, entry.formats)
    for name, table in outlook.items():
        contents |= in_formats(table, folder / name, entry.formats)
    contents |= {folder / name: content for name, content in league_files(results).items()}
    card = league_card(results)
    hashes = write_together(kept | contents)

    pieces = {path.name: hashes[path] for path in contents if path.parent == folder / PIECES}
    sweep_pieces(folder, keep={*pieces, *plan.last.get("pieces", {})})
    return {
        "files": {path.name: hashes[path] for path in contents if path.parent == folder},
        "pieces": pieces,
        "card": card,
        "tables": {name: model.track.record for name, model in models.items()},
        "units": [unit for model in models.values() for unit in model.units],
        "notes": [note.for_command() for note in notes],
    }


def _model(name: str, league: Directory, options: Options, plan: Plan, setting: Setting) -> _Model:
    seasons: list[_Season] = []
    history = None
    for unit in plan.units:
        if unit.options.model == name and unit.kind == "fit":
            seasons += _seasons(unit, league, setting.cache)
        elif unit.options.model == name:
            history = unpack(setting.cache.require(unit.key))[1]["history"]
    table = pl.concat((season.table for season in seasons), how="diagonal", rechunk=True)
    track = tracked(table, seasons[-1].summary, league, plan, setting)
    table, info_notes = with_team_info(track.table, league.games, options)
    summaries, evidence = [s.summary for s in seasons], [s.evidence for s in seasons]
    notes = merged_notes((season.summary["season"], season.notes) for season in seasons)
    return _Model(
        ModelResults(name, table, summaries, evidence, history, track.since),
        track,
        [*notes, *info_notes, *track.notes],
        [season.summary | season.work for season in seasons],
    )


def _seasons(unit: Unit, league: Directory, cache: Cache) -> Iterator[_Season]:
    about, frames = unpack(cache.require(unit.key))
    work = {"cached": unit.cached, "seconds": round(about["seconds"] / len(unit.seasons), 4)}
    for number, season in enumerate(about["seasons"]):
        start = f"{number}/"
        own = {name.removeprefix(start): frames[name] for name in frames if name.startswith(start)}
        own["flags"] = league.with_line_columns(own["flags"], unit.first_row)
        notes = [league.with_lines(Note.from_json(n), unit.first_row) for n in season["notes"]]
        table = own.pop("table")
        yield _Season(table, season["summary"], notes, Evidence(season["evidence"], own), work)


def _said_once(models: dict[str, _Model]) -> list[Note]:
    """The models' notes, with the model's name on those that do not hold for all."""
    shared = set.intersection(*(set(model.notes) for model in models.values()))
    said = (
        note if note in shared else note.about(name)
        for name, model in models.items()
        for note in model.notes
    )
    return list(dict.fromkeys(said))
