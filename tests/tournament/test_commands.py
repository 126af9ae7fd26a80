"""The tournament commands as a user meets them, bad input included."""

import json
import sys

import polars as pl
import pytest

import levelrank
from tests.conftest import ROOT
from tests.tournament.fields import rewrite

GAMES, BRACKET = ROOT / "jobs/examples/stevens.csv", ROOT / "jobs/examples/bracket.csv"
HOCKEY = (GAMES, "--bracket", BRACKET)


def refusal(outcome):
    assert outcome.status == 2
    return outcome.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("odds", "team seed round_0 round_1 round_2 round_3 round_4"),
        ("bracket", "slot round team probability"),
        ("pool --entries 10 --simulations 200", "slot round team probability"),
        (
            "backtest --seasons 2010-2012",
            "model season games log_likelihood log_loss brier accuracy points",
        ),
    ],
)
def test_columns_coefficients_and_pages(cli, folder, tmp_path, command, columns):
    outcome = cli(*command.split(), folder, "--summary", tmp_path / "summary.json")
    assert set(columns.split()) <= set(outcome.table.columns)
    terms = json.loads((tmp_path / "summary.json").read_text())["fits"][-1]["coefficients"]
    assert f"blend {terms[0]['coefficient']:.4g} ± {terms[0]['se']:.2g}" in outcome.err
    assert cli(*command.split(), folder, "-o", tmp_path / "page.html").status == 0
    shown = outcome.table["model" if "model" in columns else "team"]
    assert all(text in (tmp_path / "page.html").read_text() for text in shown.cast(str))


@pytest.mark.parametrize(
    "model", ["least-squares", "offense-defense", "dual-proportion", "bradley-terry"]
)
def test_a_games_file_uses_the_rating_models_own_chances(cli, model):
    odds = cli("odds", *HOCKEY, "--model", model).table
    chance = levelrank.compare(GAMES, ("MTK", "BLAINE"), model=model)["win_probability"].item()
    assert odds.filter(team="MTK")["round_1"].item() == pytest.approx(chance)
    assert odds.filter(pl.col("round_1") == 1)["team"].sort().to_list() == ["EDINA", "MG"]


def test_a_list_with_a_play_in_results_and_forced_picks():
    field = pl.DataFrame(
        {"team": ["EDINA", "HOP", "MG", "EP"], "play_in": [None, "WYZ", None, None]}
    )
    results = pl.DataFrame({"winner": ["wyz"], "loser": ["EDINA"]})
    picks = levelrank.bracket(GAMES, bracket=field, results=results, force="WYZ=2")
    assert picks.filter(team="WYZ")["round"].to_list() == [0, 1, 2]
    assert picks["probability"][:2].to_list() == [1, 1]
    assert picks.tree.row(1) == ("R1G1", 1, None, "EDINA", None, "R0G1", None, None)


@pytest.mark.parametrize("columns", [40, 120])
def test_a_terminal_gets_a_drawing_that_fits(cli, folder, monkeypatch, columns):
    picks = cli("bracket", folder).table
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: stream is sys.stdout)
    monkeypatch.setenv("COLUMNS", str(columns))
    drawing = cli("bracket", folder).out
    assert drawing.count("├") == len(picks)
    assert all(
        f"├{seed} {team} {chance:.0%}" in drawing for team, seed, chance in picks[:, 2:5].rows()
    )
    assert max(map(len, drawing.splitlines()[:-2])) <= columns


def test_a_terminal_names_the_champion_first_and_cuts_no_name(cli, tmp_path, monkeypatch):
    long = "Michigan State University Spartans of East Lansing"
    (tmp_path / "games.csv").write_text(GAMES.read_text().replace("EDINA", long))
    (tmp_path / "list.csv").write_text(BRACKET.read_text().replace("EDINA", long))
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: stream is sys.stdout)
    inputs = tmp_path / "games.csv", "--bracket", tmp_path / "list.csv"
    drawing = cli("bracket", *inputs, "--force", f"{long}=3").out
    assert long in drawing.splitlines()[0]
    assert drawing.count("Michigan") == drawing.count(long) > 3


