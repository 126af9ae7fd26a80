"""A quadratic penalty ½‖R·x‖², whose rows act as further observations of zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints
from levelrank.linalg.design import Bordered, Design, find_pairs
from levelrank.linalg.factor import Pattern, Symmetric


@dataclass(frozen=True)
class Penalty:
    rows: sparse.csr_array  # R: (rows, parameters)
    nodes: int  # how many of the parameters are nodes; the rest belong to dense columns

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        """The pairs of nodes that share a row, and so need a place in the pattern."""
        return self._between_nodes.row, self._between_nodes.col

    def value(self, parameters: Floats) -> float:
        return float(np.sum((self.rows @ parameters[: self.rows.shape[1]]) ** 2)) / 2

    def gradient(self, parameters: Floats) -> Floats:
        return np.asarray(self._gram @ parameters[: self.rows.shape[1]])

    def normal(self, pattern: Pattern) -> Bordered:
        """RᵀR, on a pattern that holds its pairs."""
        off = np.zeros(len(pattern.low))
        off[find_pairs(pattern, *self.pairs)[0]] = self._between_nodes.data
        core = Symmetric(self._gram.diagonal()[: self.nodes], off)
        dense = self._gram[:, self.nodes :].toarray()
        return Bordered(pattern, core, dense[: self.nodes], dense[self.nodes :])

    @cached_property
    def _gram(self) -> sparse.csr_array:
        return sparse.csr_array(self.rows.T @ self.rows)

    @cached_property
    def _between_nodes(self) -> sparse.coo_array:
        return sparse.triu(self._gram[: self.nodes, : self.nodes], k=1, format="coo")


def penalised_normal(design: Design, weights: Floats, penalty: Penalty | None) -> Bordered:
    """AᵀPA + RᵀR."""
    normal = design.normal(weights)
    return normal + penalty.normal(design.pattern) if penalty else normal
