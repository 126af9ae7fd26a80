"""Playing the rest of a season many times, and counting how it ends."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from levelrank.arrays import Floats, Ints
from levelrank.options.season import ProjectOptions
from levelrank.runtime.feedback import advance
from levelrank.season import measures
from levelrank.season.competition import Competition
from levelrank.season.ordering import order
from levelrank.season.playoffs import Playoffs
from levelrank.season.results import Seasons
from levelrank.season.scorelines import Scorelines
from levelrank.season.strengths import Strengths
from levelrank.season.tallies import Tallies

# Games, or teams, times seasons. A batch of this size stays in the processor's cache.
BATCH_CELLS = 1_000_000
FEWEST_IN_BATCH = 16
THREADS_HELP_FROM = 8  # batches
MOST_THREADS = 8


class Endings(NamedTuple):
    """How some seasons ended, as (teams, seasons); `stages` is as `Playoffs.play` gives it."""

    wins: Floats
    points: Floats
    place: Ints
    stages: Ints | None


@dataclass(frozen=True)
class Simulation:
    competition: Competition
    strengths: Strengths | None  # None if nothing is left to play
    playoffs: Playoffs | None
    ties_are_overtime: bool

    def run(self, tallies: Tallies, options: ProjectOptions, jobs: int | None) -> None:
        """Each batch has a seed of its own, so the number of threads changes no result."""
        cells = max(len(self.competition.left), 4 * len(self.competition.tables.number))
        batches = -(-options.simulations // max(BATCH_CELLS // cells, FEWEST_IN_BATCH))
        sizes = np.diff(np.linspace(0, options.simulations, batches + 1).astype(int)).tolist()
        first, *tasks = zip(np.random.default_rng(options.seed).spawn(batches), sizes, strict=True)
        tallies.add(*self.endings(*first))  # alone, as it fills the caches that all threads read
        threads = (
            min(effective_n_jobs(jobs or -1), MOST_THREADS) if batches >= THREADS_HELP_FROM else 1
        )
        parallel = Parallel(threads, backend="threading", return_as="generator")
        for done, endings in enumerate(parallel(delayed(self.endings)(*task) for task in tasks), 2):
            tallies.add(*endings)
            advance("Seasons", done, batches)

    def endings(self, random: np.random.Generator, count: int) -> Endings:
        competition, strengths, playoffs = self.competition, self.strengths, self.playoffs
        outcomes: Floats = np.zeros((0, count), dtype=np.float32)
        if strengths:
            outcomes, playoff_chance = strengths.play_out(random, count)
        results = self._scorelines.complete(outcomes, random)
        seasons = Seasons((competition.played, (competition.left, results)))
        tables, rules = competition.tables, competition.rules
        place = overall = order(seasons, tables.number, rules, random).place
        stages = None
        if playoffs and strengths:
            if playoffs.needs_overall_order and len(tables.names) > 1:
                overall = order(seasons, tables.as_one, rules, random).place
            stages = playoffs.play(place, overall, playoff_chance, random)
        return Endings(
            seasons.total(measures.wins), competition.points.total(seasons), place, stages
        )

    @cached_property
    def _scorelines(self) -> Scorelines:
        has_margins = self.strengths is None or self.strengths.estimate.outcomes.has_margins
        competition = self.competition
        return Scorelines(
            competition.so_far.known,
            has_margins,
            competition.needs_overtime,
            self.ties_are_overtime,
        )
