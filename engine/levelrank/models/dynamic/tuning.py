"""Estimating the settings from the games, so that the user tunes nothing."""

from dataclasses import replace

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.models.dynamic.evidence import Evidence, Trial
from levelrank.models.dynamic.outcomes import outcomes_of
from levelrank.models.dynamic.posterior import Equations
from levelrank.models.dynamic.record import Coding, Record
from levelrank.models.dynamic.sampling import period_of, tuning_games
from levelrank.models.dynamic.settings import Mismatch, Settings, Variances
from levelrank.models.dynamic.softening import Softening
from levelrank.models.dynamic.timeline import Timeline

# The centre of a weak prior that decides what thin data cannot.
USUAL = Variances(
    drift=0.05,
    form=0.125,
    level=0.5,
    opponents=1.0,
    newcomer_level=0.5,
    newcomer_opponents=1.0,
    division=0.25,
    carry_over=0.6,
)
USUAL_DOUBT = np.array([1.5, 1.5, 2, 2, 2, 2, 2, 1.5])  # standard deviations of their logarithms
LAYERED = 100.0  # times the usual variance of levels
LOGISTIC_VARIANCE = np.pi**2 / 3  # the noise behind a win, in log odds

WIDTHS = (4.0, 2.5, 1.6, 1.0)  # of the softenings that are tried, in usual margins
CLEAR_GAIN = 3.0  # of log likelihood, without which margins are left as they are
SMALL_GAIN = 0.1  # at which the search stops
LONGEST_STEP = 2.0
MOST_STEPS = 30
MOST_HALVINGS = 4
TUNING_SECONDS = 0.5  # a rough guess, for sharing work among processes

FEW_GAMES = 200  # up to which the settings are estimated anew each day
GROWTH = 1.2  # of the number of games, after which they are


def checkpoints(record: Record) -> Ints:
    """For each game, how many games the settings rest on once its day is over.

    Settings are renewed when a season or year has begun, and when the games have grown by a
    fifth. So they stay put from night to night, and a replay can use the very same ones.
    """
    day = record.day
    before, through = day.searchsorted(day), day.searchsorted(day, "right")

    def stage(games: Ints) -> Floats:
        return np.asarray(np.log(np.maximum(games / FEW_GAMES, 1)) // np.log(GROWTH))

    has_grown = (before < FEW_GAMES) | (stage(through) > stage(before))
    opens_year = np.diff(Timeline.of(record).year(day), prepend=0) > 0
    return np.maximum.accumulate(np.where(has_grown, through, before * opens_year))


def estimate_settings(record: Record, coding: Coding, uses_margins: bool) -> Settings:
    """The settings under which the latest of these games are most likely."""
    period = period_of(record)
    games = tuning_games(record, period)
    largest = _largest_margin(games.margin) if uses_margins else np.inf
    games = replace(games, margin=games.margin.clip(-largest, largest))
    usual = USUAL.unbounded()
    usual[:-1] += 0 if uses_margins else np.log(LOGISTIC_VARIANCE)
    sizes = np.sqrt(np.mean(record.covariates**2, axis=0))
    settings = Settings(
        uses_margins,
        period,
        covariate_units=np.where(sizes > 0, sizes, 1.0),
        variances=Variances.from_unbounded(usual),
        games=len(games),
        usual_weight=float(games.weight.mean()),
        largest_margin=largest,
    )
    evidence = Evidence(Equations(games, coding, settings), settings)
    # A layered league has a second, false peak, at which its layers are all alike. Starting with
    # levels far apart passes it by.
    apart = settings.variances._replace(level=LAYERED * settings.variances.level)
    best = _climb(evidence.at(replace(settings, variances=apart)), usual)
    if uses_margins and (softening := _best_softening(best)):
        best = _climb(evidence.at(replace(best.settings, softening=softening)), usual)
    return _calibrated(best)


def _largest_margin(margin: Floats) -> float:
    """Three times the margin that one game in fifty passes, if there are that many games."""
    wide = float(np.quantile(np.abs(margin), 0.98, method="lower"))
    return 3 * wide if wide and len(margin) >= 50 else np.inf


def _calibrated(trial: Trial) -> Settings:
    """With the intervals and the tie rate that suit each game's forecast from the others."""
    settings, games = trial.settings, trial.posterior.nodes.record
    is_tie = (games.result == 0.5).astype(np.float64)
    if not (settings.uses_margins or is_tie.any()):
        return settings
    edges, likelihood = trial.left_out(), trial.posterior.likelihood
    if settings.uses_margins:
        spread = np.sqrt(edges.variance + settings.noise / likelihood.weight)
        lead, errors = np.abs(edges.mean) / settings.noise**0.5, likelihood.observed - edges.mean
        settings = replace(settings, mismatch=Mismatch.of(lead, errors / spread))
    if not is_tie.any():
        return settings
    outcomes = outcomes_of(settings).matching_ties(edges, games.weight, is_tie)
    return replace(settings, tie_rate=outcomes.tie_rate)


def _climb(trial: Trial, usual: Floats) -> Trial:
    """Newton's method on the marginal likelihood plus the weak prior about `usual`."""

    def height(trial: Trial) -> float:
        distance = (trial.settings.variances.unbounded() - usual) / USUAL_DOUBT
        return float(trial.value - distance @ distance / 2)

    for _ in range(MOST_STEPS):
        here = trial.settings.variances.unbounded()
        gradient = trial.gradient - (here - usual) / USUAL_DOUBT**2
        # As a variance fades to nothing or grows without bound, the slope is the curvature.
        flattening = np.minimum(np.abs(trial.gradient), 1)
        step = np.linalg.solve(trial.information + np.diag(USUAL_DOUBT**-2 + flattening), gradient)
        if gradient @ step / 2 < SMALL_GAIN:
            break
        step /= max(np.abs(step).max() / LONGEST_STEP, 1)
        steps = (step / 2**halvings for halvings in range(MOST_HALVINGS))
        tried = (trial.varied(Variances.from_unbounded(here + each)) for each in steps)
        higher = next((each for each in tried if height(each) > height(trial)), trial)
        gain, trial = height(higher) - height(trial), higher
        if gain < SMALL_GAIN:
            break
    return trial


def _best_softening(trial: Trial) -> Softening | None:
    """The one that fits best, if that is clearly better than none."""
    margin = trial.posterior.nodes.record.margin
    choices = (Softening.of(margin, width * trial.evidence.usual_margin) for width in WIDTHS)
    value, best = max((trial.value_of_softening(choice), choice) for choice in choices)
    return best if value > trial.value_of_softening(Softening()) + CLEAR_GAIN else None
