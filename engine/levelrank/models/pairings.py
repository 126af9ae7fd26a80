"""Games or fixtures, as a model's terms see them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from levelrank.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Pairings:
    """Who meets whom, where and when. Teams go by their numbers in a league."""

    home: Ints
    away: Ints
    at_home: Floats  # 1, or 0 at a neutral site
    covariates: Mapping[str, Floats] = field(default_factory=dict)  # zero if one is not listed
    dates: NDArray[np.datetime64] | None = None  # NaT where unknown
    # What they were read from, for a model that also knows teams outside the league.
    rows: pl.DataFrame | None = None

    @classmethod
    def neutral(cls, home: Ints, away: Ints) -> "Pairings":
        """Games in which nothing but the ratings favours either side."""
        return cls(home, away, np.zeros(len(home)))

    def __len__(self) -> int:
        return len(self.home)

    def take(self, rows: Ints | Bools | slice) -> "Pairings":
        covariates = {name: values[rows] for name, values in self.covariates.items()}
        dates = None if self.dates is None else self.dates[rows]
        read = None if self.rows is None else self.rows[np.arange(len(self))[rows]]
        sides = self.home[rows], self.away[rows]
        return Pairings(*sides, self.at_home[rows], covariates, dates, read)
