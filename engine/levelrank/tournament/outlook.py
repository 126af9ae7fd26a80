"""One tournament as a model sees it, and the tables of odds and picks that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.games.seasons import Season
from levelrank.notes import Note
from levelrank.options.tournaments import BracketOptions
from levelrank.tournament.bracket.odds import round_odds
from levelrank.tournament.bracket.picks import allowed_picks, choose, pick_values
from levelrank.tournament.bracket.tree import Bracket


class Answer(NamedTuple):
    """A table, with what it adds to the summary and to the notes."""

    table: pl.DataFrame
    figures: dict[str, Any]
    notes: Sequence[Note] = ()


@dataclass(frozen=True)
class Outlook:
    season: Season
    bracket: Bracket
    known: Ints  # the last round that each team is known to have won
    pairings: Floats  # [i, j]: the chance that i gets past j, whatever has been played
    chances: Floats  # the same, given what has been played
    fit: dict[str, Any]
    notes: list[Note]
    is_drawn: bool = True  # false if the bracket only stands for all the teams of a season

    @cached_property
    def odds(self) -> Floats:
        return round_odds(self.bracket, self.chances)

    def odds_table(self) -> pl.DataFrame:
        """A row for each team, the likeliest champion first."""
        rounds = range(self.bracket.first_round, self.bracket.rounds + 1)
        chances = {f"round_{round_}": self.odds[round_] for round_ in rounds}
        table = self._teams().with_columns(**chances)
        return table.sort(list(chances)[::-1], descending=True, maintain_order=True)

    def picks_table(self, picks: Ints, values: Floats) -> pl.DataFrame:
        """A row for each slot. `probability` is the chance that the pick is right."""
        rounds = self.bracket.round
        chance = self.odds[rounds, picks]
        slots = pl.DataFrame({"slot": self.bracket.slots, "round": rounds})
        return slots.hstack(self._teams()[picks]).with_columns(
            probability=chance, expected_points=chance * values[rounds, picks]
        )

    def _teams(self) -> pl.DataFrame:
        seeds = pl.Series("seed", self.bracket.seeds, nan_to_null=True).cast(pl.Int64)
        return pl.DataFrame([self.bracket.names, seeds])


def picks_by_rule(outlook: Outlook, options: BracketOptions) -> Answer:
    values = pick_values(outlook.bracket, options)
    allowed = allowed_picks(outlook.bracket, outlook.known, options.force)
    picks = choose(outlook.bracket, outlook.odds, values, allowed, options.rule)
    table = outlook.picks_table(picks, values)
    points = float(table["expected_points"].sum())
    note = Note("result", f"These picks expect {points:,.1f} points.")
    return Answer(table, {"expected_points": points}, [note])
