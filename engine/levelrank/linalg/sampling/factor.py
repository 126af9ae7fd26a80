"""A stand-in for the Cholesky factor: exact solves, and entries of Q = N⁻¹ estimated from draws.

With N = B − E split into small clusters and the links between them, and M = B⁻¹E,

    Q = B⁻¹ + B⁻¹·E·B⁻¹ + M·Q·Mᵀ.

Only the last part is left to draws, and in a well-mixed network it is small. A sandwich Q·J·Q is
the same identity differentiated along J.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats
from levelrank.errors import TooLargeError
from levelrank.linalg.factor import SAMPLING, SE_WITHIN, Pattern, Symmetric
from levelrank.linalg.sampling.clusters import split
from levelrank.linalg.sampling.sampler import Sampler
from levelrank.linalg.selected import strips
from levelrank.runtime.memory import fits

SEED = 0
BATCH = 16  # draws at a time
MOST_DRAWS = 2048
MOST_WORK = 1e11  # draws × steps × entries of the matrix; some minutes
MARGIN = 0.75  # the share of SE_WITHIN that is aimed at, since the errors' size is estimated too

Products = tuple[Floats, Floats]  # two arrays of (nodes, k), for the symmetric part of left·rightᵀ


class SamplingAnalysis:
    """`refusal` is what to say if the estimates cannot be made close."""

    solver = SAMPLING
    widest = seconds = 0.0

    def __init__(self, pattern: Pattern, refusal: str) -> None:
        self._pattern, self._refusal = pattern, refusal
        self.entries = float(pattern.size + len(pattern.low))
        self.memory = 100 * self.entries + 8 * 12 * BATCH * pattern.size

    def factor(self, matrix: Symmetric) -> "SamplingFactor":
        return SamplingFactor(self._pattern, Sampler(self._pattern, matrix, self._refusal))


@dataclass(frozen=True)
class _Estimate:
    """A symmetric matrix, as an exact sparse part plus products."""

    exact: sparse.csr_array
    left: Floats
    right: Floats

    def on(self, pattern: Pattern) -> Symmetric:
        diagonal = self.exact.diagonal() + _row_dots(self.left, self.right)
        return Symmetric(diagonal, self.at(pattern))

    def at(self, pairs: Pattern) -> Floats:
        self.exact.sum_duplicates()  # or SciPy would scan a whole row for each pair
        values = np.asarray(self.exact[pairs.low, pairs.high])
        for part in strips(len(values), self.left.shape[1]):
            low, high = pairs.low[part], pairs.high[part]
            product = _row_dots(self.left[low], self.right[high])
            if self.left is not self.right:
                product = (product + _row_dots(self.left[high], self.right[low])) / 2
            values[part] += product
        return values


class SamplingFactor:
    """Entries hold only for nodes of one connected group."""

    def __init__(self, pattern: Pattern, sampler: Sampler) -> None:
        self._pattern, self._sampler = pattern, sampler

    def solve(self, rhs: Floats) -> Floats:
        return self._sampler.solve(rhs)

    def sample(self, noise: Floats) -> Floats:
        batches = np.array_split(noise, -(-noise.shape[1] // BATCH), axis=1)
        return np.hstack([self._sampler.sample(batch.copy()) for batch in batches])

    def log_determinant(self) -> float:
        raise TooLargeError(self._sampler.refusal)

    def inverse(self) -> Symmetric:
        return self._inverse.on(self._pattern)

    def sandwich(self, meat: Symmetric) -> Symmetric:
        return self._sandwich(meat).on(self._pattern)

    def entries(self, pairs: Pattern, meat: Symmetric | None) -> Floats:
        return (self._sandwich(meat) if meat else self._inverse).at(pairs)

    @cached_property
    def _inverse(self) -> _Estimate:
        sampler = self._sampler
        variance = sampler.local.diagonal()

        def draw(noise: Callable[[], Floats]) -> Products:
            means = self._means(sampler.centred_draws(noise()))
            return means, means

        drawn, _ = self._enough(draw, variance)
        level = self._means(sampler.level / np.sqrt(sampler.group_sums(sampler.level)))
        products = np.column_stack([level, drawn])
        exact = sampler.local + _scaled(variance, sampler.between, variance)
        return _Estimate(exact, products, products)

    def _sandwich(self, meat: Symmetric) -> _Estimate:
        sampler, pattern = self._sampler, self._pattern
        within, between = split(pattern, meat, sampler.cluster)
        local = sampler.local @ within @ sampler.local
        is_used = meat.diagonal > 0
        whole = Symmetric(np.where(is_used, meat.diagonal, 1), meat.off)
        of_meat = Sampler(pattern, whole, sampler.refusal)

        def change(values: Floats, means: Floats) -> Floats:
            """How the means M·values move as N moves along J."""
            return np.asarray(sampler.local @ (between @ values - within @ means))

        def draw(noise: Callable[[], Floats]) -> Products:
            scores = is_used[:, None] * (of_meat.matrix @ of_meat.sample(noise()))
            errors = self._means(sampler.centred_solve(scores))
            plain = sampler.centred_draws(noise())
            means = self._means(plain)
            return np.hstack([errors, means]), np.hstack([errors, -2 * change(plain, means)])

        variance, own = sampler.local.diagonal(), local.diagonal()
        left, right = self._enough(draw, own)
        unit = sampler.level / sampler.group_sums(sampler.level)
        moved = sampler.solve((within @ sampler.level - between @ sampler.level)[:, None])[:, 0]
        level = self._means(2 * moved - unit * sampler.group_sums(moved))
        level -= 2 * change(sampler.level, self._means(sampler.level))
        cross = _scaled(own, sampler.between, variance)
        exact = local + cross + cross.T - _scaled(variance, between, variance)
        return _Estimate(
            sparse.csr_array(exact),
            np.column_stack([self._means(unit), left]),
            np.column_stack([level, right]),
        )

    def _means(self, values: Floats) -> Floats:
        """M·values: each cluster's mean, given the values of all the others."""
        return np.asarray(self._sampler.local @ (self._sampler.between @ values))

    def _enough(self, draw: Callable[[Callable[[], Floats]], Products], exact: Floats) -> Products:
        """Draw until 99% of the standard errors are close, and scale the draws to their mean."""
        random, size = np.random.default_rng(SEED), self._pattern.size
        typical_errors = np.abs(random.standard_normal(size))
        batches, total, squares = [], np.zeros(size), np.zeros(size)
        while True:
            batches.append(draw(lambda: random.standard_normal((size, BATCH))))
            left, right = batches[-1]
            terms = (left * right).reshape(size, -1, BATCH).sum(axis=1)
            total += terms.sum(axis=1)
            squares += _row_dots(terms, terms)
            count = BATCH * len(batches)
            spread = np.sqrt(np.maximum(squares - total**2 / count, 0) / (count - 1) / count)
            # A standard error is off by half as much as its variance.
            relative = spread / np.maximum(np.abs(exact + total / count), 1e-300) / 2
            needed = (
                count * (np.quantile(relative * typical_errors, 0.99) / MARGIN / SE_WITHIN) ** 2
            )
            if needed <= count:
                lefts, rights = zip(*batches, strict=True)
                return np.hstack(lefts) / np.sqrt(count), np.hstack(rights) / np.sqrt(count)
            work = needed * self._sampler.steps * self._sampler.matrix.nnz
            memory = 4 * left.nbytes * (needed - count) / BATCH
            if needed > MOST_DRAWS or work > MOST_WORK or not fits(memory):
                raise TooLargeError(self._sampler.refusal)


def _scaled(rows: Floats, matrix: sparse.csr_array, columns: Floats) -> sparse.csr_array:
    """B⁻¹·matrix·B⁻¹ by the diagonal of B⁻¹, which is exact where clusters are single nodes."""
    scaled = matrix.copy()
    scaled.data *= rows.repeat(np.diff(matrix.indptr)) * columns[matrix.indices]
    return scaled


def _row_dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))
