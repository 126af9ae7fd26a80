"""What every layer needs of NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# glibc returns freed memory to the system until it has seen one large block freed (mallopt(3)).
# Fetching those pages again would take a sixth of each mid-sized fit.
np.empty(30_000_000, dtype=np.uint8)


def ratio(value: Floats, spread: Floats) -> Floats:
    """value / spread, where a perfect fit makes any difference certain and none a toss-up."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((spread < 1e-10) & (np.abs(value) < 1e-9), 0.0, value / spread)
