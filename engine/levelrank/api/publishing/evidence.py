"""What a league's pages show beyond its rating table, from any model, in a form that can be stored.

Teams are numbered by their row in the frame `teams`.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.api.publishing.flags import flagged_games
from levelrank.api.season import SeasonFit, spans_seasons
from levelrank.arrays import Bools, Floats
from levelrank.inference.frames import frame
from levelrank.inference.pair_errors import (
    CompactErrors,
    approximate_rank_ranges,
    exact_errors,
    verdict_grid,
)
from levelrank.inference.rank_range import rank_ranges
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.models.pairings import Pairings
from levelrank.options import Options
from levelrank.runtime.threads import one_thread

# Up to so many teams every pair's error is kept: in the latest season, and in an earlier one.
EXACT_TEAMS, EXACT_TEAMS_EARLIER = 2500, 400
MOST_GAMES = 1_000_000  # a larger season has its table and flags, and no games or comparisons
PLOTTED_GAMES, PLOTTED_GAMES_EARLIER = 2000, 300

VENUES = pl.Series(["away", "neutral", "home"], dtype=pl.Enum(["away", "neutral", "home"]))
RESULTS = pl.Series(["loss", "tie", "win"], dtype=pl.Enum(["loss", "tie", "win"]))


class Evidence(NamedTuple):
    """One season of one model.

    The frames are `teams`; `flags`, with files and lines; `checks`, a sample of the residuals;
    `games`, each from both sides, by team and then by date; `carried`, the pulls that come from
    no game; and `pairs`, the figures of inference/pair_errors.py. The last three may be missing.
    """

    about: dict[str, Any]  # plain JSON
    frames: dict[str, pl.DataFrame]


class _PairErrors(NamedTuple):
    """What comparisons and rank ranges need."""

    about: dict[str, Any]
    values: Floats  # the logarithm of each pair's error, or the compact form's shared part
    span: Floats  # standard errors, from about the least that a pair has to the greatest
    by_team: NamedArrays
    by_game: NamedArrays


def season_evidence(fit: SeasonFit, options: Options, latest: bool) -> Evidence:
    """`latest` says whether this is the league's last season, which gets more."""
    estimate, league = fit.estimate, fit.estimate.league
    with one_thread():
        flagged, flags = flagged_games(fit, options)
        most_plotted = PLOTTED_GAMES if latest else PLOTTED_GAMES_EARLIER
        about = _about(estimate)
        frames = {
            "teams": pl.DataFrame({"team": league.teams, "rating": estimate.ratings}),
            "flags": flags,
            "checks": _residual_sample(estimate, flagged, most_plotted, options.confidence),
        }
        if len(flagged) > MOST_GAMES:
            return Evidence(about, frames)
        by_game: dict[str, Any] = {"flagged": flagged}
        if errors := _pair_errors(estimate, options, latest):
            grid = verdict_grid(estimate, errors.span[errors.span > 0], options.confidence)
            about |= {"pairs": errors.about, "grid": grid}
            frames["pairs"] = pl.DataFrame({"value": errors.values.astype(np.float32)})
            frames["teams"] = frames["teams"].with_columns(frame(errors.by_team))
            by_game |= errors.by_game
        frames["games"] = _games_from_both_sides(estimate, by_game)
        if carried := _carried(estimate):
            frames["carried"] = pl.concat(carried).sort("team", maintain_order=True)
    return Evidence(about, frames)


def _about(estimate: Estimate) -> dict[str, Any]:
    rows = estimate.league.games.rows
    scores, last_day = pl.concat([rows["home_score"], rows["away_score"]]), rows["date"].max()
    return {
        "last_day": last_day and str(last_day),
        "in_points": estimate.outcomes.has_margins,
        "is_checked": estimate.has_errors,
        "mean_score": scores.mean(),
        "top_score": scores.max(),
    }


