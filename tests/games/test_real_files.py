import pytest

from levelrank.games.read import read_games
from levelrank.games.seasons import split_seasons
from levelrank.options import Options
from tests.games.samples import listed

# Games, teams, and games at no side's home.
COUNTS = {
    "layouts/538_nfl_games.csv": (16_810, 123, 92),
    "layouts/basketball-reference_nba_2024.csv": (1_319, 30, 0),
    "layouts/cfbd_games_2024.csv": (3_787, 707, 193),
    "layouts/football-data_epl2223.csv": (380, 20, 0),
    "layouts/handmade_nhl.xlsx": (510, 32, 510),
    "layouts/hockey-reference_nhl_2024.csv": (1_400, 32, 0),
    "layouts/kenpom_cbbga17.txt": (5_976, 644, 598),
    "layouts/ncaa_games_2023.csv": (16_105, 1_338, 1_450),
    "layouts/pro-football-reference_nfl_2024.csv": (285, 32, 1),
    "layouts/wolfe_cfb_2012.txt": (4_054, 739, 110),
    "massey/2019games.txt": (5_603, 353, 679),
    "massey/mens_d1_2019.txt": (6_048, 650, 682),
    "massey/womens_all_2019.txt": (27_225, 2_020, 2_708),
    "ncaa-men/MNCAATourneyCompactResults.csv": (2_585, 313, 2_585),
    "ncaa-men/MRegularSeasonCompactResults.csv": (161_552, 366, 16_414),
    "international_football.csv": (49_520, 337, 13_156),
    "tennis.csv.gz": (305_985, 10_693, 305_985),
}


@pytest.mark.parametrize("name", COUNTS)
def test_real_files_need_no_options(data, name):
    games = read_games(data / name, Options())
    at_home = games.rows.filter("at_home")
    assert (len(games.rows), len(games.teams), len(games.rows) - len(at_home)) == COUNTS[name]
    assert at_home.is_empty() or at_home["result"].mean() > 0.53, "the sides are swapped"


def test_kaggles_overlapping_results_count_once(data):
    games = read_games(data / "ncaa-men/MRegularSeason*", Options())
    assert len(games.rows) == 161_552


def test_mirrored_games_find_the_teams_that_the_ids_do(data):
    path, no_ids = data / "layouts/ncaa_games_2023.csv", {"column": ["team_id=", "opponent_id="]}
    by_id, by_name = read_games(path, Options()), read_games(path, Options.parse(no_ids))
    assert (len(by_name.rows), len(by_name.teams)) == (len(by_id.rows), len(by_id.teams))


def test_unmarked_forfeits_of_high_schools(data):
    games = read_games(data / "forecast/high_school_football.csv.gz", Options())
    assert len(games.skipped.filter(kind="nominal")) == 121


def test_title_games_count_on_their_own_night(data):
    options = Options.parse({"time_zone": "America/New_York", "until": "2024-12-07"})
    games = read_games(data / "layouts/cfbd_games_2024.csv", options)
    (season,) = split_seasons(games, options).values()
    assert ("Oregon", "Penn State", 45, 37) in listed(season)
