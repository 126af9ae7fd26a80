from datetime import date

import pytest

from levelrank.errors import InputError
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.games.side_tables.reader import TEAM_HEADINGS, read_table
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.options import Options
from tests.games.samples import HEADER

GAMES = HEADER + "Bears,Cats,1,0\nCats,Owls,1,0"


@pytest.fixture
def games(read):
    return read(GAMES)


def test_fixtures(games, write):
    text = (
        "Next week\nDate;Visitor;G;Home;G;Neutral\n17.03.2019;bears;1;Owls;x;yes\n\n;Owls;;Cats;;"
    )
    kept = ("home", "away", "at_home", "date", "line")
    assert read_fixtures(write(text, "next.csv"), games, Options())[0].select(kept).rows() == [
        (2, 0, False, date(2019, 3, 17), 3),
        (1, 2, True, None, 5),
    ]
    assert read_fixtures([("Owls", "cats")], games, Options())[0].row(0)[:3] == (2, 1, True)


def test_column_option_holds_for_fixtures_only_if_they_have_the_column(games, write):
    options = Options.parse({"column": {"home": "Heimelf", "away": "Auswaerts"}})
    for text in ("Auswaerts,Heimelf\nBears,Owls", "home,away\nOwls,Bears"):
        assert read_fixtures(write(text, "next.csv"), games, options)[0].row(0)[:2] == (2, 0)


def test_an_ignored_column_is_ignored_in_fixtures_too(games, write):
    options = Options.parse({"column": {"neutral": "", "home": ""}})
    rows, _ = read_fixtures(write("home,away,neutral\nOwls,Bears,1", "next.csv"), games, options)
    assert rows.row(0)[:3] == (2, 0, True)


def test_unclear_dates_of_fixtures_are_noted(games, write):
    path = write("date,home,away\n03/04/2019,Owls,Bears", "next.csv")
    rows, notes = read_fixtures(path, games, Options())
    assert rows["date"].to_list() == [None]
    assert "dates are unclear" in notes[0].for_command()


def test_a_fixtures_name_and_id_must_agree(read, write):
    header = "home,home_id,away,away_id"
    games = read(f"{header},home_score,away_score\nOwls,1,Bears,2,1,0\nCats,3,Owls,1,1,0")
    renamed = write(f"{header}\nNight Owls,1,Cats,3", "next.csv")
    assert read_fixtures(renamed, games, Options())[0].row(0)[:2] == (2, 1)
    with pytest.raises(InputError, match=r'line 2: "Owls" has the id 2.*"Bears"'):
        read_fixtures(write(f"{header}\nOwls,2,Cats,3", "next.csv"), games, Options())


def test_a_fixture_between_two_outsiders_is_left_out_with_a_note(read):
    options = {"pool_outside": ["Cats"]}
    pairs = [("Owls", "Bears"), ("Owls", "Cats")]
    rows, notes = read_fixtures(pairs, read(GAMES, **options), Options(**options))
    assert rows["line"].to_list() == [2]
    assert "--pool-outside (line 1)" in notes[0].for_command()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("home,away\nOwls,Cats\nOwls,Baers", 'line 3: there is no team "Baers".*"Bears"'),
        ("home,away\nOwls,owls", "line 2.*plays itself"),
        (HEADER + "Owls,,,", "line 2: away is empty"),
        ("Owls,Cats", "no columns of teams"),
        ("home,away", "no fixtures"),
    ],
)
def test_faulty_fixtures(games, write, text, message):
    with pytest.raises(InputError, match=rf"next\.csv.*{message}"):
        read_fixtures(write(text, "next.csv"), games, Options())


@pytest.mark.parametrize("heading", ["School", "Country"])
def test_team_info(games, write, heading):
    text = f"{heading};State;Zip;Size\nOWLS;NY;01234;1,5\nBears;NA;;2\nBears;NA;;2\nEels;MN;1;3"
    info, notes = read_team_info(write(text, "info.csv"), games, Options())
    assert info.columns == ["team", "State", "Zip", "Size"]
    assert info.rows() == [("Owls", "NY", "01234", 1.5), ("Bears", "NA", None, 2)]
    assert [note.finding.rpartition(" ")[2] for note in notes] == ["(Eels).", "(Cats)."]


def test_team_info_by_season(games, write):
    path = write("season,team,level\n2018,Owls,U12\n2019,Owls,U13", "info.csv")
    info, _ = read_team_info(path, games, Options())
    assert info.rows() == [("Owls", 2018, "U12"), ("Owls", 2019, "U13")]


def test_team_info_says_nothing_of_the_pool(read, write):
    options = {"pool_outside": ["Cats"]}
    path = write("team,state\nOwls,NY\nBears,MN\nCats,OH", "info.csv")
    info, _ = read_team_info(path, read(GAMES, **options), Options(**options))
    assert info.rows() == [("Cats", "OH")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("team,x\nOwls,1\nowls,2", "line 3.*other values"), ("team,x\nEels,1", "none of the teams")],
)
def test_faulty_team_info(games, write, text, message):
    with pytest.raises(InputError, match=message):
        read_team_info(write(text, "info.csv"), games, Options())


def test_any_table_by_role(games, write):
    roles = {"team": TEAM_HEADINGS, "seed": ("rank",)}
    path = write("Seeds\n\nRank;School;Adj EM\n1;owls;2,5\n;;\n2;Cats;n/a\n", "seeds.csv")
    table = read_table(path, roles, required=("team", "seed"))
    assert (table.lines.tolist(), table.others) == ([4, 6], ("Adj EM",))
    assert table.teams("team", games).tolist() == [2, 1]
    assert table.numbers("seed").tolist() == [1, 2]
    assert table.numbers("Adj EM", allow_empty=True)[0] == 2.5
    with pytest.raises(InputError, match=r'seeds\.csv, line 6: Adj EM is "n/a", not a finite'):
        table.numbers("Adj EM")
    with pytest.raises(InputError, match="no column for region"):
        read_table(path, roles | {"region": ()}, required=("region",))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["15.000", "1.200,5", "7"], [15_000, 1200.5, 7]),
        (["15.000", "1.200.000", "7"], [15_000, 1_200_000, 7]),
        (["15,000", "1,200.5", "7"], [15_000, 1200.5, 7]),
        (["15,000", "2.5", "1.250"], [15_000, 2.5, 1.25]),
        (["15,000", "2,5", "1.250"], [15, 2.5, 1250]),
        (["15.000", "1.200", "7"], ["15.000", "1.200", "7"]),
        (["North", "north ", "NORTH"], ["North"] * 3),
        (["Süd", "Su\u0308d", "Sud"], ["Süd", "Süd", "Sud"]),
    ],
)
def test_a_column_of_team_info_is_read_as_a_whole(games, write, cells, values):
    rows = "".join(f"{team};{cell}\n" for team, cell in zip(games.teams, cells, strict=True))
    info, _ = read_team_info(write("team;x\n" + rows, "info.csv"), games, Options())
    assert info["x"].to_list() == values


def test_team_info_with_no_header_loses_no_row(games, write):
    with pytest.raises(InputError, match="Add a header"):
        read_team_info(write("Owls,NY\nBears,MN", "info.csv"), games, Options())


def test_a_tilde_is_the_home_folder(games, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("home,away\nOwls,Cats", "next.csv")
    assert len(read_fixtures("~/next.csv", games, Options())[0]) == 1
    assert len(read_table("~/next.csv", {"home": ()})) == 1
