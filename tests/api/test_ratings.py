import pickle

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import levelrank
from levelrank.runtime import parallel
from levelrank.runtime.feedback import progress


@pytest.mark.parametrize("model", ["least-squares", "dual-proportion"])
def test_worker_count_changes_no_digit(monkeypatch, model, solver):
    games = levelrank.simulate(300, seasons=4)
    alone = levelrank.rate(games, model=model, solver=solver, jobs=1)
    monkeypatch.setattr(parallel, "WORTH_WORKERS", -1)
    shared = levelrank.rate(games, model=model, solver=solver, jobs=2)
    assert_frame_equal(alone.table, shared.table, check_exact=True)
    assert_frame_equal(alone.residuals(), shared.residuals(), check_exact=True)
    assert alone.summary == shared.summary


def test_an_error_in_a_worker_names_its_season(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_WORKERS", -1)
    games = levelrank.simulate(30, seasons=2, games_per_team=3)
    with pytest.raises(levelrank.FitError, match=r"Season 202\d: With no prior"):
        levelrank.rate(games, model="bradley-terry", prior_ties=0, jobs=2)


def test_progress_is_reported_and_nothing_is_printed(capfd):
    seen = []
    token = progress.set(lambda *step: seen.append(step))
    levelrank.rate(levelrank.simulate(10, seasons=3))
    progress.reset(token)
    assert seen[-3:] == [("Seasons", done, 3) for done in (1, 2, 3)]
    assert capfd.readouterr() == ("", "")


def test_a_fit_can_be_pickled(stevens, solver):
    fit = levelrank.rate(stevens, solver=solver)
    assert_frame_equal(pickle.loads(pickle.dumps(fit)).compare("EP", "MG"), fit.compare("EP", "MG"))


def test_a_stored_sandwich_leaves_its_dense_arrays_behind():
    games = levelrank.simulate(1000, games_per_team=6)
    fit = levelrank.rate(games, model="dual-proportion", solver="lapack")
    stored = pickle.dumps(fit)
    assert len(stored) < 8 * 1000**2
    assert_frame_equal(pickle.loads(stored).residuals(), fit.residuals())


def test_teams_are_fitted_together_and_ranked_within_a_column(stevens):
    info = pl.DataFrame(
        {"team": ["edina", "MG", "HOP", "WYZ", "EP"], "Class": list("ABABA"), "rating": 1}
    )
    plain = levelrank.rate(stevens, no_home=True).table
    table = levelrank.rate(stevens, no_home=True, team_info=info, rank_within="class").table
    assert_frame_equal(table.select(plain.columns), plain)
    assert table["rating_info"].count() == 5
    ranks = dict(table.select("team", "rank_within").drop_nulls().rows())
    assert ranks == {"EDINA": 1, "EP": 2, "HOP": 3, "MG": 1, "WYZ": 2}


def test_a_mistyped_option_gets_a_suggestion(stevens):
    with pytest.raises(levelrank.InputError, match='Did you mean "half_life"'):
        levelrank.rate(stevens, halflife=30)


def test_an_option_that_the_model_ignores_is_noted(stevens):
    notes = levelrank.rate(stevens, model="bradley-terry", cap=3, prior_ties=1).notes
    assert [note for note in notes if "no effect" in note] == [
        "`cap` has no effect on bradley-terry."
    ]
