"""What every layer needs of NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def sorted_set(values: Ints) -> Ints:
    """`np.unique` for whole numbers. NumPy hashes them first, which takes five times as long."""
    values = np.sort(values, axis=None)
    is_new = np.ones(len(values), dtype=bool)
    is_new[1:] = values[1:] != values[:-1]
    return values[is_new]


def ratio(value: Floats, spread: Floats) -> Floats:
    """value / spread, where a perfect fit makes any difference certain and none a toss-up."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((spread < 1e-10) & (np.abs(value) < 1e-9), 0.0, value / spread)
