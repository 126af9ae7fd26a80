"""Readings that must agree with the rest of the file, and remedies that must work."""

import json
import re
import shlex

import pytest

from levelrank.errors import InputError
from tests.games.samples import HEADER, days, listed, skipped

TWO_GAMES = [("Owls", "Bears", 3, 1), ("Cats", "Owls", 2, 0)]


def espn(number, home, away, *scores):
    sides = [
        {"id": name, "homeAway": site, "team": {"displayName": name}, "score": str(score)}
        for name, site, score in zip((away, home), ("away", "home"), scores[::-1], strict=True)
    ]
    status = {"type": {"name": "STATUS_FINAL", "completed": True}}
    return {
        "id": number,
        "competitions": [{"neutralSite": False, "competitors": sides, "status": status}],
    }


def old_openfootball(home, away, *scores):
    sides = {f"team{n}": {"key": name, "name": name} for n, name in [(1, home), (2, away)]}
    return {"matches": [sides | {"score1": scores[0], "score2": scores[1]}]}


SAME_GAMES = {
    "points by the result": "home,away,home_goals,away_goals,home_pts,away_pts,winner\n"
    "Owls,Bears,1,2,3,1,Owls\nCats,Owls,0,1,2,0,Cats",
    "points by the other side": "date,team,opponent,site,pf,pts,opp_points\n"
    "2024-01-01,Owls,Bears,H,9,3,1\n2024-01-01,Bears,Owls,A,8,1,3\n"
    "2024-01-02,Cats,Owls,H,7,2,0\n2024-01-02,Owls,Cats,A,6,0,2",
    "a row for each side": "game_id,team,home_away,points\n1,Owls,home,3\n1,Bears,away,1\n"
    "2,Owls,away,0\n2,Cats,home,2",
    "one team's matchups": "Game_ID,MATCHUP,WL,PTS,PLUS_MINUS\n"
    "1,Owls vs. Bears,W,3,2\n2,Owls @ Cats,L,0,-2",
    "sites saved by pandas": "team,opponent,home,pts,opp_pts\n"
    "Owls,Bears,1.0,3,1\nOwls,Cats,0.0,0,2",
    "a club's own results": f"result,{HEADER}W,Owls,Bears,3,1\nL,Cats,Owls,2,0",
    "the NBA's JSON": '{"resultSets": [{"headers": ["MATCHUP", "PTS", "PLUS_MINUS"], "rowSet": '
    '[["Owls vs. Bears", 3, 2], ["Owls @ Cats", 0, -2]]}]}',
    "espn": json.dumps({"events": [espn(n, *game) for n, game in enumerate(TWO_GAMES)]}),
    "openfootball in rounds": json.dumps({"rounds": [old_openfootball(*g) for g in TWO_GAMES]}),
    "openfootball with two shapes": '{"matches": [{"team1": "Owls", "team2": "Bears", "score": '
    '{"ft": [1, 1], "et": [3, 1]}}, {"team1": "Cats", "team2": "Owls", "score": [2, 0]}]}',
}


@pytest.mark.parametrize("layout", SAME_GAMES)
def test_every_layout_gives_the_same_games(read, layout):
    assert listed(read(SAME_GAMES[layout]), "at_home") == [(*game, True) for game in TWO_GAMES]


@pytest.mark.parametrize(
    "text",
    [
        "R_fighter,B_fighter,Winner\nA,B,Red\nA,C,Blue\nB,C,Draw",
        "North player,South player,Winner\nA,B,North\nA,C,South\nB,C,Draw",
        "one,other,toss,winner\nA,B,B,A\nA,C,A,C\nB,C,B,tie",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nA,B,1,0,0\nA,C,0,1,0\nB,C,0,0,1",
        "model_a,model_b,winner\nA,B,model_a\nA,C,model_b\nB,C,both_bad",
        "p1,p2,winner\nA,B,1\nA,C,2\nB,C,0",
        "white_id,black_id,winner\nA,B,white\nA,C,black\nB,C,draw",
        "White,Black,Result\nA,B,1–0\nA,C,0-1\nB,C,½-½\nC,B,*\nC,A,+/-",
        "team1,team2,winner,result\nA,B,A,runs\nA,C,C,wickets\nB,C,,tie",
    ],
)
def test_two_sides_and_who_won(read, text):
    games = [(home, away, result) for home, away, *_, result in listed(read(text), "result")]
    assert games == [("A", "B", 1), ("A", "C", 0), ("B", "C", 0.5)]


