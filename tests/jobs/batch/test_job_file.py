import pytest

from levelrank.runtime.export import WRITERS
from levelrank_jobs.batch.job_keys import FORMATS

LEAGUE = '[[league]]\nname = "a"\ngames = "south.csv"\n'


def named(*names):
    return "".join(f"[[league]]\nname = '{name}'\ngames = 'south.csv'\n" for name in names)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", ["nothing to run"]),
        ("output = out\n", ["line 1", "TOML"]),
        ('ouptut = "x"\n' + LEAGUE, ["line 1", 'Did you mean "output"']),
        (LEAGUE + named("b") + "half_lfe = 3\n", ["line 7", 'Did you mean "half_life"']),
        (LEAGUE + '[[leage]]\nname = "b"\n', ["line 4", 'Did you mean "league"']),
        (LEAGUE + 'output = "x"\n', ["line 4", "top of the file"]),
        ('[league]\nname = "a"\n', ["line 1", "[[league]]"]),
        (LEAGUE + '[[league]]\nname = "b"\n', ["line 4", "has no games"]),
        (LEAGUE + 'models = ["elo"]\n', ["line 4", "bradley-terry"]),
        (LEAGUE + "models = []\n", ["line 4", "models"]),
        (LEAGUE + 'model = "least-squares"\nmodels = ["least-squares"]\n', ["Keep one"]),
        (LEAGUE + "half-life = 3\nhalf_life = 4\n", ["twice"]),
        (LEAGUE + "confidence = 95\n", ["line 4", "0.95"]),
        (LEAGUE + "aliases = 3\n", ["line 4", "text"]),
        (LEAGUE + "no_se = true\nrank_range = true\n", ["cannot be used together"]),
        ('formats = ["doc"]\n' + LEAGUE, ["line 1", "parquet"]),
        ('compare_to = "soon"\n' + LEAGUE, ["line 1", "7d"]),
        ("jobs = 0\n" + LEAGUE, ["line 1", "1 or more"]),
        (named("NHL", "nhl"), ["line 5", "share a folder"]),
        (named("a/b", "a:b"), ["share a folder"]),
        (named("é", "e\u0301"), ["share a folder"]),
        (named(".."), ["cannot name a folder"]),
        (named("Manifest.JSON"), ["cannot name a folder"]),
        (named("x" * 300), ["cannot name a folder"]),
        (LEAGUE + '[[backtest]]\nname = "A"\ndata = "."\n', ["line 5", "share a folder"]),
        ('[[backtest]]\nname = "b"\ndata = "."\nmodels = ["sedes"]\n', ["line 4", "seeds"]),
        ('[[backtest]]\nname = "b"\ndata = "."\nseasons = "all"\n', ["line 4", "2009-2014"]),
        ('[[backtest]]\nname = "b"\ngames = "g.csv"\n', ["line 1", "no test_from"]),
        ('[[backtest]]\nname = "b"\ngames = "g.csv"\nmodel = "seeds"\n', ["line 4", "elo"]),
        (named("index.html"), ["cannot name a folder"]),
        (LEAGUE + "standings = 'yes'\n", ["line 4", "true, false or a table"]),
        (LEAGUE + "standings = { point = '3-1-0' }\n", ["line 4", 'Did you mean "points"']),
        (LEAGUE + "confidence = 0.5\n[league.projection]\nconfidence = 5\n", ["line 6", "0.95"]),
        (LEAGUE + "fixtures = 'f.csv'\n", ["line 4", "predictions = true"]),
        ('[[backtest]]\nname = "b"\ndata = "."\nvalidaton = 1\n', ['Did you mean "validation"']),
    ],
)
def test_a_bad_job_is_refused_before_any_work(site, text, said):
    site.job.write_text(text)
    error = site.run(status=2).err
    assert [part for part in ["nightly.toml", *said] if part not in error] == [], error
    assert not site.out.exists()


def test_a_job_can_ask_for_every_format():
    assert set(FORMATS) == set(WRITERS)


def test_a_missing_job_is_named(cli, tmp_path):
    outcome = cli("run", tmp_path / "none.toml")
    assert (outcome.status, "none.toml cannot be read" in outcome.err) == (2, True)


def test_names_stay_inside_the_output(site):
    site.job.write_text(named("../up", "/abs/olute", "5A\\6A", ".levelrank", "Liga Española"))
    before = set(site.folder.iterdir())
    site.run()
    assert set(site.folder.iterdir()) == before | {site.out}
    folders = {path.parent.name for path in site.out.glob("*/least-squares.csv")}
    assert folders == {"up", "abs-olute", "5A-6A", "levelrank", "Liga Española"}
    assert "../up" in site.manifest["leagues"]


def test_options_at_the_top_hold_unless_a_league_has_its_own(site):
    text = named("a") + named("b") + "no-home = false\nformats = 'json'\nmodel = 'least-squares'\n"
    site.job.write_text("no_home = true\nmodels = ['bradley-terry']\nsince = 2025-02-01\n" + text)
    site.run()
    a, b = (site.manifest["leagues"][name] for name in "ab")
    assert [league["units"][0]["home_advantage"] is None for league in (a, b)] == [True, False]
    assert list(a["files"]) == ["bradley-terry.csv", "report.html"]
    assert list(b["files"]) == ["least-squares.json", "report.html"]
    assert a["units"][0]["games"] == b["units"][0]["games"] < 100


def test_an_input_is_never_overwritten(site):
    games = site.folder / "a" / "least-squares.csv"
    games.parent.mkdir()
    (site.folder / "south.csv").rename(games)
    before = games.read_bytes()
    site.job.write_text('output = "."\n[[league]]\nname = "a"\ngames = "a/*.csv"\n')
    assert "both read and written" in site.run(status=1).err
    assert games.read_bytes() == before
