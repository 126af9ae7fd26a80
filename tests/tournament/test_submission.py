"""Kaggle's file of pairs: with and without seeds, for one league and for two."""

import polars as pl
import pytest

import levelrank
from tests.tournament.fields import rewrite, write_folder

GAMES, SEEDS, SLOTS = "RegularSeasonCompactResults", "NCAATourneySeeds", "NCAATourneySlots"
RESULTS = "NCAATourneyCompactResults"


def ids(season, first=1101):
    teams = range(first, first + 40)
    return [f"{season}_{one}_{other}" for one in teams for other in teams if one < other]


def before_the_draw(folder):
    for stem in (SEEDS, SLOTS, RESULTS):
        rewrite(folder, stem, lambda table: table.filter(pl.col("Season") < 2012))


def add_women(folder, seasons):
    write_folder(folder, seasons, prefix="W")
    for path in folder.glob("W*.csv"):
        pl.read_csv(path).with_columns(pl.col("^.?TeamID$") + 2000).write_csv(path)


def test_before_the_draw_the_pairs_are_this_seasons(cli, folder, own_folder):
    before_the_draw(own_folder)
    outcome = cli("odds", own_folder, "--all-pairs")
    assert outcome.table["ID"].to_list() == ids(2012)
    assert "The draw of 2012 is not out yet" in outcome.err
    assert "games of 2006-2011: blend" in outcome.err
    both = outcome.table.join(levelrank.odds(folder, pairs=True), "ID")
    assert 0 < (both["Pred"] - both["Pred_right"]).abs().max() < 0.1
    assert levelrank.odds(own_folder, all_pairs=True).tree is None


def test_last_years_pairs_never_stand_in(cli, own_folder):
    before_the_draw(own_folder)
    outcome = cli("odds", own_folder, "--pairs")
    assert (outcome.status, outcome.out) == (2, "")
    assert "no seeds for 2012 yet" in outcome.err
    assert "there is no seed for" in cli("odds", own_folder, "--all-pairs", "--model=seeds").err
    assert cli("odds", own_folder, "--pairs", "--season=2011").table["ID"][0].startswith("2011_")
    assert "2012 has no seeds yet" in cli("odds", own_folder).err


def test_the_games_alone_are_enough(cli, own_folder):
    for stem in (SEEDS, SLOTS, RESULTS):
        (own_folder / f"M{stem}.csv").unlink()
    assert cli("odds", own_folder, "--all-pairs").table["ID"].to_list() == ids(2012)


def test_teams_that_no_games_link_have_pairs_too(cli, own_folder):
    before_the_draw(own_folder)
    with (own_folder / f"M{GAMES}.csv").open("a") as games:
        games.write("2012,50,1141,70,1142,60,H\n")
    table = cli("odds", own_folder, "--all-pairs").table
    assert len(table) == 42 * 41 / 2
    assert table["Pred"].is_between(0, 1, closed="none").all()


def test_men_and_women_are_in_one_file(cli, own_folder):
    add_women(own_folder, [2011, 2012])
    table = cli("odds", own_folder, "--all-pairs").table
    assert table["ID"].to_list() == ids(2012) + ids(2012, 3101)
    apart = [cli("odds", own_folder, "--all-pairs", "--league", each) for each in ("men", "women")]
    assert table.equals(pl.concat(outcome.table for outcome in apart))
    overwriting = cli("odds", own_folder, "--all-pairs", "-o", own_folder / f"W{GAMES}.csv")
    assert "would be lost" in overwriting.err


def test_a_league_that_lacks_the_season_is_not_written_for_another(own_folder):
    add_women(own_folder, [2010, 2011])
    with pytest.raises(levelrank.InputError, match=r"For the women: .* season 2012 has no games"):
        levelrank.odds(own_folder, all_pairs=True)


def test_leagues_that_share_ids_are_refused(own_folder):
    write_folder(own_folder, [2012], prefix="W")
    with pytest.raises(levelrank.InputError, match="share ids"):
        levelrank.odds(own_folder, all_pairs=True)
