"""Covariates, divisions, benchmarks, overtime and schedules."""

import hashlib

import pytest

from levelrank.errors import InputError
from levelrank.games.formats.digests import recorded_reads
from levelrank.games.gather import source_digests
from levelrank.games.read import read_games, read_schedule
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.options import Options
from tests.games.samples import HEADER, listed, skipped

# In each, A (rest 7, East) hosts B (rest 4, West), and then C (rest 2, East) hosts A (rest 6).
SAME_EXTRAS = {
    "home": "home,away,result,home_rest,away_rest,Home Tier,Away Tier,m_win,m_tie\n"
    "A,B,H,7,4,East,West,0.5,0.3\nC,A,A,2,6,east,East,0.1,0.2",
    "winner": "winner,loser,wloc,wrest,lrest,winner_tier,loser_tier,m_win,m_tie\n"
    "A,B,H,7,4,East,West,0.5,0.3\nA,C,A,6,2,East,East,0.7,0.2",
    "winner beside home": "winner,loser,wloc,home_rest,away_rest,home_tier,away_tier,m_win,m_tie\n"
    "A,B,H,7,4,East,West,0.5,0.3\nA,C,A,2,6,East,East,0.7,0.2",
    "log": "team,opponent,site,result,rest,opp_rest,tier,opp_tier,m_win,m_tie\n"
    "B,A,A,L,4,7,West,East,0.2,0.3\nA,C,A,W,6,2,East,East,0.7,0.2",
    "log of differences": "team,opponent,site,result,rest,tier,m_win,m_tie\n"
    "A,B,H,W,3,East,0.5,0.3\nB,A,A,L,-3,West,0.2,0.3\nA,C,A,W,4,East,0.7,0.2\nC,A,H,L,-4,East,0.1,0.2",
}


@pytest.mark.parametrize("layout", SAME_EXTRAS)
def test_extras_are_the_home_sides_in_every_layout(write, layout):
    options = Options.parse({"covariate": "rest", "division": "tier"})
    games = read_games(write(SAME_EXTRAS[layout]), options, benchmark="m")
    assert listed(games, "covariate:rest", "home_division", "away_division") == [
        ("A", "B", None, None, 3, "East", "West"),
        ("C", "A", None, None, -4, "East", "East"),
    ]
    assert games.rows["benchmark_win"].to_list() == pytest.approx([0.5, 0.1])
    assert games.rows["benchmark_tie"].to_list() == [0.3, 0.2]


def test_a_fact_of_the_game_is_the_hosts_and_never_the_winners(read):
    games = read("winner,loser,wloc,altitude\nA,B,H,5\nA,B,A,6\nA,B,N,7", covariate="altitude")
    assert games.rows["covariate:altitude"].to_list() == [5, 6, 0]


def test_blank_and_faulty_covariates(read):
    games = read(f"dome,{HEADER},A,B,1,2\ntrue,B,A,1,2", covariate="dome")
    assert games.rows["covariate:dome"].to_list() == [0, 1]
    assert "Took dome as 0 in 1 game" in games.notes[-1].finding
    with pytest.raises(InputError, match='line 2: dome is "open"'):
        read(f"dome,{HEADER}open,A,B,1,2", covariate="dome")
    with pytest.raises(InputError, match=r'no column doem.*Did you mean.*"dome"'):
        read(f"dome,{HEADER}1,A,B,1,2", covariate="doem")


def test_divisions_from_a_games_column_or_the_team_info(read, write):
    text = f"season,tier,{HEADER}2018,1,A,B,1,2\n2019,2,A,B,3,2"
    both = ("home_division", "away_division")
    assert read(text, division="tier").rows.select(both).rows() == [("1", "1"), ("2", "2")]
    info = write("team,season,zone\nA,2018,North\nA,2019,South\nB,2019,south", "info.csv")
    games = read(text, division="Zone", team_info=info)
    assert games.rows.select(both).rows() == [("North", None), ("South", "South")]
    with pytest.raises(InputError, match="no column zone"):
        read(text, division="zone")


