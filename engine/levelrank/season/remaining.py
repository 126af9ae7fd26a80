"""A list of fixtures as the rest of a season."""

from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from levelrank.errors import counted
from levelrank.games.seasons import Season
from levelrank.notes import Note
from levelrank.season.so_far import SeasonSoFar, in_playing_order

# Between seasons, soccer rests for about 80 days, basketball for 120 and football for 200.
SHORTEST_BREAK, SURE_BREAK = timedelta(days=60), timedelta(days=150)
WHOLE_SEASON_SHARE = 0.8  # of the games played


def with_fixtures(
    so_far: SeasonSoFar, fixtures: pl.DataFrame, season_ends: date | None
) -> SeasonSoFar:
    """The season with these games left, less any that are already played or are not part of it."""
    notes = list(so_far.notes)

    def kept(rows: pl.DataFrame, why: str) -> pl.DataFrame:
        if dropped := len(fixtures) - len(rows):
            notes.append(
                Note("fixtures", f"Left out {counted(dropped, 'fixture')} {why}.", dropped)
            )
        return rows

    named = fixtures["season"].drop_nulls().cast(pl.String)
    if so_far.season is not None and str(so_far.season) in named:
        is_own = (pl.col("season").cast(pl.String) == str(so_far.season)).fill_null(True)
        fixtures = kept(fixtures.filter(is_own), "of other seasons")
    elif so_far.season is not None and len(named):
        so_far = _next_season(so_far, fixtures.select(pl.max("season")).item())
        notes = [Note("new season", f"The fixtures are of a new season, {so_far.season}.")]
    elif _opens_a_season(fixtures, so_far.played):
        last = so_far.season
        so_far = _next_season(so_far, _following(last))
        finding = "The fixtures are a whole season after a long break, so all teams start afresh."
        advice = "To go on with the last season, name it in a season column of the fixtures."
        notes = [Note("new season", finding, advice="" if last is None else advice)]
    if season_ends:
        is_regular = (pl.col("date") <= season_ends).fill_null(True)
        fixtures = kept(fixtures.filter(is_regular), f"after {season_ends}")
    fixtures = kept(_unplayed(fixtures, so_far.played), "already played")
    notes += _doubts(fixtures, so_far.played)
    season = pl.lit(so_far.season, so_far.played["season"].dtype)
    left = in_playing_order(fixtures.with_columns(season=season))
    return replace(so_far, left=left, notes=tuple(notes))


def without_lapsed_games(so_far: SeasonSoFar) -> SeasonSoFar:
    """Once a game has been played after the regular season, those still left never will be."""
    if so_far.after.is_empty() or so_far.left.is_empty():
        return so_far
    count = len(so_far.left)
    finding = f"Left out {counted(count, 'game')} not played when the regular season ended."
    notes = *so_far.notes, Note("fixtures", finding, count)
    return replace(so_far, left=so_far.left.clear(), notes=notes)


def _opens_a_season(fixtures: pl.DataFrame, played: pl.DataFrame) -> bool:
    """Whether the fixtures are a whole season after a long break.

    After a mere winter break, fewer games are left, or they are the return games.
    """
    first, last = fixtures.select(pl.min("date")).item(), played.select(pl.max("date")).item()
    if not (first and last) or len(fixtures) < WHOLE_SEASON_SHARE * len(played):
        return False
    repeats = len(fixtures.join(played, ["home", "away"], "semi"))
    return bool(first - last > (SHORTEST_BREAK if 2 * repeats > len(fixtures) else SURE_BREAK))


def _following(season: Season) -> Season:
    if season is None:
        return None
    return season + 1 if isinstance(season, int) else f"after {season}"


def _next_season(so_far: SeasonSoFar, season: Season) -> SeasonSoFar:
    none = so_far.played.clear()
    return replace(so_far, season=season, played=none, before=so_far.played, after=none)


def _unplayed(fixtures: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """The fixtures still to play. One was played if its teams met on its date.

    If that accounts for most games, the list is the whole season's, and a game that was moved to
    another date is known by its home and away side.
    """
    pair = [pl.min_horizontal("home", "away"), pl.max_horizontal("home", "away"), pl.col("date")]
    rest, moved = _unmatched(fixtures, played, pair), _unmatched(played, fixtures, pair)
    if 2 * len(moved) < len(played):
        return _unmatched(in_playing_order(rest), moved, [pl.col("home"), pl.col("away")])
    return rest


def _unmatched(rows: pl.DataFrame, others: pl.DataFrame, keys: list[pl.Expr]) -> pl.DataFrame:
    """The rows that remain when each of the others cancels the first that has the same keys."""
    named = {f"key {at}": key for at, key in enumerate(keys)}
    turn = pl.int_range(pl.len()).over(list(named))
    own, theirs = (each.with_columns(**named).with_columns(turn=turn) for each in (rows, others))
    return own.join(theirs, [*named, "turn"], "anti", maintain_order="left").select(rows.columns)


def _doubts(fixtures: pl.DataFrame, played: pl.DataFrame) -> list[Note]:
    """Without dates, a whole season's list cannot be told from one of return games."""
    is_undated = fixtures["date"].has_nulls() or played["date"].has_nulls()
    sides = [pl.col("home"), pl.col("away")]
    if not (is_undated and len(played) and _unmatched(played, fixtures, sides).is_empty()):
        return []
    finding = "Every game that was played is also a fixture, and is taken to be played again."
    return [Note("fixtures", finding, advice="List only the games left, or give all games dates.")]
