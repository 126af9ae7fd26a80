import pytest

from levelrank.errors import InputError
from levelrank.games.gather import source_paths
from levelrank.games.read import read_games
from levelrank.options import Options
from tests.games.samples import HEADER, days, listed, skipped

# In each, Owls win 3-1 at home to Bears, and then lose 0-2 at Cats.
SAME_GAMES = {
    "plain": HEADER + "Owls,Bears,3,1\nCats,Owls,2,0",
    "visitor first": "Road Team,Road Pts,Home Team,Home Pts\nBears,1,Owls,3\nOwls,0,Cats,2",
    "camel case": "id,homeTeam,homePoints,awayTeam,awayPoints\n1,Owls,3,Bears,1\n2,Cats,2,Owls,0",
    "football-data": "HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HS,AS\n"
    "Owls,Bears,3,1,H,0,0,9,9\nCats,Owls,2,0,H,1,0,9,9",
    "basketball-reference": "Visitor/Neutral,PTS,Home/Neutral,PTS,,,Notes\n"
    "Bears,1,Owls,3,Box Score,OT,\nOwls,0,Cats,2,Box Score,,",
    "hockey-reference": "Visitor,G,Home,G,\nBears,1,Owls,3,SO\nOwls,0,Cats,2,",
    "saved by pandas": "Visitor,G,Home,G.1,Unnamed: 4\nBears,1,Owls,3,SO\nOwls,0,Cats,2,",
    "football-reference": "Winner/tie,,Loser/tie,,Pts,Pts\nOwls,,Bears,box,3,1\nCats,,Owls,box,2,0"
    "\nOwls,@,Cats,preview,,",
    "winner": "winner,loser,winner_score,loser_score,winner_location\nOwls,Bears,3,1,H\n"
    "Cats,Owls,2,0,home",
    "opponent": "School,Opponent,Score,Opp Score,Site\nOwls,Bears,3,1,Home\nOwls,Cats,0,2,Away",
    "is_home": "team,opponent,gf,ga,is_home\nOwls,Bears,3,1,1\nOwls,Cats,0,2,0",
    "team1": "neutral,team1,team2,score1,score2\n0,Owls,Bears,3,1\n0,Cats,Owls,2,0",
    "one score column": "Home,Score,Away\nOwls,3–1,Bears\nCats,(4) 2-0 (3),Owls",
    "massey": "2019-01-05 @Owls      3  Bears     1 O1\n2019-01-06  Owls      0 @Cats      2",
    "kenpom": "01/05/2019 Bears     1 Owls      3 n   Troy, NY\n01/06/2019 Owls    0 Cats    2 1",
    "wolfe": "05-Jan-19 Bears      1 Owls       3\n06-Jan-19 Owls       0 Cats       2   ",
}


@pytest.mark.parametrize("layout", SAME_GAMES)
def test_every_layout_gives_the_same_games(read, layout):
    assert listed(read(SAME_GAMES[layout]), "at_home", "result") == [
        ("Owls", "Bears", 3, 1, True, 1),
        ("Cats", "Owls", 2, 0, True, 1),
    ]


def test_one_note_says_how_the_file_was_read(read):
    note = read(SAME_GAMES["opponent"]).notes[0].finding
    assert "Read 2 games of 3 teams" in note
    assert "School v Opponent; scores from Score and Opp Score; location from Site" in note


def test_a_winner_on_the_road_is_the_away_side(read):
    games = read("winner,loser,winner_location\nA,B,A\nA,C,N\nC,B,\nB,C,H")
    assert listed(games, "at_home", "result") == [
        ("B", "A", None, None, True, 0),
        ("A", "C", None, None, False, 1),
        ("C", "B", None, None, False, 1),
        ("B", "C", None, None, True, 1),
    ]


def test_an_unnamed_column_marks_the_road_and_neutral_sites(read):
    games = read("Winner,Pts,,Loser,Pts\n(8) A,9,@,B,3\nA,7,N,(12) B,7\nB,3,,A,0")
    assert listed(games, "at_home", "result") == [
        ("B", "A", 3, 9, True, 0),
        ("A", "B", 7, 7, False, 0.5),
        ("B", "A", 3, 0, True, 1),
    ]


def test_team_1_is_not_at_home_without_a_neutral_column(read):
    games = read("Team 1,Team 1 Score,Team 2,Team 2 Score\nA,1,B,2")
    assert listed(games, "at_home") == [("A", "B", 1, 2, False)]


@pytest.mark.parametrize(
    ("column", "cells", "at_home"),
    [
        ("neutral", ["TRUE", "false"], [False, True]),
        ("Neutral Site", ["Y", "N"], [False, True]),
        ("neutral", ["N", "N"], [True, True]),
        ("neutral", ["N", ""], [False, True]),
        ("location", ["Neutral", "Home"], [False, True]),
        ("venue", ["Wembley", "Anfield"], [True, True]),
    ],
)
def test_neutral_sites(read, column, cells, at_home):
    games = read(f"{column},{HEADER}" + "".join(f"{cell},A,B,1,2\n" for cell in cells))
    assert games.rows["at_home"].to_list() == at_home


@pytest.mark.parametrize(
    "cells", ["H D A", "W T L", "1 0.5 0", "1 X 2", "1 0 -1", "Owls draw cats"]
)
def test_results_without_scores(read, cells):
    games = read("home,away,result\n" + "".join(f"Owls,Cats,{cell}\n" for cell in cells.split()))
    assert games.rows["result"].to_list() == [1, 0.5, 0]


