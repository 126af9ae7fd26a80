import sys
import time
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.models.estimate import Estimate
from levelrank.registry import MODELS
from levelrank.season import simulation
from levelrank.season.results import Results
from levelrank.season.scorelines import Scorelines
from levelrank.season.tallies import Histogram
from tests.season.conftest import FIRST_DAY, by_team, league, round_robin

TEAMS = "ABCDEFGH"
HALFWAY = FIRST_DAY + timedelta(27)  # of a round robin's 56 days


def project(games, **options):
    return levelrank.project(games, **{"simulations": 500} | options)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_gives_chances_that_add_up(model, conferences):
    games = round_robin(TEAMS, played=0.6)
    table = project(games, model=model, team_info=conferences, top=[2, 9], bottom=1)
    for part in table.partition_by("table"):
        assert part.select("first", "top_2", "top_9", "bottom_1").sum().row(0) == approx(
            (1, 2, 4, 1)
        )
        assert part.select("^place_.*$").sum_horizontal().to_list() == approx([1] * 4)
    assert table["games_left"].sum() == 2 * games["home_score"].null_count()
    in_order = pl.col("wins") <= pl.col("wins_low"), pl.col("wins_low") <= pl.col("wins_high")
    assert (
        len(table.filter(*in_order, pl.col("wins_high") <= pl.col("wins") + pl.col("games_left")))
        == 8
    )


def test_nothing_leaks_from_results_after_until():
    games = round_robin(TEAMS).with_columns(overtime=pl.lit(""), forfeit=0)
    later = pl.col("date") > HALFWAY
    changes = {"home_score": pl.lit(90), "overtime": pl.lit("SO"), "forfeit": pl.col("away") == "A"}
    changed = games.with_columns(
        pl.when(later).then(new).otherwise(name).alias(name) for name, new in changes.items()
    )
    blank = games.with_columns(pl.when(~later).then(pl.col("^.*_score$")))
    options = {"until": HALFWAY, "tiebreak": "rating", "playoffs": ["1", "2"]}
    table = project(games, **options)
    assert_frame_equal(table, project(changed, **options), check_exact=True)
    assert_frame_equal(table, project(blank, **options), check_exact=True)


def test_teams_of_later_seasons_do_not_change_a_replay():
    games = round_robin("BCDEFGHI").with_columns(season=2025)
    later = round_robin("ABCD").with_columns(pl.col("date") + timedelta(365), season=2026)
    options = {"until": HALFWAY, "playoffs": ["1", "2"]}
    assert_frame_equal(
        project(games, **options), project(pl.concat([games, later]), **options), check_exact=True
    )


def test_one_thread_at_a_time_draws_from_the_factor(monkeypatch):
    """A sparse factor has one scratch space, which a second thread would overwrite."""
    drawing, together = [], []

    def slow_draws(estimate, random, count):
        drawing.append(random)
        time.sleep(0.02)
        together.append(len(drawing))
        drawing.pop()
        return estimate.draw(random, count)

    monkeypatch.setattr(Estimate, "forecast_draws", slow_draws)
    monkeypatch.setattr(simulation, "BATCH_CELLS", 100)
    project(round_robin(TEAMS, played=0.5), jobs=4)
    assert len(together) > 1
    assert set(together) == {1}


def test_the_seed_alone_decides_the_simulations(monkeypatch):
    monkeypatch.setattr(simulation, "BATCH_CELLS", 1000)
    games = round_robin(TEAMS, played=0.5)
    table = project(games, jobs=1)
    assert_frame_equal(table, project(games.reverse(), jobs=2), check_exact=True)
    assert table["first"].to_list() != project(games, seed=1)["first"].to_list()
    assert table.summary["simulation_error"] == approx(0.5 / 500**0.5)


def test_fixtures_may_be_the_games_left_or_the_whole_season():
    games = round_robin(TEAMS, played=0.5)
    played, schedule = games.drop_nulls(), games.select("date", "home", "away")
    moved = schedule.with_columns(pl.col("date").replace(FIRST_DAY, HALFWAY + timedelta(60)))
    for fixtures in schedule.tail(28), schedule, moved:
        assert_frame_equal(project(played, fixtures=fixtures), project(games))


@pytest.mark.parametrize(
    ("played", "rest", "season", "starts_afresh"),
    [(1, 80, None, True), (1, 20, None, False), (0.5, 100, None, False), (1, 20, 2026, True)],
)
def test_fixtures_may_open_a_new_season(played, rest, season, starts_afresh):
    games = round_robin(TEAMS, played=played).with_columns(season=2025)
    left = games.filter(pl.col("home_score").is_null()) if played < 1 else games
    later = pl.col("date") + timedelta(rest + 56 * (played == 1))
    table = project(games.drop_nulls(), fixtures=left.with_columns(later, season=season))
    assert (table["season"][0], table["wins"].sum() == 0) == (2025 + starts_afresh, starts_afresh)


