import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize

import levelrank
from levelrank.games.read import read_games
from levelrank.linalg.newton_solver import Caution
from levelrank.models import load_model
from levelrank.models.families.big_wins import BigWinObjective
from levelrank.models.families.links import LOGISTIC
from levelrank.models.families.objective import Objective, Results
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.tie_prior import TiePrior
from levelrank.options import Options
from tests.networks import KINDS, datum, dense_design, league, shape

MODELS = ["bradley-terry", "dual-proportion"]
MEN = "ncaa-men/MRegularSeasonCompactResults.csv"


def objective(model, games, **given):
    options = Options.parse(given)
    season = League.of(read_games(games, options), options)
    predictor = Predictor(season, load_model(model).terms(season, options), "auto")
    prior = TiePrior.of(season, options)
    if model == "bradley-terry":
        return Objective(predictor, LOGISTIC, Results.of(season).with_prior(prior))
    return BigWinObjective(season, predictor, prior, options.big_win)


@pytest.mark.parametrize(
    ("name", "options", "tolerance", "se_tolerance"),
    [
        ("hockey2015", {"no_home": True, "anchor": "air-force=0"}, 1e-6, 1e-5),
        ("baseball1987", {"anchor": "Baltimore=0"}, 1e-4, 1e-4),
    ],
)
def test_matches_bradleyterry2(data, solver, name, options, tolerance, se_tolerance):
    games = data / f"reference/{name}_games.csv"
    fit = levelrank.rate(games, model="bradley-terry", prior_ties=0, solver=solver, **options)
    summary = fit.summary["fits"][0]
    found = {team: values for team, *values in fit.table.select("team", "rating", "se").rows()}
    home = summary["home_advantage"], summary["home_advantage_se"]
    for term, rating, se in pl.read_csv(data / f"reference/{name}_bradley_terry.csv").rows():
        expected = approx(rating, abs=tolerance), approx(se, abs=se_tolerance)
        assert tuple(found.get(term, home)) == expected


@pytest.mark.parametrize(
    ("season", "log_likelihood", "beta", "home"),
    [(2009, -3652.104, 2.450, 0.4398), (2012, -3472.294, 2.250, 0.4761)],
)
def test_reaches_the_known_optima(data, season, log_likelihood, beta, home):
    fit = levelrank.rate(data / MEN, model="dual-proportion", season=season, big_win=10, paper=True)
    summary = fit.summary["fits"][0]
    assert summary["log_likelihood"] == approx(log_likelihood, abs=1e-3)
    assert summary["beta"] == approx(beta, abs=1e-3)
    assert summary["home_advantage"] == approx(home, abs=1e-4)


def test_an_even_game_has_one_curvature_on_either_side():
    evaluate = objective("dual-proportion", levelrank.simulate(8, seed=1), prior_ties=0)
    nudge = 1e-7 * np.random.default_rng(0).normal(size=9)
    one, other = (
        evaluate(np.append(side * nudge, 2)).curvature(Caution(np.zeros(80))) for side in (1, -1)
    )
    assert_allclose(one.core.diagonal, other.core.diagonal)
    assert one.core.diagonal.min() > 0


def test_the_paper_converges_with_hundreds_of_teams_at_its_limit():
    games = levelrank.simulate(1000, seed=1, games_per_team=2, far=0)
    assert levelrank.rate(games, model="dual-proportion", paper=True).summary["fits"][0][
        "converged"
    ]


def test_the_higher_of_two_peaks_in_beta_is_found():
    games = levelrank.simulate(24, seasons=300, games_per_team=5, seed=2).filter(season=1882)
    evaluate = objective("dual-proportion", games)

    def profile(beta):
        def loss(strengths):
            point = evaluate(np.append(strengths, beta))
            return -point.value, -point.gradient[:-1]

        return -optimize.minimize(loss, np.zeros(25), jac=True).fun

    values = [profile(beta) for beta in (2.5, 3.84, 4.1, 10)]
    assert values[0] < values[1] > values[2]
    assert values[3] > values[1] + 0.5
    assert levelrank.rate(games, model="dual-proportion").summary["fits"][0]["beta"] == 10


@pytest.mark.parametrize("model", MODELS)
def test_derivatives_match_finite_differences(model):
    games = levelrank.simulate(8, seed=1).with_columns(weight=pl.col("home_score") / 70)
    ties = games[:5].with_columns(home_score="away_score")
    evaluate = objective(model, pl.concat([games, ties]))
    at = np.random.default_rng(1).uniform(0.2, 1.7, 9 + (model == "dual-proportion"))
    steps = 1e-6 * np.eye(len(at))
    above, below = ([evaluate(at + sign * step) for step in steps] for sign in (1, -1))
    slopes = [(up.value - down.value) / 2e-6 for up, down in zip(above, below, strict=True)]
    bends = [(down.gradient - up.gradient) / 2e-6 for up, down in zip(above, below, strict=True)]
    point = evaluate(at)
    assert_allclose(point.gradient, slopes, atol=1e-6)
    assert_allclose(point.curvature(Caution(np.zeros(85))) @ np.eye(len(at)), bends, atol=1e-6)


