"""levelrank's entries; see worker.py. Imports are local so that `command` stays a small process."""

import subprocess
import sys
from functools import partial


def rate(games, sized=False, **options):
    """With `sized`, the answer also has the number of entries in the factor."""
    import polars as pl

    import levelrank

    frame = pl.read_parquet(games)
    levelrank.rate(levelrank.simulate(600))  # so that a single run times no imports

    def answer(fit):
        table, summary = fit.table.sort("season", "team"), fit.summary["fits"][-1]
        found = {
            "ratings": table["rating"].to_numpy(),
            "se": table["se"].to_numpy(),
            "source": levelrank.__file__,
            **{name: summary[name] for name in ("sigma0", "log_likelihood") if summary.get(name)},
        }
        if sized:
            [season] = fit.seasons.values()
            found["entries"] = season.estimate.predictor.network.analysis.entries
        return found

    return lambda: partial(answer, levelrank.rate(frame, **options))


def command(arguments, status=0):
    def run():
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return {"said": done.stderr}

    return run


def _normal_matrix(games):
    import polars as pl

    from levelrank.games.read import read_games
    from levelrank.linalg.system import System
    from levelrank.models.league import League
    from levelrank.models.predictor import Predictor
    from levelrank.models.terms.base import Terms
    from levelrank.models.terms.teams import Teams
    from levelrank.options import Options

    league = League.of(read_games(pl.read_parquet(games), Options()), Options())
    predictor = Predictor(league, Terms(Teams(league)), "auto")
    system = System(predictor.network, predictor.normal(league.weight))
    return predictor.network.pattern, system._ground(system.normal.core, 1.0)


def order_factor_invert(games):
    from levelrank.linalg.cholmod import SparseAnalysis
    from levelrank.runtime.memory import fits

    pattern, matrix = _normal_matrix(games)
    return lambda: {"diagonal": SparseAnalysis(pattern, fits).factor(matrix).inverse().diagonal}


def cholmod_order_factor(games):
    """CHOLMOD alone, with the best of its orders for this network and no competing threads."""
    from scipy import sparse
    from sksparse.cholmod import cho_factor
    from threadpoolctl import threadpool_limits

    pattern, matrix = _normal_matrix(games)
    lower = sparse.csc_array(pattern.upper(matrix.off).T + sparse.diags_array(matrix.diagonal))
    threadpool_limits(1, "openmp")
    return lambda: {"size": cho_factor(lower, lower=True, order="metis").N}
