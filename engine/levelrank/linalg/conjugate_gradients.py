"""Preconditioned conjugate gradients."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from levelrank.arrays import Floats
from levelrank.linalg.design import Bordered


def conjugate_gradients(
    matrix: Bordered | sparse.csr_array,
    rhs: Floats,
    precondition: Callable[[Floats], Floats],
    tolerance: float,
    limit: int,
) -> Floats | None:
    """Solve matrix·x = rhs, or give None after `limit` iterations.

    On meeting negative curvature it stops with the last iterate, which still leads uphill.
    The error is judged after preconditioning, so that lightly weighted nodes count in full.
    """
    solution, residual = np.zeros_like(rhs), rhs.copy()
    correction = direction = precondition(residual)
    alignment = residual @ correction
    enough = max(tolerance * np.abs(correction).max(), 1e-13)
    for iteration in range(limit):
        if abs(correction[blas.idamax(correction)]) <= enough:
            return solution
        image = matrix @ direction
        curvature = direction @ image
        if curvature <= 0:
            return solution if iteration else direction
        solution = blas.daxpy(direction, solution, a=alignment / curvature)
        residual = blas.daxpy(image, residual, a=-alignment / curvature)
        correction = precondition(residual)
        previous, alignment = alignment, residual @ correction
        direction = correction + alignment / previous * direction
    return None
