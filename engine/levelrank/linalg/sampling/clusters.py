"""Small clusters of tightly coupled nodes, such as one team's ratings through time."""

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.design import Design
from levelrank.linalg.factor import NotPositiveDefiniteError, Pattern, Symmetric

COUPLINGS = (0.1, 0.15, 0.25, 0.4, 0.6, 0.9)  # partial correlations that may join two nodes
LARGEST = 400
MOST_ENTRIES = 4  # of all clusters' dense blocks, for each entry of the matrix


def find_clusters(pattern: Pattern, matrix: Symmetric) -> Ints:
    """Each node's cluster, by the weakest coupling that keeps the clusters small."""
    scale = np.sqrt(matrix.diagonal)
    coupling = np.abs(matrix.off) / (scale[pattern.low] * scale[pattern.high])
    for least in COUPLINGS:
        cluster = components(pattern, coupling >= least)
        sizes = np.bincount(cluster)
        if sizes.max() <= LARGEST and sizes @ sizes <= MOST_ENTRIES * (len(coupling) + len(scale)):
            return cluster
    return np.arange(pattern.size)


def components(pattern: Pattern, is_link: Bools) -> Ints:
    return Design.plain(pattern.size, pattern.low[is_link], pattern.high[is_link]).components()


def split(
    pattern: Pattern, matrix: Symmetric, cluster: Ints
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """B and E of matrix = B − E: the entries within clusters, and those between, negated."""
    inside = cluster[pattern.low] == cluster[pattern.high]
    upper = sparse.csr_array(
        (matrix.off[inside], (pattern.low[inside], pattern.high[inside])), (pattern.size,) * 2
    )
    within = sparse.csr_array(upper + upper.T + sparse.diags_array(matrix.diagonal))
    between = Symmetric(np.zeros(pattern.size), np.where(inside, 0.0, -matrix.off))
    return within, pattern.matrix(between)


def inverse_root(within: sparse.csr_array, cluster: Ints) -> sparse.csr_array:
    """R such that R·Rᵀ is the inverse of a matrix that has no entries between clusters."""
    size = np.bincount(cluster)[cluster]
    order = np.lexsort((cluster, size))
    rows, columns, values = [], [], []
    for nodes in np.split(order, np.flatnonzero(np.diff(size[order])) + 1):
        members = nodes.reshape(-1, size[nodes[0]])
        row, column = np.broadcast_arrays(members[:, :, None], members[:, None, :])
        rows.append(row.ravel())
        columns.append(column.ravel())
        values.append(_inverse_roots(within[rows[-1], columns[-1]].reshape(row.shape)).ravel())
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.concatenate(values), places), shape=within.shape)


def _inverse_roots(blocks: Floats) -> Floats:
    try:
        return np.linalg.inv(np.linalg.cholesky(blocks)).mT
    except np.linalg.LinAlgError:
        raise NotPositiveDefiniteError from None
