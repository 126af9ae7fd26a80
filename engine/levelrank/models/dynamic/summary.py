"""What the user is told beside the ratings: the settings in plain units, and notes."""

import math

import numpy as np

from levelrank.arrays import Ints
from levelrank.errors import counted
from levelrank.games.table import Games
from levelrank.linalg.design import Design
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.record import YEAR, Record, has_dates
from levelrank.models.estimate import Details
from levelrank.models.league import League
from levelrank.notes import Note

MONTH = 30  # days


def details_of(posterior: Posterior) -> Details:
    """The settings in points, or in log odds for wins; spreads are standard deviations."""
    settings, nodes = posterior.settings, posterior.nodes
    variances, record = settings.variances, nodes.record
    has_breaks = len(nodes.timeline.starts) > 1
    drifts = bool(nodes.links().years.any())
    has_newcomers = bool(record.careers.is_late.any())

    def spread(variance: float) -> float:
        return math.sqrt(settings.noise * variance)

    first_rating = 1 / (1 / (variances.level + variances.form) + 1 / variances.opponents)
    game = 1.0 if settings.uses_margins else 4.0  # the variance of an even game's evidence
    change = variances.form * (1 - variances.carry_over**2)
    return {
        "uses_margins": settings.uses_margins,
        "noise": spread(1) if settings.uses_margins else None,
        "drift_per_month": spread(variances.drift * MONTH / YEAR) if drifts else None,
        "carry_over": variances.carry_over if has_breaks else None,
        "off_season_change": spread(change) if has_breaks else None,
        "starting_spread": spread(first_rating),
        "shrinkage_games": game / first_rating,
        "division_spread": spread(variances.division) if nodes.coding.divisions else None,
        "inexperience": float(posterior.mean[nodes.inexperience]) if has_newcomers else None,
        "softening": settings.softening.width if math.isfinite(settings.softening.width) else None,
        "period_days": settings.period if drifts else None,
        "tuning_games": settings.games,
    }


def notes_on(games: Games, record: Record, league: League) -> tuple[Note, ...]:
    """On what the model had to assume about all the games, and about the teams of a league."""
    notes = []
    undated = games.rows.filter(games.rows["date"].is_null())
    if not has_dates(games.rows):
        finding = "The games have no dates, so ratings stay the same throughout a season."
        notes.append(
            Note("undated", finding, advice=games.date_doubt.message if games.date_doubt else "")
        )
    elif len(undated):
        finding = f"Took {counted(len(undated), 'game')} with no date for the season's last."
        notes.append(Note("undated", finding, len(undated), games.places(undated)))
    unscored = games.rows.filter(games.rows["home_score"].is_null())
    if 0 < len(unscored) < len(games.rows):
        finding = f"Only the result is known of {counted(len(unscored), 'game')}."
        advice = "Ratings go by margins if at least half of the games have scores; see --outcome."
        notes.append(Note("unscored", finding, len(unscored), games.places(unscored), advice))
    group = _linked_groups(record, len(games.teams))[league.members]
    if (count := len(np.unique(group))) > 1:
        finding = (
            f"The teams fall into {count:,} groups that share no games. They are ranked together "
            "as if the groups were alike, so comparisons across them are unsure. Outside the "
            f"largest: {league.named(group != np.bincount(group).argmax())}."
        )
        notes.append(Note("groups", finding, count))
    return tuple(notes)


def _linked_groups(record: Record, teams: int) -> Ints:
    return Design.plain(teams, *record.teams.T).components()
