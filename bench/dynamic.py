"""Ratings through time: levelrank's entry and its peers'; see worker.py.

Each fits the `games`, and then, untimed, gives each winner's chance in the `later` ones. The peers
have the settings that their authors or users give for tennis, and are spared estimating them.
"""

from functools import partial

import numpy as np

DAYS_A_YEAR = 365.25


def ours(games, later=None, **options):
    import polars as pl

    import levelrank

    frame = pl.read_parquet(games)
    levelrank.rate(levelrank.simulate(600), model="dynamic")  # so that a run times no imports

    def answer(fit):
        table = fit.table.sort("season", "team")
        found = {"ratings": table["rating"].to_numpy(), "se": table["se"].to_numpy()}
        if later:
            rating = dict(table.select("team", "rating").iter_rows())
            pairs = pl.read_parquet(later).select("winner", "loser").rows()
            if options.get("no_se"):
                return found | {"chances": _logistic([rating[a] - rating[b] for a, b in pairs])}
            found["chances"] = fit.predict(pl.read_parquet(later))["win_probability"].to_numpy()
        return found

    return lambda: partial(answer, levelrank.rate(frame, model="dynamic", **options))


def whr(games, later, iterations):
    import whr

    played, coming = _matches(games), _matches(later)

    def answer(base):
        elo = {name: days[-1][1] for name, days in base.get_ordered_ratings()}
        return {"chances": _logistic([(elo[a] - elo[b]) * np.log(10) / 400 for a, b, _ in coming])}

    def run():
        base = whr.Base(w2=14)
        base.create_games([[winner, loser, "B", day] for winner, loser, day in played])
        base.iterate(iterations)
        return partial(answer, base)

    return run


def kickscore(games, later, iterations):
    import kickscore

    played, coming = _matches(games), _matches(later)
    kernel = kickscore.kernel.Constant(0.5) + kickscore.kernel.Wiener(0.14, t0=0)

    def fitted(matches):
        model = kickscore.BinaryModel()
        for name in {name for match in matches for name in match[:2]}:
            model.add_item(name, kernel=kernel)
        for winner, loser, day in matches:
            model.observe([winner], [loser], t=(day - played[0][2] + 1) / DAYS_A_YEAR)
        return model, model.fit(max_iter=iterations)

    def answer(model, converged):
        times = [(day - played[0][2] + 1) / DAYS_A_YEAR for *_, day in coming]
        chances = [
            model.probabilities([a], [b], t)[0] for (a, b, _), t in zip(coming, times, strict=True)
        ]
        return {"chances": chances, "converged": converged}

    fitted(played[:50])  # so that a run times no compiling
    return lambda: partial(answer, *fitted(played))


def _matches(path):
    import pandas as pd

    frame = pd.read_parquet(path)
    days = pd.to_datetime(frame["date"]).to_numpy("datetime64[D]").astype(int).tolist()
    return list(zip(frame["winner"], frame["loser"], days, strict=True))


def _logistic(edges):
    return 1 / (1 + np.exp(-np.array(edges)))