@pytest.mark.parametrize(
    ("slot", "change", "message"),
    [
        ("R1W3", {"WeakSeed": "W99"}, "slot R1W3 takes W99, which is no seed or slot"),
        ("R1W3", {"WeakSeed": "W01"}, "slot R1W3 takes W01, as slot R1W1 does"),
        ("R1W3", {"Slot": "R1W2"}, "slot R1W2 has the name of another slot"),
        ("R4W1", None, "slot R3W1 leads nowhere"),
        ("R1W3", None, "takes R1W3, which is no seed or slot"),
    ],
)
def test_bad_slots_are_named(cli, own_folder, slot, change, message):
    def spoil(slots):
        chosen = pl.col("Slot") == slot
        if change is None:
            return slots.filter(~chosen)
        [(name, value)] = change.items()
        return slots.with_columns(pl.when(chosen).then(pl.lit(value)).otherwise(name).alias(name))

    rewrite(own_folder, "NCAATourneySlots", spoil)
    error = refusal(cli("odds", own_folder))
    assert message in error
    assert "MNCAATourneySlots.csv, line " in error


def test_slots_in_a_circle_are_named(cli, own_folder):
    with (own_folder / "MNCAATourneySlots.csv").open("a") as slots:
        slots.write("2012,P,Q,X01\n2012,Q,P,X02\n")
    with (own_folder / "MNCAATourneySeeds.csv").open("a") as seeds:
        seeds.write("2012,X01,2001\n2012,X02,2002\n")
    assert "slot P is in a circle" in refusal(cli("odds", own_folder))


def test_a_season_with_seeds_but_no_games_says_so(cli, own_folder):
    rewrite(
        own_folder,
        "RegularSeasonCompactResults",
        lambda games: games.filter(pl.col("Season") < 2012),
    )
    assert "2012 has seeds but no games" in refusal(cli("odds", own_folder, "--season", 2012))
    outcome = cli("backtest", own_folder, "--seasons", "2011-2012")
    assert outcome.table["season"].to_list() == [2011]
    assert "default, 2012: Left out: it has seeds but no games" in outcome.err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("EDINA MG EP", 'Add 1 line of "bye"'),
        ("EDINA MG EP EDINA", "line 4: EDINA already has the slot of line 1"),
        (
            "EDINA MG EP BLAIN",
            'line 4: there is no team "BLAIN" in the games. Did you mean "BLAINE"',
        ),
        ("EDINA bye", "at least two teams"),
        ("EDINA " * 2048, "at most 1,024 teams"),
    ],
    ids=range(5),
)
def test_bad_lists(cli, tmp_path, lines, message):
    (tmp_path / "list.txt").write_text("\n".join(lines.split()))
    assert message in refusal(cli("odds", GAMES, "--bracket", tmp_path / "list.txt"))


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ("MTK,BLAINE\nBLAINE,EDINA", "", "MTK and BLAINE cannot both get past slot R1G2"),
        ("HOP,MTK", "", 'line 2: "HOP" is not in the bracket'),
        ("MTK,BLAINE", "--force BLAINE=2", "went out in slot R1G2"),
        ("MTK,BLAINE", "--force EP=2 --force MG=3", "MG and EP cannot both get past slot R2G2"),
        ("MTK,BLAINE", "--force EP=4", "the rounds run from 1 to 3"),
        ("MTK,BLAINE", "--points 1,2", "2 numbers, and the bracket has 3 rounds"),
        ("MTK,BLAINE", "--model west", "--model must be one of least-squares"),
    ],
)
def test_bad_results_and_picks(cli, tmp_path, results, options, message):
    (tmp_path / "results.csv").write_text(f"winner,loser\n{results}\n")
    outcome = cli("bracket", *HOCKEY, "--results", tmp_path / "results.csv", *options.split())
    assert message in refusal(outcome)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("odds --model wset", 'Did you mean "west"'),
        ("odds --predictors sead", 'Did you mean "seed"'),
        ("odds --model seeds --predictors seed", "--predictors belongs to --model dual-proportion"),
        ("odds --season 1990", "has no seeds for that season"),
        ("odds --since 2010-01-01", "--since is for a games file"),
        ("odds --league women", "has no WRegularSeasonCompactResults.csv"),
        ("pool", "--entries N"),
        ("pool --entries 1000000", "from 2 to 20,000"),
        ("pool --entries 20000 --simulations 100000", "allow at most"),
        ("backtest --seasons 2014-2009", "years such as 2009-2014"),
        ("backtest --model vegas", "no season could be scored"),
    ],
)
def test_bad_options(cli, folder, command, message):
    assert message in refusal(cli(*command.split(), folder))


