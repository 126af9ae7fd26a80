"""Stevens's ratings: margin = home rating − away rating + home advantage + error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from levelrank.arrays import Floats, ratio
from levelrank.errors import InputError, examples
from levelrank.linalg.design import Design
from levelrank.models.adjustment import Adjustment
from levelrank.models.estimate import Columns, Estimate, Interval
from levelrank.models.league import League
from levelrank.notes import Note, listed
from levelrank.options import Options


@dataclass(kw_only=True)
class MarginEstimate(Estimate):
    """Ratings in points.

    A cap pulls ratings together, and hides part of the noise. Rating intervals and
    predictions are about real points, so they also draw on `uncapped`, the fit without the cap.
    """

    adjustment: Adjustment
    observed: Floats  # the margins that were fitted
    uncapped: Floats
    anchor_is_observed: bool

    @cached_property
    def game_variance(self) -> float:
        """The variance of one game's real margin about its expectation."""
        if self.uncapped is self.parameters:
            return self.unit_variance
        return self.adjustment.unit_variance(self.league.margin - self.design @ self.uncapped)

    def chance(self, edge: Floats, variance: Floats) -> Floats:
        spread = np.sqrt(self._result_variance(variance))
        return np.asarray(special.stdtr(self.dof, ratio(self.stretch * edge, spread)))

    def rating_variance(self) -> Floats:
        variance = super().rating_variance()
        if self.anchor_is_observed:
            variance += self.unit_variance * self.league.anchored[self.league.group]
        return variance

    def rating_interval(self, se: Floats, confidence: float) -> Interval:
        real = self.uncapped[: self.league.size]
        return self._interval(real, self.ratings, se * np.sqrt(self._noise_ratio), confidence)

    def game_columns(self, rows: Design, variance: Floats, confidence: float) -> Columns:
        spread = np.sqrt(self._result_variance(variance))
        low, high = self._interval(rows @ self.uncapped, rows @ self.parameters, spread, confidence)
        return {"prediction_low": low, "prediction_high": high}

    def _result_variance(self, variance: Floats) -> Floats:
        """S₀²(1 + q)."""
        return np.maximum(
            self.game_variance + self._noise_ratio * variance, self.league.least_variance
        )

    @cached_property
    def _noise_ratio(self) -> float:
        return self.game_variance / self.unit_variance if self.unit_variance else 1.0

    @cached_property
    def stretch(self) -> float:
        """Real points for each point of a capped edge."""
        if self.uncapped is self.parameters:
            return 1.0
        fitted = self.design @ self.parameters
        weighted = self.league.weight * fitted
        return float(weighted @ self.league.margin / (weighted @ fitted)) if fitted.any() else 1.0

    def _interval(self, real: Floats, capped: Floats, spread: Floats, level: float) -> Interval:
        """The uncapped fit's interval or, if that would miss the capped value, a one-sided one."""
        reach = self.critical_t(level) * spread
        one_sided = special.stdtrit(self.dof, level) * spread
        reach = np.where(np.abs(real - capped) > reach, one_sided, reach)
        return np.minimum(real - reach, capped), np.maximum(real + reach, capped)


def fit(league: League, options: Options) -> MarginEstimate:
    _require_scores(league, options)
    design = league.design(with_home=not (options.no_home or options.paper))
    # The paper counts no datum as free, and so spends a game on each.
    rank = league.size + design.extra.shape[1] - (0 if options.paper else league.groups)
    dof = max(len(league.home) - rank, 0)
    if not dof and not options.no_se:
        league.notes.append(
            Note(
                "no standard errors",
                "There are no more games than unknowns, so nothing measures the noise and the "
                "standard errors are empty.",
            )
        )
    adjustment = Adjustment(league, design, dof, with_precision=not options.no_se)
    observed = league.margin
    parameters = uncapped = league.on_datum(adjustment.solve(observed))
    if options.cap is not None and np.abs(observed).max() > options.cap:
        observed = observed.clip(-options.cap, options.cap)
        parameters = league.on_datum(adjustment.solve(observed))
    unit_variance = adjustment.unit_variance(observed - design @ parameters)
    return MarginEstimate(
        league=league,
        design=design,
        parameters=parameters,
        covariance=adjustment.covariance,
        unit_variance=unit_variance,
        dof=adjustment.effective_dof,
        details={"dof": dof, "sigma0": unit_variance**0.5},
        adjustment=adjustment,
        observed=observed,
        uncapped=uncapped,
        anchor_is_observed=options.paper,
    )


def _require_scores(league: League, options: Options) -> None:
    games = league.games
    missing = games.rows["home_score"].null_count()
    if missing:
        unscored = games.rows.filter(games.rows["home_score"].is_null())
        which = (
            "the games"
            if missing == len(games.rows)
            else f"some games ({listed(games.places(unscored))})"
        )
        raise InputError(
            f"{examples(games.files)}: {which} have no scores, and {options.model} rates by "
            "margins. --model bradley-terry and --model dual-proportion need only the winners."
        )
