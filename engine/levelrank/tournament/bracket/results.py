"""The games that were played in a bracket, and how far they have settled it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams
from levelrank.games.read import NoGamesError, read_schedule
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.tournament.bracket.series import Series
from levelrank.tournament.bracket.tree import Bracket


class SeriesScore(NamedTuple):
    """A series that is under way. `first` is the team on the earlier line."""

    first: int
    second: int
    won: int
    lost: int


class Progress(NamedTuple):
    through: Ints  # the last round that each team is known to have won
    under_way: Sequence[SeriesScore] = ()
    notes: Sequence[Note] = ()


class Played(NamedTuple):
    """Tournament games. `margin` (NaN without scores) and `at_home` are from the winner's side."""

    winner: Ints
    loser: Ints
    round: Ints
    margin: Floats
    at_home: Floats

    def from_round(self, first: int) -> "Played":
        return Played._make(column[self.round >= first] for column in self)


def played_in(bracket: Bracket, games: Games) -> Played:
    """Place games in a bracket. Any two teams can meet in only one slot."""
    rows, source = games.rows, examples(games.files)
    places = [f"{source}, line {line}" for line in rows["line"]]
    # These games may name a team that the bracket knows only by its id.
    positions = match_teams(games, bracket.keys)
    found = positions != UNKNOWN
    labels = games.teams.clone().scatter(positions[found], pl.Series(bracket.keys).filter(found))
    home, away = (
        bracket.find(labels.gather(rows[side]).to_list(), places) for side in ("home", "away")
    )
    sign = 2 * rows["result"].to_numpy() - 1
    if (is_tied := sign == 0).any():
        row = is_tied.argmax()
        raise InputError(f"{places[row]}: a knockout game needs a winner. Enter who went through.")
    return Played(
        np.where(sign > 0, home, away),
        np.where(sign > 0, away, home),
        bracket.meeting[home, away],
        sign * (rows["home_score"] - rows["away_score"]).to_numpy(),
        sign * rows["at_home"].to_numpy(),
    )


def read_results(
    source: Any, bracket: Bracket, series: Sequence[Series], season: Season, options: Options
) -> Progress:
    """What --results settles. Each row is one game, also in a series."""
    if source is None:
        return Progress(bracket.undecided)
    try:
        # A forfeit is not rated, but its winner goes through.
        games = read_schedule(source, options).listed.keep(pl.col("result").is_not_null())
    except NoGamesError:
        games = None
    if games is None or games.rows.is_empty():
        finding = "The results hold no played game yet, so every game is undecided."
        return Progress(bracket.undecided, notes=[Note("results", finding)])
    notes, name = [note for note in games.notes if note.kind != "forfeit"], examples(games.files)
    if season is not None and not games.rows["season"].has_nulls():
        games = games.keep(pl.col("season").cast(pl.String) == str(season))
        finding = f"{name}: took the {len(games.rows):,} of season {season} as decided."
        notes.append(Note("results", finding, len(games.rows)))
    through, under_way = _settled(bracket, series, played_in(bracket, games), name)
    if under_way:
        scores = "; ".join(_worded(bracket, score) for score in under_way)
        finding, advice = f"Series under way: {scores}.", "Each row of --results is one game."
        notes.append(Note("series under way", finding, len(under_way), advice=advice))
    return Progress(through, under_way, notes)


def _settled(
    bracket: Bracket, series: Sequence[Series], played: Played, source: str
) -> tuple[Ints, list[SeriesScore]]:
    wins = np.zeros((bracket.size, bracket.size), dtype=int)
    np.add.at(wins, (played.winner, played.loser), 1)
    first, second = np.nonzero(np.triu(wins + wins.T))
    rounds = bracket.meeting[first, second]
    won, lost = wins[first, second], wins[second, first]
    scores = [SeriesScore(*row) for row in np.column_stack([first, second, won, lost]).tolist()]
    needed = np.array([each.wins_needed for each in series])[rounds]
    if (has_too_many := (needed > 1) & (np.maximum(won, lost) > needed)).any():
        at = has_too_many.argmax()
        raise InputError(
            f"{source}: {_worded(bracket, scores[at])} cannot be the score in a best of "
            f"{series[rounds[at]].length}. Correct the games, or --best-of."
        )
    # Both sides of a series got through all their earlier rounds.
    last_won = np.where([won >= needed, lost >= needed], rounds, rounds - 1).ravel()
    through = bracket.through_given(np.append(first, second), last_won, source)
    is_open = np.maximum(through[first], through[second]) < rounds
    return through, [scores[at] for at in np.flatnonzero(is_open)]


def _worded(bracket: Bracket, score: SeriesScore) -> str:
    return f"{bracket.names[score.first]} {score.won}, {bracket.names[score.second]} {score.lost}"
