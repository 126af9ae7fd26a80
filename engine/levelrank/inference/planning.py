"""The precision of a schedule before any score is known, and the games that would help it most.

Precision is Q, in units of one game's variance, with every group's teams averaging zero and all
sites taken as neutral.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse import csgraph

from levelrank.arrays import Floats, Ints
from levelrank.inference.frames import frame
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Design, pair_keys
from levelrank.linalg.factor import Symmetric
from levelrank.linalg.network import Network, heaviest
from levelrank.linalg.system import System
from levelrank.linalg.trace_updates import Responses, Trace
from levelrank.models.league import League

# Without a list of candidates, all pairs are tried, or in a large league those of a shortlist.
ALL_PAIRS_UP_TO = 2500
SHORTLIST = 1000
EXCHANGE_PASSES = 3


class Schedule:
    """Pairings and their weights, with the cofactor matrix Q of the ratings that they give."""

    def __init__(self, design: Design, weight: Floats, solver: str) -> None:
        self.design, self.weight = design, weight
        self.group = design.components()
        floating = np.ones(self.group.max() + 1, dtype=bool)
        self.network = Network(design.pattern, self.group, solver, floating)
        self.group_size = np.bincount(self.group)[self.group]
        self.system = System(self.network, design.normal(weight))
        self.covariance = Covariance(self.system)
        self.variance = self.covariance.of_nodes(self.group, 1 / self.group_size)

    def plus(self, games: Design) -> "Schedule":
        old = self.design
        first, second = np.append(old.first, games.first), np.append(old.second, games.second)
        weight = np.append(self.weight, np.ones(len(games.first)))
        return Schedule(Design.plain(old.size, first, second), weight, self.network.solver)

    def times(self, vector: Floats) -> Floats:
        """Q·vector, for a vector that sums to zero in each group."""
        return self.network.centred(self.system.solve(vector), 1 / self.group_size)


def precision_table(league: League, schedule: Schedule) -> pl.DataFrame:
    """Each team's standard error as a multiple of S₀, the least precise first."""
    table = frame(
        {
            "group": league.group + 1,
            "team": league.teams,
            "games": schedule.design.node_sums(),
            "variance": schedule.variance,
            "relative_se": np.sqrt(schedule.variance),
        }
    )
    return table.sort("group", -pl.col("variance").round_sig_figs(10), "team")


def best_games(
    league: League, schedule: Schedule, count: int, candidates: Design | None
) -> pl.DataFrame:
    """Up to `count` further games: those that join groups, then those that cut variance most."""
    joins = _joining_games(schedule, candidates)[:count]
    joining = (candidates or _between_centres(schedule)).take(joins)
    variances: list[float] = []
    if len(joins):
        schedule = schedule.plus(joining)
        # The mean variance says little before the last of the joining games.
        variances = [np.nan] * (len(joins) - 1) + [float(schedule.variance.mean())]

    if candidates is None:
        games, uses = _shortlisted_pairs(schedule), count
    else:
        usable = schedule.group[candidates.first] == schedule.group[candidates.second]
        usable[joins] = False
        games, uses = candidates.take(usable), 1
    chosen: list[int] = []
    if wanted := min(count - len(joins), uses * len(games.first)):
        forms = _quadratic_forms(schedule, games, among_few=candidates is None)
        before, responses = float(schedule.variance.sum()), Responses(league.size, schedule.times)
        chosen = _search(Trace(before, responses, games, forms.copy()), wanted, uses)
        trace = Trace(before, responses, games.take(np.array(chosen)), forms[:, chosen])
        order: list[int] = []
        for _ in chosen:
            gains = trace.gains()
            gains[order] = -np.inf
            order.append(int(gains.argmax()))
            trace.change(order[-1], 1)
            variances.append(trace.value / league.size)
        chosen = [chosen[place] for place in order]

    added = games.take(np.array(chosen, dtype=np.intp))
    return frame(
        {
            "step": np.arange(1, len(variances) + 1),
            "home": league.teams.gather(np.append(joining.first, added.first)),
            "away": league.teams.gather(np.append(joining.second, added.second)),
            "joins_groups": np.arange(len(variances)) < len(joins),
            "mean_variance": np.array(variances, dtype=np.float64),
        }
    )


def _quadratic_forms(schedule: Schedule, games: Design, among_few: bool) -> Floats:
    """What the gain from each game depends on: aᵀQa and ‖Qa‖², for its row a."""
    size, system = games.size, schedule.system
    identity = Symmetric(np.ones(size), np.zeros_like(system.normal.core.off))
    squared = Covariance(system, replace(system.normal, core=identity))
    mean_shift = games @ (system.solve(np.ones(size)) / np.sqrt(schedule.group_size))
    of_rows = Covariance.of_rows_among_few if among_few else Covariance.of_rows
    return np.array([of_rows(schedule.covariance, games), of_rows(squared, games) - mean_shift**2])


def _search(trace: Trace, count: int, uses: int) -> list[int]:
    """Add the best game each time, then exchange single games while that helps."""
    chosen: list[int] = []

    def add_best(incumbent: int | None = None) -> int:
        gains = trace.gains()
        if uses == 1:
            gains[chosen] = -np.inf
        best = int(gains.argmax())
        if incumbent is not None and gains[best] < gains[incumbent] * (1 + 1e-9):
            best = incumbent
        trace.change(best, 1)
        chosen.append(best)
        return best

    for _ in range(count):
        add_best()
    for _ in range(EXCHANGE_PASSES if count > 1 else 0):
        before = trace.value
        for _ in range(count):
            oldest = chosen.pop(0)
            trace.change(oldest, -1)
            add_best(oldest)
        if trace.value > before * (1 - 1e-4):
            break
    return chosen


def _shortlisted_pairs(schedule: Schedule) -> Design:
    """All pairs within a group among the least precise teams."""
    teams = np.argsort(-schedule.variance, kind="stable")
    teams = np.sort(teams[:SHORTLIST] if len(teams) > ALL_PAIRS_UP_TO else teams)
    first, second = (teams[side] for side in np.triu_indices(len(teams), 1))
    together = schedule.group[first] == schedule.group[second]
    return Design.plain(schedule.design.size, first[together], second[together])


def _between_centres(schedule: Schedule) -> Design:
    """The best-known team of the largest group against that of each other group."""
    sureness = 2 - (schedule.variance / schedule.variance.max()).round(10)
    centres = np.flatnonzero(heaviest(schedule.group, sureness))
    centres = centres[np.argsort(-schedule.group_size[centres], kind="stable")]
    return Design.plain(schedule.design.size, np.full(len(centres) - 1, centres[0]), centres[1:])


def _joining_games(schedule: Schedule, candidates: Design | None) -> Ints:
    """A spanning forest of the groups, the largest first.

    A game between two groups leaves the least variance if its teams have the least in their own.
    """
    games = candidates or _between_centres(schedule)
    groups, size = int(schedule.group.max()) + 1, schedule.group_size
    cost = schedule.variance[games.first] + schedule.variance[games.second]
    order = np.lexsort((cost, -size[games.first] * size[games.second]))
    one, other = schedule.group[games.first[order]], schedule.group[games.second[order]]
    best = np.unique(pair_keys(groups, one, other), return_index=True)[1]
    best = best[one[best] != other[best]]
    graph = sparse.coo_array((best + 1.0, (one[best], other[best])), shape=(groups, groups))
    return np.asarray(order[np.sort(csgraph.minimum_spanning_tree(graph).data).astype(int) - 1])
