"""What the games after the regular season have settled in its playoffs."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, counted
from levelrank.notes import Note
from levelrank.season.so_far import SeasonSoFar
from levelrank.tournament.bracket.series import Series
from levelrank.tournament.bracket.tree import Bracket


class PlayoffResults(NamedTuple):
    scores: dict[int, tuple[int, int]]  # by slot: the games that its first side has won and lost
    through: Ints  # by line: the last round that it has won
    notes: list[Note]


def playoff_results(
    bracket: Bracket, series: Sequence[Series], teams: Ints, so_far: SeasonSoFar
) -> PlayoffResults:
    """Follow the bracket as far as both sides of a slot are known. `teams` are its lines'."""
    home_won = pl.col("result") == 1
    games = so_far.after.with_columns(
        winner=pl.when(home_won).then("home").otherwise("away"),
        loser=pl.when(home_won).then("away").otherwise("home"),
    )
    decided = games.filter(pl.col("result") != 0.5)
    wins = Counter(decided["winner", "loser"].rows())
    positions, names = so_far.positions[teams].tolist(), so_far.teams.gather(teams)
    line_of = {line: line for line in range(bracket.size)}  # by node of the tree, once known
    scores, through, met = {}, bracket.undecided, []
    for slot, feeders in enumerate(bracket.feeders.tolist()):
        if not all(node in line_of for node in feeders):
            continue
        first, second = (line_of[node] for node in feeders)
        pair, round_ = (positions[first], positions[second]), int(bracket.round[slot])
        won, lost = scores[slot] = wins[pair], wins[pair[::-1]]
        met += [pair, pair[::-1]]
        needed = series[round_].wins_needed
        if max(won, lost) > needed or won == lost == needed:
            raise InputError(
                f"--playoffs: {names[first]} {won}, {names[second]} {lost} cannot be the score in "
                f"a best of {series[round_].length}. Correct the games, --best-of or --season-ends."
            )
        if needed in (won, lost):
            winner = line_of[bracket.size + slot] = first if won > lost else second
            through[winner] = round_
    pairs = pl.DataFrame(met, games["winner", "loser"].schema, orient="row")
    fitting = decided.join(pairs, pairs.columns, "semi")
    return PlayoffResults(
        scores, through, _notes(so_far, games.join(fitting, ["file", "line"], "anti"))
    )


def _notes(so_far: SeasonSoFar, unused: pl.DataFrame) -> list[Note]:
    notes = []
    if used := len(so_far.after) - len(unused):
        finding = f"The playoffs go on from the {counted(used, 'game')} played in them so far."
        notes.append(Note("playoff results", finding, used))
    if len(unused):
        finding = (
            f"The bracket has no place for {counted(len(unused), 'game')} after the regular "
            "season, which had no winner or had teams that do not meet in it."
        )
        advice = "If the league seeded its teams otherwise, name them in --playoffs."
        places = so_far.games.places(unused.sort("file", "line"))
        notes.append(Note("playoff results", finding, len(unused), places, advice))
    return notes
