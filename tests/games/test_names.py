import unicodedata

import polars as pl
import pytest

from levelrank.errors import InputError
from levelrank.games.cleaning.names import find_teams
from levelrank.games.read import read_games
from levelrank.options import Options
from tests.games.samples import HEADER, listed, skipped

WITH_IDS = "home,home_id,away,away_id,home_score,away_score\n"


def against_z(*names):
    return HEADER + "".join(f"{name},Z,{at},1\n" for at, name in enumerate(names))


def test_case_spaces_unicode_form_and_rank_do_not_split_a_team(read):
    name = "St. José's"
    others = [name.upper(), " St.\u00a0 José’s ", unicodedata.normalize("NFD", name), f"(8) {name}"]
    assert read(against_z(name, *others)).teams.to_list() == [name, "Z"]


def test_nothing_else_merges_names(read):
    names = ["007", "1860 Munich", "7", "Miami (FL)", "Miami (OH)", "NA", "None", "Sao", "São"]
    assert read(against_z(*names)).teams.to_list() == [*names, "Z"]


def test_the_order_of_rows_never_chooses_a_spelling(read):
    for names in [("DUKE", "Duke", "duke"), ("duke", "Duke", "DUKE")]:
        assert read(against_z(*names)).teams[0] == "Duke"


def test_an_id_is_a_teams_identity(read):
    games = read(
        WITH_IDS + "UConn,1,Union,2.0,1,0\nUConn,1,Union,3.0,1,0\nConnecticut,1,Guest,,1,0\n"
        "Yale,4,uconn,,1,0"
    )
    assert [game[:2] for game in listed(games)] == [
        ("UConn", "Union (2)"),
        ("UConn", "Union (3)"),
        ("UConn", "Guest"),
        ("Yale", "UConn"),
    ]
    found = find_teams(games, ["connecticut", "3", "(1) YALE", "Union (2)"])
    assert games.teams.gather(found).to_list() == ["UConn", "Union (3)", "Yale", "Union (2)"]


def test_numbers_as_names_in_a_frame():
    games = read_games(pl.DataFrame({"winner": [10, 2], "loser": [2.0, 3.0]}), Options())
    assert games.teams.to_list() == ["10", "2", "3"]
    assert find_teams(games, pl.Series([3, 10])).tolist() == [2, 0]


def test_an_unknown_team_gets_a_suggestion(read):
    with pytest.raises(InputError, match=r'no team "Gonzga".*Did you mean "Gonzaga"'):
        find_teams(read(against_z("Gonzaga")), ["Z", "Gonzga"])


@pytest.mark.parametrize(
    "aliases",
    [
        {"oilers": "Titans", "Tenn": "Oilers"},
        pl.DataFrame({"team": ["Titans", "Titans"], "alias": ["Oilers", "Tenn"]}),
        "Old name;New name\nOilers;Titans\nTenn;Titans",
        "name,canonical\nOilers,Titans\nTenn,Titans\nNobody,Else",
        "Oilers,Titans\nTenn,Titans",
        '{"Oilers": "Titans", "Tenn": "Titans"}',
    ],
)
@pytest.mark.parametrize("names", [("Oilers", "Tenn", "Titans"), ("Oilers", "Tenn")])
def test_aliases(read, write, aliases, names):
    aliases = write(aliases, "aliases.csv") if isinstance(aliases, str) else aliases
    games = read(against_z(*names), aliases=aliases)
    assert games.teams.to_list() == ["Titans", "Z"]
    assert find_teams(games, ["OILERS"]).tolist() == [0]


def test_aliases_join_ids_and_may_point_at_one(read):
    text = WITH_IDS + "Oilers,1,Z,9,1,0\nTitans,2,Z,9,2,0"
    games = read(text, aliases={"Oilers": "Titans", "zed": 9})
    assert games.teams.to_list() == ["Titans", "Z"]
    assert find_teams(games, ["1", "2", "Zed"]).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alias,team\nA,B\na,C", 'line 3: "a" means "C" here, but "B" on line 2'),
        ("alias,team\nA,B\nB,A", "circle"),
        ("alias,team\nA,", "line 2: team is empty"),
    ],
)
def test_faulty_aliases(read, write, text, message):
    with pytest.raises(InputError, match=message):
        read(against_z("A"), aliases=write(text, "aliases.csv"))


@pytest.mark.parametrize(
    "inside", [["a", "B, NY", "Q"], "a\nB, NY\nQ\n", "Team;x\nA;1\nB, NY;2\nQ;3"]
)
def test_pooling_outsiders(read, write, inside):
    inside = write(inside, "inside.txt") if isinstance(inside, str) else inside
    games = read(HEADER + 'A,X,1,0\nY,"B, NY",2,0\nX,Y,3,0', pool_outside=inside)
    assert listed(games) == [("A", "Other", 1, 0), ("Other", "B, NY", 2, 0)]
    assert skipped(games) == [(4, "outside")]
    assert "no games for 1 team (Q)" in games.notes[-1].for_command()
    assert find_teams(games, ["x"]).tolist() == [2]


def test_a_pool_list_that_matches_nothing_is_an_error(read):
    with pytest.raises(InputError, match="none of its teams"):
        read(against_z("A"), pool_outside=["Q"])


def test_files_that_number_their_own_teams_get_a_note_and_a_remedy(read):
    files = WITH_IDS + "Owls,1,Bears,2,3,1\n", WITH_IDS + "Lions,1,BEARS,2,2,1\n"
    assert "one team (Lions = Owls). If each file" in read(*files).notes[-1].for_command()
    assert len(read(*files, column=["home_id=", "away_id="]).teams) == 3
