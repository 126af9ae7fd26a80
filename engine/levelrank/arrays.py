"""What every layer needs of NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def ratio(value: Floats, spread: Floats) -> Floats:
    """value / spread, where a perfect fit makes any difference certain and none a toss-up."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((spread < 1e-10) & (np.abs(value) < 1e-9), 0.0, value / spread)
