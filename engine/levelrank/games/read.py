"""Files and frames become one validated Games table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, cast

import numpy as np
import polars as pl

from levelrank.errors import counted, examples
from levelrank.games.cleaning.duplicates import count_once
from levelrank.games.cleaning.mirrors import with_mirrored_teams_merged
from levelrank.games.cleaning.names import identify, shared_id_notes
from levelrank.games.cleaning.nominal_scores import without_nominal_scores
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.cleaning.stray_dates import stray_date_notes
from levelrank.games.columns.hints import NoResultsError
from levelrank.games.columns.listing import WORKING_COLUMNS
from levelrank.games.formats.sheet import Sheet
from levelrank.games.gather import gather, open_all
from levelrank.games.side_tables.classes import with_classes, with_outsiders
from levelrank.games.side_tables.divisions import (
    with_divisions,
    with_opponents_divisions,
    with_tidy_conferences,
)
from levelrank.games.side_tables.team_lists import pool_outsiders, read_aliases
from levelrank.games.table import (
    CONFERENCES,
    REGULATION,
    DateDoubt,
    Games,
    appearances,
    other_columns,
    renumbered,
)
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS


class NoGamesError(NoResultsError):
    """The table is sound, but no game in it has been played."""


@dataclass(frozen=True)
class Schedule:
    """A league's games, played and to come, on one list of teams."""

    played: Games  # to be rated; there may be none yet
    # All that were not called off, with their real scores. A game to come has a null result, and
    # a forfeit has true in the column "forfeit" and its winner in the result.
    listed: Games


def read_games(
    source: Any, options: Options, schedule: bool = False, benchmark: str | None = None
) -> Games:
    """Read a path, a glob, "-" for standard input, a database, a frame, or a list of those.

    With `schedule`, games need no scores, and unplayed ones are kept with a null result.
    A team whose games were all forfeited then stays among the teams.
    """
    if isinstance(source, Games):
        return source
    return _to_rate(_read(open_all(source, options), options, schedule, benchmark), options)


def read_schedule(source: Any, options: Options) -> Schedule:
    """Read the games to rate together with the forfeits and the games to come."""
    if isinstance(source, Games):
        return Schedule(source, replace(source, rows=source.rows.with_columns(forfeit=False)))
    listed = _read(open_all(source, options), options, schedule=True)
    played = _to_rate(listed, options)
    return Schedule(played.keep(pl.col("result").is_not_null()), listed)


def read_any_games(source: Any, options: Options) -> Games:
    """For a check: the played games, or failing that a schedule, however many rows are bad."""
    if isinstance(source, Games):
        return source
    opened = list(open_all(source, options))
    try:
        return _to_rate(_read(opened, options, False, past_bad_rows=True), options)
    except NoResultsError as error:
        games = _to_rate(_read(opened, options, True, past_bad_rows=True), options)
        return games.noting(Note("schedule", error.message))


def _read(
    sheets: Iterable[Sheet],
    options: Options,
    schedule: bool,
    benchmark: str | None = None,
    past_bad_rows: bool = False,
) -> Games:
    gathered = gather(sheets, options, schedule, benchmark)
    omissions, notes = gathered.omissions, gathered.notes
    manner, doubt = gathered.manner, gathered.date_doubt
    if len(omissions.files) > 1:
        notes += shared_id_notes(gathered.spellings)
    games = _with_teams(gathered.rows, gathered.spellings, options, omissions)
    del gathered
    rows = without_nominal_scores(with_opponents_divisions(games.rows), omissions, options.until)
    rows = count_once(rows, omissions, notes, doubt)
    if not (past_bad_rows and len(rows)):
        omissions.refuse_bad_rows(options.skip_bad_rows, can_skip=not rows.is_empty())
    games = replace(games, rows=rows).noting(*notes)
    if options.pool_outside is not None and len(rows):
        games = pool_outsiders(games, options.pool_outside, omissions)
    if games.rows.is_empty():
        empty = (
            "The query gives no rows."
            if options.query
            else "Add a row for each game below the header."
        )
        why = omissions.account() or empty
        raise NoGamesError(f"{examples(games.files)}: there are no games to rate. {why}")
    if doubt:
        games = _with_doubtful_dates(games, doubt)
    if omissions.parts:
        games = _without_idle_teams(games)
    if schedule:
        omissions.add(games.rows.filter("forfeit"), "forfeit", "a forfeit")
        if len(to_come := games.rows.filter(pl.col("result").is_null())):
            finding = f"No result yet for {counted(len(to_come), 'game')}."
            games = games.noting(Note("to come", finding, len(to_come), games.places(to_come)))
    read = f"Read {counted(len(games.rows), 'game')} of {counted(len(games.teams), 'team')}"
    games = replace(
        games,
        rows=pl.DataFrame(other_columns(games.rows, WORKING_COLUMNS)),
        notes=(
            Note("read", f"{read} from {manner}.", len(games.rows)),
            *omissions.notes(),
            *games.notes,
        ),
        skipped=omissions.record(),
    )
    games = with_divisions(with_tidy_conferences(games), options)
    return with_classes(with_outsiders(games, options), options)


