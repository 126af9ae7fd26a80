"""Ratings taken together: their covariance, and weighted sums of them."""

import math

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, TooLargeError
from levelrank.inference.comparisons import t_test
from levelrank.inference.frames import frame
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.models.estimate import Estimate
from levelrank.runtime.memory import fits


def covariance_block(estimate: Estimate, teams: Ints) -> Floats:
    """The covariance of some teams' ratings on the datum, at one solve for each team."""
    count, size = len(teams), estimate.league.size
    _require_memory(3 * count**2, f"The covariance of {count:,} teams", "Name fewer teams.")
    block = np.empty((count, count))
    for batch in _batches(count, size):
        units = np.zeros((size, len(batch)))
        units[teams[batch], np.arange(len(batch))] = 1
        block[:, batch] = estimate.covariance_times(units)[teams]
    return (block + block.T) / 2


def sampled_ratings(
    estimate: Estimate, teams: Ints, random: np.random.Generator, count: int
) -> Floats:
    """Joint draws of some teams' ratings, as (teams, count)."""
    what = f"{count:,} draws of {len(teams):,} teams"
    _require_memory(2 * count * len(teams), what, "Ask for fewer draws, or name the teams.")
    batches = _batches(count, estimate.league.size)
    return np.hstack([estimate.draw(random, len(batch)).ratings[teams] for batch in batches])


def contrast_table(estimate: Estimate, weights: Floats, confidence: float) -> pl.DataFrame:
    """The weighted sum of the ratings, with its interval and the test that it is zero."""
    _require_one_group(estimate, weights)
    value = np.array([weights @ estimate.ratings])
    se = np.sqrt(np.maximum(weights @ estimate.covariance_times(weights[:, None]), 0))
    half_width = estimate.critical_t(confidence) * se
    t, p_value = t_test(value, se, estimate.dof)
    interval = {"low": value - half_width, "high": value + half_width}
    return frame({"estimate": value, "se": se, **interval, "t": t, "p_value": p_value})


def _require_one_group(estimate: Estimate, weights: Floats) -> None:
    """Refuse a sum that depends on the levels of two groups, which no games compare.

    Weights that cancel within a group say nothing of its level, and so may be in any.
    """
    league = estimate.league
    unbalanced = np.abs(np.bincount(league.group, weights)) > 1e-9 * np.abs(weights).sum()
    if unbalanced.sum() > 1:
        one, other = (
            league.teams.filter((league.group == group) & (weights != 0))[0]
            for group in np.flatnonzero(unbalanced)[:2]
        )
        raise InputError(
            f"{one} and {other} cannot be compared: no chain of games links them. "
            "Add a game between their groups."
        )


def _batches(count: int, size: int) -> list[Ints]:
    """The numbers up to `count`, few enough at a time for vectors of this size."""
    return np.array_split(np.arange(count), min(math.ceil(count * size / BATCH_ENTRIES), count))


def _require_memory(numbers: int, what: str, remedy: str) -> None:
    if not fits(8 * numbers):
        needed = 8 * numbers / 1e9
        raise TooLargeError(f"{what} would need {needed:,.1f} GB of memory. {remedy}")
