"""One file's games, ready to be fitted as they stood on any night."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.errors import InputError, examples
from levelrank.games.table import Games
from levelrank.models.dynamic.posterior import Equations, Posterior
from levelrank.models.dynamic.record import YEAR, Coding, Record
from levelrank.models.dynamic.settings import Settings
from levelrank.models.dynamic.timeline import Timeline
from levelrank.models.dynamic.tuning import checkpoints, estimate_settings
from levelrank.models.eligibility import ENOUGH_GAMES, ranked_teams
from levelrank.models.league import League, outsiders_among
from levelrank.options import Options


class Night(Protocol):
    @property
    def known(self) -> int:
        """How many of the record's games had been played."""


AnyNight = TypeVar("AnyNight", bound=Night)


@dataclass(frozen=True)
class Replay:
    record: Record
    coding: Coding
    outsiders: Bools  # by position in `Games.teams`
    options: Options

    @classmethod
    def of(cls, games: Games, options: Options) -> "Replay":
        if options.outcome == "margins" and games.rows["home_score"].is_null().all():
            raise InputError(
                f"{examples(games.files)}: --outcome margins needs scores, and no game has any. "
                "Leave the option out to rate by wins."
            )
        coding = Coding.of(games.rows, len(games.teams), with_home=not options.no_home)
        outsiders = outsiders_among(games, np.arange(len(games.teams)))
        return cls(coding.record(games.rows), coding, outsiders, options)

    @cached_property
    def years(self) -> Ints:
        return Timeline.of(self.record).year(self.record.day)

    @cached_property
    def checkpoints(self) -> Ints:
        return checkpoints(self.record)

    def by_settings(self, nights: Sequence[AnyNight]) -> list[list[AnyNight]]:
        """Nights in order of time, in runs that have the same settings."""
        runs = groupby(nights, lambda night: self.checkpoints[night.known - 1])
        return [list(run) for _, run in runs]

    def settings(self, known: int) -> Settings:
        """Those in force once so many games have been played."""
        games = self.record.take(slice(self.checkpoints[known - 1]))
        scored = np.isfinite(games.margin)
        uses_margins = {"margins": scored.any(), "wins": False, None: scored.mean() >= 0.5}
        if uses_margins[self.options.outcome]:
            return estimate_settings(games.take(scored), self.coding, uses_margins=True)
        return estimate_settings(games, self.coding, uses_margins=False)

    def fit(self, games: slice, settings: Settings, with_errors: bool = True) -> Posterior:
        equations = Equations(self.record.take(games), self.coding, settings, self.options.solver)
        return Posterior(equations, settings, with_errors)

    def league(self, games: Games, day: int, is_latest: bool = True) -> League:
        """The league of a season's games up to a day.

        Teams are ranked by their games of the past year. Until the latest season is well under
        way, those teams are listed even if they have not yet played in it.
        """
        past_year = slice(*self.record.day.searchsorted([day - YEAR, day], "right"))
        played = np.bincount(self.record.teams[past_year].ravel(), minlength=self.coding.teams)
        games_each = 2 * len(games.rows) / np.count_nonzero(played)
        is_young = is_latest and games_each < ENOUGH_GAMES / 2
        waiting = np.flatnonzero((played > 0) & ~self.outsiders & is_young)
        league = League.of(games, self.options, one_group=True, also=waiting)
        played = played[league.members]
        if self.options.min_games is not None:
            return replace(league, ranked=league.ranked & (played > 0))
        ranked = ranked_teams(played.astype(np.float64), league.group, None)
        return replace(league, ranked=ranked & ~league.outsiders, ranks_by_recent_games=True)


def joined(parts: Sequence[Games]) -> Games:
    return replace(parts[0], rows=pl.concat([part.rows for part in parts]))
