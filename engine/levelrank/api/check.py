"""A report on a file of games: what was read, what was left out, and what looks wrong."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from levelrank.api.documenting import takes
from levelrank.api.keywords import CheckKeywords
from levelrank.api.summary_table import SummaryTable
from levelrank.errors import InputError, LevelrankError, counted, examples
from levelrank.games.cleaning.misspellings import likely_misspellings
from levelrank.games.read import read_any_games
from levelrank.games.seasons import split_seasons
from levelrank.games.table import Games
from levelrank.inference.residuals import residual_table
from levelrank.inference.suspicions import swapped_sides_notes
from levelrank.models import fit_model
from levelrank.models.league import League
from levelrank.notes import texts
from levelrank.options import Options
from levelrank.options.functions import CHECK
from levelrank.options.kinds import TableSource
from levelrank.registry import MODELS
from levelrank.runtime.threads import one_thread
from levelrank.spelling import for_caller

FINDINGS = pl.Schema(
    {
        "kind": pl.String,
        "season": pl.String,
        "file": pl.String,
        "line": pl.Int64,
        "team": pl.String,
        "detail": pl.String,
    }
)
Finding = dict[str, Any]


@takes(CHECK)
def check(games: TableSource, **options: Unpack[CheckKeywords]) -> SummaryTable:
    """Report what was read, left out or suspicious. It goes on past bad rows.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.

    Returns
    -------
    SummaryTable
        A row for each finding. `kind` is read, note, problem, bad row, skipped, group, misspelling
        or blunder. `summary["files"]` lists what was read.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> levelrank.check(games)["kind"].to_list()
    ['read', 'group']
    """
    parsed = replace(CHECK.shared(options), skip_bad_rows=True, no_se=False)
    table = read_any_games(games, parsed)
    read, *notes = texts(table.notes) or ["Read a table of games."]
    findings: list[Finding] = [{"kind": "read", "detail": read}]
    findings += [{"kind": "note", "detail": note} for note in notes]
    findings += _skipped(table)
    findings += _guarded(_misspellings(table))
    findings += _guarded(_seasons(table, parsed))
    return SummaryTable.of(pl.DataFrame(findings, FINDINGS), {"files": list(table.files)})


def _guarded(findings: Iterator[Finding]) -> Iterator[Finding]:
    """What would stop another command is one more finding here."""
    try:
        yield from findings
    except LevelrankError as error:
        yield {"kind": "problem", "detail": for_caller(error.message)}


def _skipped(games: Games) -> list[Finding]:
    """The rows left out, but for second copies of a game: the notes' count of those is enough."""
    lost = games.skipped.filter(~pl.col("kind").is_in(["other side", "overlap"]))
    kind = pl.when(kind="bad").then(pl.lit("bad row")).otherwise(pl.lit("skipped"))
    return lost.select(kind.alias("kind"), "file", "line", detail="reason").to_dicts()


def _misspellings(games: Games) -> Iterator[Finding]:
    slips = likely_misspellings(games)
    first_rows = (
        games.rows.unpivot(["home", "away"], index=["file", "line"])
        .filter(pl.col("value").is_in([slip.rare for slip in slips]))
        .sort("file", "line")
        .unique("value", keep="first")
    )
    places = {team: (file, line) for file, line, _, team in first_rows.iter_rows()}
    for slip in slips:
        (file, line), rare = places[slip.rare], games.teams[slip.rare]
        detail = (
            f'"{rare}" ({counted(slip.rare_games, "game")}) may be "{games.teams[slip.common]}" '
            f"({counted(slip.common_games, 'game')}). If so, correct it or use --aliases."
        )
        where = {"file": games.files[file], "line": line, "team": rare}
        yield {"kind": "misspelling", **where, "detail": for_caller(detail)}


def _seasons(games: Games, options: Options) -> Iterator[Finding]:
    try:
        seasons = split_seasons(games, options)
    except InputError as error:
        yield {"kind": "problem", "detail": for_caller(error.message)}
        seasons, options = {None: games}, Options(solver=options.solver)
    for season, part in seasons.items():
        with one_thread():
            for finding in _guarded(_network(part, options)):
                yield finding | {"season": None if season is None else str(season)}


def _network(games: Games, options: Options) -> Iterator[Finding]:
    league = League.of(games, options)
    teams = league.teams.to_frame("team").with_columns(group=league.group)
    groups = teams.group_by("group").agg(pl.len(), pl.col("team").head(6)).sort("group")
    played = np.bincount(league.group[league.home]).tolist()
    for group, size, names in groups.iter_rows():
        detail = f"{counted(size, 'team')} and {counted(played[group], 'game')}"
        yield {"kind": "group", "detail": f"Group {group + 1} has {detail} ({examples(names)})."}
    if games.rows["result"].has_nulls():
        raise InputError("No game has a score or a result, so there is nothing to rate yet.")
    if games.rows["home_score"].has_nulls() and MODELS[options.model].needs_scores:
        options = replace(options, model="bradley-terry")
    estimate = fit_model(league, options)
    for note in swapped_sides_notes(estimate):
        yield {"kind": "note", "detail": str(note)}
    table = residual_table(estimate, options.confidence)
    scores = games.rows.select("home_score", "away_score", file_number="file")
    for game in table.hstack(scores).filter("flagged").iter_rows(named=True):
        where = {"file": games.files[game["file_number"]], "line": game["line"]}
        yield {"kind": "blunder", **where, "detail": _blunder(game)}


def _blunder(game: dict[str, Any]) -> str:
    if "result" in game:
        home, away = game["home"], game["away"]
        winner, loser = (home, away) if game["result"] else (away, home)
        return f"{winner} beat {loser}, which the other games make very unlikely. Check the sides."
    score = f"{game['home']} {game['home_score']:g}, {game['away']} {game['away_score']:g}"
    if abs(game.get("studentized_total") or 0) > abs(game["studentized"] or 0):
        total = f"a total of {game['total']:g}"
        return f"{score}: the other games make {total} very unlikely. Check the score."
    # Without this game, the residual would be larger by one over its redundancy.
    implied = game["margin"] - game["residual"] / game["redundancy"]
    return (
        f"{score}: the other games imply a margin near {implied:+.0f}, not {game['margin']:+g}. "
        "Check the score."
    )
