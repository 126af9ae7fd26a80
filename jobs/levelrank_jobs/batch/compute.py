"""The second stage: one unit, from bytes to bytes, so that it can run on any machine.

A unit knows its games by their position in the season, not by file and line. Its result then
holds however the rows of other seasons move, and `with_lines` puts the real places in.
"""

import time
from dataclasses import asdict, replace

import polars as pl

from levelrank import __version__
from levelrank.api.season import fit_season
from levelrank.errors import InputError
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank_jobs.batch.cache import Cache, pack, unpack
from levelrank_jobs.batch.plan import Unit
from levelrank_jobs.site.evidence import plotted_games, precision_trend


def compute_in_cache(unit: Unit, cache: Cache) -> None:
    cache.put(unit.key, compute(unit, cache.require(unit.games_key)))


def compute(unit: Unit, packed_games: bytes) -> bytes:
    if unit.version != __version__:
        raise InputError(
            f"A worker has levelrank {__version__}, and the job runs under {unit.version}. "
            "Install the same version on every machine."
        )
    began = time.perf_counter()
    frames = unpack(packed_games)[1]
    rows = frames["rows"].with_columns(file=0, line=pl.int_range(pl.len()))
    games = Games(rows, frames["teams"].to_series(), unit.files)
    if unit.kind == "precision":
        return pack(precision_trend(unit.season, games, unit.options))
    try:
        fit = fit_season(unit.season, games, unit.options)
    except InputError:
        # An error is never cached, so it can name the real lines.
        fit_season(unit.season, replace(games, rows=frames["rows"]), unit.options)
        raise
    plotted = plotted_games(fit.estimate, unit.options)
    about = {
        "summary": fit.summary,
        "notes": [*map(asdict, fit.notes)],
        "seconds": time.perf_counter() - began,
    }
    return pack(about, table=fit.table, games=plotted)


def with_lines(note: Note, unit: Unit, league: Games) -> Note:
    """A unit's note, with files and lines for its positions."""
    if not note.places:
        return note
    rows = league.rows[[unit.first_row + place.line for place in note.places]]
    return replace(note, places=league.places(rows))
