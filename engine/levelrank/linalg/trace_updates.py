"""The trace of a network's Q, as rows of unit weight are added and taken back."""

from collections.abc import Callable

import numpy as np

from levelrank.arrays import Floats
from levelrank.linalg.design import Design


class Responses:
    """Q₀a and Q₀²a for the rows a tried so far. A search tries the same few again and again."""

    def __init__(self, size: int, times: Callable[[Floats], Floats]) -> None:
        self._times = times  # by Q₀
        self._places: dict[tuple[int, int], int] = {}
        self.once, self.twice = np.empty((2, 0, size))

    def place(self, first: int, second: int) -> int:
        """Where `once` and `twice` hold the row x[first] − x[second]."""
        if (first, second) not in self._places:
            row = np.zeros(self.once.shape[1])
            row[[first, second]] = 1, -1
            self._places[first, second] = len(self.once)
            self.once = np.vstack([self.once, self._times(row)])
            self.twice = np.vstack([self.twice, self._times(self.once[-1])])
        return self._places[first, second]


class Trace:
    """A row a lowers trace(Q) by ‖Qa‖² / (1 + aᵀQa). `forms` has aᵀQa and ‖Qa‖² for all `rows`.

    By Woodbury's identity, Q = Q₀ − Rᵀ·M·R, where R holds the responses Q₀a.
    """

    def __init__(self, value: float, responses: Responses, rows: Design, forms: Floats) -> None:
        self.value = value
        self._responses, self._rows = responses, rows
        self._cofactor, self._squared_length = forms
        self._middle = np.empty((0, 0))  # M

    def gains(self) -> Floats:
        return np.asarray(self._squared_length / (1 + self._cofactor))

    def change(self, row: int, sign: int) -> None:
        """Add a row (+1), or take back one that was added (−1)."""
        rows, known = self._rows, self._responses
        first, second = int(rows.first[row]), int(rows.second[row])
        place = known.place(first, second)
        middle = np.pad(self._middle, (0, len(known.once) - len(self._middle)))
        shares = middle @ (known.once[:, second] - known.once[:, first])
        shares[place] += 1
        response = shares @ known.once  # Qa
        squared = shares @ known.twice - middle @ (known.once @ response) @ known.once  # Q²a
        scale = 1 / (sign + float(response[first] - response[second]))
        length, overlap = float(response @ response), rows @ response
        self._squared_length += overlap * (
            rows @ (scale * (scale * length * response - 2 * squared))
        )
        self._cofactor -= scale * overlap**2
        self.value -= scale * length
        self._middle = middle + scale * np.outer(shares, shares)
