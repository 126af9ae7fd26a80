"""Least squares as the league grows, and against the released version in the same run."""

import numpy as np
import pytest

from bench.inputs import simulated

MILLION = simulated(1_000_000, 0)
ANSWERS = {}  # ours, by league


def record_size(benchmark, answer):
    assert np.isfinite(answer["se"]).all()
    benchmark.extra_info |= {"teams": len(answer["se"]), "entries": float(answer["entries"])}


@pytest.mark.parametrize("teams", [1000, 10_000, 100_000])
def test_growth(race, benchmark, inputs, teams):
    games = inputs.path(simulated(teams, 0))
    record_size(benchmark, race("Growth", f"{teams:,}", "ours.rate", games=games, sized=True))


@pytest.mark.parametrize("version", ["levelrank", "version 0.1.0"])
@pytest.mark.parametrize("league", ["500 small seasons", MILLION])
def test_against_released(race, benchmark, inputs, released, league, version):
    work, games = f"Least squares, {league}", inputs.path(league)
    if version == "levelrank":
        ANSWERS[league] = race(work, version, "ours.rate", games=games, sized=league == MILLION)
        if league == MILLION:
            record_size(benchmark, ANSWERS[league])
        return
    answer = race(work, version, "ours.rate", engine=released, games=games)
    assert str(answer["source"]).startswith(str(released))
    if ours := ANSWERS.get(league):
        off = max(np.abs(answer[name] - ours[name]).max() for name in ("ratings", "se"))
        benchmark.extra_info["answer"] = "same" if off < 1e-9 else f"off by {off:.0e}"
        assert off < 1e-6
