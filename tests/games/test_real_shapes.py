"""Files as their publishers write them, and honest files that the checks must leave alone."""

import json
import re
import shlex

import pytest

from levelrank.errors import InputError
from tests.games.samples import HEADER, listed, skipped

# In each, Owls win 3-1 at home to Bears, and then lose 0-2 at Cats.
GAMES = [("Owls", "Bears", 3, 1), ("Cats", "Owls", 2, 0)]


def table(header, row="{0},{1},{2},{3}"):
    return "\n".join([header, *(row.format(*game) for game in GAMES)]) + "\n"


def fixture(home, away, *goals):
    teams = {"home": {"name": home}, "away": {"name": away}}
    return {"teams": teams, "goals": dict(zip(teams, goals, strict=True))}


SAME_GAMES = {
    "baseballr": table(
        "teams_home_team_name,teams_away_team_name,teams_home_score,teams_away_score"
    ),
    "the side last": table("team_name_home,team_name_away,pts_home,pts_away"),
    "abbreviations alone": table("home_abbr,away_abbr,home_goal,away_goal"),
    "abbreviations too": table("home_abbr,home_name,away_abbr,away_name,hg,ag", "X,{},Y,{},{},{}"),
    "HT and AT as figures": table("HT,AT," + HEADER.strip(), "7,9,{},{},{},{}"),
    "a result in other codes": f"result,{HEADER}2,Owls,Bears,3,1\n2,Cats,Owls,2,0",
    "a poll": f"vote,{HEADER}Bears,Owls,Bears,3,1\nOwls,Cats,Owls,2,0",
    "a state in the notes": table("notes," + HEADER.strip(), "NC,{},{},{},{}"),
    "nested sides": json.dumps({"response": [fixture(*game) for game in GAMES]}),
    "Opp twice": "Team,,Opp,Tm,Opp\nOwls,,Bears,3,1\nOwls,@,Cats,0,2",
    "matchups with no id": "Team,Match Up,Game Date,PTS,+/-\nOwls,Owls vs. Bears,2024-01-01,3,2\n"
    "Bears,Bears @ Owls,2024-01-01,1,-2\nOwls,Owls @ Cats,2024-01-02,0,-2\n"
    "Cats,Cats vs. Owls,2024-01-02,2,2",
    "a live matchup": "MATCHUP,WL,PTS,PLUS_MINUS\nOwls vs. Bears,W,3,2\nOwls @ Cats,L,0,-2\n"
    "Owls @ Bears,,2,1",
    "fouls beside unlike headings": "date,team,opponent,site,pf,points,opp_score\n"
    "2024-01-01,Owls,Bears,H,9,3,1\n2024-01-01,Bears,Owls,A,8,1,3\n2024-01-02,Cats,Owls,H,7,2,0\n"
    "2024-01-02,Owls,Cats,A,6,0,2",
    "a bye with a set score": table(HEADER.strip()) + "Owls,BYE,13,7\nCats,BYE,13,7\n",
    "a disqualification": table(HEADER.strip()) + "Owls,Cats,2,-1\n",
}
# In each, Ada beats Bo, loses to Cy, and Bo and Cy draw.
SAME_RESULTS = [
    "white,black,white_result,black_result\nAda,Bo,win,resigned\nAda,Cy,timeout,win\n"
    "Bo,Cy,agreed,agreed",
    "White,Pts.,Result,Pts.,Black\nAda,1,1 - 0,2,Bo\nAda,2,0 - 1,1,Cy\nBo,2,½ - ½,3,Cy",
    "left_model,right_model,vote\nAda,Bo,leftvote\nAda,Cy,rightvote\nBo,Cy,tievote",
    "team1,team2,result\nAda,Bo,Ada won by 5 runs\nAda,Cy,Cy won by 1 wicket\nBo,Cy,Match tied",
    "Player_1,Player_2,Winner,Rank_1,Pts_1,Pts_2\nAda,Bo,Ada,9,10,90\nAda,Cy,Cy,9,10,5\n"
    "Bo,Cy,draw,1,90,5",
    '[White "Ada"] [Black "Bo"] [Result "1-0"] 1. e4\n[White "Ada"] [Black "Cy"] [Result "0-1"]\n'
    '[White "Bo"] [Black "Cy"] [Result "1/2-1/2"]',
]


@pytest.mark.parametrize("shape", SAME_GAMES)
def test_the_same_games(read, shape):
    assert listed(read(SAME_GAMES[shape]), "at_home") == [(*game, True) for game in GAMES]


