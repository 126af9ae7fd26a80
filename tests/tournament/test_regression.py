import numpy as np
import pytest
from scipy import optimize, special

from levelrank import FitError
from levelrank.options import Options
from levelrank.options.tournaments import ForecastOptions
from levelrank.tournament.forecasts.fold import Fold
from levelrank.tournament.forecasts.gupta import training_rows
from levelrank.tournament.forecasts.predictors import BUILT_IN, GUPTA_PREDICTORS
from levelrank.tournament.forecasts.regression import regress
from levelrank.tournament.forecasts.west import ordinal_logit
from levelrank.tournament.from_folder import open_folder


def log_likelihood(rows, coefficients):
    edges = coefficients @ rows.T
    return np.where(edges < 0, edges - np.log(2), np.log(1 - np.exp(-abs(edges)) / 2)).sum(axis=-1)


def papers_search(rows, extremes):
    """Appendix B: 100 cycles over a grid of 101 values, then 100 cycles of 10 bisections."""
    limits, best = 9 / extremes, np.zeros(len(extremes))

    def tried(index, values):
        trials = np.tile(best, (len(values), 1))
        trials[:, index] = values
        return log_likelihood(rows, trials)

    for _ in range(100):
        for index, limit in enumerate(limits):
            grid = np.linspace(-limit, limit, 101)
            best[index] = grid[tried(index, grid).argmax()]
    for _ in range(100):
        for index, limit in enumerate(limits):
            low, high = np.clip(best[index] + np.array([-limit, limit]) / 50, -limit, limit)
            for _ in range(10):
                lower, upper = tried(index, [(3 * low + high) / 4, (low + 3 * high) / 4])
                low, high = (low, (low + high) / 2) if lower > upper else ((low + high) / 2, high)
            best[index] = (low + high) / 2
    return best


def laplace_games(random, truth, count):
    rows = random.normal(size=(count, len(truth))) + random.normal(size=(count, 1))
    return rows * np.sign(rows @ truth + random.laplace(size=count))[:, None]


@pytest.mark.parametrize("extremes", [[4, 4, 4], [40, 4, 4], [40, 100, 4]])
def test_the_papers_search_finds_nothing_better(extremes):
    rows, extremes = (
        laplace_games(np.random.default_rng(1), [0.6, -0.3, 0], 150),
        np.array(extremes),
    )
    fit = regress("abc", rows, extremes)
    assert fit.log_likelihood == pytest.approx(log_likelihood(rows, fit.coefficients))
    assert 0 <= fit.log_likelihood - log_likelihood(rows, papers_search(rows, extremes)) < 0.01
    terms = abs(fit.coefficients) * extremes
    assert terms.max() <= 9 + 1e-12
    assert np.isnan(fit.se).tolist() == (terms > 9 - 1e-9).tolist()
    assert np.isnan(fit.se[0]) == (extremes[0] == 40)


def test_the_papers_six_seasons(data):
    folder, _ = open_folder(data / "ncaa-men", ForecastOptions(), Options())
    event = folder.event(2014)
    fold = Fold(folder, event, event.bracket.undecided, range(2009, 2015))
    _, rows, extremes = training_rows(fold, [BUILT_IN[name] for name in GUPTA_PREDICTORS])
    fit = regress(GUPTA_PREDICTORS, rows, extremes)
    assert fit.games == 378
    assert -212.896 < fit.log_likelihood < -212.5
    assert fit.log_likelihood >= log_likelihood(rows, papers_search(rows, extremes))


def test_standard_errors_cover_the_truth():
    random, truth = np.random.default_rng(2), np.array([0.5, -0.2])
    fits = [regress("ab", laplace_games(random, truth, 400), np.full(2, 5)) for _ in range(300)]
    covered = np.mean([abs(fit.coefficients - truth) < 1.96 * fit.se for fit in fits])
    assert covered == pytest.approx(0.95, abs=0.025)


def test_a_perfect_predictor_stops_at_the_bound():
    fit = regress("a", np.array([[1.0], [2.0], [0.5]]), np.array([2.0]))
    assert fit.summary()["coefficients"] == [{"predictor": "a", "coefficient": 4.5, "se": None}]


def test_predictors_that_repeat_each_other_are_named():
    rows = np.random.default_rng(3).normal(size=(50, 3))
    rows[:, 2] = -2 * rows[:, 0]
    with pytest.raises(FitError, match="coefficient of a, c:"):
        regress("abc", rows, np.ones(3))


def test_ordinal_regression_agrees_with_a_general_optimiser():
    random = np.random.default_rng(4)
    rows = random.normal(size=(400, 2))
    wins = np.digitize(rows @ [1, -0.5] + random.logistic(size=400), [0, 1, 2.5])

    def loss(parameters):
        cuts = np.r_[-np.inf, parameters[2:], np.inf]
        at_most = special.expit(cuts - (rows @ parameters[:2])[:, None])
        return -np.log(np.diff(at_most)[np.arange(400), wins].clip(1e-99)).sum()

    best = optimize.minimize(loss, [0, 0, 0, 1, 2])
    slopes, cuts, se, value = ordinal_logit(rows, wins, 3)
    assert [*slopes, *cuts, value] == pytest.approx([*best.x, -best.fun], abs=1e-4)
    assert se == pytest.approx(np.sqrt(best.hess_inv.diagonal()[:2]), rel=0.15)
