"""One season as it stands on a day: the games that count, and those still to play."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, counted, examples
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import REGULATION, Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.season.regular_season import playoff_games
from levelrank.season.results import Matchups, Results

LONGEST_SEASON = timedelta(days=400)
# An order of games that does not depend on the file's, so that neither does a simulation.
BY_RESULT = ("date", "home", "away", "at_home", "home_score", "away_score", "result", "^overtime$")
OF_RESULT = ("home_score", "away_score", "result", "overtime", "forfeit")


@dataclass(frozen=True)
class SeasonSoFar:
    """Rows are those of `Games`. Teams are numbered by their place in `positions`."""

    season: Season
    games: Games  # for its teams and files
    played: pl.DataFrame  # with the forfeits
    left: pl.DataFrame  # without any trace of a result
    before: pl.DataFrame  # the games of the season before
    after: pl.DataFrame  # those played after the regular season
    notes: tuple[Note, ...] = ()

    @cached_property
    def positions(self) -> Ints:
        """Where the season's teams stand in `games.teams`, in ascending order."""
        sides = [rows[side] for rows in (self.played, self.left) for side in ("home", "away")]
        return pl.concat(sides).unique().sort().to_numpy()

    @cached_property
    def teams(self) -> pl.Series:
        return self.games.teams.gather(self.positions)

    @cached_property
    def known(self) -> Results:
        """The real games of this season and the last, which show how the sport is scored."""
        rows = pl.concat([self.before, self.played]).filter(~pl.col("forfeit"))
        return Results._make(column[:, 0] for column in results_of(rows.sort(pl.col(*BY_RESULT))))

    @cached_property
    def all_sides(self) -> tuple[Ints, Ints]:
        """The home and the away team of every game, played or left."""
        return self.sides(pl.concat([self.played["home", "away"], self.left["home", "away"]]))

    def sides(self, rows: pl.DataFrame) -> tuple[Ints, Ints]:
        home, away = (self.positions.searchsorted(rows[s].to_numpy()) for s in ("home", "away"))
        return home, away

    def matchups(self, rows: pl.DataFrame, table: Ints) -> Matchups:
        return Matchups(*self.sides(rows), rows["at_home"].to_numpy(), table)


def results_of(rows: pl.DataFrame) -> Results:
    """Played games, as one season."""
    home = rows["home_score"].fill_null(0).to_numpy()[:, None]
    away = rows["away_score"].fill_null(0).to_numpy()[:, None]
    overtime = rows.get_column("overtime", default=pl.repeat(REGULATION, len(rows), eager=True))
    return Results(
        2 * rows["result"].to_numpy()[:, None] - 1,
        home - away,
        np.minimum(home, away),
        overtime.fill_null(REGULATION).to_numpy()[:, None],
    )


def season_so_far(
    listed: Games, options: Options, season_ends: date | None, looks_ahead: bool = False
) -> SeasonSoFar:
    """The season that is under way on the day of --until, or else the latest.

    With `looks_ahead`, a season that is over gives way to the next one, if that is listed.
    """
    if options.until:
        listed.keep(pl.col("result").is_not_null()).require_dates("--until")
    is_played = played_by(options.until)
    listed = _within_one_season(listed, options, looks_ahead)
    whole = replace(options, until=None, half_life=None)
    seasons = split_seasons(listed, replace(whole, season=None))
    if options.season is not None:
        [season] = split_seasons(listed, whole)
    else:
        season = _current(seasons, is_played, options.until, looks_ahead)
    notes = []
    if len(seasons) > 1 and options.season is None:
        advice = "Choose another with --season."
        notes.append(Note("latest season", f"This is season {season}.", advice=advice))

    games = seasons.get(season) or listed.keep(pl.col("season") == season)
    earlier = list(seasons)[: list(seasons).index(season)] if season in seasons else []
    before = seasons[earlier[-1]].rows if earlier else games.rows.clear()
    is_later, playoff_notes = _after_regular_season(games, is_played, season_ends)
    regular = games.rows.filter(~is_later)
    return SeasonSoFar(
        season,
        games,
        regular.filter(is_played),
        in_playing_order(regular.filter(~is_played).drop(OF_RESULT, strict=False)),
        before.filter(is_played),
        games.rows.filter(is_later, is_played),
        (*notes, *playoff_notes),
    )


