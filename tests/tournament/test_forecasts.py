from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import special

import levelrank
from levelrank.games.read import read_games
from levelrank.options import Options
from levelrank.runtime import parallel
from levelrank.tournament.forecasts import predictors
from levelrank.tournament.kaggle.components import fit_components
from levelrank.tournament.kaggle.season import RegularSeason
from tests.tournament.fields import rewrite, write_folder

TRAINED = ["default", "dual-proportion", "seeds", "bradley-terry", "west"]
RESULTS, GAMES = "NCAATourneyCompactResults", "RegularSeasonCompactResults"


def reversed_where(condition):
    """Give these games to their losers."""
    return lambda games: games.with_columns(
        pl.when(condition).then(pl.col(other)).otherwise(pl.col(own)).alias(own)
        for own, other in [("WTeamID", "LTeamID"), ("LTeamID", "WTeamID")]
    )


def table_of(folder, season, stem):
    return pl.read_csv(folder / f"M{stem}.csv").filter(Season=season)


@pytest.mark.parametrize("model", TRAINED)
def test_odds_use_nothing_from_the_future(folder, own_folder, model):
    season = pl.col("Season")
    rewrite(
        own_folder,
        RESULTS,
        reversed_where((season > 2010) | (season == 2010) & (pl.col("DayNum") > 134)),
    )
    rewrite(own_folder, GAMES, reversed_where(season > 2010))
    rewrite(own_folder, "RegularSeasonDetailedResults", reversed_where(season > 2010))
    before = levelrank.odds(folder, season=2010, model=model)
    assert before.equals(levelrank.odds(own_folder, season=2010, model=model))
    rewrite(own_folder, RESULTS, lambda games: games.filter(season != 2008))
    rewrite(own_folder, GAMES, lambda games: games.filter(pl.col("DayNum") > 20))
    assert not before.equals(levelrank.odds(own_folder, season=2010, model=model))


def test_the_default_heeds_the_dynamic_rating_by_half(folder, monkeypatch):
    """Ten points more for a team, in either rating, are five of a spread of about 10.5."""
    plain = levelrank.odds(folder, pairs=True)
    team = int(plain["ID"][0].split("_")[1]) - 1101

    def edges_with(name, points):
        rate = getattr(predictors, name)

        def raised(folder, season):
            return rate(folder, season) + points * (season == 2012) * (np.arange(40) == team)

        with monkeypatch.context() as patch:
            patch.setattr(predictors, name, raised)
            return special.ndtri(levelrank.odds(folder, pairs=True)["Pred"].to_numpy())

    moved = edges_with("dynamic_ratings", 10)
    assert moved == pytest.approx(edges_with("blended_ratings", 10))
    assert moved[0] - special.ndtri(plain["Pred"][0]) == pytest.approx(5 / 10.5, rel=0.25)


def test_backtest_scores_the_same_chances_that_odds_gives(folder):
    games = table_of(folder, 2011, RESULTS).filter(pl.col("DayNum") > 134)
    pairs = dict(levelrank.odds(folder, season=2011, pairs=True).rows())
    chances = np.array(
        [
            pairs[f"2011_{won}_{lost}"] if won < lost else 1 - pairs[f"2011_{lost}_{won}"]
            for won, lost in games.select("WTeamID", "LTeamID").rows()
        ]
    )
    play_in = table_of(folder, 2011, RESULTS).filter(DayNum=134)
    picks = levelrank.bracket(folder, season=2011, results=play_in)
    right = set(picks.select("round", "team").rows())
    points = sum(
        10 * 2 ** (day - 135) * ((day - 134, str(team)) in right)
        for day, team in games.select("DayNum", "WTeamID").rows()
    )
    assert len(pairs) == 17 * 16 / 2
    bins = pl.DataFrame(levelrank.backtest(folder, seasons=2011).summary["calibration"])
    assert bins["games"].dot(bins["win_rate"]) == pytest.approx(np.sum(chances > 0.5))
    assert bins["games"].dot(bins["probability"]) == pytest.approx(np.sum(0.5 + abs(chances - 0.5)))
    assert levelrank.backtest(folder, seasons=2011).row(0) == pytest.approx(
        (
            *("default", 2011, 15, np.log(chances).sum(), -np.log(chances).mean()),
            *(np.mean((1 - chances) ** 2), np.mean(chances > 0.5), points),
        )
    )


