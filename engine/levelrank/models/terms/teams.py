"""One rating for each team."""

import numpy as np

from levelrank.arrays import Ints
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.models.terms.base import NodeTerm


class Teams(NodeTerm):
    """Games measure only differences, so the level of every group is undetermined."""

    name = "teams"

    def __init__(self, league: League) -> None:
        self.size = league.size
        self.graph = league.graph
        self.team_nodes = np.arange(league.size)
        self.group = league.group
        self.floating = np.ones(league.groups, dtype=bool)

    def nodes(self, pairings: Pairings) -> tuple[Ints, Ints]:
        return pairings.home, pairings.away
