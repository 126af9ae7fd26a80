"""What is inferred where the league gives no rule: its playoffs, and its points."""

import polars as pl
import pytest

import levelrank
from tests.season.conftest import league, round_robin, with_later_games


@pytest.mark.parametrize(
    ("file", "season", "games"),
    [("nfl", 2005, {16}), ("nfl", 2022, {16, 17}), ("nba", 2012, {66}), ("nba", 2013, {81, 82})],
)
def test_playoffs_are_left_out(data, file, season, games):
    table = levelrank.standings(data / f"forecast/{file}.csv.gz", season=season)
    assert set(table["games"]) == games
    assert "points" not in table.columns


def test_no_night_of_a_regular_season_is_taken_for_playoffs():
    games = round_robin("ABCDEF", rounds=2)
    for count in range(24, len(games) + 1, 3):
        assert levelrank.standings(games.head(count))["games"].sum() == 2 * count


KNOCKOUT = ["A 1 B 0", "C 1 D 0", "E 1 F 0", "G 1 H 0", "A 1 C 0", "E 1 G 0", "A 1 E 0"]


@pytest.mark.parametrize(
    ("later", "left_out", "doubted"),
    [
        (KNOCKOUT, 7, False),
        (KNOCKOUT[:4], 0, False),  # one round of a cup
        (["A 1 B 0", "A 1 C 0", "A 1 D 0"], 0, True),  # one team's busy week
        (["A 1 B 0", "C 1 D 0", "A 1 C 0", "C 1 A 0", "A 1 C 0"], 0, True),
        (["A 1 B 0", "C 1 D 0"] * 3, 0, True),  # a first round of series
        (["A 0 B 1", *KNOCKOUT[1:]], 0, False),  # a loser plays on
    ],
)
def test_only_a_large_knockout_is_taken_for_playoffs(later, left_out, doubted):
    games = with_later_games(round_robin("ABCDEFGHIJKL"), *later)
    summary = levelrank.standings(games).summary
    assert summary["games"] == len(games) - left_out
    assert any("may be playoffs" in note for note in summary["notes"]) == doubted


def test_playoffs_are_known_though_a_later_winner_trails_on_the_day(data):
    table = levelrank.standings(data / "layouts/hockey-reference_nhl_2024.csv", until="2024-04-25")
    assert set(table["games"]) == {82}


@pytest.mark.parametrize(
    ("scores", "rule"),
    [
        (["2 1", "0 1", "3 0"], "3 for a win"),
        (["1 0", "0 1", "1 1", "1 0", "0 1", "1 0", "1 0"], "percentage"),  # results, not goals
        (["3 0", "1 3", "3 2", "0 3", "3 1", "3 0"], "percentage"),  # sets
        (["2 0", "1 3", "3 0", "0 2"] * 5, "percentage"),  # never tied
        (["7 3", "5 5", "2 9", "6 4"], "percentage"),  # softball
        (["5 4 OT", "3 4 OT", "9 2", "6 3", "1 7"], "percentage"),  # extra innings
        (["3 2 OT", "3 4 OT", "5 2", "4 1", "1 2"], "1 for an overtime loss"),
        (["2 1 OT", "1 1", "0 0", "2 0"], "broken by difference"),  # soccer with a cup tie
    ],
)
def test_the_scores_suggest_the_rule(scores, rule):
    games = league(*("A " + score.replace(" ", " B ", 1) for score in scores))
    assert rule in levelrank.standings(games).summary["rules"]


def test_chess_is_not_scored_as_soccer():
    games = league("A 1 B 0", "B 1 C 1").with_columns(home_score=pl.Series([1.0, 0.5]))
    games = games.with_columns(away_score=1 - pl.col("home_score"))
    assert "points" not in levelrank.standings(games).columns
