"""Playing the rest of a season many times, and counting how it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from levelrank.arrays import Floats, Ints
from levelrank.options.season import ProjectOptions
from levelrank.runtime.feedback import advance
from levelrank.runtime.threads import one_thread
from levelrank.season import measures
from levelrank.season.competition import Competition
from levelrank.season.ordering import order
from levelrank.season.playoffs import Playoffs, TeamChance
from levelrank.season.results import Seasons
from levelrank.season.scorelines import Scorelines
from levelrank.season.strengths import PlayedOut, Strengths
from levelrank.season.tallies import Tallies

# Games, or teams, times seasons. A batch of this size stays in the processor's cache.
BATCH_CELLS = 1_000_000
FEWEST_IN_BATCH = 16
BATCHES_A_DRAW = 8  # since each pass through a sparse factor has a large fixed cost
MOST_THREADS = 3  # each holds the edges of one draw: 200 MB for a large league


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
        """Each task has a seed of its own, so the number of threads changes no result."""
        cells = max(len(self.competition.left), 4 * len(self.competition.tables.number))
        size, count = max(BATCH_CELLS // cells, FEWEST_IN_BATCH), options.simulations
        sizes = np.diff([*range(0, count, size), count]).tolist()
        tasks = [sizes[at : at + BATCHES_A_DRAW] for at in range(0, len(sizes), BATCHES_A_DRAW)]
        # The quickest of NumPy's generators: a large league needs over 10⁸ normal draws.
        randoms = np.random.Generator(np.random.SFC64(options.seed)).spawn(len(tasks))
        threads = min(effective_n_jobs(jobs or -1), MOST_THREADS, len(tasks))
        parallel = Parallel(threads, backend="threading", return_as="generator")
        with one_thread():
            results = parallel(map(delayed(self._task), randoms, tasks))
            for done, batches in enumerate(results, 1):
                for endings in batches:
                    tallies.add(*endings)
                advance("Seasons", done, len(tasks))

    def _task(self, random: np.random.Generator, sizes: Sequence[int]) -> list[Endings]:
        nothing = (PlayedOut(np.zeros((0, size), dtype=np.float32), None) for size in sizes)
        batches = self.strengths.play_out(random, sizes) if self.strengths else nothing
        return [self._endings(*batch, random) for batch in batches]

    def _endings(
        self, outcomes: Floats, playoff_chance: TeamChance | None, random: np.random.Generator
    ) -> Endings:
        competition, playoffs = self.competition, self.playoffs
        results = self._scorelines.complete(outcomes, random)
        seasons = Seasons((competition.played, (competition.left, results)))
        tables, rules = competition.tables, competition.rules
        place = overall = order(seasons, tables.number, rules, random).place
        stages = None
        if playoffs and playoff_chance:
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
