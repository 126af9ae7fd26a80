"""What a Python user meets first: help, completion, type checks and messages."""

import doctest
import inspect
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import pytest

import levelrank
from levelrank.notes import Note, Place
from levelrank.options import Options
from levelrank.spelling import as_keywords
from levelrank_jobs.cli import levelrank as commands
from tests.conftest import ROOT
from tools import write_keywords

FUNCTIONS = [name for name in levelrank.__all__ if inspect.isfunction(getattr(levelrank, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_has_every_parameter_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(levelrank, name)
    text = inspect.getdoc(function)
    parameters = inspect.signature(function).parameters
    assert [each for each in parameters if f"\n{each} : " not in text] == []
    example = doctest.DocTestParser().get_doctest(text, {"levelrank": levelrank}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", sorted(commands.commands.keys() - {"run"}))
def test_a_function_takes_what_its_command_takes(name):
    of_command = {parameter.name for parameter in commands.commands[name].params}
    of_function = set(inspect.signature(getattr(levelrank, name)).parameters)
    assert of_command - {"output", "summary", "title", "unit"} <= of_function


def test_the_typed_keywords_follow_the_declarations():
    assert write_keywords.TARGET.read_text() == write_keywords.source(), "Run `make keywords`."


def test_mypy_checks_the_keywords(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "import levelrank\n"
        'levelrank.rate("g.csv", half_life=30, until="2019-03-17", anchor={"A": 1}).table\n'
        'levelrank.rate("g.csv", half_lif=30)\n'
        'levelrank.rate("g.csv", half_life=[30])\n'
        'levelrank.plan("g.csv", cap=3)\n'
    )
    check = [sys.executable, "-m", "mypy", program]
    report = subprocess.run(check, cwd=ROOT, capture_output=True, text=True).stdout
    faulty = [line.split(":")[1] for line in report.splitlines() if ": error:" in line]
    assert faulty == ["3", "4", "5"], report


def test_python_and_the_command_each_get_their_own_spelling(stevens, cli):
    with pytest.raises(levelrank.InputError, match=r"^`half_life` must be a number above zero"):
        levelrank.rate(stevens, half_life=-1)
    refusal = cli("rate", ROOT / "jobs/examples/stevens.csv", "--half-life", "-1").err
    assert "--half-life must be a number above zero" in refusal


@pytest.mark.parametrize(
    ("typed", "in_python"),
    [
        ("Use --prior-ties 0.5.", "Use prior_ties=0.5."),
        ("Use --model bradley-terry, or --no-se.", 'Use model="bradley-terry", or `no_se`.'),
        ("as in --column home=NAME.", 'as in column={"home": "NAME"}.'),
        ("See `levelrank residuals`.", "See levelrank.residuals()."),
        ('No team "x --cap" in a--b.csv or --old.csv.', None),
    ],
)
def test_options_are_respelled_and_users_text_is_not(typed, in_python):
    assert as_keywords(typed) == (in_python or typed)


def test_a_note_has_words_for_each_reader():
    note = Note("old", "Kept 2 games.", 2, (Place("", 3), Place("", 8)), "Use --half-life.")
    assert note.for_command() == "Kept 2 games (lines 3, 8). Use --half-life."
    assert note.for_python() == "Kept 2 games (lines 3, 8). Use `half_life`."
    assert note.about("2019").for_page() == "2019: Kept 2 games."


def test_a_fit_has_its_notes_as_text_and_as_records(stevens):
    stevens[2, "home_score"] = stevens[2, "away_score"] = None
    fit = levelrank.rate(stevens)
    [skipped] = [note for note in fit.records if note.kind == "unplayed"]
    assert (skipped.count, skipped.places) == (1, (Place("", 3),))
    assert "Skipped 1 game not played or with no score yet (line 3)." in fit.notes


@pytest.mark.parametrize(
    ("name", "given", "parsed"),
    [
        ("cap", ".5", 0.5),
        ("cap", np.int64(3), 3),
        ("jobs", "2.0", 2),
        ("until", datetime(2019, 3, 17, 20), date(2019, 3, 17)),
        ("model", "Bradley_Terry", "bradley-terry"),
        ("anchor", "A=B= 5", (("A=B", 5),)),
        ("no_home", np.True_, True),
    ],
)
def test_options_as_people_give_them(name, given, parsed):
    assert getattr(Options.parse({name: given}), name) == parsed


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *[("cap", value) for value in (0, "nan", "inf", True, False, [1], 10**400)],
        *[("jobs", value) for value in (0, 1.5, -2)],
        ("confidence", 1),
        ("no_home", "no"),
        ("solver", "auto\n"),
        ("anchor", "A"),
        ("until", "17/03/2019"),
    ],
)
def test_unusable_options_are_refused(name, given):
    with pytest.raises(levelrank.InputError, match=f"`{name}` must be"):
        Options.parse({name: given})


def test_importing_the_library_allocates_nothing_large():
    program = (
        "import numpy, polars, scipy.linalg, scipy.special, scipy.sparse.csgraph, tracemalloc\n"
        "tracemalloc.start()\n"
        "import levelrank; levelrank.rate\n"
        "print(tracemalloc.get_traced_memory()[1])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 20e6
