import pickle

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from tests.season.conftest import by_team, league, round_robin, with_later_games

# Team, wins, draws, losses, goals for and against, and points, as published.
PREMIER_LEAGUE_2023 = """
Man City 28 5 5 94 33 89; Arsenal 26 6 6 88 43 84; Man United 23 6 9 58 43 75;
Newcastle 19 14 5 68 33 71; Liverpool 19 10 9 75 47 67; Brighton 18 8 12 72 53 62;
Aston Villa 18 7 13 51 46 61; Tottenham 18 6 14 70 63 60; Brentford 15 14 9 58 46 59;
Fulham 15 7 16 55 53 52; Crystal Palace 11 12 15 40 49 45; Chelsea 11 11 16 38 47 44;
Wolves 11 8 19 31 58 41; West Ham 11 7 20 42 55 40; Bournemouth 11 6 21 37 71 39;
Nott'm Forest 9 11 18 38 68 38; Everton 8 12 18 34 57 36; Leicester 9 7 22 51 68 34;
Leeds 7 10 21 48 78 31; Southampton 6 7 25 36 73 25"""
NHL_2024 = """
Rangers 114; Stars 113; Hurricanes 111; Jets 110; Panthers 110; Canucks 109; Bruins 109;
Avalanche 107; Oilers 104; Leafs 102; Predators 99; Kings 99; Lightning 98; Knights 98;
Islanders 94; Blues 92; Capitals 91; Wings 91; Penguins 88; Wild 87; Flyers 87; Sabres 84;
Devils 81; Flames 81; Kraken 81; Senators 78; Coyotes 77; Canadiens 76; Jackets 66; Ducks 59;
Blackhawks 52; Sharks 47"""


def entries(published):
    return [entry.strip() for entry in published.split(";")]


def test_the_premier_league_table_needs_no_options(data):
    table = levelrank.standings(data / "layouts/football-data_epl2223.csv")
    rows = table.select("team", "wins", "ties", "losses", "scored", "allowed", "points").rows()
    assert [" ".join(map(str, row)) for row in rows] == entries(PREMIER_LEAGUE_2023)
    assert table["rank"].to_list() == list(range(1, 21))


@pytest.mark.parametrize(
    "options", [{}, {"points": "2-1-0", "until": "2024-04-18"}, {"overtime_as_tie": True}]
)
def test_the_nhl_points_and_order(data, options):
    """The Wild forfeited a point by conceding into an empty net in overtime, on 30 March."""
    file = data / "layouts/hockey-reference_nhl_2024.csv"
    table = levelrank.standings(file, adjust_points={"Minnesota Wild": -1}, **options)
    rows = table.select("team", "points").rows()
    assert [f"{team.split()[-1]} {points}" for team, points in rows] == entries(NHL_2024)
    assert table.select("wins", "losses", "overtime_losses").row(0) == (55, 23, 4)
    assert by_team(table, "decided_by")["Washington Capitals"] == "regulation-wins"


def test_a_guest_that_won_its_only_game_does_not_lead_the_table():
    games = with_later_games(round_robin("ABCDEF", goals=60), "A 50 Guests 60")
    table = levelrank.standings(games)
    assert table.select("team", "rank", "wins").row(-1) == ("Guests", None, 1)
    assert table["rank"].max() == 6
    assert levelrank.standings(games, rank_only=[*"ABCDEF", "Guests"])["rank"].max() == 7


def test_a_forfeit_that_names_no_winner_is_not_dropped_in_silence():
    games = league("A 70 B 60", "B C").with_columns(forfeit=pl.Series([0, 1]))
    assert any(
        "1 forfeit with no winner" in note for note in levelrank.standings(games).summary["notes"]
    )


def test_leagues_that_never_meet_have_a_table_each(data):
    table = levelrank.standings(data / "forecast/england.csv.gz", season=2016)
    assert set(table.filter(rank=1)["team"]) == {"Leicester", "Burnley", "Wigan"}
    assert sorted(table["table"].value_counts()["count"]) == [20, 24, 24]


def test_the_first_round_is_one_table_though_no_games_link_it():
    table = levelrank.standings(league("A 2 B 0", "C 1 D 0", "E 1 F 1"))
    assert table.select("rank", "team", "decided_by").rows() == [
        *[(1, "A", "difference"), (2, "C", "difference"), (3, "E", "level")],
        *[(3, "F", "level"), (5, "D", "difference"), (6, "B", "difference")],
    ]


@pytest.mark.parametrize(
    ("rule", "points"),
    [
        ("2-1-0", [6, 2, 2]),
        ("3-2-1-0", [7.5, 2.5, 2]),
        ([2, 2, 1, 0, 0], [5, 1, 2]),
        ("4-2-1", [12, 4, 5]),
    ],
)
def test_points_follow_the_rule(rule, points):
    games = league("A 3 B 2 OT", "A 4 C 1", "C 2 A 1 SO", "A 2 B 2")
    assert levelrank.standings(games, points=rule).sort("team")["points"].to_list() == points


def test_head_to_head_among_three_starts_again_for_the_two_still_level():
    """All have three wins. C lost most among the three; then B beat A, whose difference is best."""
    games = league(
        *("A 9 C 0", "B 3 A 2", "C 3 B 2", "A 9 C 0", "B 3 C 2", "B 3 A 2", "A 3 B 2"),
        *("C 5 D 0", "C 5 D 0"),
    )
    table = levelrank.standings(games, points="2-1-0", tiebreak="head-to-head, difference")
    assert table.select("team", "decided_by").rows() == [
        *[("B", "head-to-head"), ("A", "head-to-head"), ("C", "head-to-head"), ("D", None)]
    ]


