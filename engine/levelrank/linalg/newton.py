"""Damped Newton ascent. It knows no model: it is given values, gradients and Newton steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from levelrank.arrays import Floats

MOST_ITERATIONS = 200
MOST_WITH_MAXIMUM = 1000  # hundreds of parameters may have to find their limits one by one
MOST_HALVINGS = 30
STEP_TOLERANCE = 1e-6  # the error after so small a step is about its square


class HasGradient(Protocol):
    @property
    def value(self) -> float: ...

    @property
    def gradient(self) -> Floats: ...


Point = TypeVar("Point", bound=HasGradient)


@dataclass(frozen=True)
class Optimum(Generic[Point]):
    parameters: Floats
    point: Point
    iterations: int
    converged: bool


def maximize(
    evaluate: Callable[[Floats], Point],
    newton_step: Callable[[Floats, Point, float], Floats],
    start: Floats,
    project: Callable[[Floats], Floats] = np.asarray,
    has_maximum: bool = False,
) -> Optimum[Point]:
    """Step from `start` until the step and the gain that it promises both vanish.

    `newton_step(parameters, point, damping)` solves curvature·step = gradient. Damping runs from 1
    towards 0 as steps succeed; the step may use it to stiffen flat directions and to solve
    loosely. `project` gives the nearest parameters that are within bounds. If a maximum is known
    to exist, a step that gains nothing ends the search however long it is; if not, such steps mean
    that the maximum is at infinity.
    """
    parameters = project(start)
    point = evaluate(parameters)
    damping = 1.0
    most = MOST_WITH_MAXIMUM if has_maximum else MOST_ITERATIONS
    for iteration in range(1, most + 1):
        step = newton_step(parameters, point, damping)
        rounding = 1e-14 * abs(point.value)
        for halvings in range(MOST_HALVINGS):
            trial = project(parameters + step / 2**halvings)
            moved = trial - parameters
            promised = float(point.gradient @ moved)
            reached = evaluate(trial)
            if reached.value >= point.value + 1e-4 * max(promised, 0) - rounding:
                break
        else:
            return Optimum(parameters, point, iteration, converged=False)
        parameters, point = trial, reached
        length = float(np.abs(moved).max(initial=0)) * 2**halvings
        gain = promised * 2**halvings / (1 + abs(point.value))
        is_flat = has_maximum and damping < 1e-4 and abs(gain) < 1e-13
        if is_flat or (length < STEP_TOLERANCE and gain < 1e-10):
            return Optimum(parameters, point, iteration, converged=True)
        damping = min(damping * 10, 1.0) if halvings else min(damping / 4, length)
    return Optimum(parameters, point, most, converged=False)
