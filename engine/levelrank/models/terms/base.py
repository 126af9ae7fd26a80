"""What a term gives: design columns, penalty rows, and what it leaves undetermined."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.design import Design
from levelrank.models.pairings import Pairings
from levelrank.notes import Note


class Term:
    """A named block of `size` parameters."""

    name: str
    size: int

    def penalty_rows(self) -> sparse.csr_array | None:
        """Rows R over the block, if ½‖R·x‖² is to be added to the loss."""
        return None


class NodeTerm(Term, ABC):
    """The sparse block: each game has one node for each side, and takes their difference."""

    graph: Design  # those nodes, for the league's own games
    team_nodes: Ints  # the node that holds each team's rating
    group: Ints  # each node's group in the league
    floating: Bools  # by group: whether games and penalty leave its level undetermined

    @abstractmethod
    def nodes(self, pairings: Pairings) -> tuple[Ints, Ints]:
        """The nodes of the home and the away side."""


class ColumnTerm(Term, ABC):
    """One coefficient, times a number that is known for each game."""

    size = 1
    unit = 1.0  # the column is fitted as multiples of this, so that all columns are of like size

    @abstractmethod
    def column(self, pairings: Pairings) -> Floats:
        """That number, from the home side."""


class Terms(NamedTuple):
    """A model's terms for one league, with notes on those that its games cannot determine."""

    nodes: NodeTerm
    columns: tuple[ColumnTerm, ...] = ()
    notes: tuple[Note, ...] = ()
