"""Finding parts of a network that hang on rows far lighter than their own.

Rounding in a part's own sums acts like a small force on the whole part, and only its links resist.
"""

from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.linalg.design import Design
from levelrank.linalg.network import heaviest

FIRST_THRESHOLD = 1e-4  # of the greatest weight
THRESHOLD_STEP = 0.01


class WeakestLink(NamedTuple):
    amplification: float  # how many times it magnifies rounding errors
    rows: Ints


def weakest_link(design: Design, weights: Floats, group: Ints) -> WeakestLink:
    """Drop the rows below ever lower thresholds, and weigh each loose part against its links."""
    weakest = WeakestLink(0.0, np.arange(0))
    weights = weights / weights.max()
    threshold, lightest = FIRST_THRESHOLD, weights.min()
    while threshold > lightest:
        part = design.take(weights >= threshold).components()
        if part.max() == group.max():
            break
        found = _weakest_part(design, weights, group, part)
        weakest = max(weakest, found, key=lambda link: link.amplification)
        threshold *= THRESHOLD_STEP
    return weakest


def _weakest_part(design: Design, weights: Floats, group: Ints, part: Ints) -> WeakestLink:
    one, other = part[design.first], part[design.second]
    is_link = one != other
    rounding = np.sqrt(np.bincount(part, design.node_sums(weights) ** 2))
    link_weight = np.bincount(part, design.node_sums(weights * is_link))
    group_of_part = np.empty(len(rounding), dtype=group.dtype)
    group_of_part[part] = group
    rounding[heaviest(group_of_part, rounding)] = 0  # the others hang on this one
    amplification = rounding / np.maximum(link_weight, 1e-290)
    worst = int(amplification.argmax())
    rows = np.flatnonzero(is_link & ((one == worst) | (other == worst)))
    return WeakestLink(float(amplification[worst]), rows)
