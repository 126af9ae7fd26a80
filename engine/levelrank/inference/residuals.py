"""Each game against the fit."""

import numpy as np
import polars as pl

from levelrank.arrays import Floats, ratio
from levelrank.inference.blunders import blunders
from levelrank.inference.frames import frame
from levelrank.models.adjustment import Adjustment
from levelrank.models.estimate import Columns, Estimate
from levelrank.models.least_squares import MarginEstimate
from levelrank.models.likelihood import LikelihoodEstimate
from levelrank.models.offense_defense import ScoreEstimate


def residual_table(estimate: Estimate, confidence: float) -> pl.DataFrame:
    """A row for each game, in the order read."""
    estimate.require_covariance()
    league = estimate.league
    if isinstance(estimate, MarginEstimate):
        columns = _margin_columns(estimate, confidence)
    else:
        assert isinstance(estimate, LikelihoodEstimate)
        columns = _result_columns(estimate)
    untestable = columns["redundancy"] == 0
    if isinstance(estimate, ScoreEstimate):
        untestable &= estimate.totals.redundancy == 0
    marks = {"flagged": blunders(estimate), "untestable": untestable}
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
            **{name: values[as_read] for name, values in (columns | marks).items()},
        }
    ).drop(["file"] * (len(games.files) == 1))


def _margin_columns(estimate: MarginEstimate, confidence: float) -> Columns:
    adjusted, se = estimate.design @ estimate.parameters, np.sqrt(estimate.fitted_variance)
    reach, residual = estimate.critical_t(confidence) * se, estimate.league.margin - adjusted
    columns = {
        "adjusted": adjusted,
        "se": se,
        "low": adjusted - reach,
        "high": adjusted + reach,
        "residual": residual,
        "studentized": _studentized(estimate.adjustment, residual),
        "redundancy": estimate.adjustment.redundancy,
    }
    if isinstance(estimate, ScoreEstimate):
        total, fitted = estimate.league.total, estimate.totals.design @ estimate.share
        studentized = _studentized(estimate.totals, total - fitted)
        columns |= {"total": total, "adjusted_total": fitted, "studentized_total": studentized}
    return columns


def _result_columns(estimate: LikelihoodEstimate) -> Columns:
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


def _studentized(adjustment: Adjustment, residuals: Floats) -> Floats:
    spread = np.sqrt(adjustment.unit_variance(residuals) * adjustment.residual_cofactors())
    return np.where(adjustment.redundancy > 0, ratio(residuals, spread), np.nan)
