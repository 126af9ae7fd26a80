"""A league's page, report.html, and the pieces of data that it loads."""

import math
from collections.abc import Sequence
from typing import Any

import polars as pl
from markupsafe import Markup

from levelrank_jobs.site import outlook, wording
from levelrank_jobs.site.file_names import REPORT
from levelrank_jobs.site.packing import Pieces, packed
from levelrank_jobs.site.page import render
from levelrank_jobs.site.results import LeagueResults, ModelResults
from levelrank_jobs.site.seasons import (
    SeasonPieces,
    add_careers,
    extra_columns,
    with_career_numbers,
)
from levelrank_jobs.site.templating import time_in_words

WHOLE_UP_TO = 1_500_000  # characters of data; a league with no more is published as one file
MOST_CLASS_COLUMNS = 6
WITHOUT_SCRIPT = ("rank", "team", "rating", "low", "high", "wins", "losses", "ties")


def league_files(results: LeagueResults) -> dict[str, bytes]:
    """The files of a league's folder, by their paths in it. The page is last, and goes in last."""
    pieces = Pieces()
    data = _data(results, pieces)
    inside = list(pieces.texts)
    if sum(map(len, pieces.texts.values())) > WHOLE_UP_TO:
        inside = [data["models"][0]["seasons"][-1]["ratings"]]
    files = dict(pieces.as_script(name) for name in pieces.texts if name not in inside)
    return files | {REPORT: _page(results, data, pieces, inside, in_site=True)}


def league_page(results: LeagueResults, flags: Sequence[pl.DataFrame] = ()) -> bytes:
    """The page as one file. `flags` adds those of seasons that it does not hold."""
    pieces = Pieces()
    data = _data(results, pieces, flags)
    return _page(results, data, pieces, list(pieces.texts), in_site=False)


def _page(
    results: LeagueResults, data: Any, pieces: Pieces, inside: list[str], in_site: bool
) -> bytes:
    latest = results.models[0].season_tables()[-1].select(WITHOUT_SCRIPT)
    held = {name: Markup(pieces.texts[name]) for name in inside}
    return render("league", results.name, data, latest, pieces=held, in_site=in_site)


def _data(
    results: LeagueResults, pieces: Pieces, more_flags: Sequence[pl.DataFrame] = ()
) -> dict[str, Any]:
    first = results.models[0]
    unit = results.unit or wording.unit_of(first.evidence[-1].about)
    return {
        "name": results.name,
        "unit": unit,
        "confidence": results.options.confidence,
        "updated": results.updated and time_in_words(results.updated),
        "models": [_model(model, results, unit, pieces) for model in results.models],
        "classes": _classes(first.table),
        "flags": _flags(results.models, more_flags, pieces),
        "notes": wording.notes_for_readers(results.notes),
        "operatorNotes": [note.for_command() for note in results.notes],
        **outlook.add_outlook(results, pieces),
    }


def _model(
    model: ModelResults, results: LeagueResults, unit: str, pieces: Pieces
) -> dict[str, Any]:
    tables, extras = model.season_tables(), extra_columns(model.table)
    careers = None
    if len(tables) > 1:
        tables = with_career_numbers(tables)
        careers = add_careers(pieces, tables)
    digits = {extra["name"]: extra["digits"] for extra in extras}
    seasons = []
    for table, summary, evidence in zip(tables, model.summaries, model.evidence, strict=True):
        history = model.history if summary is model.summaries[-1] else None
        season = SeasonPieces(pieces, table, evidence, history).add(digits)
        if "pairs" in season and not season["pairs"]["isExact"]:
            season["pairs"]["accuracy"] = wording.accuracy_in_words(season["pairs"])
        in_words = {
            "meaning": wording.meaning(evidence.about, summary, results.options, unit),
            "facts": wording.facts(summary, season["inPoints"], unit),
            "summary": {name: value for name, value in summary.items() if _is_plain(value)},
        }
        seasons.append({"season": summary["season"], "games": summary["games"]} | season | in_words)
    label, method = wording.model_words(model.model)
    return {
        "name": model.model,
        "label": label,
        "method": method,
        "settings": wording.settings_in_words(results.options, model.model, unit),
        "since": model.since and time_in_words(model.since),
        "extras": extras,
        "careers": careers,
        "seasons": seasons,
    }


def _is_plain(value: object) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)


def _classes(table: pl.DataFrame) -> list[dict[str, str]]:
    """The columns of the team info that sort teams into classes, such as conferences."""
    teams, classes = table["team"].n_unique(), []
    for extra in extra_columns(table):
        column = table[extra["name"]]
        values = column.drop_nulls().n_unique()
        is_label = extra["kind"] == "text" or (column.dtype.is_integer() and values <= 12)
        if is_label and 1 < values <= teams / 2 and not column.name.startswith("rank_"):
            classes.append({"name": extra["name"], "label": extra["label"]})
    return classes[:MOST_CLASS_COLUMNS]


def _flags(
    models: list[ModelResults], more: Sequence[pl.DataFrame], pieces: Pieces
) -> dict[str, Any]:
    """Every game that any model flags in any season, once, the latest first."""
    found = [
        evidence.frames["flags"].with_columns(season=pl.lit(summary["season"]))
        for model in models
        for summary, evidence in zip(model.summaries, model.evidence, strict=True)
    ]
    flags = (
        pl.concat([*found, *more], how="diagonal_relaxed")
        .unique(["file", "line", "home", "away"], keep="first", maintain_order=True)
        .sort("season", "date", "line", descending=True, nulls_last=True, maintain_order=True)
    )
    is_checked = models[0].evidence[-1].about["is_checked"]
    return {
        "piece": pieces.add(rows=packed(flags, {"expected": 1})),
        "count": len(flags),
        "remark": wording.flags_in_words(len(flags), is_checked),
    }
