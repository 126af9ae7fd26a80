"""Variances of fitted quantities, from the selected entries of Q or of a sandwich Q·J·Q."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints
from levelrank.errors import TooLargeError
from levelrank.linalg.design import Bordered, Design, find_pairs
from levelrank.linalg.factor import FLOP_SECONDS, ORDERING_SECONDS, Pattern, Symmetric
from levelrank.linalg.sparse_rows import entry_pairs
from levelrank.linalg.system import System

FEW_SOLVES = 8
EXACT_ROWS = 32  # that are worth a solve each, where the selected entries are only estimates


class Covariance:
    """C = Q, or Q·J·Q for a `meat` J. It is kept as a core on the pattern plus W·M·Wᵀ."""

    def __init__(self, system: System, meat: Bordered | None = None) -> None:
        self.system = system
        self.meat = meat
        self._selected: Symmetric | None = None

    def times(self, vectors: Floats) -> Floats:
        """C·vectors, for vectors of shape (parameters, k)."""
        solved = self.system.solve(vectors)
        return solved if self.meat is None else self.system.solve(self.meat @ solved)

    def of_extras(self) -> Floats:
        """The variance of each dense column's parameter."""
        return self._low_rank_form(self._low_rank[0][len(self.system.grounded) :])

    def of_nodes(self, label: Ints, weights: Floats) -> Floats:
        """The variance of each node less the weighted sum of the nodes that share its label.

        `weights` may be non-zero under only one label in each connected group.
        """
        with_sum = self._core_times(weights[:, None])[:, 0]  # each node's covariance with its sum
        core = self.selected.diagonal - 2 * with_sum + np.bincount(label, weights * with_sum)[label]
        outer = self._low_rank[0][: len(label)].copy()
        for column in outer.T:
            column -= np.bincount(label, weights * column)[label]
        return np.maximum(core + self._low_rank_form(outer), 0)

    def of_fitted(self, design: Design) -> Floats:
        """aᵀCa for each row a of the design that was fitted."""
        return self._combine(design, self.selected.diagonal, self.selected.off.take(design.pair))

    def redundancy(self, design: Design, weights: Floats) -> Floats:
        """1 − p·aᵀQa for each fitted row, and exactly zero where no other row checks it."""
        redundancy = 1 - weights * self.of_fitted(design)
        return np.where(redundancy < 1e-8, 0.0, redundancy)

    def of_rows(self, design: Design) -> Floats:
        """aᵀCa for any rows, whether or not their pairs are in the pattern."""
        if not self.system.network.has_factor and 0 < len(design.first) <= EXACT_ROWS:
            units = np.eye(len(design.first))
            rows = np.column_stack([design.transposed_times(unit) for unit in units])
            rows = np.pad(rows, [(0, len(self.system.coupling) - len(rows)), (0, 0)])
            return np.asarray(np.einsum("ij,ij->j", rows, self.times(rows)))
        return self._combine(design, self.selected.diagonal, self._between(design))

    def of_rows_among_few(self, design: Design) -> Floats:
        """aᵀCa for many rows on a few nodes. It needs no pass over the whole factor."""
        if not self.system.network.has_factor:
            return self.of_rows(design)
        nodes = np.flatnonzero(design.node_sums())
        low, high = np.minimum(design.first, design.second), np.maximum(design.first, design.second)
        pairs = Pattern(design.size, np.append(nodes, low), np.append(nodes, high))
        entries = self.system.entries(pairs, self.meat.core if self.meat else None)
        diagonal = np.zeros(design.size)
        diagonal[nodes] = entries[: len(nodes)] * ~self.system.grounded[nodes]
        return self._combine(design, diagonal, entries[len(nodes) :])

    def of_sparse(self, rows: sparse.csr_array) -> Floats:
        """aᵀCa for rows over any number of nodes, in a system with no dense columns."""
        row, first, second = entry_pairs(rows)
        off = self._between(Design.plain(rows.shape[1], rows.indices[first], rows.indices[second]))
        across = np.bincount(row, rows.data[first] * rows.data[second] * off, rows.shape[0])
        return np.asarray(rows.power(2) @ self.selected.diagonal + 2 * across).clip(0)

    def release(self) -> None:
        """Free the factor, and all else of its size. They are made again if needed."""
        self.system.release()
        self._selected = self._worth_keeping()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_selected": self._worth_keeping()}

    def _worth_keeping(self) -> Symmetric | None:
        return None if self._selected and self._selected.holds_dense_arrays else self._selected

    def _between(self, design: Design) -> Floats:
        """The core at each row's pair of nodes."""
        wanted = design.pattern
        place, found = find_pairs(self.system.network.pattern, wanted.low, wanted.high)
        off = self.selected.off[place]
        if not found.all():
            missing = Pattern(wanted.size, wanted.low[~found], wanted.high[~found])
            off[~found] = self._outside_pattern(missing)
        return off[design.pair]

    def _combine(self, design: Design, diagonal: Floats, off: Floats) -> Floats:
        variance = diagonal.take(design.first)
        variance += diagonal.take(design.second)
        variance += 2 * design.sign * off
        if len(self._low_rank[1]):
            variance += self._low_rank_form(design @ self._low_rank[0])
        return np.maximum(variance, 0, out=variance)

    @property
    def selected(self) -> Symmetric:
        """The core on the pattern."""
        if self._selected is None:
            self._selected = self.system.selected(self.meat.core if self.meat else None)
        return self._selected

    @cached_property
    def _low_rank(self) -> tuple[Floats, Floats]:
        """What the dense columns add to the core, as W and M of W·M·Wᵀ."""
        system = self.system
        coupling, inverse = system.coupling, system.schur_inverse
        if self.meat is None:
            return coupling, inverse
        size, extras = len(system.grounded), len(inverse)
        pushed = self.meat @ coupling
        outer = np.zeros((len(coupling), 2 * extras))
        outer[:, :extras] = coupling
        outer[:size, extras:] = system.solve_core(pushed[:size])
        middle = np.zeros((2 * extras, 2 * extras))
        middle[:extras, :extras] = inverse @ (coupling.T @ pushed) @ inverse
        middle[:extras, extras:] = middle[extras:, :extras] = inverse
        return outer, middle

    def _low_rank_form(self, rows: Floats) -> Floats:
        middle = self._low_rank[1]
        if len(middle) == 1:  # home advantage alone, which needs no matrix product
            return np.asarray(rows[:, 0] ** 2 * middle[0, 0])
        return np.asarray((rows.dot(middle) * rows).dot(np.ones(len(middle))))

    def _core_times(self, vectors: Floats) -> Floats:
        solved = self.system.solve_core(vectors)
        if self.meat is None:
            return solved
        padded = np.vstack([solved, np.zeros((len(self.meat.corner), solved.shape[1]))])
        return self.system.solve_core((self.meat @ padded)[: len(solved)])

    def _outside_pattern(self, pairs: Pattern) -> Floats:
        """The core at pairs that never met, in the quickest of three ways."""
        network, count = self.system.network, len(pairs.low)
        if count <= FEW_SOLVES:
            units = np.zeros((pairs.size, count))
            units[pairs.low, np.arange(count)] = 1
            return self._core_times(units)[pairs.high, np.arange(count)]
        # Pairs of near neighbours add little to a sparse factor.
        nodes = np.count_nonzero(np.bincount(np.concatenate([pairs.low, pairs.high])))
        direct = 4 * FLOP_SECONDS * nodes * network.analysis.widest**2 * (3 if self.meat else 1)
        ordering = 8 * ORDERING_SECONDS * (len(network.pattern.low) + count)
        if network.analysis.solver != "lapack" and direct > ordering:
            wider = self._widened(pairs)
            with suppress(TooLargeError):
                if wider.system.network.analysis.seconds < direct:
                    place = find_pairs(wider.system.network.pattern, pairs.low, pairs.high)[0]
                    return wider.selected.off[place]
        return self.system.entries(pairs, self.meat.core if self.meat else None)

    def _widened(self, pairs: Pattern) -> "Covariance":
        """The same covariance, with `pairs` in its pattern as zeros."""
        network = self.system.network
        old = network.pattern
        first, second = np.concatenate([old.low, pairs.low]), np.concatenate([old.high, pairs.high])
        joint = Design.plain(old.size, first, second)

        def widen(matrix: Bordered) -> Bordered:
            off = np.zeros(len(joint.pattern.low))
            off[joint.pair[: len(old.low)]] = matrix.core.off
            return replace(matrix, pattern=joint.pattern, core=replace(matrix.core, off=off))

        wider = replace(network, pattern=joint.pattern)
        system = System(wider, widen(self.system.normal), self.system.grounded)
        return Covariance(system, widen(self.meat) if self.meat else None)