def test_a_season_is_projected_before_its_first_game_newcomers_and_all():
    last = round_robin(TEAMS, goals=60).with_columns(season=2025)
    coming = round_robin("ABCDEFGZ", played=0).with_columns(
        pl.col("date") + timedelta(365), season=2026
    )
    table = project(pl.concat([last, coming]), playoffs=["1", "2"])
    assert (set(table["season"]), set(table["games_left"])) == ({2026}, {14})
    assert 0 < by_team(table, "champion")["Z"] < 0.5
    assert table["team"][0] == levelrank.rate(last).table["team"][0]


def test_many_years_that_name_no_season_are_refused():
    games = round_robin(TEAMS)
    years = pl.concat([games, games.with_columns(pl.col("date") + timedelta(365))])
    with pytest.raises(levelrank.InputError, match="season_starts"):
        project(years, until=HALFWAY)
    assert project(years, until=HALFWAY, season_starts="07-01").summary["games_left"] == 28
    assert levelrank.standings(years, until=HALFWAY).summary["games"] == 28


def test_a_whole_schedule_without_dates_is_doubted():
    games = round_robin(TEAMS, played=0.5)
    table = project(games.drop_nulls(), fixtures=games.select("home", "away"))
    assert any("played again" in note for note in table.summary["notes"])


def test_a_schedule_that_names_an_unknown_team_is_refused(tmp_path):
    (tmp_path / "left.csv").write_text("home,away\nAlbion,Rovers\nAlbion,Rovres\n")
    with pytest.raises(levelrank.InputError, match=r'left.csv, line 3: .*Did you mean "Rovers"'):
        project(round_robin(["Albion", "Rovers", "City"]), fixtures=tmp_path / "left.csv")


def test_an_unknown_name_in_an_unplayed_row_takes_no_place_in_the_table():
    games = round_robin(["Albion", "Rovers", "City", "Town"], played=0.5)
    table = project(pl.concat([games, league("City Guests")]), bottom=1)
    assert (len(table), table["bottom_1"].sum()) == (4, approx(1))
    assert any("1 team (Guests)" in note for note in table.summary["notes"])
    with pytest.raises(levelrank.InputError, match=r'line 13: "Rovres" .* mean "Rovers"'):
        project(pl.concat([games, league("City Rovres")]))


def test_a_finished_season_is_its_standings():
    games = round_robin(TEAMS)
    table, final = project(games, top=3), levelrank.standings(games)
    assert table["team"].to_list() == final["team"].to_list()
    assert table["top_3"].to_list() == [1] * 3 + [0] * 5
    assert (
        table["points_low"].to_list() == table["points_high"].to_list() == final["points"].to_list()
    )
    assert any("No games are left" in note for note in table.summary["notes"])


LOPSIDED = league(
    *("A 99 B 50", "A 98 C 20", "B 80 C 51", "A 97 D 11", "B 90 D 52", "C 61 D 50", "B 51 A 99"),
    *("C 52 B 80", "A D", "A C", "D A"),
)


def test_only_what_is_settled_is_certain():
    """B comes first in about one season of 5,000, so in none of these."""
    table = project(LOPSIDED, model="least-squares", top=2, playoffs=["1", "2"], simulations=100)
    assert by_team(table, "first") == {"A": 1 - 1e-9, "B": 1e-9, "C": 0, "D": 0}
    assert by_team(table, "top_2") == by_team(table, "playoffs") == {"A": 1, "B": 1, "C": 0, "D": 0}
    assert 0 < by_team(table, "champion")["B"] < 0.5
    assert table.select("best_place", "worst_place").rows() == [(1, 2), (1, 2), (3, 4), (3, 4)]


def test_a_terminal_tells_unlikely_from_impossible(cli, tmp_path, monkeypatch):
    LOPSIDED.write_csv(tmp_path / "games.csv")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli("project", tmp_path / "games.csv", "--model", "least-squares", "--top", 2).out
    rows = [line.split() for line in shown.splitlines()[1:5]]
    assert [row[-2:] for row in rows] == [
        *[[">99.9%", "100%"], ["<0.1%", "100%"], ["0%", "0%"], ["0%", "0%"]]
    ]
    assert "simulation error" in shown
    cli("project", tmp_path / "games.csv", "--model", "least-squares", "-o", tmp_path / "t.md")
    assert "99.9%" in (tmp_path / "t.md").read_text()
    assert cli("standings", tmp_path / "games.csv").out.splitlines()[1].split()[:4] == [
        "1",
        "A",
        "4",
        "4-0",
    ]


