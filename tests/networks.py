"""Generated leagues, and naive dense answers to hold the engine against."""

from datetime import date, timedelta

import numpy as np
import polars as pl


def names(numbers):
    return [f"T{number:05d}" for number in numbers]


def league(home, away, margin, **columns):
    margin = np.asarray(margin, dtype=float)
    return pl.DataFrame(
        {
            "home": names(home),
            "away": names(away),
            "home_score": 100 + np.maximum(margin, 0),
            "away_score": 100 + np.maximum(-margin, 0),
            **columns,
        }
    )


def dates(days):
    return [date(2020, 1, 1) + timedelta(days=int(day)) for day in days]


def random_pairs(random, teams, games):
    home = random.integers(teams, size=games)
    return home, (home + random.integers(1, teams, size=games)) % teams


def shape(kind, random, size):
    """The home and away teams of a kind of network."""
    later = np.arange(1, size)
    if kind == "tree":
        return later, random.integers(later)
    if kind == "star":
        return np.tile(later, 2), np.zeros(2 * len(later), dtype=int)
    if kind == "groups":
        home, away = random_pairs(random, 5, 3 * size)
        offset = 5 * random.integers(size // 5, size=3 * size)
        return home + offset, away + offset
    if kind == "repeats":
        home, away = random_pairs(random, size, 2 * size)
        return np.r_[home, away, home], np.r_[away, home, away]
    if kind == "layers":  # hosts always come from the layer above, so home is not determined
        home = random.integers(8, size, size=6 * size)
        return home, (home // 8 - 1) * 8 + random.integers(8, size=6 * size)
    if kind == "ring":
        home = random.integers(size, size=8 * size)
        return home, (home + random.choice([-3, -2, -1, 1, 2, 3], size=8 * size)) % size
    assert kind == "mixed"
    return random_pairs(random, size, 4 * size)


KINDS = ["tree", "star", "groups", "repeats", "layers", "ring", "mixed"]


def dense_design(games):
    """The teams, and A with a last column for home advantage."""
    teams = sorted({*games["home"], *games["away"]})
    number = {team: index for index, team in enumerate(teams)}
    design = np.zeros((len(games), len(teams) + 1))
    for row, game in enumerate(games.iter_rows(named=True)):
        design[row, [number[game["home"]], number[game["away"]]]] = 1, -1
        design[row, -1] = not game.get("neutral")
    return teams, design


def datum(table, parameters):
    """The matrix that centres each group of a table, sorted by team, on its ranked teams."""
    group, ranked = table["group"].to_numpy(), table["rank"].is_not_null().to_numpy()
    means = (group[:, None] == group) & ranked
    shift = np.eye(len(table), parameters)
    shift[:, : len(table)] -= means / means.sum(axis=1, keepdims=True)
    return shift


class DenseTwin:
    """Weighted least squares by pseudo-inverse."""

    def __init__(self, games, decay=1.0):
        self.teams, design = dense_design(games)
        rank = np.linalg.matrix_rank(design)
        self.has_home = rank > np.linalg.matrix_rank(design[:, :-1])
        self.design = design = design if self.has_home else design[:, :-1]
        precision = games["weight"].to_numpy() if "weight" in games else np.ones(len(games))
        weight = precision * decay
        margin = (games["home_score"] - games["away_score"]).to_numpy()
        root = np.sqrt(weight)
        estimator = np.linalg.pinv(design * root[:, None], rtol=1e-10) * root
        self.parameters = estimator @ margin
        self.residuals = margin - design @ self.parameters
        self.cofactors = estimator / precision @ estimator.T
        annihilator = np.eye(len(games)) - design @ estimator
        self.redundancy = annihilator.diagonal()
        self.residual_cofactors = annihilator**2 @ (1 / precision)
        self.dof = len(games) - rank
        expected = weight @ self.residual_cofactors
        self.sigma0 = np.sqrt(weight @ self.residuals**2 / expected) if self.dof else np.nan

    def se(self, rows):
        return self.sigma0 * np.sqrt(np.einsum("ij,ij->i", rows @ self.cofactors, rows).clip(0))
