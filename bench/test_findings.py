"""Measurements of accuracy that the manual quotes, and that take too long for the tests."""

import numpy as np
import polars as pl
import pytest

import levelrank
from bench.inputs import REAL, numbered, plain
from levelrank.models.pairings import Pairings
from tests.networks import random_pairs

MEN = REAL["a men's season"][0]
HELD_OUT = {
    "2,020 women's teams": ("massey/womens_all_2019.txt", {}),
    "men's basketball 2019": (MEN, {}),
    "college football 2024": ("layouts/cfbd_games_2024.csv", {}),
    "college hockey 2015": ("reference/hockey2015_games.csv", {}),
    "international football since 2018": ("international_football.csv", {"since": "2018-01-01"}),
    "tennis": ("tennis.csv.gz", {"all_together": True}),
}
PRIORS = [0.1, 0.25, 0.5, 1, 2, 4]

pytestmark = pytest.mark.optional


def held_out_log_loss(games, **options):
    """Five folds, over the games whose teams the other folds have linked."""
    fold = np.random.default_rng(1).permutation(len(games)) % 5
    losses = []
    for held in range(5):
        estimate = (
            levelrank.rate(games.filter(fold != held), no_se=True, **options).seasons[None].estimate
        )
        teams, test = estimate.league.teams, games.filter(fold == held)
        test = test.filter(
            pl.col("home").is_in(teams.implode()), pl.col("away").is_in(teams.implode())
        )
        home, away = (teams.search_sorted(test[side]).to_numpy() for side in ("home", "away"))
        edge = estimate.expected_edges(Pairings(home, away, 1.0 - test["neutral"].to_numpy()))
        result = (np.sign((test["home_score"] - test["away_score"]).to_numpy()) + 1) / 2
        loss = -result * np.log(estimate.distribution(edge)) - (1 - result) * np.log(
            estimate.distribution(-edge)
        )
        losses.append(loss[estimate.league.group[home] == estimate.league.group[away]])
    return np.concatenate(losses).mean()


@pytest.mark.parametrize("name", HELD_OUT)
@pytest.mark.parametrize("model", ["bradley-terry", "dual-proportion"])
def test_strength_of_the_prior(benchmark, data, model, name):
    file, options = HELD_OUT[name]
    games = plain(data / file, **options)
    big_win = 10**6 if name == "tennis" else None  # its scores here only say who won
    benchmark.group = "Prior"
    losses = benchmark.pedantic(
        lambda: [
            held_out_log_loss(games, model=model, prior_ties=ties, big_win=big_win)
            for ties in PRIORS
        ]
    )
    benchmark.extra_info |= {
        "model": model,
        "league": name,
        "losses": dict(zip(PRIORS, losses, strict=True)),
    }
    assert np.isfinite(losses).all()


def test_guptas_algorithm_never_finds_more(race, benchmark, data, tmp_path):
    fit = levelrank.rate(data / MEN, model="dual-proportion", paper=True, big_win=10)
    paths = [tmp_path / f"{season}.parquet" for season in fit.seasons]
    for season, path in zip(fit.seasons, paths, strict=True):
        plain(fit.games, season=season).write_parquet(path)
    theirs = race("Findings", "Gupta", "peers.gupta", games=paths, big_win=10)["log_likelihood"]
    lead = theirs - [each["log_likelihood"] for each in fit.summary["fits"]]
    benchmark.extra_info["finding"] = (
        f"On {len(lead)} men's seasons, the log-likelihood of Gupta's algorithm is at most "
        f"{lead.max():.3f} above that of `--paper`. In {(lead < -1).sum()} it is more than 1 below."
    )
    assert lead.max() < 0.1


def test_planned_games_beat_random_ones(benchmark, inputs):
    games = pl.read_parquet(inputs.path("2,020 women's teams", "weak")).select("home", "away")
    teams, random = numbered(games)[0], np.random.default_rng(1)

    def variance_with(count):
        one, other = random_pairs(random, len(teams), count)
        more = pl.DataFrame({"home": teams[one], "away": teams[other]})
        return levelrank.plan(pl.concat([games, more]))["variance"].mean()

    benchmark.group = "Findings"
    planned = benchmark.pedantic(levelrank.plan, [games, 50])["mean_variance"][-1]
    before, by_chance = variance_with(0), np.mean([variance_with(50) for _ in range(20)])
    benchmark.extra_info["finding"] = (
        f"On the 2,020-team file, the 50 games of `plan --add 50` lower the mean variance by "
        f"{1 - planned / before:.1%}; 50 random games lower it by {1 - by_chance / before:.1%}."
    )
    assert planned < by_chance
