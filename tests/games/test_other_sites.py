import pytest

from levelrank.errors import InputError
from tests.games.samples import HEADER, days, listed, skipped

# In each, Owls win 3-1 at home to Bears, and then lose 0-2 at Cats.
SAME_GAMES = {
    "college team log": "G,School,,Opponent,,Pts,Opp\n1,Owls,,Bears,W,3,1\n2,Owls,@,Cats,L,0,2",
    "Tm as a score": "G,Team,,Opponent,Tm,Opp\n1,Owls,,Bears,3,1\n2,Owls,@,Cats,0,2",
    "baseball team log": "Gm#,Tm,,Opp,W/L,R,RA\n1,Owls,,Bears,W,3,1\n2,Owls,@,Cats,L,0,2",
    "team1 from each side": "team1,team2,neutral,score1,score2,is_home1\nOwls,Bears,0,3,1,1\n"
    "Bears,Owls,0,1,3,0\nOwls,Cats,0,0,2,0\nCats,Owls,0,2,0,1",
    "logs with home and away": f"team,opponent,{HEADER}Owls,Bears,Owls,Bears,3,1\n"
    "Bears,Owls,Owls,Bears,3,1\nOwls,Cats,Cats,Owls,2,0",
    "marked opponents": "Team,Opponent,GF,GA\nOwls,vs. Bears,3,1\nOwls,at Cats,0,2",
    "unmarked home games": "Team,Opponent,GF,GA\nOwls,Bears,3,1\nOwls,@Cats,0,2",
    "named host": "Team 1,Team 2,Score 1,Score 2,Home\nBears,Owls,1,3,owls\nCats,Owls,2,0,Cats",
    "winner's score first": "Winner,Loser,Score,Host\nOwls,Bears,3-1,Owls\nCats,Owls,2-0,Cats",
    "countries": "Home,Score,Away\nOwls eng,3–1,it Bears\n,,\nCats es,2–0,eng Owls",
}


@pytest.mark.parametrize("layout", SAME_GAMES)
def test_every_layout_gives_the_same_games(read, layout):
    assert listed(read(SAME_GAMES[layout]), "at_home") == [
        ("Owls", "Bears", 3, 1, True),
        ("Cats", "Owls", 2, 0, True),
    ]


def test_a_log_that_does_not_name_its_team_is_refused(read):
    with pytest.raises(InputError, match="no column for team"):
        read("G,Opponent,Tm,Opp\n1,Bears,3,1")


def test_namesakes_from_two_countries_stay_apart(read):
    games = read("Home,Score,Away\nUnion uy,1–0,py Union\nHome,Score,Away\nUnion py,1–0,uy Union")
    assert (len(games.rows), len(games.teams)) == (2, 2)


@pytest.mark.parametrize(
    ("text", "at_home"),
    [
        ("team,opponent,gf,ga\nA,B,1,0\nA,@ C,1,0\nA,vs D,1,0", [True, True, False]),
        ("team,opponent,gf,ga\n@ann,@bob,1,0", [False]),
        ("winner,loser,home\nA,B,B\nA,C,neutral\nA,D,", [True, False, False]),
        ("site," + HEADER + "Neutral Site,A,B,1,0\nHome,A,C,1,0", [False, True]),
    ],
)
def test_sites(read, text, at_home):
    assert read(text).rows["at_home"].to_list() == at_home


def test_sets_are_no_scores_and_a_walkover_is_no_match(read):
    games = read("winner_name,loser_name,score\nA,B,6-7(5) 6-4 7-6(2)\nB,C,W/O\nC,A,7-6(1) 6-0")
    assert listed(games) == [("A", "B", None, None), ("C", "A", None, None)]
    assert skipped(games) == [(3, "forfeit")]


def test_ranking_points_are_no_scores(read):
    games = read("Winner,Loser,WPts,LPts,Wsets,Lsets\nA,B,810,974,2,0")
    assert listed(games, "result") == [("A", "B", None, None, 1)]


def test_a_result_beside_winner_and_loser(read):
    games = read("winner,loser,result\nA,B,draw\nA,C,win\nB,C,walkover")
    assert games.rows["result"].to_list() == [0.5, 1]


def test_remarks(read):
    rows = "A,B,3,0,Match awarded to A\nA,C,2,1,Ft. Worth\nB,C,0,0,incomplete\nC,B,1,1,"
    games = read(HEADER.strip() + ",notes\n" + rows)
    assert skipped(games) == [(2, "forfeit"), (4, "unplayed")]


@pytest.mark.parametrize("gap", ["N/A", "-", "None", "\\N"])
def test_a_placeholder_is_no_id(read, gap):
    games = read(f"game_id,home_id,away_id,{HEADER}{gap},1,{gap},A,B,1,0\n{gap},1,{gap},A,C,1,0")
    assert games.teams.to_list() == ["A", "B", "C"]


def test_dates_of_a_double_header(read):
    games = read(f"date_game,{HEADER}Apr 1 2023 (1),A,B,1,0\nApr 1 2023 (2),A,B,2,0")
    assert days(games) == ["2023-04-01"] * 2


def test_a_scheduled_playoff_is_no_draw(read):
    games = read("2019-01-05 @A    1  B    1\n2019-01-06 @A    0  B    0 PSch")
    assert skipped(games) == [(2, "unplayed")]


def test_implied_sites_can_be_turned_off(read):
    text = "winner,loser,host\nA,B,A\n,,\nB,C,Qatar"
    with pytest.raises(InputError, match=r"line 4: host is .* not a site"):
        read(text)
    assert not read(text, column="location=").rows["at_home"].any()


def test_an_empty_row_among_marked_opponents_is_no_remark(read):
    assert skipped(read("team,opponent,gf,ga\nA,@B,1,0\n,,,\nA,C,1,0")) == []
