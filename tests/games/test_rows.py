import pytest

from levelrank.errors import InputError
from tests.games.samples import HEADER, listed, skipped

WIDE = "home,away,home_score,away_score,weight,neutral,season,notes\nA,B,70,60,1,0,2019,\n"


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("A,B,,,,,,", "unplayed"),
        ("A,B,NA,NA,1,0,2019,", "unplayed"),
        ("A,B,Postponed,,1,0,2019,", "unplayed"),
        ("A,B,P,P,1,0,2019,", "unplayed"),
        ("A,B,12,9,1,0,2019,Cancelled", "unplayed"),
        ("A,B,0,0,1,0,2019,Postponed until May", "unplayed"),
        ("A,B,0,0,1,0,2019,", "nil-nil"),
        ("A,B,2,0,1,0,2019,Won by forfeit", "forfeit"),
        ("A,B,W,Forfeit,1,0,2019,", "forfeit"),
        ("A,B,70,60,0,0,2019,", "zero weight"),
        (WIDE.partition("\n")[0], "heading"),
        (",,,,,,,Playoffs", "heading"),
        ("Total,,140,120,,,,", "heading"),
    ],
)
def test_rows_left_out_are_recorded_and_noted(read, row, kind):
    games = read(f"{WIDE}{row}\nB,C,50,55,1,0,2019,Postponed from May")
    assert listed(games) == [("A", "B", 70, 60), ("B", "C", 50, 55)]
    assert skipped(games) == [(3, kind)]
    assert games.notes[1].for_command().endswith("(line 3).")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,Z,70,,1,0,2019,", "away_score is empty, but the other side has a score"),
        ("A,Z,3-1,,1,0,2019,", 'home_score is "3-1", not a finite number'),
        ("A,Z,inf,1,1,0,2019,", "not a finite number"),
        ("A,Z,1e300,1,1,0,2019,", "not a finite number"),
        ("A,Z,nan,1,1,0,2019,", 'home_score is "nan"'),
        ('A,Z,"1,234",1,1,0,2019,', 'home_score is "1,234"'),
        ("A,Z,1,2,-1,0,2019,", "cannot be negative"),
        ("A,Z,1,2,,0,2019,", "weight is empty"),
        ("A,Z,1,2,1,maybe,2019,", 'neutral is "maybe"'),
        ("A,Z,1,2,1,0,,", "season is empty"),
        (" ,Z,1,2,1,0,2019,", "home is empty"),
        ("Z,z ,1,2,1,0,2019,", '"Z" plays itself'),
    ],
)
def test_bad_rows_stop_the_reading_unless_skipped(read, row, message):
    with pytest.raises(InputError, match=rf"(?s)games.csv, line 3: .*{message}.*skip_bad_rows"):
        read(WIDE + row)
    games = read(WIDE + row, skip_bad_rows=True)
    assert (games.teams.to_list(), skipped(games)) == (["A", "B"], [(3, "bad")])
    assert message in games.skipped["reason"][0]


def test_many_bad_rows_are_listed(read):
    with pytest.raises(InputError, match=r"(?s)line 2:.*line 6:.*And 2 more rows \(lines 7, 8\)"):
        read(HEADER + "A,B,x,1\n" * 7)


@pytest.mark.parametrize(
    ("row", "message"),
    [("A,B,1,2,H", "less than the loser's"), ("A,B,2,1,Q", 'winner_location is "Q"')],
)
def test_bad_rows_of_winners(read, row, message):
    with pytest.raises(InputError, match=message):
        read("winner,loser,winner_score,loser_score,winner_location\n" + row)


def test_numbers_as_people_type_them(read):
    games = read("home;away;home_score;away_score\nA;B; ７ ;2,5\nA;B;1 200;1,250\nA;B;−1;'3")
    assert [game[2:] for game in listed(games)] == [(7, 2.5), (1200, 1.25), (-1, 3)]
    assert "1 game with a negative score (line 4)" in games.notes[-1].for_command()


def test_columns_of_flags(read):
    games = read("winner,loser,completed,forfeit\nA,B,true,\nA,B,false,\nA,B,true,yes\nB,A,,0")
    assert skipped(games) == [(3, "unplayed"), (4, "forfeit")]


@pytest.mark.parametrize(
    ("others", "is_draw"),
    [
        (["2,1", "0,3"], True),
        (["2,1", "1,1", "3,0"] * 50, True),
        (["70,60", "55,81"], False),
        (["35,0", "21,24", "17,10"] * 40, False),
        (["5,3", "1,0", "2,7"] * 40, False),
        (["35,0", "21,21", "20,0"] * 10, True),
    ],
    ids=["few", "football", "basketball", "gridiron", "baseball", "early gridiron"],
)
def test_nil_nil_is_a_draw_only_where_it_can_be(read, others, is_draw):
    games = read(HEADER + "".join(f"A,B,{score}\n" for score in ["0,0", *others]))
    assert skipped(games) == ([] if is_draw else [(2, "nil-nil")])


@pytest.mark.parametrize(("later", "unplayed"), [(2, 0), (10, 10)])
def test_a_run_of_nil_nil_after_the_last_goal_is_still_to_come(read, later, unplayed):
    played = "".join(f"2025-01-0{day},A,B,{day % 3},{day % 2}\n" for day in range(1, 9))
    coming = "".join(f"2025-02-{day + 10},B,A,0,0\n" for day in range(later))
    games = read(f"date,{HEADER}{played}{coming}")
    assert skipped(games) == [(line, "nil-nil") for line in range(10, 10 + unplayed)]


def test_a_schedule_keeps_unplayed_games(read):
    games = read(HEADER + "A,B,70,60\nB,C,,\nC,A,0,0", schedule=True)
    assert games.rows["result"].to_list() == [1, None, None]
    assert listed(read("home,away\nA,B", schedule=True), "result") == [("A", "B", None, None, None)]


@pytest.mark.parametrize(
    ("cells", "seasons"),
    [(["2019.0", '"2,020"'], [2019, 2020]), (["2019-20", " 2020"], ["2019-20", "2020"])],
)
def test_seasons(read, cells, seasons):
    games = read(f"season,{HEADER}" + "".join(f"{cell},A,B,1,2\n" for cell in cells))
    assert games.rows["season"].to_list() == seasons


def test_files_with_and_without_seasons_do_not_mix_unasked(read):
    texts = f"season,{HEADER}2019,A,B,1,2", HEADER + "A,B,3,2"
    with pytest.raises(InputError, match=r"b\.csv has none"):
        read(*texts)
    assert read(*texts, all_together=True).rows["season"].to_list() == [None, None]


def test_a_pasted_header_in_another_order_is_never_skipped(read):
    text = HEADER + "A,B,1,2\naway,home,away_score,home_score\nA,B,1,2"
    with pytest.raises(InputError, match="line 3: a second header"):
        read(text, skip_bad_rows=True)


def test_a_forfeit_in_a_result_column_beside_scores(read):
    assert skipped(read(f"result,{HEADER}Forfeit,A,B,3,0\nH,A,B,2,1")) == [(2, "forfeit")]
