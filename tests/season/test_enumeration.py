"""Projections of small leagues against every way in which their seasons can end."""

from collections import Counter, defaultdict
from itertools import permutations, product
from math import prod

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import levelrank
from levelrank.season.strengths import Strengths
from tests.season.by_hand import Game, ordered
from tests.season.conftest import league, round_robin

SEASONS = 40_000
ERROR = 4 * 0.5 / SEASONS**0.5


def played_and_left(games):
    played = games.drop_nulls("home_score").select("home", "away", "home_score", "away_score")
    left = games.filter(pl.col("home_score").is_null()).select("home", "away")
    return [Game(*row) for row in played.rows()], left.rows()


def final_orders(games, teams, rules, points):
    """Each order that lots could give, with its chance."""
    level = [permutations(sharing) for sharing, _ in ordered(games, teams, rules, points)]
    orders = [sum(parts, ()) for parts in product(*level)]
    return [(order, 1 / len(orders)) for order in orders]


def test_the_ratings_errors_are_shared_by_all_games_left():
    """Least squares by hand makes the margins left jointly normal; sum over their orthants."""
    games = league(
        *(
            "A 80 B 70",
            "C 66 D 71",
            "A 61 C 75",
            "B 77 D 69",
            "D 72 A 60",
            "B 64 C 70",
            "A 70 D 66",
        ),
        *("B A", "C A", "A D", "D B", "C B"),
    )
    teams, (played, left) = list("ABCD"), played_and_left(games)
    design, future = (
        np.array([[(team == g[0]) - (team == g[1]) for team in teams] for g in part])
        for part in (played, left)
    )
    margins = np.array([game.home_score - game.away_score for game in played])
    cofactors = np.linalg.pinv(design.T @ design)
    ratings = cofactors @ design.T @ margins
    variance = np.sum((margins - design @ ratings) ** 2) / (len(played) - 4)  # as Stevens counts
    spread = variance * (future @ cofactors @ future.T + np.eye(len(left)))

    places, wins = defaultdict(float), defaultdict(float)
    for signs in map(np.array, product([1, -1], repeat=len(left))):
        mean, covariance = -signs * (future @ ratings), np.outer(signs, signs) * spread
        chance = stats.multivariate_normal(mean, covariance, seed=0, abseps=1e-4).cdf(0 * mean)
        final = played + [Game(*pair, int(sign), 0) for pair, sign in zip(left, signs, strict=True)]
        won = Counter(g.home if g.home_score > g.away_score else g.away for g in final)
        for order, share in final_orders(final, teams, ["record", "head-to-head"], None):
            for place, team in enumerate(order, 1):
                places[team, place] += chance * share
                wins[team] += chance * share * won[team]

    options = {"model": "least-squares", "paper": True, "no_home": True, "tiebreak": "head-to-head"}
    table = levelrank.project(games, top=2, bottom=1, simulations=SEASONS, **options)
    for row in table.to_dicts():
        exact = [places[row["team"], place] for place in (1, 2, 3, 4)]
        assert [row[f"place_{place}"] for place in (1, 2, 3, 4)] == approx(exact, abs=ERROR)
        summed = [exact[0], exact[0] + exact[1], exact[3]]
        assert [row["first"], row["top_2"], row["bottom_1"]] == approx(summed, abs=ERROR)
        assert row["expected_wins"] == approx(wins[row["team"]], abs=2 * ERROR)


MARGINS = {-2: 0.1, -1: 0.2, 0: 0.25, 1: 0.3, 2: 0.15}
HOME_WINS = 0.7  # in the playoffs


@pytest.fixture
def known_chances(monkeypatch):
    """In place of a model: every game has the margins above, whoever plays."""

    def playoff_chance(first, second, site):
        return np.full(first.shape, 0.5 + site * (HOME_WINS - 0.5))

    def play_out(self, random, sizes):
        for shape in [(len(self.so_far.left), size) for size in sizes]:
            yield (
                random.choice(np.float32([*MARGINS]), shape, p=[*MARGINS.values()]),
                playoff_chance,
            )

    monkeypatch.setattr(Strengths, "play_out", play_out)


@pytest.mark.usefixtures("known_chances")
@pytest.mark.parametrize("seed", range(5))
def test_points_tie_breaks_and_playoffs(seed):
    """First has a bye, and then hosts a best of three with the winner of second against third."""
    teams, rules = list("ABCDE"), ["record", "head-to-head", "difference"]
    games = round_robin(teams, seed, played=0.85, goals=0.9)
    played, left = played_and_left(games)
    p, q = HOME_WINS, 1 - HOME_WINS
    series = p * q + (p * p + q * q) * p  # home, away, home
    prizes = [(1, 1, series), (1, p, p * (1 - series)), (1, q, q * (1 - series)), *[(0, 0, 0)] * 2]

    exact, points = defaultdict(float), defaultdict(float)
    for margins in product(MARGINS, repeat=len(left)):
        final = played + [Game(*pair, m, 0) for pair, m in zip(left, margins, strict=True)]
        chance = prod(MARGINS[margin] for margin in margins)
        for game in final:
            points[game.home] += chance * (0, 1, 3)[np.sign(game.home_score - game.away_score) + 1]
            points[game.away] += chance * (3, 1, 0)[np.sign(game.home_score - game.away_score) + 1]
        for order, share in final_orders(final, teams, rules, (3, 3, 1, 0, 0)):
            for place, team in enumerate(order):
                exact[team, f"place_{place + 1}"] += chance * share
                for name, prize in zip(
                    ["playoffs", "round_1", "champion"], prizes[place], strict=True
                ):
                    exact[team, name] += chance * share * prize

    table = levelrank.project(
        games,
        model="least-squares",
        points="3-1-0",
        tiebreak=rules[1:],
        playoffs=["1", "bye", "2", "3"],
        best_of=[1, 3],
        home_side="seed",
        simulations=SEASONS,
    )
    for row in table.to_dicts():
        assert row["expected_points"] == approx(points[row["team"]], abs=5 * ERROR)
        for name in ["playoffs", "round_1", "champion", *(f"place_{n}" for n in range(1, 6))]:
            is_settled = row[name] in (0, 1)
            assert row[name] == approx(exact[row["team"], name], abs=1e-12 if is_settled else ERROR)