def played_by(until: date | None) -> pl.Expr:
    """Whether a row's result was known on that day."""
    has_result = pl.col("result").is_not_null()
    return has_result & (pl.col("date") <= until).fill_null(False) if until else has_result


def in_playing_order(fixtures: pl.DataFrame) -> pl.DataFrame:
    return fixtures.sort("date", "home", "away", "at_home", nulls_last=True)


def _within_one_season(listed: Games, options: Options, looks_ahead: bool) -> Games:
    """Games that name no season must be those of one, since nothing says where it would end."""
    if options.season_starts or options.all_together or listed.rows["season"].count():
        return listed

    def span(games: Games) -> timedelta:
        days = pl.col("date").filter(pl.col("date") >= (options.since or date.min))
        return games.rows.select(days.max() - days.min()).item() or timedelta(0)

    if options.until and not looks_ahead and span(listed) > LONGEST_SEASON:
        listed = listed.keep(pl.col("date") <= options.until)
    if span(listed) > LONGEST_SEASON and (looks_ahead or not options.since):
        raise InputError(
            f"{examples(listed.files)}: the games span {span(listed).days:,} days and name no "
            "season. Use --season-starts MM-DD for a table a season, or --all-together."
        )
    return listed


def _current(
    seasons: Mapping[Season, Games], is_played: pl.Expr, until: date | None, looks_ahead: bool
) -> Season:
    """The latest season that has begun, or with `looks_ahead` the next, if that one is over.

    A season with no games to come is not over while `until` is nearer to it than to the next.
    """
    keys = list(seasons)
    begun = (at for at in reversed(range(len(keys))) if len(seasons[keys[at]].keep(is_played).rows))
    at = next(begun, 0)
    if not looks_ahead or at + 1 == len(keys):
        return keys[at]
    rows, following = seasons[keys[at]].rows, seasons[keys[at + 1]].rows
    last_day = rows.select(pl.col("date").filter(is_played).max()).item()
    to_come = rows.filter(~is_played, (pl.col("date") >= (last_day or date.min)).fill_null(True))
    first_day = following.select(pl.col("date").min()).item()
    if len(to_come) or (until and first_day and until - last_day < first_day - until):
        return keys[at]
    return keys[at + 1]


def _after_regular_season(
    games: Games, is_played: pl.Expr, season_ends: date | None
) -> tuple[pl.Series, list[Note]]:
    """By row: whether it is too late to count in the table."""
    rows = games.rows
    if not season_ends:
        return _playoffs(games, is_played)
    games.keep(pl.col("result").is_not_null()).require_dates("--season-ends")
    is_later = (rows["date"] > season_ends).fill_null(False)
    if is_later.all():
        raise InputError(
            f"{examples(games.files)}: --season-ends {season_ends} is before the season's "
            f"first game, on {rows['date'].min()!s}. Give a later day, or another --season."
        )
    finding = f"Left out {{games}} after {season_ends}, when the regular season ends."
    return is_later, _note_on(games, is_later, finding)


def _playoffs(games: Games, is_played: pl.Expr) -> tuple[pl.Series, list[Note]]:
    """The rows that can only be playoffs. Those that merely may be get a note."""
    rows = games.rows
    if rows["date"].has_nulls():
        return pl.repeat(False, len(rows), eager=True), []
    lead = pl.when(is_played).then(2 * pl.col("result") - 1).otherwise(np.nan)
    columns = rows.select("home", "away", pl.col("date").to_physical(), lead)
    is_likely, is_sure = map(pl.Series, playoff_games(*(each.to_numpy() for each in columns)))
    advice = "To set the last day that counts, use --season-ends."
    sure = "Left out {games} from {day} on, which have the shape of playoffs."
    likely = "Counted {games} from {day} on, though they may be playoffs."
    notes = _note_on(games, is_sure, sure, advice)
    return is_sure, notes + _note_on(games, is_likely & ~is_sure, likely, advice)


def _note_on(games: Games, chosen: pl.Series, finding: str, advice: str = "") -> list[Note]:
    """A note on some rows, if there are any. `finding` may name their {games} and first {day}."""
    if (rows := games.rows.filter(chosen)).is_empty():
        return []
    finding = finding.format(games=counted(len(rows), "game"), day=rows["date"].min())
    return [Note("playoffs", finding, len(rows), games.places(rows), advice)]
