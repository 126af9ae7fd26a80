"""The peers' entries; see worker.py. They run in an environment of their own.

Least-squares peers give ratings or the diagonal of Q, by team name, with the first team at zero.
They are spared the home advantage, the datum, the table and the search for blunders.
"""

from bisect import bisect_left

import numpy as np
import pandas as pd
from scipy import sparse

CLOSE_ENOUGH = 0.01  # in log-likelihood


def _numbered(frame):
    codes, teams = pd.factorize(pd.concat([frame["home"], frame["away"]]), sort=True)
    return len(teams), *np.split(codes, 2)


def _design(frame, first=1):
    """A from the column `first` on, and the margins."""
    size, home, away = _numbered(frame)
    rows = np.arange(len(frame))
    entries = np.repeat([1.0, -1.0], len(frame)), (np.r_[rows, rows], np.r_[home, away])
    design = sparse.csr_array(entries, shape=(len(frame), size))[:, first:]
    return design, (frame["home_score"] - frame["away_score"]).to_numpy(float)


def selinv(games):
    from selinv import selinv

    design, _ = _design(pd.read_parquet(games))
    lower = sparse.tril(design.T @ design, format="csc")
    return lambda: {"cofactors": np.r_[0, selinv(lower)]}


def dense_inverse(games):
    frame = pd.read_parquet(games)

    def run():
        design, margin = _design(frame)
        inverse = np.linalg.inv((design.T @ design).toarray())
        ratings = inverse @ (design.T @ margin)
        return {"ratings": np.r_[0, ratings], "cofactors": np.r_[0, inverse.diagonal()]}

    return run


def cholmod_solves(games):
    from sksparse.cholmod import cho_factor

    design, _ = _design(pd.read_parquet(games))
    normal = sparse.csc_matrix(design.T @ design)
    size = normal.shape[0]

    def run():
        factor = cho_factor(normal)
        blocks = [
            factor.solve(np.eye(size, min(256, size - start), -start)).diagonal(-start).copy()
            for start in range(0, size, 256)
        ]
        return {"cofactors": np.concatenate([[0], *blocks])}

    return run


def statsmodels(games):
    from statsmodels.api import OLS

    frame = pd.read_parquet(games)

    def run():
        design, margin = _design(frame)
        fit = OLS(margin, design.toarray(), hasconst=False).fit(method="qr")
        return {"ratings": np.r_[0, fit.params], "cofactors": np.r_[0, fit.bse**2 / fit.scale]}

    return run


def lsqr(games, ratings, within):
    """At the loosest tolerance that gives the ratings. It is quickest with no team fixed."""
    from scipy.sparse.linalg import lsqr

    frame, expected = pd.read_parquet(games), np.load(ratings)

    def run():
        found = lsqr(*_design(frame, first=0), atol=tolerance, btol=tolerance)[0]
        return {"ratings": found - found[0]}

    for tolerance in 10.0 ** -np.arange(4, 16, 0.25):  # noqa: B007
        if np.abs(run()["ratings"] - expected).max() < within * np.abs(expected).max():
            return run
    raise ValueError("no tolerance brings it so close")


def rankit(games):
    from rankit.Ranker import MasseyRanker
    from rankit.Table import Table

    frame = pd.read_parquet(games)

    def run():
        table = MasseyRanker().rank(Table(frame, ["home", "away", "home_score", "away_score"]))
        ratings = table.sort_values("name")["rating"].to_numpy()
        return {"ratings": ratings - ratings[0]}

    return run


def _at_equal_likelihood(games, best, fit):
    """Time `fit(winners, losers, size, tolerance)` at the loosest tolerance that gets there."""
    frame = pd.read_parquet(games)
    size, home, away = _numbered(frame)
    won = (frame["home_score"] > frame["away_score"]).to_numpy()
    winners, losers = np.where(won, home, away), np.where(won, away, home)

    def run():
        ratings = np.asarray(fit(winners, losers, size, tolerance))
        return {"log_likelihood": -np.logaddexp(0, ratings[losers] - ratings[winners]).sum()}

    for tolerance in 10.0 ** -np.arange(-1, 13):  # noqa: B007
        if run()["log_likelihood"] > best - CLOSE_ENOUGH:
            break
    return run


def choix(games, best):
    import choix

    def fit(winners, losers, size, tolerance):
        pairs = list(zip(winners.tolist(), losers.tolist(), strict=True))
        return choix.ilsr_pairwise(size, pairs, tol=tolerance, max_iter=100_000)

    return _at_equal_likelihood(games, best, fit)


def evalica(games, best):
    import evalica

    def fit(winners, losers, size, tolerance):
        results = [evalica.Winner.X] * len(winners)
        found = evalica.bradley_terry(
            winners.tolist(), losers.tolist(), results, tolerance=tolerance, limit=100_000
        )
        return np.log(found.scores.sort_index())

    return _at_equal_likelihood(games, best, fit)


def arena_rank(games, best):
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    def fit(winners, losers, size, tolerance):
        battles = pd.DataFrame({"model_a": winners, "model_b": losers, "winner": "model_a"})
        dataset = PairDataset.from_pandas(battles)
        model = BradleyTerry(size, ftol=tolerance, gtol=tolerance, max_iter=100_000)
        found = model.compute_ratings_and_cis(dataset)
        np.asarray(found["rating_upper"])  # JAX computes only when asked
        return np.asarray(model.params["ratings"])[np.argsort(dataset.competitors)]

    return _at_equal_likelihood(games, best, fit)


def gupta(games, big_win, best=None):
    """For the paper's 500 cycles, or for the fewest that come close enough to `best`."""
    from bench.gupta import CYCLES, coordinate_ascent

    seasons = []
    for path in games:
        frame = pd.read_parquet(path)
        margin = (frame["home_score"] - frame["away_score"]).to_numpy(float)
        seasons.append((*_numbered(frame), 1.0 - frame["neutral"].to_numpy(float), margin))

    def run(cycles):
        found = [coordinate_ascent(*each, big_win, cycles) for each in seasons]
        return {"log_likelihood": found, "cycles": cycles}

    def is_close(cycles):
        return sum(run(cycles)["log_likelihood"]) > best - CLOSE_ENOUGH

    run(1)  # compiles
    cycles = CYCLES if best is None else bisect_left(range(CYCLES), True, key=is_close)
    return lambda: run(cycles)