def test_a_chess_game_lost_on_time_was_played(read):
    tags = '[Black "B"]\n[Date "????.??.??"]\n[Result "1-0"]\n'
    tags += '[Termination "Time forfeit"]\n[White "A"]\n'
    assert listed(read(f"{tags}\n1. e4 {{ [%clk 0:01:00] }} 1-0\n\n" * 2), "line") == [
        ("A", "B", 1, 0, 1),
        ("A", "B", 1, 0, 9),
    ]


@pytest.mark.parametrize(
    "status", ["67'", "Top 5th", "4:10 - 3rd Qtr", "IN_PLAY", "STATUS_HALFTIME"]
)
def test_a_live_game_is_not_rated(read, status):
    assert skipped(read(f"status,{HEADER}FT,A,B,2,1\n{status},B,C,2,1")) == [(3, "unplayed")]


def test_nested_fields_can_be_named(read):
    text = json.dumps([{"a": {"n": h}, "b": {"n": a}, "s": {"x": s}} for h, a, *s in TWO_GAMES])
    teams = ["home=a.n", "away=b.n"]
    assert listed(read(text, column=[*teams, "score=s.x"])) == TWO_GAMES
    assert listed(read(text, column=[*teams, "home_score=s.x.0", "away_score=s.x[1]"])) == TWO_GAMES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"result,{HEADER}H,A,B,1,2\nA,B,C,2,1\nH,C,A,0,1", "contradict result in 3 of the 3"),
        ("player1,player2,score,winner\nA,B,3-1,B\nB,C,3-0,C\nC,A,3-2,C", "contradict winner"),
        ("home,away,home_goals,away_goals,home_pts,away_pts\nA,B,3,2,5,6", r'home_pts \("5"\)'),
        ("home,away,Sieger\nA,B,A\nB,C,C", "Sieger says who won"),
        ("away,home,tally\nA,B,1-2", "is first in tally"),
        (f"weight,{HEADER}heavy,A,B,1,2\nlight,B,C,1,2\n1,C,A,1,2", "too many to skip"),
    ],
)
def test_the_remedy_that_is_offered_works(read, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(text, skip_bad_rows=True)
    assert "--skip-bad-rows" not in raised.value.message
    offers = re.findall(r"(?:--column \w+=\w* ?)+", raised.value.message)
    for offer in (offer for offer in offers if "NAME" not in offer):
        assert len(read(text, column=shlex.split(offer)[1::2]).rows) == text.count("\n")
    assert offers


def test_no_remedy_is_offered_where_no_column_would_do(read):
    with pytest.raises(InputError, match="Add the scores") as raised:
        read("home,away,referee\nA,B,Smith")
    assert "--column" not in raised.value.message


@pytest.mark.parametrize(("sites", "what"), [("HA", "score"), ("HH", "site")])
def test_logs_that_mostly_disagree_are_refused(read, sites, what):
    theirs = "9,3" if what == "score" else "1,3"
    rows = [
        f"2024-01-0{d},A,B,{sites[0]},3,1\n2024-01-0{d},B,A,{sites[1]},{theirs}\n" for d in "123"
    ]
    with pytest.raises(InputError, match=f"3 of the 3 games.*another {what}"):
        read("date,team,opponent,site,pf,pa\n" + "".join(rows))


def test_logs_that_spell_every_opponent_differently(read):
    rows = [
        f"2024-01-0{day},{team} FC,{other},{site},{scores}"
        for day in (1, 2, 3)
        for team, other, site, scores in [("A", "B", "H", f"{day},0"), ("B", "A", "A", f"0,{day}")]
    ]
    games = read("date,team,opponent,site,gf,ga\n" + "\n".join(rows))
    assert (games.teams.to_list(), len(games.rows)) == (["A FC", "B FC"], 3)


def test_a_chance_likeness_merges_no_teams(read):
    rows = "2024-01-01,A,X,H,1,0\n2024-01-01,B,Y,A,0,1\n2024-01-02,A,X,H,2,0"
    assert len(read("date,team,opponent,site,gf,ga\n" + rows).teams) == 4


@pytest.mark.parametrize(
    ("rows", "teams"),
    [
        ("A (1),B (7),1,2\nB,A (3),1,2\nA,C,1,2", 3),
        ("A (2),A (3),1,2\nA,A (4),1,2", 4),
        ("Union (2),B,1,2\nUnion (3),B,1,2", 3),
        ("Chicago (N),Chicago (A),1,2", 2),
        ("Bye,B,2,1\nB,Bye,3,0", 2),
    ],
)
def test_what_is_part_of_a_name(read, rows, teams):
    assert len(read(HEADER + rows).teams) == teams


@pytest.mark.parametrize(
    ("others", "score", "is_played"),
    [
        ("2,1", "1,0", True),
        ("35,14", "1,0", False),
        ("35,14", "0,2", True),
        ("70,64", "0,2", False),
        ("70,64", "20,0", False),
        ("2,1", "0,-1", False),
        ("-4,-2", "0,-1", True),
    ],
)
def test_scores_that_stand_for_a_forfeit(read, others, score, is_played):
    games = read(HEADER + f"A,B,{score}\n" + f"B,C,{others}\n" * 4)
    assert skipped(games) == ([] if is_played else [(2, "nominal")])


@pytest.mark.parametrize("repeats", [30, 9000])
@pytest.mark.parametrize(
    ("header", "row", "lost"),
    [
        (HEADER, "Owls,Bears,70,65", 1),
        ("home_score,away_score,home,away\n", "70,65,Owls,Bears", 2),
        (HEADER.strip() + ",neutral\n", "Owls,Bears,70,65,0", 3),
        (HEADER, "Owls,Bears,70,65", 8),
    ],
)
def test_a_file_cut_in_mid_row_is_refused(read, header, row, lost, repeats):
    text = header + f"{row}\n" * repeats + row
    assert len(read(text).rows) == repeats + 1
    with pytest.raises(InputError, match=f"line {repeats + 2}: .*cut short"):
        read(text[:-lost])


def test_extra_cells_are_ignored_only_where_the_row_lines_up(read):
    games = read(HEADER + "A,B,1,2\nB,C,1,2,in the rain\n")
    assert (len(games.rows), games.notes[1].kind) == (2, "extra cells")
    with pytest.raises(InputError, match="line 3: the row has more"):
        read("home_score,away_score,home,away\n1,2,A,B\n1,2,Miami, FL,B\n")


def test_names_with_no_header_lose_no_row(read):
    column = ["winner=1", "loser=2"]
    assert len(read("A,B\nB,C\nC,D", column=column).rows) == 3
    assert "--no-header" in read("X,Y\nB,C\nC,D", column=column).notes[-1].advice
    assert len(read("X,Y\nB,C\nC,D", column=column, no_header=True).rows) == 3


def test_an_unused_column_of_dates_is_noted(read):
    text = f"played_on,{HEADER}3 May 2001,A,B,1,2\n4 May 2020,A,B,2,2"
    assert "(2001 to 2020) were not used. If" in read(text).notes[-1].for_command()
    assert len(read(text, column="date=").notes) == 1


@pytest.mark.parametrize(
    ("heading", "cell", "day"),
    [
        ("date", "2024-12-08T01:00Z", "2024-12-07"),
        ("date", "2024-12-08 03:00:00+02:00", "2024-12-07"),
        ("date", "1733619600", "2024-12-07"),
        ("DateUtc", "28/12/2024 1:00 AM", "2024-12-27"),
        ("date", "2024-12-08 01:00", "2024-12-08"),
        ("date", "2024-12-08T00:00:00Z", "2024-12-08"),
    ],
)
def test_time_zones(read, heading, cell, day):
    assert days(read(f"{heading},{HEADER}{cell},A,B,1,2", time_zone="America/New_York")) == [day]


def test_later_scores_do_not_make_an_earlier_game_a_forfeit(read):
    text = f"date,{HEADER}2024-01-01,A,B,1,0\n" + "2024-02-01,B,C,90,80\n" * 3
    assert skipped(read(text, until="2024-01-31")) == []