@pytest.mark.parametrize(
    ("validation", "training"),
    [
        ("forward", [2006, 2007, 2008, 2009]),
        ("leave-one-out", [2009, 2011]),
        ("in-sample", [2009, 2010, 2011]),
    ],
)
def test_validation_sets_the_training_seasons(folder, validation, training):
    table = levelrank.backtest(folder, seasons="2009-2011", validation=validation, model="seeds")
    assert table.summary["fits"][1]["training_seasons"] == training


def test_differences_are_paired_on_the_seasons_that_both_models_have(folder):
    table = levelrank.backtest(folder, model=["default", "seeds", "vegas"])
    [difference] = table.summary["differences"]
    both = table.filter(pl.col("season") > 2006).partition_by("model")
    gaps = both[1]["points"] - both[0]["points"]
    assert difference["games"] == 6 * 15
    assert difference["log_loss_difference"] == pytest.approx(
        (both[1]["log_loss"] - both[0]["log_loss"]).mean()
    )
    assert difference["points_se"] == pytest.approx(gaps.std() / 6**0.5)
    assert 0 < difference["log_loss_se"] < 0.05
    notes = "\n".join(table.summary["notes"])
    assert "seeds, 2006: Left out: there is no other tournament" in notes
    assert "vegas, 2006-2012: Left out" in notes


def test_each_season_is_fitted_once(folder, monkeypatch):
    made, fit = [], RegularSeason._fit

    def counting(season, kind):
        made.append((season.games.rows["season"][0], kind))
        return fit(season, kind)

    monkeypatch.setattr(RegularSeason, "_fit", counting)
    levelrank.backtest(folder, model=TRAINED, jobs=1)
    assert len(made) == len(set(made)) == 7 * 3


def test_workers_change_nothing(folder, monkeypatch):
    alone = levelrank.backtest(folder, model=TRAINED, jobs=1)
    monkeypatch.setattr(parallel, "WORTH_WORKERS", 0)
    shared = levelrank.backtest(folder, model=TRAINED, jobs=2)
    assert alone.equals(shared)
    assert alone.summary == shared.summary


def test_left_out_edges_equal_a_refit_without_the_game(folder):
    games = read_games(table_of(folder, 2008, GAMES), Options())
    games = replace(games, rows=games.rows.with_columns(date=pl.lit(0).cast(pl.Date)))
    fit = fit_components(games)
    once = games.rows.filter(pl.struct("home", "away").is_unique()).row(0, named=True)
    refit = levelrank.rate(games.keep(pl.col("line") != once["line"]))
    margin = refit.compare(games.teams[once["home"]], games.teams[once["away"]])["margin"].item()
    game = (fit.home == once["home"]) & (fit.away == once["away"])
    home = (refit.summary["fits"][0]["home_advantage"] - fit.home_advantage) * once["at_home"]
    assert fit.edges["margin"][game].item() == pytest.approx(margin + home)


def test_a_users_table_may_have_any_scale_and_direction(folder, tmp_path):
    ratings = levelrank.rate(folder / f"M{GAMES}.csv").table.select("season", "team", "rating")
    ratings.with_columns(upside_down=1000 - 30 * pl.col("rating")).write_csv(tmp_path / "mine.csv")
    built_in = levelrank.odds(folder, predictors="least-squares,seed")
    own = levelrank.odds(folder, predictors=[f"{tmp_path / 'mine.csv'}:upside_down", "seed"])
    assert_frame_equal(built_in, own, abs_tol=1e-6)
    assert own.summary["fits"][0]["coefficients"][0]["coefficient"] < 0
    both = levelrank.backtest(folder, model=[ratings, f"{tmp_path / 'mine.csv'}:upside_down"])
    first, second = both.partition_by("model", include_key=False)
    assert_frame_equal(first, second)