def test_fixtures_keep_their_season_extras_and_unknown_teams(read, write):
    given = {"covariate": "rest", "division": "tier"}
    games = read(f"rest,tier,{HEADER}1,Top,Bears,Owls,1,2", **given)
    path = write("season,tier,home,away\n2020,TOP,owls,Bears\n2020,Top,Baers,Eels", "next.csv")
    rows, notes = read_fixtures(path, games, Options.parse(given), keep_unknown=True)
    assert rows.select("home", "away", "home_name", "season", "home_division").rows() == [
        (1, 0, "Owls", 2020, "Top"),
        (-1, -1, "Baers", 2020, "Top"),
    ]
    assert rows["covariate:rest"].to_list() == [0, 0]
    assert '(line 3). For "Baers": Did you mean "Bears"?' in notes[-1].for_command()


@pytest.mark.parametrize(
    ("text", "endings"),
    [
        ("Visitor,G,Home,G,\nA,1,B,2,\nA,1,B,2,2OT\nA,1,B,2,SO", [0, 1, 2]),
        (f"NumOT,{HEADER}0,A,B,1,2\n2,A,B,1,2", [0, 1]),
        (f"overtime,shootout,{HEADER}no,,A,B,1,2\nyes,,A,B,1,2\nyes,yes,A,B,1,2", [0, 1, 2]),
        ("home,away,score\nA,B,1-2\nA,B,1-2 OT\nA,B,1-2 (SO)", [0, 1, 2]),
        (f"status,{HEADER}Final,A,B,1,2\nFinal/OT,A,B,1,2\nFinal/SO,A,B,1,2", [0, 1, 2]),
        ("2019-01-05 @A    3  B    1 P\n2019-01-06 @A    3  B    1 O2", [0, 1]),
    ],
)
def test_overtime(read, text, endings):
    assert read(text).rows["overtime"].to_list() == endings


def test_a_schedule_has_the_real_games_beside_those_to_rate(write):
    rows = (
        "OT,,A,B,71,70\n,,B,C,60,50\n,Forfeit,C,A,0,2\n,,A,C,1,0\n,,B,A,Forfeit,\n"
        ",,A,D,,\n,,B,D,0,0\n,Cancelled,C,D,,\n,Forfeit,B,C,,"
    )
    path = write(f"ot,status,{HEADER}{rows}")
    options = Options(overtime_as_tie=True)
    schedule = read_schedule(path, options)
    assert listed(schedule.listed, "result", "forfeit") == [
        ("A", "B", 71, 70, 1, False),
        ("B", "C", 60, 50, 1, False),
        ("C", "A", 0, 2, 0, True),
        ("A", "C", 1, 0, 1, True),
        ("B", "A", None, None, 0, True),
        ("A", "D", None, None, None, False),
        ("B", "D", None, None, None, False),
    ]
    assert skipped(schedule.listed)[-2:] == [(9, "cancelled"), (10, "forfeit")]
    assert "No result yet for 2 games (lines 7, 8)." in map(str, schedule.played.notes)
    rated = [("A", "B", 70, 70, 0.5), ("B", "C", 60, 50, 1)]
    assert listed(schedule.played, "result") == listed(read_games(path, options), "result") == rated
    assert schedule.played.teams.equals(schedule.listed.teams)


def test_reads_are_recorded_by_their_very_bytes(write):
    text = HEADER + "A,B,1,2\n" * 10_000  # large enough to be read in place otherwise
    path, aliases = write(text), write("alias,team\nA,C", "aliases.csv")
    with recorded_reads() as digests:
        read_games(path, Options(aliases=aliases))
    assert digests[path.as_posix()] == hashlib.sha256(text.encode()).hexdigest()
    assert digests == source_digests([path, aliases])
    with recorded_reads() as digests:
        read_games(path, Options())
        read_games(write(HEADER + "A,B,2,1"), Options())
    assert digests[path.as_posix()] not in (
        hashlib.sha256(text.encode()).hexdigest(),
        *source_digests(path).values(),
    )
