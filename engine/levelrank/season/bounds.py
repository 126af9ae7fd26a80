"""What arithmetic alone settles: the places that each team can still reach."""

from typing import NamedTuple

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.season.competition import Competition
from levelrank.season.measures import per_game
from levelrank.season.ordering import order

# A chance that is still open is kept this far from 0 and 1, whatever the simulations gave.
OPEN_MARGIN = 1e-9


class Reach(NamedTuple):
    """By team. No result of the games left can put a team outside these places."""

    best: Ints
    worst: Ints


def reach(competition: Competition, table: Ints) -> Reach:
    """The places that are open to each team, if these are the tables."""
    least, most = _extremes(competition)
    # Each extreme becomes its rank among them all, with the tables laid one after another.
    steps = np.unique(np.array([least, most], dtype=np.float32), return_inverse=True)[1]
    span = steps.max() + 1
    low, high = steps + table * span
    end = np.sort(low).searchsorted((table + 1) * span)
    surely_above = end - np.sort(low).searchsorted(high, "right")
    maybe_above = end - np.sort(high).searchsorted(low, "left")  # the team itself among them

    # Tie-breaks may go either way, until a table's games are all played.
    is_open = np.isin(table, table[competition.games_left > 0])
    if len(competition.left) and "rpi" in [rule.name for rule in competition.rules]:
        is_open[:] = True  # others' games move it too
    if is_open.all():
        return Reach(surely_above + 1, maybe_above)
    place = order(competition.today, table, competition.rules).place[:, 0]
    _, shared, sharing = np.unique(
        table * (len(table) + 1) + place, return_inverse=True, return_counts=True
    )
    return Reach._make(
        np.where(is_open, [surely_above + 1, maybe_above], [place, place + sharing[shared] - 1])
    )


def _extremes(competition: Competition) -> tuple[Floats, Floats]:
    """What each team is ranked by, if it loses all its games and if it wins them all."""
    rank_by, rule, today = competition.options.rank_by, competition.points, competition.today
    if rank_by == "rpi":
        return np.zeros(len(competition.games_left)), np.ones(len(competition.games_left))
    scope = "conference" if rank_by == "conference" else "overall"
    each = np.ones((len(competition.left), 1))
    left = competition.left.team_sums(each, each, scope)
    least, most = (rule.total(today, scope) + points * left for points in (rule.loss, rule.win))
    if rule.is_percentage:
        least, most = (per_game(total, today.games(scope) + left, 0.5) for total in (least, most))
    return least[:, 0], most[:, 0]


def chance(frequency: Floats, possible: Bools, certain: Bools) -> Floats:
    """The simulated frequency, which is exactly 0 or 1 only if it is settled."""
    return np.where(certain, 1, possible * frequency.clip(OPEN_MARGIN, 1 - OPEN_MARGIN))