@pytest.mark.parametrize("text", SAME_RESULTS)
def test_the_same_results(read, text):
    results = [(home, away, result) for home, away, *_, result in listed(read(text), "result")]
    assert results == [("Ada", "Bo", 1), ("Ada", "Cy", 0), ("Bo", "Cy", 0.5)]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("status", cell) for cell in ["5:32 - 2nd", "Q3 4:12", "End of 3rd", "Delayed: Rain"]),
        ("game_state", "CRIT"),
        ("state", "in"),
    ],
)
def test_live_games(read, heading, cell):
    assert skipped(read(f"{heading},{HEADER}Final,A,B,3,1\n{cell},B,C,2,1")) == [(3, "unplayed")]


def test_indiana_is_no_live_game(read):
    assert skipped(read(f"state,{HEADER}OH,A,B,3,1\nIN,B,C,2,1")) == []


def test_a_shoot_out_in_a_log_is_a_draw(read):
    assert listed(read("team,opponent,GF,GA\nA,B,1 (4),1 (3)")) == [("A", "B", 1, 1)]


def test_teams_that_share_a_mascot(read):
    header = "home_location,home_name,away_location,away_name,home_score,away_score\n"
    assert listed(read(header + "Elm,Owls,Fir,Owls,3,1")) == [("Elm Owls", "Fir Owls", 3, 1)]


@pytest.mark.parametrize(
    ("text", "options", "results"),
    [
        ("model_a,model_b,winner\nA,B,1\nB,C,0\n", 0, [("A", 1), ("B", 0)]),
        ("home,away,hg,ag,winner\nA,B,93/4,90/7,A\nB,C,80/9,81/2,C\n", 0, [("A", 1), ("B", 0)]),
        ("white,black,month,Score\nA,B,1,1\nB,C,1,0\nC,A,1,0.5\n", 0, [("A", 1), ("B", 0)]),
        ("home,away,hg,ag,x,y,ftr\n" + "A,B,0,1,5,2,H\nB,C,1,0,1,4,A\n", -1, [("A", 1), ("B", 0)]),
    ],
)
def test_remedies_work(read, text, options, results):
    with pytest.raises(InputError) as refusal:
        read(text)
    offered = re.findall(r"(?:--column \w+=\w* ?)+", refusal.value.message)[options]
    games = read(text, column=shlex.split(offered)[1::2])
    assert [(home, result) for home, *_, result in listed(games, "result")][:2] == results


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Player_ID,MATCHUP,WL,PTS,PLUS_MINUS\n5,A vs. B,W,21,4", "log of players"),
        ("home,away,home_goals,home_behinds,away_goals,away_behinds\nA,B,9,15,10,2", "Add the"),
        ("home,away,hpts,apts,x,y\n" + "A,B,3,0,4,2\nB,C,1,1,2,2\n" * 4, r'x \("4"'),
    ],
)
def test_what_only_looks_like_scores_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_few_contradictions_are_noted(read):
    games = read(f"winner,{HEADER}" + "A,A,B,3,1\n" * 9 + "C,B,C,150,120")
    (note,) = (note for note in games.notes if note.kind == "contradicted")
    assert [place.line for place in note.places] == [11]


def test_unused_unix_times_are_noted(read):
    assert "2017" in read(f"created_at,{HEADER}1.50421E+12,A,B,1,0").notes[-1].finding


def test_soccer_among_basketball_keeps_its_narrow_wins(read):
    games = read(HEADER + "A,B,70,64\n" * 40 + "C,D,2,1\nD,E,1,0\nE,C,2,0\nA,B,2,0")
    assert skipped(games) == [(45, "nominal")]


def test_a_shutout_on_a_first_night_of_gridiron(read):
    assert skipped(read(HEADER + "A,B,20,0\nC,D,42,35\nE,F,38,31")) == []


def test_chance_mirrors_of_other_opponents_merge_no_teams(read):
    rows = [
        f"2024-01-0{day},{row}\n"
        for day in (1, 2, 3)
        for row in (f"Team {day},Strays,H,1,0", f"Owls,Guest {day},A,0,1")
    ]
    assert len(read("date,team,opponent,site,gf,ga\n" + "".join(rows)).rows) == 6


def test_names_with_a_country_mirror_in_one_game(read):
    rows = "2024-01-01,Alder,es Birch,H,2,1\n2024-01-01,Birch,eng Alder,A,1,2"
    assert listed(read("date,team,opponent,site,gf,ga\n" + rows)) == [("Alder", "Birch", 2, 1)]


def test_python_is_offered_one_mapping_of_columns(read):
    with pytest.raises(InputError) as refusal:
        read("home,away,hgoals,agoals,home_runs,away_runs\nA,B,1,0,4,6")
    assert 'column={"home_score": "hgoals", "away_score": "agoals"}' in str(refusal.value)
