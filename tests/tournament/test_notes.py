"""Nothing that a user gives a tournament command is passed over in silence."""

import copy
import pickle

import polars as pl
import pytest

import levelrank
from tests.conftest import ROOT

GAMES, BRACKET = ROOT / "jobs/examples/stevens.csv", ROOT / "jobs/examples/bracket.csv"


def test_ignored_columns_are_named(cli, tmp_path):
    path = tmp_path / "groups.csv"
    path.write_text("group,team,coach\nA,EDINA,x\nA,MG,y\nB,EP,z\nB,MTK,w\n")
    said = cli("odds", GAMES, "--bracket", path).err
    assert "Ignored the bracket's columns group, coach. Its lines are played as a knockout" in said
    assert "`levelrank project` with --playoffs" in said
    path.write_text("group,team\nA,EDINA\nA,MG\nA,EP\n")
    assert "For a group stage" in cli("odds", GAMES, "--bracket", path).err.splitlines()[-1]
    assert "Ignored" not in cli("odds", GAMES, "--bracket", BRACKET).err


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ("--model least-squares --prior-ties 1", "--prior-ties"),
        ("--home-side seed --no-home", "--home-side"),
        ("--home-side neutral --home-pattern 2-1", "--home-pattern"),
        ("--team-info BRACKET", "--team-info"),
        ("--rank-only BRACKET", "--rank-only"),
        ("--pairs --results RESULTS", "--results"),
    ],
)
def test_idle_options_on_a_games_file(cli, tmp_path, options, idle):
    (results := tmp_path / "results.csv").write_text("winner,loser\nMTK,BLAINE\n")
    typed = [{"RESULTS": results, "BRACKET": BRACKET}.get(word, word) for word in options.split()]
    assert f"{idle} has no effect" in cli("odds", GAMES, "--bracket", BRACKET, *typed).err


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("odds --model west --big-win 9 --cap 9", ["--big-win"]),
        ("odds --predictors bradley-terry --cap 9 --prior-ties 1", ["--cap"]),
        ("odds --pairs --all-pairs", ["--pairs"]),
        ("backtest --seasons 2012 --model west --validation in-sample", ["--validation"]),
        ("backtest --seasons 2012 --model seeds --validation in-sample", []),
    ],
)
def test_idle_options_on_a_folder(cli, folder, command, idle):
    outcome = cli(*command.split(), folder)
    assert outcome.status == 0
    assert [line.split()[0] for line in outcome.err.splitlines() if "no effect" in line] == idle


@pytest.mark.parametrize("option", ["--best-of", "--covariate"])
def test_what_a_folder_cannot_use_is_refused(cli, folder, option):
    assert f"{option} is for a games file" in cli("odds", folder, option, 7).err


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))]
)
def test_a_table_keeps_its_summary_and_tree(duplicate):
    table = levelrank.bracket(GAMES, bracket=BRACKET)
    twin = duplicate(table)
    assert type(twin) is levelrank.TournamentTable
    assert twin.equals(table)
    assert twin.summary == table.summary
    assert twin.tree.equals(table.tree)
    assert (twin.summary is table.summary) == (duplicate is copy.copy)
    derived = table.filter(pl.col("round") == 1)
    assert duplicate(derived).equals(derived)
