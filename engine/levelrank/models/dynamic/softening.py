"""Counting routs for less than their margins, in leagues where that fits the games better."""

import math
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats

WIDE_MARGIN = 0.9  # quantile; ratings rest mostly on margins of about this size


class Softening(NamedTuple):
    """A margin m counts as scale·width·asinh(m / width). By default, that is m itself."""

    width: float = np.inf  # in points
    scale: float = 1.0

    @classmethod
    def of(cls, margin: Floats, width: float) -> "Softening":
        """With the scale at which a wide margin counts as itself, so that ratings are in points."""
        wide = float(np.quantile(np.abs(margin), WIDE_MARGIN)) / width
        return cls(width, wide / math.asinh(wide) if wide else 1.0)

    def soften(self, margin: Floats) -> Floats:
        if np.isinf(self.width):
            return margin
        return self.scale * self.width * np.arcsinh(margin / self.width)

    def in_points(self, edge: Floats) -> Floats:
        """The margin that softens to an edge."""
        if np.isinf(self.width):
            return edge
        return self.width * np.sinh(edge / (self.scale * self.width))

    def stretch(self, edge: Floats) -> Floats:
        """How many points one more unit of an edge is worth."""
        return np.cosh(edge / (self.scale * self.width)) / self.scale
