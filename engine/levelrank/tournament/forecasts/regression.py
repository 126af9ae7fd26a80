"""Gupta's tournament regression (Eqn 8 and Appendix B), by projected Newton steps.

A team's strength is Σ βₙxₙ, and β maximises Σ ln F(winner's strength − loser's) over past games.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import FitError, examples
from levelrank.linalg.regression import DensePoint, maximize_in_box
from levelrank.models.families.links import laplace_loss

STRONGEST_TERM = 9.0  # the paper's bound on |βₙxₙ|


@dataclass(frozen=True)
class Regression:
    """A coefficient that is held at its bound has no standard error."""

    names: Sequence[str]
    coefficients: Floats
    se: Floats
    log_likelihood: float
    games: int

    def summary(self) -> dict[str, Any]:
        rows = zip(self.names, self.coefficients.tolist(), self.se.tolist(), strict=True)
        return {
            "training_games": self.games,
            "log_likelihood": self.log_likelihood,
            "coefficients": [
                {"predictor": name, "coefficient": value, "se": se if np.isfinite(se) else None}
                for name, value, se in rows
            ],
        }


def regress(names: Sequence[str], differences: Floats, extremes: Floats) -> Regression:
    """`differences` is (games, predictors), winner less loser; `extremes` is each greatest |xₙ|."""
    # In these units every coefficient has the same bound, and one tolerance suits them all.
    scale = np.where(extremes > 0, extremes, 1)
    rows = differences / scale
    require_independent(names, rows)
    won, lost = np.ones(len(rows)), np.zeros(len(rows))

    def evaluate(coefficients: Floats) -> DensePoint:
        terms = laplace_loss(rows @ coefficients, won, lost)
        return DensePoint(terms.value, terms.slope @ rows, rows.T * terms.curvature @ rows)

    # An upset has no curvature (Eqn 19), so the steps need a stiffness of their own.
    start, stiffness = np.zeros(len(names)), rows.T @ rows
    coefficients, se, value = fit_within(evaluate, start, stiffness, STRONGEST_TERM)
    return Regression(names, coefficients / scale, se / scale, value, len(rows))


def fit_within(
    evaluate: Callable[[Floats], DensePoint], start: Floats, stiffness: Floats, bound: float
) -> tuple[Floats, Floats, float]:
    """The coefficients within ±`bound`, their standard errors, and the log-likelihood."""
    optimum, se = maximize_in_box(evaluate, start, stiffness, bound)
    if not optimum.converged:
        raise FitError("the regression did not converge. Use fewer predictors or more seasons.")
    return optimum.parameters, se, optimum.point.value


def require_independent(names: Sequence[str], rows: Floats) -> None:
    sizes, directions = np.linalg.eigh(rows.T @ rows)
    if sizes[0] <= 1e-12 * sizes[-1]:
        dependent = [
            name for name, part in zip(names, directions[:, 0], strict=True) if part**2 > 1e-6
        ]
        raise FitError(
            f"the games cannot settle the coefficient of {examples(dependent)}: it is constant, or "
            "follows from other predictors. Leave one out, or train on more seasons."
        )