def test_markdown_keeps_an_open_chance_open(tmp_path):
    levelrank.export(project(LOPSIDED, model="least-squares", simulations=100), tmp_path / "t.md")
    table = (tmp_path / "t.md").read_text().replace("\\", "")
    assert "| >99.9% | >99.9% | <0.1% | 0% | 0% |" in table


def test_playoff_lines_are_places_wild_cards_or_teams(conferences):
    games = round_robin(TEAMS)
    tables = levelrank.standings(games, team_info=conferences)
    winners, last = tables.filter(rank=1)["team"].to_list(), tables["team"][-1]
    overall = levelrank.standings(games)["team"]
    wild_card = next(team for team in overall if team not in winners)
    table = project(games, team_info=conferences, playoffs=["East 1", last, "West 1", "3"])
    assert set(table.filter(playoffs=1)["team"]) == {*winners, wild_card, last}
    assert table.select("playoffs", "round_1", "champion").sum().row(0) == approx((4, 2, 1))


@pytest.mark.parametrize("seed", range(8))
def test_no_simulated_season_contradicts_what_is_called_settled(seed, conferences):
    """A wrong 0 or 1 would replace a frequency, and the columns would no longer add up."""
    lines = [["East 1", "West 2", "West 1", "East 2"], ["East 1", "3", "West 1", "4"]]
    lines += [["A", "East 1", "1", "West 1"], ["1", "4", "2", "H"]]
    table = project(
        round_robin(TEAMS, seed, played=0.9),
        model="least-squares",
        team_info=conferences,
        playoffs=lines[seed % 4],
        rank_by="conference" if seed % 3 else "record",
        points="percentage" if seed > 3 else "3-1-0",
        top=2,
    )
    sums = table.select("first", "top_2", "place_3", "playoffs", "round_1", "champion").sum()
    assert sums.row(0) == approx((2, 4, 2, 4, 2, 1))
    assert table["top_2"].is_in([0.0, 1.0]).any()


def test_a_place_that_no_team_can_fill_is_refused(conferences):
    with pytest.raises(levelrank.InputError, match='"East 5", which is a place among 4 teams'):
        project(round_robin(TEAMS), team_info=conferences, playoffs=["East 5", "West 1"])


def test_a_model_of_one_season_says_what_it_cannot_forecast():
    games = league("A 70 B 60", "B 70 A 66", "A 70 B 50", "C 70 D 60", "A C")
    with pytest.raises(levelrank.FitError, match=r"links A and C.*dynamic"):
        project(games, model="least-squares")


@pytest.mark.parametrize("as_ties", [False, True])
def test_overtime_is_as_common_as_in_the_real_games(data, as_ties):
    file = data / "layouts/hockey-reference_nhl_2024.csv"
    table = project(file, until="2024-01-01", overtime_as_tie=as_ties)
    extra_points = (
        table["expected_points"].sum() - table["points"].sum() - table["games_left"].sum()
    )
    so_far = table["overtime_losses"].sum() / table["wins"].sum()
    assert extra_points / (table["games_left"].sum() / 2) == approx(so_far, abs=0.02)
    assert table["expected_wins"].sum() == approx(1312)


@pytest.mark.filterwarnings("error")
def test_a_finished_season_with_overtime_gives_no_warning():
    assert project(league("A 3 B 2 OT", "B 4 A 1"), points="2-1-0")["first"].to_list() == [1, 0]


def test_a_model_of_wins_borrows_its_margins():
    margins = np.array([3.0, -7.0, 0.0])
    known = Results(margins, margins, np.array([10.0, 20.0, 20.0]), np.zeros(3, dtype=np.int8))
    signs = np.tile(np.float32([[1], [0], [-1]]), 50)
    results = Scorelines(known, False, False, False).complete(signs, np.random.default_rng(0))
    assert [set(row) for row in results.margin] == [{3, 7}, {0}, {-3, -7}]
    assert set(results.lower_score.flat) == {10, 20}


def test_a_range_is_the_narrowest_that_holds_its_share():
    random = np.random.default_rng(0)
    wins = 3 + random.binomial(8, np.linspace(0, 1, 30)[:, None], (30, 200))
    histogram = Histogram(np.full(30, 3), np.full(30, 11))
    histogram.add(wins)
    for own, low, high in zip(wins, *histogram.narrowest_range(0.9), strict=True):
        held = {
            (a, b): np.mean((a <= own) & (own <= b)) for a in range(3, 12) for b in range(a, 12)
        }
        best = min((b - a, -share) for (a, b), share in held.items() if share >= 0.9)
        assert (high - low, -held[low, high]) == best
