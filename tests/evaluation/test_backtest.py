"""The backtest on games, as a user runs it."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.evaluation.scores import FORECAST_COLUMNS
from levelrank.registry import MODELS
from tests.networks import league

EVERY_MODEL = [*MODELS, "elo"]
SECOND_SEASON, MIDWAY = date(2021, 1, 1), date(2021, 2, 5)


@pytest.fixture(scope="module")
def games():
    """Two seasons of ten weekly rounds among twelve teams, with a bookmaker who knows the truth."""
    random = np.random.default_rng(0)
    strength = random.normal(0, 6, 12)
    pairs = np.concatenate([random.permutation(12).reshape(-1, 2) for _ in range(20)])
    edge = strength[pairs[:, 0]] - strength[pairs[:, 1]] + 2
    year, week = np.divmod(np.arange(120) // 6, 10)
    days = [date(2020 + y, 1, 1) + timedelta(weeks=int(w)) for y, w in zip(year, week, strict=True)]
    margin = np.rint(edge + random.normal(0, 10, 120))
    return league(
        *pairs.T, margin, date=days, season=2020 + year, book_win=1 / (1 + np.exp(-edge / 6))
    )


def forecasts(games, model, test_from=SECOND_SEASON, **options):
    table = levelrank.backtest(games, test_from=test_from, model=model, per_game=True, **options)
    return table.select("date", "home", "away", *FORECAST_COLUMNS)


@pytest.mark.parametrize("model", EVERY_MODEL)
@pytest.mark.parametrize("every", ["1d", "5w"])
def test_later_results_move_no_earlier_forecast(games, model, every):
    """The forecasts of the very period whose results change must stand too."""
    later = pl.col("date") >= MIDWAY
    changed = games.with_columns(
        home_score=pl.when(later).then(pl.col("away_score") * 3 - 200).otherwise("home_score"),
        away_score=pl.when(later).then("home_score").otherwise("away_score"),
    )
    before, after = (forecasts(each, model, every=every) for each in (games, changed))
    untouched = pl.col("date") <= (MIDWAY if every == "1d" else date.max)
    assert before.filter(later & untouched)["win_probability"].null_count() == 0
    assert_frame_equal(before.filter(untouched), after.filter(untouched), abs_tol=1e-9)
    if every == "1d":
        assert not before.equals(after)
    cut = forecasts(games.filter(pl.col("date") <= MIDWAY), model, every=every)
    assert_frame_equal(cut, before.filter(pl.col("date") <= MIDWAY), abs_tol=1e-9)


@pytest.mark.parametrize("model", [name for name in MODELS if not MODELS[name].spans_seasons])
@pytest.mark.parametrize("options", [{}, {"half_life": 100, "all_together": True}], ids=str)
def test_a_forecast_is_what_predict_said_the_day_before(games, model, options):
    day = forecasts(games, model, MIDWAY, until=MIDWAY, **options)
    eve = MIDWAY - timedelta(days=1)
    said = levelrank.predict(games, day.select("home", "away"), model=model, until=eve, **options)
    for name in "win_probability", "tie_probability":
        assert day[name].to_list() == approx(said[name].to_list())


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_the_order_of_rows_changes_nothing(games, model):
    shuffled = games.sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(forecasts(games, model, MIDWAY), forecasts(shuffled, model, MIDWAY))


def test_workers_change_nothing(games, monkeypatch):
    alone = forecasts(games, "bradley-terry", jobs=1)
    monkeypatch.setattr("levelrank.runtime.parallel.WORTH_WORKERS", 0)
    monkeypatch.setattr("levelrank.evaluation.walk_forward.SECONDS_A_TASK", 0.01)
    assert forecasts(games, "bradley-terry", jobs=2).equals(alone)


def test_the_tables_agree_with_each_other(games):
    given = {"test_from": "2020-02-01", "model": "least-squares,elo", "benchmark": "book"}
    seasons = levelrank.backtest(games, **given)
    fixed = ["model", "season", "games", "log_loss", "brier", "rps", "accuracy", "margin_rmse"]
    assert seasons.columns[:8] == fixed
    assert seasons.select("model", "season", "games").rows() == [
        (model, season, count)
        for model in ("least-squares", "elo", "book")
        for season, count in [(2020, 30), (2021, 60)]
    ]
    each = levelrank.backtest(games, **given, per_game=True)
    assert games[each["line"] - 1].select("date", "home").equals(each.select("date", "home"))
    losses = each.drop_nulls("log_loss").partition_by("model")
    gaps = losses[1]["log_loss"] - losses[0]["log_loss"]
    totals = levelrank.backtest(games, **given, totals=True)
    assert totals["log_loss"].to_list() == approx([part["log_loss"].mean() for part in losses])
    assert totals[1, "log_loss_difference"] == approx(gaps.mean())
    assert totals[1, "log_loss_se"] == approx(gaps.std() / len(gaps) ** 0.5)
    weeks = levelrank.backtest(games, **given, by_week=True)
    assert weeks.to_dicts() == seasons.summary["weeks"]
    assert weeks.filter(model="elo")["games"].to_list() == [6] * 5 + [12] * 5
    calibration = levelrank.backtest(games, **given, calibration=True)
    assert calibration.filter(model="book")["games"].sum() == len(gaps)


def test_a_game_with_no_forecast_is_a_coin_and_is_counted(games):
    table = levelrank.backtest(games, season=2021, model="least-squares", by_week=True, ties="omit")
    assert table.select("log_loss", "accuracy", "no_forecast").row(0) == approx((np.log(2), 0.5, 6))
    count = table["no_forecast"].sum()
    assert f"No forecast for {count} games, each scored as a coin." in str(table.summary["notes"])


def test_all_are_scored_on_the_games_that_the_benchmark_has(games):
    patchy = games.with_columns(elo_win=pl.when(pl.col("date") >= MIDWAY).then("book_win"))
    table = levelrank.backtest(patchy, test_from=SECOND_SEASON, model="elo", benchmark="elo")
    assert table.select("model", "games").rows() == [("elo", 30), ("elo (benchmark)", 30)]
    alone = levelrank.backtest(games, test_from=MIDWAY, model="elo")
    assert table[0, "log_loss"] == alone["log_loss"].item()
    assert "30 games with no chance from elo are left out" in str(table.summary["notes"])


def test_a_long_file_with_no_seasons_and_no_scores_is_scored_by_year(games):
    won = pl.col("home_score") > pl.col("away_score")
    wins = games.select(
        date=pl.col("date").dt.replace(year=pl.col("season") * 2 - 2020),
        winner=pl.when(won).then("home").otherwise("away"),
        loser=pl.when(won).then("away").otherwise("home"),
    )
    table = levelrank.backtest(wins, test_from="2020-03-01", model=["elo", "bradley-terry"])
    assert table["season"].to_list() == [2020, 2022] * 2
    assert table["margin_rmse"].null_count() == 4
    assert "bradley-terry: The games name no season" in str(table.summary["notes"])


def test_fits_that_fail_are_counted_and_the_rest_go_on(games):
    table = levelrank.backtest(games, season=2021, model="bradley-terry", prior_ties=0)
    assert table["games"].item() == 60
    assert "The fit failed for" in str(table.summary["notes"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "say with --test-from DATE where the test starts. The games run from 2020-01-01"),
        ("--test-from 2030-01-01", "no game is on or after 2030-01-01"),
        ("--test-from 2021-01-01 --model ello", 'Did you mean "elo"?'),
        ("--test-from 2021-01-01 --totals --per-game", "each choose the table"),
        ("--test-from 2021-01-01 --benchmark market", "market_win"),
    ],
)
def test_bad_requests_are_refused(games, cli, tmp_path, arguments, message):
    games.write_csv(tmp_path / "games.csv")
    outcome = cli("backtest", tmp_path / "games.csv", *arguments.split())
    assert outcome.status == 2
    assert message in outcome.err


def test_games_need_dates(games):
    with pytest.raises(levelrank.InputError, match="needs a date for every game"):
        levelrank.backtest(games.drop("date"), test_from=MIDWAY)


def test_the_command_takes_several_files_and_names_idle_options(games, cli, tmp_path):
    for season in 2020, 2021:
        games.filter(season=season).write_csv(tmp_path / f"{season}.csv")
    files = sorted(tmp_path.iterdir())
    given = [
        "--test-from",
        "2021-01-01",
        "--model",
        "elo",
        "--per-game",
        "--validation",
        "in-sample",
        "--cap",
        "5",
    ]
    outcome = cli("backtest", *files, *given)
    assert outcome.table["file"].unique().to_list() == [str(files[1])]
    assert "--validation has no effect" in outcome.err
    assert "--cap has no effect on elo" in outcome.err


def test_progress_is_reported(games):
    from levelrank.runtime.feedback import progress

    seen = []
    token = progress.set(lambda *step: seen.append(step))
    levelrank.backtest(games, test_from="2020-02-01", model="elo,least-squares")
    progress.reset(token)
    assert {label for label, done, total in seen if done == total} == {"elo", "least-squares"}
