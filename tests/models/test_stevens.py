"""The figures printed in Stevens (2017), and those that follow once his slips are mended."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import levelrank
from levelrank.inference.comparisons import t_test

FIVE = ["EDINA", "EP", "MG", "MTK", "WYZ"]


def cofactors(fit):
    sigma0 = fit.summary["fits"][0]["sigma0"]
    return dict(fit.table.select("team", (pl.col("se") / sigma0) ** 2).rows())


@pytest.mark.parametrize(
    ("convention", "dof", "sigma0", "diagonal", "game_6_se", "reach"),
    [
        ("paper", 4, 1.06458, [1, 22 / 15, 22 / 15, 7 / 5, 7 / 5], 0.6733, 2.4134),
        ("no_home", 5, 0.95219, [0, 7 / 15, 7 / 15, 2 / 5, 2 / 5], 0.6022, 1.9985),
    ],
)
def test_table_1(stevens, solver, convention, dof, sigma0, diagonal, game_6_se, reach):
    fit = levelrank.rate(stevens[:9], anchor="EDINA=1000", solver=solver, **{convention: True})
    summary, residuals = fit.summary["fits"][0], fit.residuals()
    ratings = fit.table.sort("team")["rating"].to_list()
    assert ratings == approx([1000, 998.133, 999.467, 997.2, 993.2], abs=5e-4)
    assert (residuals["residual"] ** 2).sum() == approx(4.5333, abs=5e-5)
    assert (summary["dof"], summary["solver"], summary["home_advantage"]) == (dof, solver, None)
    assert summary["sigma0"] == approx(sigma0, abs=5e-6)
    assert cofactors(fit) == approx(dict(zip(FIVE, diagonal, strict=True)))
    # He takes away minus home, and adjusted minus observed: the two changes of sign cancel.
    printed = [1.067, 0.133, -0.467, -0.733, 0.933, -0.2, -0.267, -1, 0.8]
    assert residuals["residual"].to_list() == approx(printed, abs=5e-4)
    assert residuals.select("adjusted", "se").row(5) == approx((-2.8, game_6_se), abs=5e-5)
    never_met = fit.compare("MG", "EP").row(0, named=True)
    assert never_met["margin"] == approx(1.3333, abs=5e-5)
    assert never_met["high"] - never_met["margin"] == approx(reach, abs=5e-5)


def test_table_1_with_no_anchor(stevens):
    expected = dict(zip(FIVE, [0.16, 0.22667, 0.22667, 0.16, 0.16], strict=True))
    assert cofactors(levelrank.rate(stevens[:9], no_home=True)) == approx(expected, abs=5e-6)


def test_table_4(stevens):
    fit = levelrank.rate(stevens, paper=True, anchor={"EDINA": 1000})
    printed = {"EDINA": 1, "EP": 1.3018, "MG": 1.3018, "MTK": 1.2724, "WYZ": 1.3031}
    printed |= {"HOP": 1.3031, "BLAINE": 1.3018, "HILL": 1.3465}
    assert cofactors(fit) == approx(printed, abs=5e-5)
    assert fit.summary["fits"][0]["dof"] == 13


@pytest.mark.parametrize(("confidence", "t"), [(0.9, 2.132), (0.95, 2.776), (0.99, 4.604)])
def test_table_5(stevens, confidence, t):
    row = levelrank.compare(stevens[:9], ("MG", "EP"), paper=True, confidence=confidence)
    assert ((row["high"] - row["margin"]) / row["se"]).item() == approx(t, abs=5e-4)


def test_edina_against_blake(stevens):
    se = 2.421 * np.sqrt(np.array([0.061650892 + 0.067469169 - 2 * 0.031110952]))
    t, p_value = t_test(np.array([1001.7913 - 1000.4260]), se, 3000)
    assert (t[0], p_value[0]) == (approx(2.180, abs=5e-4), approx(0.0293, abs=5e-5))
    estimate = levelrank.rate(stevens).seasons[None].estimate
    estimate.dof = 3000
    assert estimate.critical_t(0.95) * se[0] == approx(1.228, abs=5e-4)


def test_one_game_varies_more_than_its_expectation(stevens):
    from scipy import stats

    fit = levelrank.rate(stevens[:9], paper=True)
    spread = 0.95219 * np.sqrt(5 / 4) * np.sqrt(1 + 2 / 3)
    assert fit.compare("MG", "EP")["win_probability"].item() == approx(
        stats.t.cdf(4 / 3 / spread, 4), abs=1e-5
    )
    game = fit.predict([("MG", "EP")]).row(0, named=True)
    assert game["prediction_high"] == approx(4 / 3 + stats.t.ppf(0.975, 4) * spread, abs=1e-4)
