"""Each game against the fit, and the search for blunders."""

from typing import Any

import numpy as np
import polars as pl
from scipy import special

from levelrank.arrays import Bools, Floats
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate
from levelrank.models.league import OLDEST_LINK, League
from levelrank.models.least_squares import MarginEstimate, ratio
from levelrank.models.likelihood import LikelihoodEstimate

FALSE_ALARM = 0.01  # the chance that a clean season has any flag
MOST_ROUNDS = 30
NEAR_WORST = 0.85


def residual_table(estimate: Estimate, confidence: float) -> pl.DataFrame:
    """A row for each game, in the order read."""
    estimate.require_covariance()
    league = estimate.league
    if isinstance(estimate, MarginEstimate):
        columns = _margin_columns(estimate, confidence)
    else:
        assert isinstance(estimate, LikelihoodEstimate)
        columns = _result_columns(estimate)
    columns |= {"flagged": blunders(estimate), "untestable": columns["redundancy"] == 0}
    as_read = league.order.argsort()
    games, rows = league.games, league.games.rows
    return frame(
        {
            "file": pl.Series(games.files).gather(rows["file"]),
            "line": rows["line"],
            "date": rows["date"],
            "home": games.teams.gather(rows["home"]),
            "away": games.teams.gather(rows["away"]),
            "margin": league.margin[as_read],
            **{name: values[as_read] for name, values in columns.items()},
        }
    ).drop(["file"] * (len(games.files) == 1))


def blunders(estimate: Estimate) -> Bools:
    """The games that are too far off for chance, given how many were tested."""
    if isinstance(estimate, MarginEstimate):
        return _snoop(estimate)
    result = estimate.league.result
    edge = np.sign(result - 0.5) * (estimate.design @ estimate.parameters)
    return np.asarray(estimate.chance(edge, edge) < FALSE_ALARM / len(result))


def _margin_columns(estimate: MarginEstimate, confidence: float) -> dict[str, Any]:
    design, adjustment, margin = estimate.design, estimate.adjustment, estimate.league.margin
    adjusted, se = design @ estimate.parameters, np.sqrt(estimate.fitted_variance)
    low, high = estimate.interval(se, confidence, design)
    spread = np.sqrt(estimate.game_variance * adjustment.residual_cofactors())
    studentized = ratio(margin - design @ estimate.uncapped, spread)
    return {
        "adjusted": adjusted,
        "se": se,
        "low": low,
        "high": high,
        "residual": margin - adjusted,
        "studentized": np.where(adjustment.redundancy > 0, studentized, np.nan),
        "redundancy": adjustment.redundancy,
    }


def _result_columns(estimate: LikelihoodEstimate) -> dict[str, Any]:
    """Results (1, ½ or 0) against fitted chances."""
    league, chance_of = estimate.league, estimate.distribution
    edge = estimate.design @ estimate.parameters
    chance, spread = chance_of(edge), np.sqrt(estimate.fitted_variance)
    residual = league.result - chance
    redundancy = estimate.redundancy()
    variance = chance * chance_of(-edge) * redundancy / league.precision
    return {
        "result": league.result,
        "adjusted": chance,
        "se": (chance_of(edge + spread) - chance_of(edge - spread)) / 2,
        "residual": residual,
        "studentized": np.where(redundancy > 0, ratio(residual, np.sqrt(variance)), np.nan),
        "redundancy": redundancy,
    }


def _snoop(estimate: MarginEstimate) -> Bools:
    """Test each game against an S₀ that leaves it out, with Bonferroni's allowance.

    A blunder smears into its neighbours' residuals and swells S₀. So only the worst games are
    flagged at first; the fit is then freed of them, and the rest are tested again.
    """
    adjustment, league, design = estimate.adjustment, estimate.league, estimate.design
    flagged = np.zeros(len(league.home), dtype=bool)
    if not adjustment.effective_dof > 1:
        return flagged
    cofactors = adjustment.residual_cofactors()
    testable = cofactors > 0
    cofactors = np.where(testable, cofactors, np.inf)
    residuals: Floats = league.margin - design @ estimate.uncapped
    # Teams have changed since a faded game, so it may be further off: more with each half-life.
    drift = 1 + np.log2(league.decay.max() / league.decay).clip(max=OLDEST_LINK) / 2
    least_variance = _least_variance(league)
    relevant_dof, dof = adjustment.relevant_dof, adjustment.effective_dof
    for _ in range(MOST_ROUNDS):
        squares = np.where(flagged, 0, residuals**2 / cofactors)
        worst = int((squares / drift).argmax())
        others = float(league.weight @ residuals**2) - league.decay[worst] * squares[worst]
        squares /= drift
        left = relevant_dof - league.decay[worst]
        if left <= 0 or dof <= 1:
            break
        critical = special.stdtrit(dof - 1, FALSE_ALARM / testable.sum() / 2) ** 2
        limit = critical * max(others / left, least_variance)
        if squares[worst] <= limit:
            break
        found = squares > max(limit, NEAR_WORST**2 * squares[worst])
        flagged |= found
        relevant_dof -= league.decay @ found
        dof -= found.sum()
        residuals = _without(estimate, residuals, flagged)
    return flagged


def _least_variance(league: League) -> float:
    """Scores are rounded, so games that happen to agree exactly still have this much noise."""
    is_whole = np.array_equal(league.margin, np.rint(league.margin))
    return float(league.precision.min()) * (1 / 6 if is_whole else 1e-16)


def _without(estimate: MarginEstimate, residuals: Floats, flagged: Bools) -> Floats:
    """The residuals once the flagged margins are moved to where the other games put them."""
    adjustment, weight = estimate.adjustment, estimate.league.weight
    shift = np.divide(residuals, adjustment.redundancy, out=np.zeros(len(weight)), where=flagged)
    change = shift - estimate.design @ adjustment.solve(shift)
    # Games that check only each other would each take the whole error, so scale the move.
    return np.asarray(residuals - change * (weight @ (residuals * change)) / (weight @ change**2))
