"""A model is one file and one line of registration, and a term is one class."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, sparse, special

import levelrank
from levelrank.games.read import read_games
from levelrank.linalg.system import System
from levelrank.models.families.binary import Binary
from levelrank.models.families.gaussian import Gaussian
from levelrank.models.families.links import LOGISTIC
from levelrank.models.league import League
from levelrank.models.model import LinearModel
from levelrank.models.terms.base import Terms
from levelrank.models.terms.home import HomeAdvantage
from levelrank.models.terms.teams import Teams
from levelrank.options import Options
from levelrank.registry import MODELS, Registration
from tests.networks import dense_design

PAIR = "Sim 01", "Sim 02"


@pytest.fixture
def games():
    return levelrank.simulate(12, seed=1)


@pytest.fixture
def probit(monkeypatch):
    monkeypatch.setitem(MODELS, "probit", Registration("tests.models.probit", ("prior_ties",)))


def test_a_probit_model_gets_every_question_answered(probit, games):
    fit = levelrank.rate(games, model="probit", prior_ties=0, anchor={"Sim 01": 0}, cap=9)
    won = np.sign((games["home_score"] - games["away_score"]).to_numpy())
    rows = dense_design(games)[1][:, 1:] * won[:, None]
    best = optimize.minimize(lambda at: -special.log_ndtr(rows @ at).sum(), np.zeros(12), tol=1e-9)
    assert_allclose(fit.table.sort("team")["rating"][1:], best.x[:-1], atol=1e-5)
    assert fit.summary["fits"][0]["home_advantage"] == approx(best.x[-1], abs=1e-5)
    assert "`cap` has no effect on probit." in fit.notes

    compared = fit.compare(*PAIR).row(0, named=True)
    assert compared["margin"] == approx(-best.x[0], abs=1e-5)
    assert compared["se"] == approx(fit.table.filter(team="Sim 02")["se"].item())
    predicted = fit.predict([PAIR]).row(0, named=True)
    assert (predicted["win_probability"] > 0.5) == (best.x[-1] > best.x[0])
    assert_allclose(fit.residuals()["adjusted"], special.ndtr(won * (rows @ best.x)), atol=1e-5)
    assert fit.explain("Sim 01")["pull"].sum() == approx(0, abs=1e-8)


def test_a_probit_model_gets_the_batch(probit, games, cli, tmp_path):
    games.write_csv(tmp_path / "games.csv")
    job = tmp_path / "job.toml"
    job.write_text('[[league]]\nname = "a"\ngames = "games.csv"\nmodels = ["probit"]\n')
    outcome = cli("run", job, "--jobs", "1")
    assert outcome.status == 0, outcome.err
    published = pl.read_csv(tmp_path / "out/a/probit.csv")
    assert_allclose(published["se"], levelrank.rate(games, model="probit").table["se"], atol=1e-4)


class ShrunkTeams(Teams):
    """Each rating is drawn towards zero, and the first towards the last, so nothing floats."""

    def __init__(self, league):
        super().__init__(league)
        self.floating = np.zeros(league.groups, dtype=bool)

    def penalty_rows(self):
        return sparse.csr_array(penalty(self.size)[:, :-1])


def penalty(teams):
    rows = 1.5 * np.eye(teams + 1)
    rows[-1] = 0
    rows[-1, [0, teams - 1]] = 2, -2
    return rows


def shrunk(family, games, **given):
    options = Options.parse(given)
    model = LinearModel(family, lambda league, _: Terms(ShrunkTeams(league), (HomeAdvantage(),)))
    return model.fit(League.of(read_games(games, options), options), options)


@pytest.mark.parametrize("no_se", [False, True])
def test_a_matrix_that_is_not_singular_is_not_grounded(no_se, solver):
    games = levelrank.simulate(200, seed=1, far=0).filter(
        ~(
            pl.col("home").is_in(["Sim 001", "Sim 200"])
            & pl.col("away").is_in(["Sim 001", "Sim 200"])
        )
    )
    estimate = shrunk(Gaussian(), games, solver=solver, no_se=no_se)
    design, margin = dense_design(games)[1], (games["home_score"] - games["away_score"]).to_numpy()
    normal = design.T @ design + penalty(200).T @ penalty(200)
    assert_allclose(estimate.parameters, np.linalg.solve(normal, design.T @ margin), atol=1e-8)
    if no_se:
        return
    centring = np.eye(200, 201) - np.append(estimate.league.datum.weights, 0)
    cofactors = (centring @ np.linalg.inv(normal) @ centring.T).diagonal()
    assert_allclose(estimate.rating_variance(), estimate.unit_variance * cofactors)
    predictor = estimate.predictor
    system = System(predictor.network, predictor.normal(estimate.league.weight))
    assert not system.grounded.any()
    assert system.log_determinant() == approx(np.linalg.slogdet(normal)[1])


def test_a_penalty_holds_in_a_likelihood_too(games):
    estimate = shrunk(Binary(LOGISTIC), games, prior_ties=0)
    won = np.sign((games["home_score"] - games["away_score"]).to_numpy())
    rows, at = dense_design(games)[1] * won[:, None], estimate.parameters
    gradient = special.expit(-rows @ at) @ rows - penalty(12).T @ penalty(12) @ at
    assert_allclose(gradient, 0, atol=1e-8)
    assert estimate.predictor.blocks == {"teams": slice(0, 12), "home_advantage": slice(12, 13)}
