"""A model's terms joined into one design, with a named block of parameters for each."""

from itertools import accumulate

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.network import Network
from levelrank.linalg.penalty import Penalty, penalised_normal
from levelrank.models.league import League
from levelrank.models.light_links import (
    MOST_FOR_ITERATIONS,
    MOST_FOR_RATINGS,
    MOST_FOR_VARIANCES,
    checked_amplification,
)
from levelrank.models.pairings import Pairings
from levelrank.models.terms.base import Term, Terms


class Predictor:
    """Edges as a linear function of the parameters: the nodes, and then one for each column."""

    def __init__(self, league: League, terms: Terms, solver: str) -> None:
        self._league = league
        self.terms = terms
        in_order: list[Term] = [terms.nodes, *terms.columns]
        stops = accumulate(term.size for term in in_order)
        self.blocks = {
            term.name: slice(stop - term.size, stop)
            for term, stop in zip(in_order, stops, strict=True)
        }
        self.size = sum(term.size for term in in_order)
        self.penalty = _joint_penalty(in_order)

        graph = terms.nodes.graph
        if self.penalty:
            graph = graph.with_pairs(*self.penalty.pairs)
        self.design = graph.with_columns(self._columns(league.played))
        is_weak = self._amplification(league.weight, MOST_FOR_RATINGS) > MOST_FOR_ITERATIONS
        nodes = terms.nodes
        self.network = Network(self.design.pattern, nodes.group, solver, nodes.floating, is_weak)

    @property
    def rank(self) -> int:
        """How many parameters the games and the penalty determine."""
        return self.size - int(self.network.floating.sum())

    def rows(self, pairings: Pairings) -> Design:
        """The design of any games or fixtures."""
        nodes = self.terms.nodes
        return Design(nodes.size, *nodes.nodes(pairings), self._columns(pairings))

    def normal(self, weights: Floats) -> Bordered:
        """AᵀPA, with the penalty's part added."""
        return penalised_normal(self.design, weights, self.penalty)

    def gradient(self, slope: Floats, parameters: Floats) -> Floats:
        """The gradient of an objective that has this slope in each edge, less the penalty's."""
        gradient = self.design.transposed_times(slope)
        return gradient - self.penalty.gradient(parameters) if self.penalty else gradient

    def penalty_value(self, parameters: Floats) -> float:
        return self.penalty.value(parameters) if self.penalty else 0.0

    def ratings(self, parameters: Floats) -> Floats:
        """The teams' ratings, on the league's datum."""
        return self._league.datum.apply(parameters[self.terms.nodes.team_nodes])

    def require_sound_sandwich(self, weights: Floats) -> None:
        """Refuse a sandwich covariance whose meat, with these weights, is lost to rounding."""
        self._amplification(weights, MOST_FOR_VARIANCES)

    def _columns(self, pairings: Pairings) -> Floats:
        columns = np.empty((len(pairings), len(self.terms.columns)))
        for place, term in enumerate(self.terms.columns):
            columns[:, place] = term.column(pairings) / term.unit
        return columns

    def _amplification(self, weights: Floats, most: float) -> float:
        if not self.terms.nodes.floating.any():  # a penalty holds what the games do not
            return 1.0
        return checked_amplification(self._league, weights, most)


def _joint_penalty(terms: list[Term]) -> Penalty | None:
    own = [term.penalty_rows() for term in terms]
    if all(rows is None for rows in own):
        return None
    blocks = [
        sparse.csr_array((0, term.size)) if rows is None else rows
        for term, rows in zip(terms, own, strict=True)
    ]
    return Penalty(sparse.csr_array(sparse.block_diag(blocks)), terms[0].size)
