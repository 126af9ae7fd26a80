"""Draws of how good the teams really are, from today to the end of the season."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import FitError
from levelrank.models.estimate import HOME_ADVANTAGE, Estimate
from levelrank.models.families.outcomes import Edges
from levelrank.models.pairings import Pairings
from levelrank.season.playoffs import TeamChance
from levelrank.season.so_far import SeasonSoFar

REMEDY = "Use --model dynamic, which can forecast any game."


class PlayedOut(NamedTuple):
    outcomes: Floats  # (games left, seasons): each margin, or just its sign
    playoff_chance: TeamChance | None  # by each season's own ratings at its end


@dataclass(frozen=True)
class Strengths:
    """A model's estimate, put to the games that a season has left."""

    estimate: Estimate
    so_far: SeasonSoFar
    contenders: Ints  # the teams that may be in playoffs
    rated: Ints  # the positions in `so_far.games.teams` of the teams of the estimate's games
    _factor_lock: Lock = field(default_factory=Lock)  # a factor has one scratch space

    def __post_init__(self) -> None:
        if not (is_linked := self.estimate.can_forecast(self._pairings)).all():
            row = int(is_linked.argmin())
            one, other = self.so_far.games.teams.gather([*self._rows["home", "away"].row(row)])
            raise FitError(f"No chain of this season's games links {one} and {other} yet. {REMEDY}")
        if np.isnan(self.estimate.dof):
            raise FitError(f"The games are too few to tell luck from strength. {REMEDY}")

    def play_out(self, random: np.random.Generator, sizes: Sequence[int]) -> Iterator[PlayedOut]:
        """Batches of seasons. All the games of a season share one draw of the ratings."""
        outcomes, games = self.estimate.outcomes, len(self.so_far.left)
        with self._factor_lock:
            draws = self.estimate.forecast_draws(random, sum(sizes))
        edges = draws.edges(self._pairings)
        home_advantage = draws.coefficients.get(HOME_ADVANTAGE, np.zeros(sum(sizes)))
        for start, stop in pairwise(np.cumsum([0, *sizes])):
            batch = edges[:, start:stop]
            yield PlayedOut(
                outcomes.sample(batch[:games].astype(np.float32), random),
                partial(self._playoff_chance, batch[games:].T, home_advantage[start:stop, None]),
            )

    def _playoff_chance(
        self, ratings: Floats, home_advantage: Floats, first: Ints, second: Ints, site: int
    ) -> Floats:
        one, other = (
            np.take_along_axis(ratings, self.contenders.searchsorted(side), axis=1)
            for side in (first, second)
        )
        edge = one - other + site * home_advantage
        return self.estimate.outcomes.win_chance(Edges(edge, np.zeros(edge.shape)))

    @cached_property
    def _rows(self) -> pl.DataFrame:
        """The games left, then a neutral game of each contender with the first, on the last day.

        The edges of those extra games are the ratings at the end, but for a common shift.
        """
        so_far = self.so_far
        if not len(self.contenders):
            return so_far.left
        teams = pl.Series(so_far.positions[self.contenders], dtype=so_far.left["home"].dtype)
        last_day = pl.concat([so_far.played["date"], so_far.left["date"]]).max()
        extra = teams.to_frame("home").with_columns(
            away=pl.lit(teams[0], teams.dtype),
            at_home=False,
            date=pl.lit(last_day, pl.Date),
            season=pl.lit(so_far.season, so_far.left["season"].dtype),
        )
        rows = pl.concat([so_far.left, extra], how="diagonal")
        return rows.with_columns(pl.col(pl.Float64).fill_null(0))  # the covariates

    @cached_property
    def _pairings(self) -> Pairings:
        return self.estimate.league.pairings(renumbered(self._rows, self.rated))


def renumbered(rows: pl.DataFrame, teams: Ints) -> pl.DataFrame:
    """The games, with each side numbered by its place among some sorted positions."""
    sides = rows["home", "away"]
    return rows.with_columns(
        pl.Series(side.name, teams.searchsorted(side.to_numpy()), side.dtype) for side in sides
    )
