import pytest

from levelrank.errors import InputError
from levelrank.games.seasons import split_seasons
from levelrank.options import Options
from tests.games.samples import DATED, HEADER, days


def dated(*cells):
    return DATED + "".join(f'"{cell}",A,B,{at},1\n' for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-03-17", "2019-3-17", "2019/03/17", "20190317", "2019-03-17T23:30:00.000Z"),
        *("17/03/2019", "3/17/19", "17.03.2019 19:30", "3/17/2019 7:30 PM", "17-Mar-19"),
        *("Sun Mar 17 2019", "Sunday, March 17th, 2019", "17 March 2019"),
        *("43541", "43541.8", "1552780800", "1552780800000"),
    ],
)
def test_spellings(read, cell):
    assert days(read(dated(cell))) == ["2019-03-17"]


def test_separate_columns_make_a_date_and_no_season(read):
    games = read(f"year,month,day,{HEADER}2018,12,3,A,B,1,2\n2019,Jan,2,A,B,1,2")
    assert days(games) == ["2018-12-03", "2019-01-02"]
    assert games.rows["season"].is_null().all()


def test_the_whole_column_settles_the_order(read):
    assert days(read(dated("01/02/2019", "13/02/2019"))) == ["2019-02-01", "2019-02-13"]
    assert days(read(dated("01/02/2019", "02/13/2019"))) == ["2019-01-02", "2019-02-13"]


@pytest.mark.parametrize("cell", ["02/13/2019", "2019-02-30", "soon"])
def test_a_date_unlike_the_others_is_a_bad_row(read, cell):
    with pytest.raises(InputError, match=f'line 4: date is "{cell}"'):
        read(dated("13/02/2019", "14/02/2019", cell))


def test_an_ambiguous_order_matters_only_where_dates_do(read):
    games = read(dated("01/02/2019", "03/04/2019"))
    assert days(games) == [None, None]
    assert len(split_seasons(games, Options())[None].rows) == 2
    with pytest.raises(InputError, match=r'line 2: date is "01/02/2019".*day_first.*half_life'):
        split_seasons(games, Options(half_life=30))
    for role, day in [("day_first_date", "2019-02-01"), ("month_first_date", "2019-01-02")]:
        assert days(read(dated("01/02/2019"), column={role: "date"})) == [day]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("01/02/2015", "01/02/2019"), "run from 2015 to 2019"),
        (("01/02/2018", "12/02/2019"), "whether the day or the month"),
        (("2018-01-01", "2019-08-01"), "run from 2018-01-01 to 2019-08-01"),
    ],
)
def test_the_18_month_rule(read, cells, message):
    with pytest.raises(InputError, match=message):
        split_seasons(read(dated(*cells)), Options())


def test_a_column_with_no_readable_date_is_set_aside(read):
    games = read(dated("Sat 3 Nov", "Sun 4 Nov"))
    assert "Dates were not used" in games.notes[-1].for_command()
    with pytest.raises(InputError, match='"Sat 3 Nov", not a date'):
        games.require_dates("--since")


def test_blank_dates_are_named_where_needed(read):
    with pytest.raises(InputError, match=r"`since` needs a date for every game \(line 3\)"):
        read(dated("2019-03-17", "")).require_dates("--since")