def test_column_option_settles_roles_by_name_or_number(read):
    column = ["home=Gastgeber", "away=gaeste", "home_score=4", "away_score=3"]
    games = read("Gastgeber;Gaeste;Tore;Tore;weight\nA;B;1;2;heavy", column=[*column, "weight="])
    assert listed(games, "weight") == [("A", "B", 2, 1, 1)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("home,home_score,away_score\nA,1,2", {}, 'no column for away.*column={"away": "NAME"}'),
        ("home,away,home_score\nA,B,1", {}, "no column for away_score"),
        ("home,away,score1,score2\nA,B,1,2", {}, "home_score or away_score.*score1, score2"),
        ("away,home,score\nA,B,1-2", {}, "no column for home_score"),
        (
            "home,away,home_goals,home_pts,away_goals,away_pts\nA,B,3,5,2,6",
            {},
            "(?s)home_goals.*home_pts",
        ),
        ("A,B,1,2\nB,C,3,4", {}, "no columns of teams"),
        (HEADER, {"column": "hoem=x"}, 'Did you mean .*"home"'),
        (HEADER, {"column": "home=hoem"}, 'no column "hoem"'),
        (HEADER, {"column": ["home=1", "loser=2"]}, "mixes"),
        ("x,x,away\n", {"column": "home=x"}, 'column={"home": "1"}'),
    ],
)
def test_a_side_is_never_guessed(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_massey_text_flags_and_awkward_names(read):
    games = read(
        "Scores of the week\n"
        "2019-01-05  Schalke 04                71 @Hannover 96              70 P   Arena 2\n"
        "2019-01-06  A name that fills it all 101  Xavier  LA               99 O1  Troy, NY\n"
        "2019-01-07 @Schalke 04                 1  Xavier LA                 0 F\n"
        "2019-01-08 @Schalke 04                60  Xavier LA                50 FS\n"
        "2019-01-09 @Schalke 04                 0  Xavier LA                 0 Sch\n"
    )
    assert listed(games, "at_home") == [
        ("Hannover 96", "Schalke 04", 70, 71, True),
        ("A name that fills it all", "Xavier LA", 101, 99, False),
        ("Schalke 04", "Xavier LA", 60, 50, True),
    ]
    assert skipped(games) == [(1, "heading"), (4, "forfeit"), (6, "unplayed")]


def test_neutral_sites_in_fixed_width_files(read):
    kenpom = read("01/05/2019 A    60 B    70 NT1 Troy, NY\n01/06/2019 A    60 B    70 P")
    wolfe = read("05-Jan-19 A    6 B    7 Troy NY\n06-Jan-19 A    6 B    7\n07-Jan-19 A      B")
    assert kenpom.rows["at_home"].to_list() == wolfe.rows["at_home"].to_list() == [False, True]
    assert days(kenpom) == days(wolfe) == ["2019-01-05", "2019-01-06"]
    assert skipped(wolfe) == [(3, "unplayed")]


def test_a_broken_fixed_width_line_is_an_error(read):
    with pytest.raises(InputError, match="line 2: this is not a game in Massey's text format"):
        read("2019-01-05 @A    3  B    1\n2019-01-06 @A    3  B")


def test_masseys_numbers_hold_for_one_file_only(write, tmp_path):
    for year, teams in [(2018, "1, Owls\n2, Bears"), (2019, "1, Bears\n2, Owls")]:
        write(f"737369,{year}1106,  1, -1,  80,   2,  1,  63\n", f"{year}games.txt")
        write(teams, f"{year}teams.txt")
    games = read_games(tmp_path / "*.txt", Options())
    assert listed(games) == [("Bears", "Owls", 63, 80), ("Owls", "Bears", 63, 80)]
    assert [path.name for path in source_paths(tmp_path / "2019games.txt")] == [
        "2019games.txt",
        "2019teams.txt",
    ]


def test_kaggle_takes_names_and_dates_from_beside_it(write):
    results = "Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc\n2019,2,3101,70,3102,60,A\n"
    path = write(results, "WRegularSeasonCompactResults.csv")
    assert listed(read_games(path, Options())) == [("3102", "3101", 60, 70)]

    write("TeamID,TeamName\n3101,Not these\n", "MTeams.csv")
    teams = write("TeamID,TeamName\n3101,Owls\n3102,Bears\n", "WTeams.csv")
    seasons = write("Season,DayZero\n2019,11/05/2018\n", "WSeasons.csv")
    games = read_games(path, Options())
    assert listed(games, "season") == [("Bears", "Owls", 60, 70, 2019)]
    assert days(games) == ["2018-11-07"]
    assert source_paths(path) == [path, teams, seasons]


def test_a_teams_file_that_is_not_needed_is_no_source(write):
    write("team,state\nA,NY", "teams.csv")
    path = write(HEADER + "A,B,1,2")
    assert source_paths(path) == [path]


def test_kaggles_older_headings(write):
    write("Team_Id,Team_Name\n1,Owls\n2,Bears", "Teams.csv")
    path = write("Season,Daynum,Wteam,Wscore,Lteam,Lscore,Wloc\n2015,9,1,70,2,60,H", "Results.csv")
    assert listed(read_games(path, Options())) == [("Owls", "Bears", 70, 60)]
