"""A power of a positive definite matrix times some vectors, from products with it alone."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from scipy.linalg import eigh_tridiagonal

from levelrank.arrays import Floats

Operator = Callable[[Floats], Floats]


def matrix_power(
    matrix: Operator, power: float, vectors: Floats, tolerance: float, most_steps: int
) -> tuple[Floats, int] | None:
    """matrix^power·vectors for a negative power, with the steps taken; None if they run out.

    It stops when solving with the matrix would leave each column a residual of at most
    `tolerance` times its typical entry. No single slow direction can then have been missed.
    """
    bases, diagonal = [], []
    below: list[Floats] = []
    residual = np.full(vectors.shape[1], np.sqrt(len(vectors)))
    pivot: Floats = np.ones(1)
    for basis, alpha, beta in islice(_lanczos(matrix, vectors), most_steps):
        pivot = alpha - (below[-1] ** 2 / pivot if below else 0)
        residual *= beta / np.abs(pivot)
        bases.append(basis.astype(np.float32))
        diagonal.append(alpha)
        below.append(beta)
        if residual.max() <= tolerance:
            break
    else:
        return None

    weights = np.empty((len(diagonal), vectors.shape[1]))
    for column, (alpha, beta) in enumerate(
        zip(np.array(diagonal).T, np.array(below).T, strict=True)
    ):
        values, rotation = eigh_tridiagonal(alpha, beta[:-1])
        weights[:, column] = rotation @ (np.abs(values) ** power * rotation[0])
    result = np.zeros_like(vectors)
    for weight, basis in zip(weights, bases, strict=True):
        result += weight * basis
    return result * _lengths(vectors), len(weights)


def _lanczos(matrix: Operator, vectors: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each column's next basis vector, with the next entries of its tridiagonal matrix."""
    basis, beta = vectors, _lengths(vectors)
    current = np.zeros_like(vectors)
    while True:
        previous, current = current, basis / np.maximum(beta, 1e-300)
        basis = matrix(current)
        basis -= beta * previous
        alpha = np.einsum("ij,ij->j", basis, current)
        basis -= alpha * current
        beta = _lengths(basis)
        yield current, np.where(alpha == 0, 1.0, alpha), beta


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", vectors, vectors)))
