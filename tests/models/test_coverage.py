"""Intervals must hold the truth as often as they say."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats

import levelrank
from levelrank.games.read import read_games
from levelrank.games.simulate import HOME_ADVANTAGE, MARGIN_NOISE, simulate_league
from levelrank.options import Options

SCHEDULES = {
    "men": ("ncaa-men/MRegularSeasonCompactResults.csv", 2019, 40),
    "layered": ("massey/womens_all_2019.txt", None, 20),
}


def capped_truth(games, truth, options):
    """What a capped fit estimates: the ratings from each game's expected capped margin."""
    for side in ("home", "away"):
        ratings = truth.select("season", **{side: "team", f"{side}_rating": "rating"})
        games = games.join(ratings, on=["season", side])
    edge = games["home_rating"] - games["away_rating"] + HOME_ADVANTAGE * ~games["neutral"]

    def mean_excess(limit):
        z = (edge.to_numpy() - limit) / MARGIN_NOISE
        return MARGIN_NOISE * (z * stats.norm.cdf(z) + stats.norm.pdf(z))

    cap = options["cap"]
    margin = mean_excess(-cap) - mean_excess(cap) - cap
    expected = games.select("season", "date", "home", "away", "neutral").with_columns(
        home_score=100 + margin, away_score=100.0
    )
    return levelrank.rate(expected, jobs=1, half_life=options.get("half_life")).table


@pytest.mark.parametrize(
    "options",
    [{}, {"half_life": 30}, {"cap": 20}, {"half_life": 45, "cap": 15}, {"cap": 10}],
    ids=str,
)
def test_least_squares_covers_true_ratings_and_new_games(options):
    games, truth = simulate_league(100, seed=1, games_per_team=40, seasons=120)
    is_new = np.random.default_rng(1).random(len(games)) < 0.25
    fit = levelrank.rate(games.filter(~is_new), jobs=1, **options)
    if "cap" in options:
        truth = capped_truth(games.filter(~is_new), truth, options)
    table = fit.table.join(truth, on=["season", "team"], suffix="_true")
    assert 0.94 <= table["rating_true"].is_between(table["low"], table["high"]).mean() <= 0.96

    new = games.filter(pl.Series(is_new) & (games["season"] > 1985)).sort("season")
    predicted = pl.concat(
        fit.predict(part.select("home", "away", "neutral"), season)
        for (season,), part in new.group_by("season", maintain_order=True)
    )
    margin = new["home_score"] - new["away_score"]
    covered = margin.is_between(predicted["prediction_low"], predicted["prediction_high"])
    assert 0.94 <= covered.mean() <= 0.96
    favourite = np.maximum(predicted["win_probability"], predicted["loss_probability"])
    won = (margin > 0) == (predicted["win_probability"] > 0.5)
    assert abs(favourite.mean() - won.mean()) < 0.02


class Replicates:
    """New scores on a real schedule, from ratings like its own."""

    def __init__(self, data, schedule):
        path, season, self.count = SCHEDULES[schedule]
        games = read_games(data / path, Options())
        games = games.keep(pl.col("season") == season) if season else games
        self.real = levelrank.rate(games, model="offense-defense").table.sort("team")
        self.frame = games.rows.select(
            home=games.teams.gather(games.rows["home"]),
            away=games.teams.gather(games.rows["away"]),
            neutral=~pl.col("at_home"),
        )
        self.home, self.away = (
            self.real["team"].search_sorted(self.frame[side]).to_numpy()
            for side in ("home", "away")
        )
        self.at_home = games.rows["at_home"].to_numpy()
        self.ranked = self.real["rank"].is_not_null().to_numpy()
        self.random = np.random.default_rng(1)

    def edge(self, home_values, away_values, advantage):
        return home_values[self.home] - away_values[self.away] + advantage * self.at_home

    def tables(self, model, draw_scores, **options):
        for _ in range(self.count):
            home_score, away_score = draw_scores()
            games = self.frame.with_columns(home_score=home_score, away_score=away_score)
            yield levelrank.rate(games, model=model, **options).table.sort("team")

    def coverage(self, tables, column, se, truth):
        return np.mean(
            [
                (np.abs(table[column] - truth) < 1.96 * table[se]).filter(self.ranked)
                for table in tables
            ]
        )


