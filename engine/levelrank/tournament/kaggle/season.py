"""A regular season's fits, reduced to what forecasts use. Each is made once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import FitError, InputError
from levelrank.games.table import Games
from levelrank.models import fit_model
from levelrank.models.league import League
from levelrank.options import Options
from levelrank.tournament.kaggle.components import Components, by_position, fit_components

COMPONENTS = "components"


class MissingDataError(InputError):
    """A forecast lacks something for one season. A backtest goes on without that season."""


@dataclass(frozen=True)
class Ratings:
    """By position in `Games.teams`, with NaN for teams that did not play."""

    values: Floats
    group: Floats


@dataclass
class RegularSeason:
    games: Games
    options: Options
    fits: dict[str, Any] = field(default_factory=dict)  # by kind; or why there is none

    def fitted(self, kinds: Iterable[str]) -> dict[str, Any]:
        """Make the fits that are not yet made. A kind is COMPONENTS or a rating model."""
        for kind in [kind for kind in kinds if kind not in self.fits]:
            try:
                self.fits[kind] = self._fit(kind)
            except FitError as error:
                self.fits[kind] = error.message
        return self.fits

    def ratings(self, model: str) -> Ratings:
        ratings: Ratings = self._get(model)
        return ratings

    @property
    def components(self) -> Components:
        components: Components = self._get(COMPONENTS)
        return components

    def team_sums(self, for_home: Floats, for_away: Floats) -> Floats:
        """Add up a value by game over each team's games, passing over NaN."""
        teams = np.concatenate([self.column("home"), self.column("away")])
        values = np.nan_to_num(np.concatenate([for_home, for_away]))
        return np.bincount(teams, values, len(self.games.teams))

    def team_means(self, for_home: Floats, for_away: Floats) -> Floats:
        counts = self.team_sums(~np.isnan(for_home) * 1.0, ~np.isnan(for_away) * 1.0)
        return self.team_sums(for_home, for_away) / np.where(counts > 0, counts, np.nan)

    def column(self, name: str) -> Any:
        if name not in self.games.rows.columns:
            raise MissingDataError("there are no box scores.")
        return self.games.rows[name].to_numpy()

    def _get(self, kind: str) -> Any:
        fit = self.fitted([kind])[kind]
        if isinstance(fit, str):
            raise MissingDataError(f"the regular season cannot be rated. {fit}")
        return fit

    def _fit(self, kind: str) -> Ratings | Components:
        if kind == COMPONENTS:
            return fit_components(self.games)
        options = replace(self.options, model=kind, no_se=True)
        league = League.of(self.games, options)
        ratings = fit_model(league, options).ratings
        return Ratings(by_position(league, ratings), by_position(league, league.group))
