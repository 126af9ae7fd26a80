import polars as pl
import pytest
from click.testing import CliRunner

import levelrank
from levelrank.games.cleaning.misspellings import likely_misspellings
from levelrank.games.read import read_games
from levelrank.options import Options
from levelrank_jobs.cli.check import check

NAMES = ["Gonzaga", "Miami FL", "Saint Mary's", "Team 10", "Purdue", "Baylor", "Auburn", "Oregon"]


@pytest.fixture
def league():
    games = levelrank.simulate(8, seed=1, games_per_team=30).drop("season")
    return games.with_columns(
        pl.col("home", "away").replace({f"Sim {at}": name for at, name in enumerate(NAMES, 1)})
    )


def with_cells(frame, column, cells):
    return frame.with_columns(frame[column].clone().scatter(list(cells), list(cells.values())))


def found(report, kind, column="line"):
    return report.filter(kind=kind)[column].to_list()


def test_a_clean_league_has_nothing_to_report(league):
    report = levelrank.check(league)
    assert report["kind"].to_list() == ["read", "group"]
    assert "120 games of 8 teams" in report["detail"][0]


def test_every_kind_of_finding(league):
    games = with_cells(league, "home_score", {4: 710, 5: None, 6: None})
    games = with_cells(games, "away_score", {5: None})
    games = with_cells(games, "home", {0: "Gonzgaa", 1: "Island A"})
    report = levelrank.check(with_cells(games, "away", {0: "Purdue", 1: "Islet"}))
    assert found(report, "blunder") == [5]
    assert "710" in found(report, "blunder", "detail")[0]
    assert (found(report, "skipped"), found(report, "bad row")) == ([6], [7])
    assert (found(report, "misspelling"), found(report, "misspelling", "team")) == (
        [1],
        ["Gonzgaa"],
    )
    assert "2 teams and 1 game (Island A, Islet)" in found(report, "group", "detail")[1]


def test_a_blunder_in_a_total_is_found_where_nothing_checks_the_margin(league):
    other = league.with_columns(home="Far " + pl.col("home"), away="Far " + pl.col("away"))
    link = league[:1].with_columns(away=pl.lit("Far Purdue"), home_score=700, away_score=690)
    games = pl.concat([link, league, other], how="vertical_relaxed")
    report = levelrank.check(games, model="offense-defense")
    assert found(report, "blunder") == [1]
    assert "a total of 1390" in found(report, "blunder", "detail")[0]
    link = levelrank.residuals(games, model="offense-defense").row(0, named=True)
    assert (link["redundancy"], link["flagged"], link["untestable"]) == (0, True, False)


@pytest.mark.parametrize(
    ("name", "opponent", "likely"),
    [
        ("St Marys", "Purdue", True),
        ("Gonzaa", "Purdue", True),
        ("Gonzaa", "Gonzaga", False),
        ("Miami IL", "Purdue", False),
        ("Team 11", "Purdue", False),
    ],
)
def test_misspellings(league, name, opponent, likely):
    games = with_cells(with_cells(league, "home", {0: name}), "away", {0: opponent})
    assert len(likely_misspellings(read_games(games, Options()))) == likely


def test_many_years_are_a_finding_not_an_error(league):
    years = pl.col("date").dt.offset_by(pl.format("{}y", pl.int_range(pl.len()) % 5))
    report = levelrank.check(league.with_columns(years))
    assert "season_starts=" in found(report, "problem", "detail")[0]
    assert len(found(report, "group")) == 1


def test_each_season_is_checked():
    report = levelrank.check(levelrank.simulate(8, seasons=2))
    assert found(report, "group", "season") == ["2024", "2025"]


def test_games_without_scores(league):
    results = levelrank.check(league.select(winner="home", loser="away"))
    assert found(results, "problem") == []
    for schedule in (
        league.select("home", "away"),
        league.with_columns(home_score=None, away_score=None),
    ):
        report = levelrank.check(schedule)
        assert "8 teams" in found(report, "group", "detail")[0]
        assert "nothing to rate" in found(report, "problem", "detail")[0]


def test_bad_rows_alone_are_still_explained(league):
    with pytest.raises(levelrank.InputError, match='line 1: home_score is "3-1"'):
        levelrank.check(league.with_columns(home_score=pl.lit("3-1")))


def test_the_command_lists_bad_rows(league, tmp_path):
    with_cells(league, "home_score", {3: None}).write_csv(tmp_path / "games.csv")
    outcome = CliRunner().invoke(check, [str(tmp_path / "games.csv")])
    assert found(pl.read_csv(outcome.stdout_bytes), "bad row") == [5]
