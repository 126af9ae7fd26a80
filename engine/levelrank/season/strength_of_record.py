"""Strength of record: the chance that a leading team would have done worse on the same schedule."""

import math

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import TooLargeError
from levelrank.models.estimate import HOME_ADVANTAGE, Estimate
from levelrank.models.families.outcomes import Edges

COLUMNS = "strength_of_record", "strength_of_record_low", "strength_of_record_high"
DRAWS = 400
SEED = 0
MOST_REFERENCE_TEAMS = 25
REFERENCE_SHARE = 0.2
MOST_GAMES_A_TEAM = 500  # the work grows with its square
BATCH_ENTRIES = 1 << 21


def reference_teams(estimate: Estimate, eligible: Bools, count: int | None) -> Ints:
    """The best-rated teams of the largest group: its top fifth, and no more than 25."""
    league = estimate.league
    candidates = np.flatnonzero(
        eligible & (league.group == np.bincount(league.group[eligible]).argmax())
    )
    if league.ranked[candidates].any():
        candidates = candidates[league.ranked[candidates]]
    count = count or min(MOST_REFERENCE_TEAMS, int(np.ceil(REFERENCE_SHARE * len(candidates))))
    return candidates[np.argsort(-estimate.ratings[candidates], kind="stable")[:count]]


def strength_of_record(estimate: Estimate, reference: Ints, confidence: float) -> dict[str, Floats]:
    """Its mean and interval over joint draws of the ratings, for each of the league's teams.

    The leading team has the mean rating of `reference`. The chance is NaN for a team that
    no chain of games links to them.
    """
    league = estimate.league
    team, opponent = np.append(league.home, league.away), np.append(league.away, league.home)
    venue = np.append(league.at_home, -league.at_home)[:, None]
    wins = league.team_sums(league.result, 1 - league.result)
    most_games = int(np.bincount(team).max())
    if most_games > MOST_GAMES_A_TEAM:
        raise TooLargeError(
            f"Strength of record takes up to {MOST_GAMES_A_TEAM} games a team, and one has "
            f"{most_games:,}. Choose fewer with --since."
        )

    random = np.random.default_rng(SEED)
    batches = min(DRAWS, math.ceil(DRAWS * league.size * most_games / BATCH_ENTRIES))
    worse = []
    for batch in np.array_split(np.arange(DRAWS), batches):
        draws = estimate.draw(random, len(batch))
        edge = draws.ratings[reference].mean(axis=0) - draws.ratings[opponent]
        edge += venue * draws.coefficients.get(HOME_ADVANTAGE, 0)
        chance = estimate.outcomes.win_chance(Edges(edge, np.zeros(edge.shape)))
        worse.append(chance_of_fewer_wins(team, chance, wins))
    drawn = np.hstack(worse)
    drawn[league.group != league.group[reference[0]]] = np.nan
    low, high = np.quantile(drawn, [(1 - confidence) / 2, (1 + confidence) / 2], axis=1)
    return dict(zip(COLUMNS, (drawn.mean(axis=1), low, high), strict=True))


def chance_of_fewer_wins(team: Ints, chance: Floats, wins: Floats) -> Floats:
    """P(W < wins) by team, where W counts wins in its games, at these chances.

    `chance` has a row for each entry of `team`, and a column for each draw. The distribution of W
    is built up exactly, a game of every team at a time.
    """
    games = np.bincount(team, minlength=len(wins))
    by_team, first = np.argsort(team, kind="stable"), games.cumsum() - games
    busiest = np.argsort(-games, kind="stable")
    distribution = np.zeros((len(wins), games.max() + 1, chance.shape[1]))
    distribution[:, 0] = 1
    for game in range(games.max()):
        playing = busiest[: np.count_nonzero(games > game)]
        active = distribution[: len(playing)]
        won = active[:, : game + 1] * chance[by_team[first[playing] + game], None]
        active[:, : game + 1] -= won
        active[:, 1 : game + 2] += won
    is_fewer = np.arange(games.max() + 1) < wins[busiest, None]
    return np.asarray(np.einsum("twd,tw->td", distribution, is_fewer)[busiest.argsort()])
