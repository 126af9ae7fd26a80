import pytest

from levelrank.errors import InputError
from tests.games.samples import DATED, HEADER, listed, skipped

SIDED = "date,team,opponent,team_score,opponent_score,location\n"


def test_a_game_listed_from_each_side_counts_once(read):
    games = read(
        SIDED + "2019-01-05,B,A,1,3,A\n2019-01-05,A,B,3,1,H\n2019-01-06,A,Outsider,5,0,H\n"
        "2019-01-07,A,B,2,2,N\n2019-01-07,A,B,4,2,N\n2019-01-07,B,A,2,4,N\n2019-01-07,B,A,2,2,N"
    )
    assert [game[1:] for game in listed(games)] == [
        ("B", 3, 1),
        ("Outsider", 5, 0),
        ("B", 2, 2),
        ("B", 4, 2),
    ]
    assert {kind for _, kind in skipped(games)} == {"other side"}


@pytest.mark.parametrize("other", ["2019-01-05,B,A,2,3,A", "2019-01-05,B,A,1,3,N"])
def test_a_disagreement_between_the_sides_is_reported(read, other):
    games = read(f"{SIDED}{other}\n2019-01-05,A,B,3,1,H")
    assert listed(games, "at_home") == [("A", "B", 3, 1, True)]
    assert skipped(games) == [(2, "disagrees")]
    assert "line 3 over line 2" in games.notes[-1].for_command()


def test_sides_that_differ_by_a_day_are_one_game_in_a_two_sided_file(read):
    both = "".join(f"2019-02-0{day},A,C,1,0,H\n2019-02-0{day},C,A,0,1,A\n" for day in (1, 2, 3))
    games = read(f"{SIDED}2019-01-05,A,B,3,1,H\n2019-01-06,B,A,1,3,A\n{both}")
    assert (len(games.rows), skipped(games)[0]) == (4, (3, "disagrees"))


def test_undated_return_games_listed_once_both_count(read):
    assert len(read(SIDED + ",A,B,3,1,H\n,B,A,2,0,H").rows) == 2


@pytest.mark.parametrize("day", ["2019-01-05", ""])
def test_each_team_may_have_its_own_file(read, day):
    games = read(f"{SIDED}{day},A,B,3,1,H", f"{SIDED}{day},B,A,1,3,A")
    assert listed(games) == [("A", "B", 3, 1)]


def test_row_numbers_called_id_do_not_part_the_sides(read):
    assert len(read(f"id,{SIDED}1,2019-01-05,A,B,3,1,H\n2,2019-01-05,B,A,1,3,A").rows) == 1


def test_a_repeated_id_counts_once_within_a_file_and_season(read):
    text = f"season,game_id,{HEADER}1,7,A,B,,\n1,7,A,B,3,1\n1,7,B,A,1,3\n2,7,A,C,1,0\n2,,A,C,2,0\n"
    games = read(text + "2,,A,C,3,0", f"season,game_id,{HEADER}1,7,C,D,1,0")
    assert len(games.rows) == 5
    assert skipped(games) == [(2, "unplayed"), (4, "same id")]


@pytest.mark.parametrize(
    ("row", "what"), [("A,C,3,1", "other teams"), ("A,B,3,2", "another score")]
)
def test_one_id_for_two_games_is_an_error(read, row, what):
    with pytest.raises(InputError, match=f'line 3: game_id "7" is also on line 2, with {what}'):
        read(f"game_id,{HEADER}7,A,B,3,1\n7,{row}")


def test_overlapping_files_count_a_game_as_often_as_the_fullest(read):
    game = "2019-01-05,A,B,3,1\n"
    games = read(DATED + game, DATED + game * 2, DATED + "2019-01-05,b,a,1,3\n2019-01-06,A,B,3,1")
    assert games.rows.select("file", "line").rows() == [(1, 2), (1, 3), (2, 3)]
    assert skipped(games) == [(2, "overlap"), (2, "overlap")]


def test_a_file_with_scores_wins_over_one_without(read):
    games = read("date,winner,loser\n2019-01-05,B,A", DATED + "2019-01-05,A,B,1,3")
    assert listed(games) == [("A", "B", 1, 3)]


def test_files_that_disagree_on_a_score_are_an_error(read):
    with pytest.raises(InputError, match=r"b\.csv, line 3: .*another score on .*a\.csv line 2"):
        read(DATED + "2019-01-05,A,B,3,1", DATED + "\n2019-01-05,A,B,3,2")


def test_ambiguous_dates_matter_if_they_decide_an_overlap(read):
    ambiguous = DATED + "01/02/2019,A,B,3,1"
    assert len(read(ambiguous, ambiguous).rows) == 1
    with pytest.raises(InputError, match="whether the day or the month"):
        read(ambiguous, DATED + "2019-01-02,A,B,3,1")


def test_identical_rows_are_kept_and_noted(read):
    games = read(HEADER + "A,B,3,1\nA,B,3,2\nA,B,3,1")
    assert len(games.rows) == 3
    assert "1 row identical to an earlier one" in games.notes[1].for_command()
    assert "(line 4)" in games.notes[1].for_command()
