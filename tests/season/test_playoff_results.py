import polars as pl
import pytest
from pytest import approx

import levelrank
from tests.season.conftest import by_team, league, with_later_games

# The table ends A, B, C, D, E.
REGULAR = league(
    *("A 70 B 66", "C 61 A 70", "A 70 D 69", "E 50 A 70", "B 70 C 62", "D 68 B 70", "B 75 E 60"),
    *("C 70 D 67", "E 66 C 70", "D 70 E 58"),
)
OPTIONS = {"playoffs": ["1", "4", "2", "3"], "best_of": 3, "season_ends": REGULAR["date"].max()}


def project(*later, regular=REGULAR, **options):
    return levelrank.project(with_later_games(regular, *later), **OPTIONS | options)


def test_a_series_that_is_over_is_settled_and_one_under_way_goes_on_from_its_score():
    later = "A 60 D 70", "D 70 A 65", "B 60 C 61"
    table = project(*later)
    semifinal = by_team(table, "round_1")
    assert (semifinal["A"], semifinal["D"], semifinal["E"]) == (0, 1, 0)
    assert by_team(table, "champion")["A"] == 0
    assert table["champion"].sum() == approx(1)
    assert by_team(table, "wins")["D"] == 1

    games = with_later_games(REGULAR, *later)
    exact = levelrank.odds(games, bracket=list("ADBC"), best_of=3, results=games.tail(3))
    assert semifinal["C"] == approx(by_team(exact, "round_1")["C"], abs=0.03)


def test_finished_playoffs_have_their_champion():
    table = project("A 60 D 70", "B 70 C 60", "A 70 C 60", "B 60 D 70", best_of=1)
    assert by_team(table, "champion") == {"A": 0, "B": 0, "C": 0, "D": 1, "E": 0}
    assert any("no place for 1 game" in note for note in table.summary["notes"])


def test_playoff_games_after_until_are_not_known():
    table = project("A 60 D 70", "D 70 A 65", until=OPTIONS["season_ends"])
    assert by_team(table, "round_1")["A"] > 0.5


def test_a_regular_game_that_was_never_played_lapses():
    regular = pl.concat([REGULAR, league("D E")])
    assert project("A 60 D 70", regular=regular).summary["games_left"] == 0


def test_too_many_wins_for_the_series_are_refused():
    with pytest.raises(levelrank.InputError, match="A 0, D 2 cannot be the score in a best of 1"):
        project("A 60 D 70", "D 70 A 65", best_of=1)
