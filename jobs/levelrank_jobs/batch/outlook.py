"""A league's standings, predictions and projection, as one more cached result.

They follow from all its inputs, side files included, so they are made on the job's own machine.
"""

from dataclasses import asdict
from typing import Any

import polars as pl

from levelrank.api.publishing.inputs import recorded_reads, source_digests
from levelrank.api.publishing.outlook import Outlook
from levelrank.api.summary_table import SummaryTable
from levelrank.errors import LevelrankError
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.season import ProjectOptions, StandingsOptions
from levelrank_jobs.batch.cache import Cache, key_of, pack, unpack
from levelrank_jobs.batch.inputs import sources
from levelrank_jobs.batch.plan import Plan, Setting, first_by_season
from levelrank_jobs.notes import collected_notes

# The rating tables have said these already, or they speak of options that are meant for those.
NOT_WORTH_TELLING = ("read", "latest season", "idle option", "few games")


def outlook(plan: Plan, setting: Setting) -> tuple[str, dict[str, str]]:
    """See that the tables are in the cache. Give their key, and the hashes of their inputs."""
    entry = plan.entry

    def key_for(inputs: dict[str, str]) -> str:
        asked = entry.shown_source, entry.options, plan.models, entry.outlook
        return key_of(setting.program, asked, sorted(inputs.items()))

    if setting.cache.get(key := key_for(plan.inputs)) is not None:
        return key, plan.inputs
    tables, notes = {}, []
    with recorded_reads() as read:
        season = Outlook(sources(entry), Options.parse(entry.options | {"jobs": 1}))
        for name, given in entry.outlook.items():
            with collected_notes(quietly=True) as told:
                tables[name] = _table(season, name, given, plan.models)
            known = season.schedule.played.notes
            notes += [(name, n) for n in told if n not in known and n.kind not in NOT_WORTH_TELLING]
    about = {
        "summaries": {name: table.summary | {"notes": []} for name, table in tables.items()},
        "notes": [(name, asdict(plan.public(note))) for name, note in notes],
    }
    # Not every table reads every side file.
    side_files = source_digests(entry.side_files) if entry.side_files else {}
    setting.cache.put(key := key_for(side_files | read), pack(about, dict(tables)))
    return key, read


def cached_outlook(
    key: str | None, cache: Cache, told: list[Note]
) -> tuple[dict[str, pl.DataFrame], list[Note]]:
    """The tables by name, and those of their notes that have not been `told` already."""
    if key is None:
        return {}, []
    about, frames = unpack(cache.require(key))
    notes, findings = [], {note.finding for note in told}
    for name, stored in about["notes"]:
        if (note := Note.from_json(stored)).finding not in findings:
            notes.append(note.about(name.title()))
            findings.add(note.finding)
    return {name: SummaryTable.of(frames[name], about["summaries"][name]) for name in frames}, notes


def _table(season: Outlook, name: str, given: dict[str, Any], models: list[str]) -> SummaryTable:
    """Forecasts come from the league's first model, and standings rest on one season alone."""
    try:
        if name == "standings":
            return season.standings(first_by_season(models), StandingsOptions.parse(given))
        rules = ProjectOptions.parse(given)
        if name == "predictions":
            return season.predictions(rules.model or models[0], rules.fixtures)
        return season.projection(rules.model or models[0], rules)
    except LevelrankError as error:
        raise type(error)(f"No {name}: {error.message}") from None
