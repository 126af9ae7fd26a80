"""The rating percentage index: a team's record, its opponents', and their opponents'."""

from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats
from levelrank.season import measures
from levelrank.season.results import Seasons, adder


class RpiRule(NamedTuple):
    weights: tuple[float, ...] = (0.25, 0.5, 0.25)
    home_win: float = 1.0  # what a home win or an away loss counts for; the reverse is 2 less this


def rpi(seasons: Seasons, rule: RpiRule) -> Floats:
    """The weighted mean of each team's three percentages."""
    parts = zip(rule.weights, percentages(seasons, rule.home_win), strict=True)
    return np.asarray(sum(weight * part for weight, part in parts) / sum(rule.weights))


def percentages(seasons: Seasons, home_win: float) -> tuple[Floats, Floats, Floats]:
    """WP, OWP and OOWP, as the NCAA defines them.

    An opponent counts once for each meeting, and without its games against the team itself. One
    that has no other games is left out, and a mean of nothing is ½.
    """
    teams = len(seasons.table)
    home = np.concatenate([games.home for games, _ in seasons.parts]).astype(np.int64)
    away = np.concatenate([games.away for games, _ in seasons.parts]).astype(np.int64)
    pairs, pair_of, meetings = np.unique(
        [home * teams + away, away * teams + home], return_inverse=True, return_counts=True
    )
    team, opponent = np.divmod(pairs, teams)
    by_team = adder(team, teams)

    conceded = np.zeros((len(pairs), seasons.count))  # the opponent's wins over the team
    ends = np.cumsum([len(games) for games, _ in seasons.parts])
    for (_, results), sides in zip(seasons.parts, np.split(pair_of, ends, axis=1), strict=False):
        home_share, away_share = measures.win_shares(results)
        conceded += adder(sides[0], len(pairs)) @ away_share
        conceded += adder(sides[1], len(pairs)) @ home_share

    def over_opponents(values: Floats, counts: Floats) -> Floats:
        return measures.per_game(by_team @ (counts * values), by_team @ counts, 0.5)

    meetings = meetings[:, None].astype(np.float64)
    other_games = seasons.games()[opponent] - meetings
    other_wins = seasons.total(measures.win_shares)[opponent] - conceded
    opponents = over_opponents(
        measures.per_game(other_wins, other_games, 0), meetings * (other_games > 0)
    )
    own = _weighted_percentage(seasons, home_win)
    return own, opponents, over_opponents(opponents[opponent], meetings)


def _weighted_percentage(seasons: Seasons, home_win: float) -> Floats:
    won, games = seasons.total(measures.win_shares), seasons.games()
    if home_win == 1:
        return measures.per_game(won, games, 0.5)
    won_home, won_away = (seasons.total(measures.win_shares, site) for site in ("home", "away"))
    lost_home, lost_away = seasons.games("home") - won_home, seasons.games("away") - won_away
    discount = 1 - home_win
    lost = games - won + discount * (lost_home - lost_away)
    won = won + discount * (won_away - won_home)
    return np.where(games > 0, won / np.where(games > 0, won + lost, 1), 0.5)