def _residual_sample(
    estimate: Estimate, flagged: Bools, most: int, confidence: float
) -> pl.DataFrame:
    """Every flagged game, and an even sample of the others."""
    if not estimate.has_errors:
        return pl.DataFrame()
    league, columns, kept = estimate.league, estimate.residual_columns(confidence), flagged.copy()
    kept[np.linspace(0, len(kept) - 1, most).astype(np.intp)] = True
    return frame(
        {
            "home": league.home[kept],
            "away": league.away[kept],
            "date": league.games.rows["date"].gather(league.order[kept]),
            "adjusted": columns["adjusted"][kept],
            "residual": columns["residual"][kept],
            "flagged": flagged[kept],
        }
    )


def _pair_errors(estimate: Estimate, options: Options, latest: bool) -> _PairErrors | None:
    variance = estimate.rating_variance()
    if not np.nanmax(variance, initial=0) > 0:
        return None  # no standard errors, or games with no noise at all
    if estimate.league.size <= (EXACT_TEAMS if latest else EXACT_TEAMS_EARLIER):
        return _exact(estimate, options, latest)
    return _compact(estimate, variance, options.confidence)


def _exact(estimate: Estimate, options: Options, latest: bool) -> _PairErrors:
    covariance = estimate.rating_covariance()
    errors, ranges = exact_errors(covariance), {}
    if not options.rank_range:
        # Drawing from a fit that spans seasons would work out the covariance again.
        known = covariance if spans_seasons(options) and not latest else None
        ranges = rank_ranges(estimate, options.confidence, known)
    return _PairErrors({"isExact": True}, _logarithms(errors), errors, ranges, {})


def _compact(estimate: Estimate, variance: Floats, confidence: float) -> _PairErrors:
    league, compact = estimate.league, CompactErrors.of(estimate, variance)
    about = {"isExact": False, "directions": compact.shared.shape[1]}
    # Teams that have met err together most, and the fit already knows by how much.
    met = np.sqrt(estimate.edge_variance(Pairings.neutral(league.home, league.away)))
    ranges = approximate_rank_ranges(estimate, compact.about_group_mean(league.group), confidence)
    return _PairErrors(
        about | compact.accuracy(estimate, variance),
        values=compact.shared.ravel(),
        span=np.append(met, 2 * variance.max() ** 0.5),
        by_team=ranges | {"own_error": np.sqrt(compact.own)},
        by_game={"log_se": _logarithms(met)},
    )


def _logarithms(errors: Floats) -> Floats:
    """Errors are kept as logarithms, so that rounding leaves all the same relative precision."""
    return np.asarray(np.log(np.where(errors > 0, errors, np.nan)))


def _games_from_both_sides(estimate: Estimate, by_game: dict[str, Any]) -> pl.DataFrame:
    """What `explain` gives for each team in turn, with the scores."""
    league, pulls = estimate.league, estimate.pulls()
    rows = league.games.rows.select("date", "home_score", "away_score")[league.order]
    venue, result = league.at_home.astype(np.int8), (2 * league.result).astype(np.int8)
    both: dict[str, tuple[Any, Any]] = {
        "team": (league.home, league.away),
        "opponent": (league.away, league.home),
        "date": (rows["date"], rows["date"]),
        "venue": (VENUES.gather(1 + venue), VENUES.gather(1 - venue)),
        "result": (RESULTS.gather(result), RESULTS.gather(2 - result)),
        "scored": (rows["home_score"], rows["away_score"]),
        "allowed": (rows["away_score"], rows["home_score"]),
        "pull": (pulls.home, pulls.away),
        **pulls.columns,
        **{name: (values, values) for name, values in by_game.items()},
    }
    if np.ptp(league.weight):
        both["weight"] = league.weight, league.weight
    sides = pl.concat(frame({name: pair[side] for name, pair in both.items()}) for side in (0, 1))
    days = rows["date"].to_physical().fill_null(0).to_numpy()
    turn = np.lexsort((league.order, days)).argsort()
    team = np.concatenate([league.home, league.away]).astype(np.int64)
    return sides[(team * len(turn) + np.tile(turn, 2)).argsort()]


def _carried(estimate: Estimate) -> list[pl.DataFrame]:
    return [
        pl.DataFrame({"team": np.arange(len(pulls)), "source": source, "pull": pulls})
        for source, pulls in estimate.carried_over().items()
    ]
