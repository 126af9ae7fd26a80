"""Dense fits of a few coefficients: ridge regression, and a likelihood's maximum within bounds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.linalg.bounded import bounded_step, outward
from levelrank.linalg.newton import Optimum, maximize


def ridge(rows: Floats, targets: Floats, prior: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """The β that minimises |targets − rows·β|² + Σ precision·(β − prior)², and its cofactors.

    `rows` is (observations, coefficients). With no observations the prior stands.
    """
    cofactors = np.linalg.inv(rows.T @ rows + np.diag(precision))
    return cofactors @ (rows.T @ targets + precision * prior), cofactors


class DensePoint(NamedTuple):
    """An objective of a few parameters. `curvature` is the negated Hessian."""

    value: float
    gradient: Floats
    curvature: Floats


def maximize_in_box(
    evaluate: Callable[[Floats], DensePoint], start: Floats, stiffness: Floats, bound: float
) -> tuple[Optimum[DensePoint], Floats]:
    """The maximum within ±`bound`, and its standard errors, which are NaN at a bound.

    The objective may have no curvature in places, so a fading share of the matrix `stiffness` is
    added to keep each step finite.
    """

    def solve(point: DensePoint, damping: float, rhs: Floats, held: Bools) -> Floats:
        matrix = point.curvature + max(0.01 * damping**2, 1e-12) * stiffness
        matrix = np.where(held | held[:, None], np.eye(len(held)), matrix)
        return np.asarray(np.linalg.solve(matrix, rhs * ~held))

    def step(parameters: Floats, point: DensePoint, damping: float) -> Floats:
        at_bound = outward(parameters, -bound, bound, near=0)
        solve_holding = partial(solve, point, damping, point.gradient)
        return bounded_step(solve_holding, at_bound, held=at_bound * point.gradient > 0)

    optimum = maximize(evaluate, step, start, lambda trial: trial.clip(-bound, bound))
    held = np.abs(optimum.parameters) >= bound
    if not optimum.converged:
        return optimum, np.full(len(held), np.nan)
    variance = solve(optimum.point, 0, np.eye(len(held)), held).diagonal()
    return optimum, np.sqrt(np.where(held, np.nan, variance))
