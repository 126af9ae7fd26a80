import json
import subprocess
import sys

import polars as pl
import pytest

HEADER = "home,away,home_score,away_score,weight\n"
CLEAN = HEADER + "Edina,Blake,3,1,1\nBlake,Edina,2,2,1\nEdina,Blake,1,0,1\nHill,Breck,1,0,1\n"
COLUMNS = {
    "rate": "season group rank team rating se low high games wins losses ties schedule_strength",
    "compare": "team opponent margin se low high t p_value win_probability",
    "residuals": "line home away margin adjusted se residual studentized redundancy flagged",
}


@pytest.fixture
def games(stevens, tmp_path):
    stevens.write_csv(tmp_path / "games.csv")
    return tmp_path / "games.csv"


@pytest.fixture
def terminal(monkeypatch, capsys):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: stream is sys.stdout)


@pytest.mark.parametrize(
    "model", ["least-squares", "offense-defense", "dual-proportion", "bradley-terry"]
)
@pytest.mark.parametrize("command", COLUMNS)
def test_commands_give_their_columns_and_a_summary(cli, games, tmp_path, command, model):
    teams = ["--teams", "EP", "MG"] * (command == "compare")
    table = cli(command, games, *teams, "--model", model, "--summary", tmp_path / "s.json").table
    assert set(COLUMNS[command].split()) <= set(table.columns)
    (fit,) = json.loads((tmp_path / "s.json").read_text())["fits"]
    assert (fit["model"], fit["teams"], fit["games"], fit["groups"]) == (model, 8, 21, 1)


@pytest.mark.parametrize(
    ("content", "arguments", "said"),
    [
        (None, ["rate"], ["games.csv"]),
        ("", ["rate"], ["games.csv", "empty"]),
        ("home,away,home_score\nA,B,1\n", ["rate"], ["games.csv", "away_score"]),
        (CLEAN + "A,B,3-1,1,1\n", ["rate"], ["games.csv", "line 6", "3-1"]),
        (CLEAN + "A,B,inf,1,1\n", ["rate"], ["line 6", "inf"]),
        (CLEAN + "A,B,2,1,-1\n", ["rate"], ["line 6", "weight"]),
        (CLEAN + "A,A,2,1,1\n", ["rate"], ["line 6", "itself"]),
        (CLEAN, ["compare", "--teams", "Edna", "Blake"], ["Edna", 'Did you mean "Edina"']),
        (CLEAN, ["compare", "--teams", "Edina", "Hill"], ["cannot be compared", "group 2"]),
        (CLEAN, ["compare", "--teams", "Edina", "edina"], ["same team"]),
        (CLEAN, ["rate", "--anchor", "Edina=1", "--anchor", "Blake=2"], ["same group"]),
        (CLEAN, ["rate", "--anchor", "Edina"], ["--anchor must be TEAM=VALUE"]),
        (CLEAN, ["rate", "--confidence", "95"], ["--confidence", "0.95"]),
        (CLEAN, ["rate", "--half-life", "30"], ["--half-life", "date"]),
        (CLEAN, ["rate", "--season", "2019"], ["season 2019"]),
        (CLEAN, ["rate", "--model", "elo"], ["bradley-terry"]),
        (CLEAN, ["rate", "-o", "table.doc"], [".xlsx"]),
        (CLEAN, ["rate", "-o", "nowhere/table.csv"], ["no folder"]),
        (CLEAN, ["rate", "-o", "./games.csv"], ["would be lost"]),
        (CLEAN, ["rate", "--aliases", "a.csv", "-o", "a.csv"], ["would be lost"]),
        (CLEAN, ["plan", "--candidates", "c.csv", "-o", "c.csv"], ["would be lost"]),
    ],
)
def test_bad_input_gets_a_clear_error(cli, tmp_path, monkeypatch, content, arguments, said):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / "games.csv").write_text(content)
    outcome = cli(*arguments, "games.csv")
    assert (outcome.status, outcome.out) == (2, "")
    assert [part for part in said if part not in outcome.err] == [], outcome.err


@pytest.mark.parametrize(
    ("teams", "sentence"),
    [
        (["WYZ", "EDINA"], "above WYZ, and is the better team at 95% confidence (p < 0.001)."),
        (["MG", "EP"], "cannot be called the better team"),
    ],
)
def test_compare_says_its_verdict_on_a_terminal(cli, games, terminal, teams, sentence):
    assert sentence in cli("compare", games, "--teams", *teams).out


def test_a_terminal_gets_an_aligned_rounded_table(cli, games, terminal):
    header, first, *_ = cli("rate", games, "--no-home", "--anchor", "EDINA=1000").out.splitlines()
    assert header.split()[1:4] == ["team", "rating", "se"]
    assert first.split()[:4] == ["1", "EDINA", "1000.00", "0.00"]


def test_simulate_is_repeatable_and_gives_its_truth(cli, tmp_path):
    first = cli("simulate", "--teams", 30, "--seed", 5, "--truth", tmp_path / "truth.csv")
    assert first.out == cli("simulate", "--teams", 30, "--seed", 5).out
    assert (len(first.table), len(pl.read_csv(tmp_path / "truth.csv"))) == (300, 30)
    assert "Simulated" in first.err


def test_help_loads_no_numerics():
    script = "import sys, levelrank_jobs.cli; print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
