"""Going through the games night by night, with only what was known on each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.models.dynamic.forecasts import Forecast
from levelrank.models.dynamic.kalman import Filter
from levelrank.models.dynamic.outcomes import outcomes_of
from levelrank.models.dynamic.posterior import Equations, Posterior
from levelrank.models.dynamic.record import Coding, Record
from levelrank.models.dynamic.sampling import recent_years
from levelrank.models.dynamic.settings import Settings
from levelrank.models.dynamic.timeline import Timeline
from levelrank.models.dynamic.tuning import checkpoints, estimate_settings
from levelrank.models.families.outcomes import Edges

MOST_FILTERED_TEAMS = 5000  # past this, a fit for each night is quicker
# A backtest's fits leave out the years before this many ratings, but keep at least so many years.
REMEMBERED_RATINGS = 25_000
REMEMBERED_YEARS = 10


class Step(NamedTuple):
    """Some games to forecast, and how many of the record's games were known beforehand."""

    known: int
    games: slice


@dataclass(frozen=True)
class Replay:
    record: Record
    coding: Coding
    uses_margins: bool
    solver: str

    def steps(self, starts: Ints) -> list[list[list[Step]]]:
        """The games from each start to the next: by the settings that they share, then in runs
        that one filter can take.
        """
        record, day = self.record, self.record.day
        year, bounds = Timeline.of(record).year(day), np.append(day.searchsorted(starts), len(day))
        cuts = np.union1d(bounds, np.flatnonzero(np.diff(year)) + 1)
        cuts = cuts[cuts >= bounds[0]]
        known = bounds[bounds.searchsorted(cuts[:-1], "right") - 1]
        steps = [
            Step(k, slice(a, b))
            for k, a, b in zip(known.tolist(), cuts.tolist(), cuts[1:].tolist(), strict=False)
            if k
        ]
        checkpoint = checkpoints(record)

        def years(step: Step) -> tuple[int, int]:
            return year[step.known - 1], year[step.games.start]

        return [
            [list(run) for _, run in groupby(alike, years)]
            for _, alike in groupby(steps, lambda step: checkpoint[step.known - 1])
        ]

    def settings(self, known: int) -> Settings:
        so_far = self.record.take(slice(known))
        return estimate_settings(
            so_far.take(slice(checkpoints(so_far)[-1])), self.coding, self.uses_margins
        )

    def fit(self, games: slice, settings: Settings, with_errors: bool = True) -> Posterior:
        equations = Equations(self.record.take(games), self.coding, settings, self.solver)
        return Posterior(equations, settings, with_errors)

    def forecasts(self, runs: list[list[Step]], confidence: float) -> dict[str, Floats]:
        """The backtest's columns for some runs of steps that share their settings."""
        settings = self.settings(runs[0][0].known)
        found = [edges for run in runs for edges in self._edges(run, settings)]
        edges = Edges(
            np.concatenate([e.mean for e in found]), np.concatenate([e.variance for e in found])
        )
        outcomes = outcomes_of(settings)
        chances = outcomes.chances(edges)._asdict()
        columns = {f"{result}_probability": chance for result, chance in chances.items()}
        if outcomes.has_margins:
            columns |= {
                "margin": outcomes.expected(edges).mean,
                **outcomes.columns(edges, confidence),
            }
        return columns

    def _edges(self, run: list[Step], settings: Settings) -> Iterator[Edges]:
        record, known, end = self.record, run[0].known, run[-1].games.stop
        remembered = recent_years(
            record.take(slice(known)), settings.period, REMEMBERED_RATINGS, REMEMBERED_YEARS
        )
        first, coming = known - len(remembered), record.take(slice(known, end))
        if len(run) == 1 or len(np.unique(coming.teams)) > MOST_FILTERED_TEAMS:
            for step in run:
                posterior = self.fit(slice(first, step.known), settings)
                yield Forecast(
                    posterior, int(record.day[step.known - 1]), record.take(step.games)
                ).edges()
            return
        posterior = self.fit(slice(first, known), settings)
        kalman = Filter(posterior, record.take(slice(first, end)), np.unique(coming.teams))
        for step in run:
            kalman.learn_until(step.known - first)
            yield kalman.edges(record.take(step.games))