def test_derivatives_match_guptas_equations_12_to_17():
    games = levelrank.simulate(8, seed=2).with_columns(weight=pl.col("home_score") / 70)
    at = np.random.default_rng(2).uniform(0.2, 1.7, 10)
    point = objective("dual-proportion", games, prior_ties=0, big_win=10)(at)

    design = dense_design(games)[1]
    margin = (games["home_score"] - games["away_score"]).to_numpy()
    edge, beta = design @ at[:-1], at[-1]
    c, b, d = games["weight"].to_numpy(), np.abs(margin) >= 10, np.abs(edge)
    eta = design * np.sign(edge)[:, None]  # its last column is ν
    held = np.sign(edge) == np.sign(margin)
    e, big_e = 0.5 * np.exp(-d), np.exp(-beta * d)
    first = np.where(held, e / (1 - e) + beta * b * big_e / (1 - big_e / 2), -(1 + 2 * beta * b))
    second = held * (e / (1 - e) ** 2 + beta**2 * b * big_e / (1 - big_e / 2) ** 2)
    eqn_12 = 2 * (b * c * d * (held / (1 - big_e / 2) - 1)).sum()
    eqn_13 = (b * c * d**2 * big_e / (1 - big_e / 2) ** 2 * held).sum()
    assert_allclose(point.gradient, [*(c * first) @ eta, eqn_12])
    assert_allclose(point.curvature(Caution(0 * c)).diagonal(), [*(c * second) @ eta**2, eqn_13])