@pytest.fixture(params=SCHEDULES)
def replicates(request, data):
    return Replicates(data, request.param)


def test_bradley_terry_covers_simulated_truth(replicates):
    truth = replicates.real["rating"].to_numpy() / 7
    chance = special.expit(replicates.edge(truth, truth, 0.45))

    def draw():
        won = replicates.random.random(len(chance)) < chance
        return 1.0 + won, 2.0 - won

    tables = replicates.tables("bradley-terry", draw)
    assert 0.93 <= replicates.coverage(tables, "rating", "se", truth) <= 0.97


def test_offense_defense_covers_simulated_truth_with_correlated_scores(replicates):
    offense, defense = replicates.real.select("offense", "defense").to_numpy().T
    means = (
        200 + replicates.edge(offense, defense, 1.5),
        200 - replicates.edge(defense, offense, 1.5),
    )

    def draw():
        noise = replicates.random.multivariate_normal([0, 0], [[100, 40], [40, 100]], len(means[0]))
        return means + noise.T

    tables = list(replicates.tables("offense-defense", draw))
    for name, truth in [("offense", offense), ("defense", defense)]:
        assert 0.93 <= replicates.coverage(tables, name, f"{name}_se", truth) <= 0.97


def dual_proportion_target(replicates, margin, noise, big_win):
    """The ratings that maximise the expectation of Gupta's Eqn 7, by a general optimiser."""
    home, away, size = replicates.home, replicates.away, len(replicates.ranked)
    wins, big_wins = (
        special.ndtr((np.array([margin, -margin]) - least) / noise) for least in (0, big_win)
    )
    played = np.bincount(np.r_[home, away])
    wins += 0.25 * (1 / played[home] + 1 / played[away])

    scale = np.r_[played, len(home), len(home)] ** -0.5

    def loss(scaled_at):
        at = scale * scaled_at
        edges = np.outer([1, -1], replicates.edge(at, at, at[-2]))
        both = np.array([edges, at[-1] * edges])
        log_chance = stats.laplace.logcdf(both)
        counts = np.array([wins, 2 * big_wins])
        plain, scaled = counts * np.exp(-np.abs(both) - log_chance) / 2
        slope = np.subtract(*(plain + at[-1] * scaled))
        by_team = np.bincount(home, slope, size) - np.bincount(away, slope, size)
        gradient = np.r_[by_team, slope @ replicates.at_home, (scaled * edges).sum()]
        return -(counts * log_chance).sum(), -scale * gradient

    start = np.r_[np.zeros(size + 1), 2]
    best = (scale * optimize.minimize(loss, start / scale, jac=True, method="L-BFGS-B").x)[:size]
    return best - best[replicates.ranked].mean()


def test_dual_proportion_covers_what_it_estimates(replicates):
    truth = replicates.real["rating"].to_numpy()
    edge = replicates.edge(truth, truth, 3)

    def draw():
        return 300 + replicates.random.normal(edge, 11), np.full(len(edge), 300.0)

    tables = list(replicates.tables("dual-proportion", draw, big_win=10))
    target = dual_proportion_target(replicates, edge, 11, big_win=10)
    assert 0.93 <= replicates.coverage(tables, "rating", "se", target) <= 0.97
    # Like any maximum likelihood from few games a team, it spreads ratings a little too far.
    mean = np.mean([table["rating"] for table in tables], axis=0)
    assert 1 < np.polyfit(target[replicates.ranked], mean[replicates.ranked], 1)[0] < 1.15