def _to_rate(games: Games, options: Options) -> Games:
    """The games as the models are to see them."""
    if "forfeit" in games.rows.columns:
        rows = games.rows.filter(~pl.col("forfeit")).drop("forfeit", *CONFERENCES, strict=False)
        games = replace(games, rows=rows)
    if len(negative := _with_negative_scores(games.rows)):
        told = f"Kept {counted(len(negative), 'game')} with a negative score."
        games = games.noting(Note("negative score", told, len(negative), games.places(negative)))
    if MODELS[options.model].spans_seasons or options.half_life:
        games = games.noting(*stray_date_notes(games))
    return _with_overtime_as_ties(games) if options.overtime_as_tie else games


def _with_overtime_as_ties(games: Games) -> Games:
    """Both sides get the loser's score."""
    if "overtime" not in games.rows.columns:
        advice = "If a column marks them, name it with --column overtime=NAME."
        return games.noting(Note("overtime", "No game is marked as overtime.", advice=advice))
    tied = (pl.col("overtime") != REGULATION) & pl.col("result").is_not_null()
    lower = pl.min_horizontal("home_score", "away_score")
    level = {"home_score": lower, "away_score": lower, "result": pl.lit(0.5)}
    rows = games.rows.with_columns(
        pl.when(tied).then(value).otherwise(name).alias(name) for name, value in level.items()
    )
    count = len(rows.filter(tied))
    finding = f"Rated {counted(count, 'game')} that went to overtime or a shoot-out as tied."
    return replace(games, rows=rows).noting(Note("overtime", finding, count))


def _with_teams(
    rows: pl.DataFrame, spellings: pl.DataFrame, options: Options, omissions: Omissions
) -> Games:
    home, away = rows["home"].to_numpy(), rows["away"].to_numpy()
    uses = appearances(home, away, len(spellings))
    used = uses > 0
    spellings = spellings.hstack([pl.Series("count", uses)])
    aliases = None if options.aliases is None else read_aliases(options.aliases)
    roster = identify(spellings if used.all() else spellings.filter(used), aliases)
    numbers = np.zeros(len(used), dtype=np.int32)
    numbers[used] = roster.numbers
    rows = omissions.drop_self_play(renumbered(rows, numbers), roster.teams)
    games = Games(rows, roster.teams, tuple(omissions.files), spellings=roster.spellings)
    if "listed_home" not in rows.columns:
        return games
    has_id = np.zeros(len(roster.teams), dtype=bool)
    if "id" in spellings.columns:
        has_id[numbers[used & (spellings["id"].fill_null("") != "").to_numpy()]] = True
    return with_mirrored_teams_merged(games, has_id)


def _without_idle_teams(games: Games) -> Games:
    home, away = games.rows["home"].to_numpy(), games.rows["away"].to_numpy()
    playing = appearances(home, away, len(games.teams)) > 0
    if playing.all():
        return games
    numbers = np.cumsum(playing, dtype=np.int32) - 1
    rows = renumbered(games.rows, numbers)
    return replace(games, rows=rows, teams=games.teams.filter(playing))


def _with_negative_scores(rows: pl.DataFrame) -> pl.DataFrame:
    """Some sports have them, but more often they are slips, or stand for a missing score."""
    negative = (rows["home_score"] < 0) | (rows["away_score"] < 0)
    return rows.filter(negative) if negative.any() else rows.clear()


def _with_doubtful_dates(games: Games, doubt: str) -> Games:
    """An ambiguous date is no date, but the span of the games is known under either reading."""
    rows, spans = games.rows, []
    if "rival_date" in rows.columns:
        for days in (rows["date"], rows["rival_date"].fill_null(rows["date"])):
            if days.null_count() < len(days):
                spans.append(cast("tuple[date, date]", (days.min(), days.max())))
        rows = rows.with_columns(date=pl.when(pl.col("rival_date").is_null()).then("date"))
    notes = (*games.notes, Note("dates unused", "Dates were not used.", advice=doubt))
    return replace(games, rows=rows, notes=notes, date_doubt=DateDoubt(doubt, tuple(spans)))
