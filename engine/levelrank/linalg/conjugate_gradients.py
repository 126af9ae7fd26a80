"""Preconditioned conjugate gradients."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas

from levelrank.arrays import Floats


def conjugate_gradients(
    times: Callable[[Floats], Floats],
    rhs: Floats,
    precondition: Callable[[Floats], Floats],
    tolerance: float,
    limit: int,
    start: Floats | None = None,
) -> Floats | None:
    """Solve times(x) = rhs, or give None after `limit` iterations.

    `start` is improved in place, so that after a failure another call can go on from it.
    On meeting negative curvature it stops with the last iterate, which still leads uphill.
    The error is judged after preconditioning, so that lightly weighted nodes count in full.
    """
    solution, residual = np.zeros_like(rhs) if start is None else start, rhs.copy()
    correction = precondition(residual)
    enough = max(tolerance * np.abs(correction).max(), 1e-13)
    if has_started := solution.any():
        residual -= times(solution)
        correction = precondition(residual)
    direction, alignment = correction.copy(), blas.ddot(residual, correction)
    for iteration in range(limit):
        if abs(correction[blas.idamax(correction)]) <= enough:
            return solution
        image = times(direction)
        curvature = blas.ddot(direction, image)
        if curvature <= 0:
            return solution if iteration or has_started else direction
        # daxpy(x, y, n, a) adds a·x to y in place, at a third of the cost of NumPy's two steps.
        solution = blas.daxpy(direction, solution, len(rhs), alignment / curvature)
        residual = blas.daxpy(image, residual, len(rhs), -alignment / curvature)
        correction = precondition(residual)
        previous, alignment = alignment, blas.ddot(residual, correction)
        direction = blas.daxpy(correction, blas.dscal(alignment / previous, direction))
    return None