def test_vegas_and_sagarin_follow_the_appendix(own_folder):
    opening = table_of(own_folder, 2012, RESULTS).filter(pl.col("DayNum") > 134)
    lines = opening.select("Season", TeamID="WTeamID", OpponentID="LTeamID", Spread=6, Total=140)
    lines.write_csv(own_folder / "vegas.csv")
    seeds = table_of(own_folder, 2012, "NCAATourneySeeds")
    seeds.select("Season", "TeamID", Rating=pl.col("TeamID") - 1040).write_csv(
        own_folder / "sagarin.csv"
    )
    table = levelrank.backtest(own_folder, seasons=2012, model="vegas,sagarin")
    won, lost = (opening[side].to_numpy() - 1040 for side in ("WTeamID", "LTeamID"))
    # After round 1, every team left has λ = 73.
    vegas = 8 * special.log_ndtr(6 / 140**0.5) + 7 * np.log(0.5)
    sagarin = special.log_ndtr((won - lost) / np.sqrt(won + lost)).sum()
    assert table["log_likelihood"].to_list() == pytest.approx([vegas, sagarin])
    with pytest.raises(levelrank.InputError, match="Give the play-ins with `results`"):
        levelrank.odds(own_folder, model="vegas")


def test_a_field_of_76_with_no_earlier_season(tmp_path):
    write_folder(tmp_path, [2027], rounds=6, play_ins=12, teams=100)
    (tmp_path / f"M{RESULTS}.csv").unlink()
    odds = levelrank.odds(tmp_path)
    assert len(odds) == 76
    assert odds.select("^round_.*$").sum().row(0) == pytest.approx([64, 32, 16, 8, 4, 2, 1])
    assert (odds["round_0"] < 1).sum() == 24
    for picks in levelrank.bracket(tmp_path), levelrank.pool(tmp_path, entries=9, simulations=400):
        assert np.bincount(picks["round"]).tolist() == [12, 32, 16, 8, 4, 2, 1]


def test_womens_files_and_their_home_games(tmp_path):
    write_folder(tmp_path, [2011], prefix="M")
    write_folder(tmp_path, range(2010, 2013), prefix="W", hosts=4)
    rewrite_slots = pl.read_csv(tmp_path / "WNCAATourneySlots.csv").drop("Season").unique()
    rewrite_slots.write_csv(tmp_path / "WNCAATourneySlots.csv")
    assert levelrank.odds(tmp_path).summary["fits"][0]["season"] == 2011
    hosting = levelrank.odds(tmp_path, league="women").sort("seed", "team")
    path = tmp_path / f"W{RESULTS}.csv"
    pl.read_csv(path).with_columns(WLoc=pl.lit("N")).write_csv(path)
    neutral = levelrank.odds(tmp_path, league="women").sort("seed", "team")
    assert (hosting["round_1"] > neutral["round_1"])[:4].all()


@pytest.fixture(scope="module")
def real(data):
    return levelrank.backtest(
        data / "ncaa-men", seasons="2008-2019", model="default,seeds,vegas,sagarin", jobs=1
    )


@pytest.mark.parametrize(
    ("model", "first", "last", "log_loss"),
    [("vegas", 2009, 2014, 0.6244), ("sagarin", 2009, 2013, 0.5690), ("seeds", 2008, 2019, 0.5663)],
)
def test_reference_models_give_the_figures_worked_out_apart(real, model, first, last, log_loss):
    rows = real.filter(pl.col("season").is_between(first, last), model=model)
    assert rows["games"].to_list() == [63] * (last - first + 1)
    assert rows["log_loss"].mean() == pytest.approx(log_loss, abs=5e-5)


def test_default_does_better_than_a_capped_least_squares_fit(real):
    assert real.filter(model="default")["log_loss"].mean() < 0.5357


def test_seeds_scores_the_better_seed_and_shares_the_last_rounds(data, real):
    men = data / "ncaa-men"
    seed = dict(table_of(men, 2017, "NCAATourneySeeds").select("TeamID", "Seed").rows())
    winners = table_of(men, 2017, RESULTS)["WTeamID"].to_list()[4:]
    rounds = np.repeat(range(6), [32, 16, 8, 4, 2, 1])
    picked = (
        np.array([int(seed[team][1:3]) for team in winners]) <= np.array([8, 4, 2, 1, 1, 1])[rounds]
    )
    points = picked @ np.array([10, 20, 40, 80, 160 / 2, 320 / 4])[rounds]
    assert real.filter(model="seeds", season=2017)["points"].item() == pytest.approx(points)
