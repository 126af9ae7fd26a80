"""A small file of each kind that people publish, against its known answer."""

from pathlib import Path

import pytest

import levelrank
from levelrank.errors import InputError
from levelrank.games.read import read_games
from levelrank.options import Options
from tests.games.samples import listed

CASES = Path(__file__).parent / "cases"
BY_NUMBER = {
    "no_header.csv": "winner=4 winner_score=5 loser=7 loser_score=8 location=6",
    "retrosheet.txt": "away=4 home=7 away_score=10 home_score=11",
    "spaces.txt": "team1=1 team2=2 team1_score=3 team2_score=4",
}
# Least-squares ratings, and home advantage.
RATINGS = {
    "two_spellings.csv": ({"Alder City": 0.5, "Birch United": 0, "Cedar": -0.5}, 1),
    "fouls.csv": ({"ALD": 5, "BIR": -0.667, "CED": -4.333}, 5.667),
    "espn.csv": ({"Alder Owls": 7.5, "Birch Owls": -1.778, "Cedar Cats": -5.722}, 2.611),
    "bye.csv": ({"Owls": 1.028, "Doves": 0.065, "Bears": -0.499, "Cats": -0.594}, 1.261),
    "no_header.csv": ({"Alder": 7.5, "Cedar": 6.333, "Birch": -5.333, "Dogwood": -8.5}, -2.5),
    "retrosheet.txt": ({"BIR": 0.5, "CED": 0, "ALD": -0.5}, -1),
    "openfootball.json": ({"Alder FC": 0.5, "Birch FC": -0.167, "Cedar FC": -0.333}, 1.167),
    "matchup.csv": ({"Alder Owls": 3.333, "Birch Bears": -0.667, "Cedar Cats": -2.667}, 4),
}
RECORDS = {
    "trailing_rank.csv": {"Alder": "0-1-0", "Birch": "1-0-0"},
    "disqualified.csv": {"Ada": "2-0-0", "Bo": "2-1-0", "Cy": "0-3-0", "Di": "1-1-0"},
    "unfinished_tennis.csv": {"A": "1-0-0", "B": "0-1-0"},
    "trademark.csv": {"Bears": "0-1-1", "Owls": "0-1-1", "Owls™": "2-0-0"},
    "cricket.csv": {"Alder": "2-1-0", "Birch": "1-2-0", "Cedar": "1-1-0"},
    "winner_name.csv": {"Ada": "2-1-0", "Bo": "1-1-0", "Cy": "1-2-0"},
    "arena.csv": {"alder": "2-1-2", "birch": "2-2-1", "cedar": "1-2-1"},
    "left_right.csv": {"alder": "1-2-1", "birch": "2-0-1", "cedar": "1-2-0"},
    "chess.csv": {"Ada": "2-1-1", "Bo": "2-1-1", "Cy": "0-2-2"},
    "chess.pgn": {"Ada": "1-0-1", "Bo": "0-1-1"},
    "spaces.txt": {"Alder": "1-2-0", "Birch": "1-2-0", "Cedar": "2-0-0"},
    "short_headings.csv": {"Alder": "2-0-0", "Birch": "0-1-1", "Cedar": "0-1-1"},
    "goals_or_points.csv": {"Alder": "3-1-0", "Birch": "1-2-0", "Cedar": "1-2-0"},
}


def read(name, **options):
    return read_games(
        CASES / name, Options.parse({"column": BY_NUMBER.get(name, "").split()} | options)
    )


@pytest.mark.parametrize("name", RATINGS)
def test_ratings(name):
    ratings, home = RATINGS[name]
    fit = levelrank.rate(CASES / name, column=BY_NUMBER.get(name, "").split())
    assert dict(fit.table.select("team", "rating").rows()) == pytest.approx(ratings, abs=1e-3)
    assert fit.summary["fits"][0]["home_advantage"] == pytest.approx(home, abs=1e-3)


@pytest.mark.parametrize("name", RECORDS)
def test_records(name):
    results = {}
    for home, away, *_, result in listed(read(name), "result"):
        results.setdefault(home, []).append(result)
        results.setdefault(away, []).append(1 - result)
    records = {
        team: "-".join(str(own.count(r)) for r in (1, 0, 0.5)) for team, own in results.items()
    }
    assert records == RECORDS[name]


@pytest.mark.parametrize("name", BY_NUMBER)
def test_no_header_is_the_same_said_or_seen(name):
    assert listed(read(name, no_header=True)) == listed(read(name))
    with pytest.raises(InputError, match="no_header"):
        read(name, column=[])


def test_goals_and_not_league_points():
    assert [home - away for *_, home, away in listed(read("league_points.csv"))] == [
        1,
        6,
        -1,
        0,
        -5,
    ]


def test_white_is_at_home_and_a_marked_game_is_not():
    assert read("chess.csv").rows["at_home"].all()
    games = read("neutral_mark.csv")
    assert (len(games.teams), games.rows["at_home"].to_list()) == (4, [True] * 8 + [False] * 2)


@pytest.mark.parametrize("name", ["spill.xlsx", "formatted.xlsx", "level1.csv.bz2"])
def test_containers(name):
    assert len(read(name).rows) >= 1


def test_a_refusal_lists_the_true_header():
    with pytest.raises(InputError, match=r"line 1: .*white_elo.*match_result"):
        read("result_in_words.csv")


def test_the_time_zone_is_asked_for_when_it_matters():
    assert "1 game" in read("utc.csv", until="2024-12-07").notes[-1].finding
    assert len(read("utc.csv", until="2024-12-05").notes) == 1
    games = read("utc.csv", until="2024-12-07", time_zone="america/new_york")
    assert (games.rows["date"].dt.weekday().to_list(), len(games.notes)) == ([6] * 3, 1)


def test_swapped_sides_are_noted():
    assert "swapped" in " ".join(levelrank.rate(CASES / "sides_swapped.csv").notes)