def test_an_input_is_never_overwritten(cli, own_folder):
    outcome = cli("odds", own_folder, "-o", own_folder / "MNCAATourneySeeds.csv")
    assert "would be lost" in refusal(outcome)


def test_a_rating_option_that_no_forecast_uses_is_noted(cli, folder):
    assert "--cap has no effect" in cli("odds", folder, "--cap", 5).err
    capped, plain = (
        cli("odds", folder, "--model=dual-proportion", *cap) for cap in (["--cap=5"], [])
    )
    assert "no effect" not in capped.err
    assert capped.out != plain.out


def test_seeds_scores_seasons_whose_teams_have_no_regular_games(cli, data):
    table = cli("backtest", data / "ncaa-men", "--seasons", "2021-2025", "--model", "seeds").table
    assert table["games"].to_list() == [62, 63, 63, 63, 63]  # 2021 had a no-contest


def test_a_play_in_against_a_bye_is_not_dropped(cli, tmp_path):
    (tmp_path / "list.csv").write_text("team,play_in\nEDINA,\nbye,WYZ\nMG,\nEP,MTK\n")
    said = refusal(cli("odds", GAMES, "--bracket", tmp_path / "list.csv"))
    assert 'line 3: play_in is "WYZ", on the line of a bye' in said


def test_a_backtest_says_when_its_scores_are_not_what_they_seem(cli, own_folder):
    plain = cli("backtest", own_folder, "--seasons", "2011-2012").err
    assert "unfinished" not in plain
    assert "In sample" not in plain
    early = (pl.col("Season") < 2012) | (pl.col("DayNum") < 136)
    rewrite(own_folder, "NCAATourneyCompactResults", lambda games: games.filter(early))
    said = cli("backtest", own_folder, "--seasons", "2011-2012", "--validation", "in-sample").err
    assert "default, 2012: The tournament is unfinished" in said
    assert "In sample" in said


def test_all_pairs_cover_the_season_and_keep_the_fields_chances(cli, own_folder):
    (own_folder / "MTeams.csv").write_text("TeamID,TeamName\n1101,Zion\n1102,Abilene\n")
    every = cli("odds", own_folder, "--all-pairs").table
    field = cli("odds", own_folder, "--pairs").table
    ids = range(1101, 1141)
    assert list(every["ID"]) == [f"2012_{a}_{b}" for a in ids for b in ids if a < b]
    assert every.join(field, "ID", "semi", maintain_order="left").equals(field)
    fit = levelrank.rate(own_folder / "MRegularSeasonCompactResults.csv", season=2012)
    for pair, chance in every.join(field, "ID", "anti").gather_every(100).rows():
        assert chance == pytest.approx(fit.compare(*pair.split("_")[1:])["win_probability"].item())
    assert "--all-pairs is for a DATA folder" in refusal(cli("odds", *HOCKEY, "--all-pairs"))


def test_results_that_are_still_empty_decide_nothing(cli, tmp_path):
    (tmp_path / "results.csv").write_text("winner,loser\n")
    outcome = cli("odds", *HOCKEY, "--results", tmp_path / "results.csv")
    assert "no played game yet" in outcome.err
    assert outcome.table.equals(cli("odds", *HOCKEY).table)