def test_sandwich_equals_its_dense_twin(solver):
    games = levelrank.simulate(70, seed=3)
    fit = levelrank.rate(games, model="dual-proportion", big_win=10, solver=solver)
    table, summary = fit.table.sort("team"), fit.summary["fits"][0]
    design = dense_design(games)[1]
    margin = (games["home_score"] - games["away_score"]).to_numpy()
    rows = np.c_[design * np.sign(margin)[:, None], np.zeros(len(games))]
    at = np.r_[table["rating"], summary["home_advantage"], summary["beta"]]
    z, beta, big = rows @ at, at[-1], 2 * (np.abs(margin) >= 10)
    half_tie = 0.25 * np.abs(design[:, :-1]) @ (1 / table["games"].to_numpy())

    def slope(z):
        return np.where(z < 0, 1, 1 / (2 * np.exp(np.abs(z)) - 1))

    def bend(z):
        return (z > 0) * slope(z) * (1 + slope(z))

    in_beta = np.eye(len(at))[-1]
    scaled = beta * rows + np.outer(z, in_beta)
    scores = slope(z)[:, None] * rows + (big * slope(beta * z))[:, None] * scaled
    prior = rows.T * (half_tie * bend(np.abs(z))) @ rows
    across = np.outer((big * slope(beta * z)) @ rows, in_beta)
    hessian = rows.T * bend(z) @ rows + scaled.T * (big * bend(beta * z)) @ scaled
    inverse = np.linalg.pinv(hessian + prior - across - across.T, rtol=1e-10)
    leverage = (bend(z) + big * beta**2 * bend(beta * z)) * ((rows @ inverse) * rows).sum(axis=1)
    scores /= np.maximum(1 - leverage, 0.25)[:, None]
    prior_scores = rows.T * (half_tie * (slope(z) ** 2 + slope(-z) ** 2)) @ rows
    covariance = inverse @ (scores.T @ scores + prior_scores) @ inverse
    shift = datum(table, len(at))
    assert_allclose(table["se"], np.sqrt(np.diag(shift @ covariance @ shift.T)), rtol=1e-7)
    assert_allclose(
        [summary["home_advantage_se"], summary["beta_se"]], np.diag(covariance)[-2:] ** 0.5
    )


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2, 7))
def test_no_general_optimiser_finds_a_better_dual_proportion(seed, kind, paper):
    random = np.random.default_rng(seed)
    home, away = shape(kind, random, 20)
    strength = random.normal(0, 10, 20)
    games = league(home, away, np.rint(random.normal(strength[home] - strength[away] + 3, 10)))
    fit = levelrank.rate(games, model="dual-proportion", paper=paper)
    estimate, evaluate = (
        fit.seasons[None].estimate,
        objective("dual-proportion", games, paper=paper),
    )
    group, size = estimate.league.group, estimate.league.size
    ours = estimate.parameters.copy()
    ours[:size] = estimate.predictor.network.centred(ours[:size], np.ones(size))
    reach = 6 if paper else 1e3
    assert np.abs(ours[:size]).max() <= reach + 1e-8
    sums = np.eye(group.max() + 1)[group].T @ np.eye(size, len(ours))
    rival = optimize.minimize(
        lambda at: (-evaluate(at).value, -evaluate(at).gradient),
        np.append(np.zeros(len(ours) - 1), 1),
        jac=True,
        method="SLSQP",
        bounds=[(-reach, reach)] * (len(ours) - 1) + [(0.1, 10)],
        constraints=optimize.LinearConstraint(sums, 0, 0),
        options={"maxiter": 1000, "ftol": 1e-12},
    )
    assert evaluate(ours).value == approx(-rival.fun, abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_one_sided_results_stay_finite(model, kind, solver):
    home, away = shape(kind, np.random.default_rng(5), 60)
    fit = levelrank.rate(league(home, away, away - home), model=model, solver=solver)
    assert fit.summary["fits"][0]["converged"]
    assert np.isfinite(fit.table.select("rating", "se").to_numpy()).all()
    assert fit.table["se"].min() > 0


@pytest.mark.parametrize("model", MODELS)
def test_unbeaten_kentucky_is_first_and_less_sure_than_the_median(data, model):
    table = levelrank.rate(data / MEN, model=model, season=2015).table
    assert table.select("team", "losses").row(0) == ("Kentucky", 0)
    assert table["se"][0] > table["se"].median()


def test_a_runaway_beta_stops_at_its_bound_and_says_so(data):
    fit = levelrank.rate(data / MEN, model="dual-proportion", season=2009, big_win=40)
    assert fit.summary["fits"][0]["beta"] == 10
    assert any("bound of 10" in note for note in fit.notes)


def test_beta_reaches_its_bound_when_only_a_huge_favourite_won_big():
    fit = levelrank.rate(levelrank.simulate(16, seed=3), model="dual-proportion", big_win=45)
    assert fit.summary["fits"][0]["beta"] == 10


@pytest.mark.parametrize("model", MODELS)
def test_no_prior_and_no_maximum_names_the_teams(stevens, model):
    with pytest.raises(levelrank.FitError, match=r"EDINA.*prior_ties=0.5"):
        levelrank.rate(stevens, model=model, prior_ties=0)


@pytest.mark.parametrize("model", MODELS)
def test_a_runaway_home_advantage_is_an_error(model):
    with pytest.raises(levelrank.FitError, match="did not converge"):
        levelrank.rate(league([0, 1] * 3, [1, 0] * 3, [1] * 6), model=model, prior_ties=0)


@pytest.mark.parametrize(("model", "edge"), [("bradley-terry", 3), ("dual-proportion", 2)])
def test_a_tie_is_half_a_win_each_way(model, edge):
    games = league([0, 0], [1, 1], [1, 0])
    row = levelrank.compare(games, ("T00000", "T00001"), model=model, paper=True, big_win=5)
    assert row.select("margin", "win_probability").row(0) == approx((np.log(edge), 0.75))


def test_without_scores_there_are_no_big_wins_and_no_margins():
    games = pl.DataFrame({"winner": list("aabbc"), "loser": list("bccaa")})
    fit = levelrank.rate(games, model="dual-proportion")
    assert "beta" not in fit.summary["fits"][0]
    assert fit.residuals()["margin"].null_count() == 5
    with pytest.raises(levelrank.InputError, match=r"bradley-terry.*dual-proportion"):
        levelrank.rate(games, model="offense-defense")


def test_outside_teams_can_be_pooled(stevens):
    members = ["EDINA", "EP", "MG", "MTK", "WYZ"]
    table = levelrank.rate(stevens, model="dual-proportion", pool_outside=members).table
    assert sorted(table["team"]) == sorted([*members, "Other"])
    assert table.filter(team="Other")["games"].item() == 10


@pytest.mark.parametrize("model", MODELS)
def test_idle_days_after_the_last_game_change_no_rating(model):
    games, options = levelrank.simulate(30, seed=6), {"model": model, "half_life": 30}
    now, later = (levelrank.rate(games, until=day, **options) for day in (None, "2025-12-01"))
    assert_allclose(*(fit.table.sort("team").select("rating", "se") for fit in (now, later)))


@pytest.mark.parametrize("model", MODELS)
def test_a_few_ties_are_no_exact_measurement(model):
    games = levelrank.simulate(20, seed=1)
    ties = games[:5].with_columns(home=pl.lit("New"), home_score="away_score")
    table = levelrank.rate(pl.concat([games, ties]), model=model).table
    assert table.filter(team="New")["se"].item() > table["se"].median()
