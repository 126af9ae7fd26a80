"""Margins with normal errors, fitted by least squares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.errors import InputError, examples
from levelrank.models.estimate import NamedArrays, Pulls
from levelrank.models.families.adjustment import Adjustment
from levelrank.models.families.edge_prior import EdgePrior
from levelrank.models.families.outcomes import MarginOutcomes
from levelrank.models.families.snooping import FALSE_ALARM, find_blunders
from levelrank.models.league import League
from levelrank.models.linear_estimate import LinearEstimate
from levelrank.models.predictor import Predictor
from levelrank.notes import Note, listed
from levelrank.options import Options

NO_ERRORS = Note(
    "no standard errors",
    "There are no more games than unknowns, so nothing measures the noise and the standard errors "
    "are empty.",
)


@dataclass(kw_only=True, eq=False)
class MarginEstimate(LinearEstimate):
    """Ratings in points. Under a cap they are in capped points, and outcomes in real ones."""

    adjustment: Adjustment
    residuals: Floats  # of the margins that were fitted
    is_capped: bool

    @cached_property
    def points_per_unit(self) -> float:
        """The slope of real margins on fitted edges, which a cap makes more than one."""
        if not self.is_capped:
            return 1.0
        fitted = self.fitted()
        weighted = self.league.weight * fitted
        if not fitted.any():
            return 1.0
        return max(float(weighted @ self.league.margin / (weighted @ fitted)), 1.0)

    @cached_property
    def game_variance(self) -> float:
        """The variance of one game's real margin about its expectation."""
        if not self.is_capped:
            return self.unit_variance
        return self.adjustment.unit_variance(self._real_residuals())

    @cached_property
    def outcomes(self) -> MarginOutcomes:
        league = self.league
        outcomes = MarginOutcomes(
            game_variance=self.game_variance,
            dof=self.dof,
            least_variance=league.least_variance,
            points_per_unit=self.points_per_unit,
            whole_scores=league.has_whole_scores,
            unit_variance=self.unit_variance,
        )
        if self._regresses:
            spare = self.adjustment.residual_dof
            prior = EdgePrior.from_margins(league, self._venues, self.game_variance, spare)
            dof = float(np.fmax(self.dof, league.decay.sum()))
            outcomes = replace(outcomes, prior=prior, game_variance=prior.game_variance, dof=dof)
        return self._with_ties(outcomes)

    def residual_columns(self, confidence: float) -> NamedArrays:
        """In real points, like the margins beside them."""
        adjusted = self.points_per_unit * self.fitted_edges.mean
        se = self.points_per_unit * np.sqrt(self.fitted_edges.variance)
        half_width, residual = self.critical_t(confidence) * se, self._real_residuals()
        return {
            "adjusted": adjusted,
            "se": se,
            "low": adjusted - half_width,
            "high": adjusted + half_width,
            "residual": residual,
            "studentized": self.adjustment.studentized(residual),
            "redundancy": self.adjustment.redundancy,
            "untestable": self.adjustment.redundancy == 0,
        }

    def blunders(self, false_alarm: float = FALSE_ALARM) -> Bools:
        """A cap would hide a wrong score, so the search is in the fit without it."""
        residuals = self.residuals
        if self.is_capped:
            residuals = self.adjustment.solve(self.league.margin).residuals
        return find_blunders(self.adjustment, residuals, false_alarm)

    def pulls(self) -> Pulls:
        """A rating is the weighted mean of its team's performances."""
        league, surprise = self.league, self.residuals
        weighted, team_weight = league.weight * surprise, league.team_sums(league.weight)
        performance = self.ratings[league.home] + surprise, self.ratings[league.away] - surprise
        return Pulls(
            weighted / team_weight[league.home],
            -weighted / team_weight[league.away],
            {"performance": performance},
        )

    def _real_residuals(self) -> Floats:
        return self.league.margin - self.points_per_unit * self.fitted()


class Gaussian:
    """margin = edge + error, with one variance for all games of unit weight."""

    def fit(self, league: League, predictor: Predictor, options: Options) -> MarginEstimate:
        _require_scores(league, options.model)
        adjustment = _adjustment(league, predictor, options)
        cap = options.cap or np.inf
        is_capped = options.cap is not None and bool(np.abs(league.margin).max() > cap)
        observed = league.margin.clip(-cap, cap) if is_capped else league.margin
        parameters, residuals, solver = adjustment.solve(observed)
        unit_variance = adjustment.unit_variance(residuals)
        notes = [] if adjustment.dof or options.no_se else [NO_ERRORS]
        return MarginEstimate(
            league=league,
            ratings=predictor.ratings(parameters),
            solver=solver,
            has_errors=not options.no_se,
            dof=adjustment.effective_dof,
            details={"dof": adjustment.dof, "sigma0": unit_variance**0.5},
            notes=(*predictor.terms.notes, *notes),
            is_bare=options.paper,
            no_home=options.no_home,
            predictor=predictor,
            parameters=parameters,
            covariance=adjustment.covariance,
            unit_variance=unit_variance,
            anchor_variance=unit_variance if options.paper else 0.0,
            adjustment=adjustment,
            residuals=residuals,
            is_capped=is_capped,
        )


def _adjustment(league: League, predictor: Predictor, options: Options) -> Adjustment:
    penalty = predictor.penalty
    observations = len(league.home) + (penalty.rows.shape[0] if penalty else 0)
    # The paper counts no datum as free, and so spends a game on each.
    unknowns = predictor.size if options.paper else predictor.rank
    if league.decays and not options.no_se:
        predictor.require_sound_sandwich(league.weight * league.decay)
    return Adjustment(
        league,
        predictor.network,
        predictor.design,
        dof=max(observations - unknowns, 0),
        with_errors=not options.no_se,
        penalty=penalty,
    )


def _require_scores(league: League, model: str) -> None:
    games = league.games
    if not games.rows["home_score"].has_nulls():
        return
    unscored = games.rows.filter(games.rows["home_score"].is_null())
    is_all = len(unscored) == len(games.rows)
    which = "the games" if is_all else f"some games ({listed(games.places(unscored))})"
    raise InputError(
        f"{examples(games.files)}: {which} have no scores, and {model} rates by "
        "margins. --model bradley-terry and --model dual-proportion need only the winners."
    )