def test_the_rating_can_break_a_tie():
    games = league("A 60 C 50", "B 60 D 50", "D 70 C 50", "D 66 C 50")
    table = levelrank.standings(games, tiebreak=["difference", "rating"], no_home=True)
    assert table.select("team", "decided_by").rows()[:2] == [("B", "rating"), ("A", "rating")]


def test_home_away_and_conference_records(conferences):
    games = league("A 70 B 60", "B 70 A 60", "A 70 E 60", "F 60 A 70", "E 70 F 60", "B 80 E 60")
    games = games.with_columns(neutral=pl.Series([0, 0, 1, 0, 0, 0]))
    table = levelrank.standings(games, team_info=conferences)
    records = table.filter(team="A").select("^.*(wins|losses)$").row(0, named=True)
    assert records == {
        **{"wins": 3, "losses": 1, "home_wins": 1, "home_losses": 0, "away_wins": 1},
        **{"away_losses": 1, "conference_wins": 1, "conference_losses": 1},
    }
    assert table.select("table", "rank", "team").rows() == [
        *[("East", 1, "A"), ("East", 2, "B"), ("West", 1, "E"), ("West", 2, "F")]
    ]
    by_conference = levelrank.standings(games, team_info=conferences, rank_by="conference")
    assert by_team(by_conference, "decided_by") == {
        "A": "games-behind",
        "B": "games-behind",
        "E": None,
        "F": None,
    }


def test_conferences_may_stand_in_the_games(data):
    file = data / "forecast/college_football.csv.gz"
    table = levelrank.standings(file, season=2023, until="2023-11-26", rank_by="conference")
    leader = table.filter(table="SEC").select("team", "conference_wins", "conference_losses")
    assert leader.rows()[:2] == [("Georgia", 8, 0), ("Alabama", 8, 0)]


def test_a_team_that_the_team_info_lacks_is_named(conferences):
    games = round_robin("ABCDEFGH")
    table = levelrank.standings(games, team_info=conferences.filter(pl.col("team") != "C"))
    assert "C" not in table["team"]
    assert set(table["games"]) == {14}
    assert any("for 1 team (C)" in note for note in table.summary["notes"])


def test_outsiders_are_in_no_table_but_their_games_count():
    table = levelrank.standings(round_robin("ABCDEF"), rank_only=["a", "B", "C"])
    assert sorted(table["team"]) == ["A", "B", "C"]
    assert table.select("rank", "games").rows() == [(1, 10), (2, 10), (3, 10)]


def test_a_forfeit_counts_in_the_table_and_not_in_the_ratings():
    played = league("A 70 B 60", "B 70 C 60", "C 70 A 66", "C 2 A 0")
    games = played.with_columns(forfeit=pl.Series([0, 0, 0, 1]))
    assert levelrank.standings(games).select("team", "wins", "losses").row(0) == ("C", 2, 1)
    assert_frame_equal(levelrank.rate(games).table, levelrank.rate(played.head(3)).table)


def test_rpi_equals_the_worked_example():
    """That of Wikipedia's "Rating percentage index", which weights games by their site."""
    games = league("M 78 N 72", "M 82 D 68", "W 71 M 72", "N 93 M 68", "D 81 W 72", "W 52 N 68")
    rpi = by_team(levelrank.standings(games, rpi_home_win=0.6), "rpi")
    assert rpi == approx({"M": 0.7066, "N": 0.6830, "D": 0.4340, "W": 0.3403}, abs=5e-5)
    opponents = levelrank.standings(games, rpi_weights="0,1,0", rank_by="rpi")
    assert opponents["team"].to_list() == ["M", "N", "W", "D"]
    assert opponents["rpi"].to_list() == approx([0.75, 0.6667, 0.3889, 0.3333], abs=5e-5)


def test_games_without_scores_or_dates_give_a_table():
    games = pl.DataFrame({"winner": ["A", "A", "B"], "loser": ["B", "C", "C"]})
    table = levelrank.standings(games)
    assert table.select("team", "wins", "scored").rows() == [
        *[("A", 2, None), ("B", 1, None), ("C", 0, None)]
    ]


def test_a_schedule_with_no_results_yet_gives_a_level_table():
    assert levelrank.standings(league("A B", "C A"))["rank"].to_list() == [1, 1, 1]


def test_the_summary_survives_pickling():
    table = levelrank.standings(round_robin("ABCD"))
    assert "3 for a win" in pickle.loads(pickle.dumps(table)).summary["rules"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": "0-1-3"}, "`points` must be points for a win"),
        ({"points": "3-1"}, "`points` must be"),
        ({"tiebreak": "coin"}, "head-to-head"),
        ({"rpi_weights": "0,0,0"}, "three weights"),
        ({"rank_by": "conference"}, "no conferences"),
        ({"season_ends": "2001-01-01"}, "before the season's first game"),
        ({"points": "percentage", "adjust_points": "A=-3"}, "needs a rule of points"),
        ({"adjust_points": "Z=-3"}, '"Z"'),
    ],
)
def test_rules_that_cannot_be_used_are_refused(options, message):
    with pytest.raises(levelrank.InputError, match=message):
        levelrank.standings(round_robin("ABCD"), **options)
