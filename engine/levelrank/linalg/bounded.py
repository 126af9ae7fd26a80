"""The active-set rule that keeps a Newton step within limits."""

from collections.abc import Callable

import numpy as np

from levelrank.arrays import Bools, Floats


def outward(parameters: Floats, low: Floats | float, high: Floats | float, near: float) -> Floats:
    """+1 for a parameter within `near` of its upper limit, −1 of its lower one, and else 0."""
    return np.asarray((parameters >= high - near) * 1.0 - (parameters <= low + near))


def bounded_step(solve_holding: Callable[[Bools], Floats], outward: Floats, held: Bools) -> Floats:
    """The step that takes no parameter further `outward`.

    `solve_holding(held)` gives the best step with some parameters held. Starting from `held`,
    any other that would pass its limit is held too, and the step is solved again.
    """
    while True:
        step = solve_holding(held)
        escaping = ~held & (step * outward > 0)
        if not escaping.any():
            return step
        held = held | escaping
