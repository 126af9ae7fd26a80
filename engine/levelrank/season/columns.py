"""The columns of the standings and of a projection, in the order of the season's teams."""

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import TooLargeError
from levelrank.options.season import ProjectOptions
from levelrank.season import measures
from levelrank.season.bounds import chance, reach
from levelrank.season.competition import Competition
from levelrank.season.ordering import STILL_LEVEL
from levelrank.season.rpi import rpi
from levelrank.season.simulation import Simulation
from levelrank.season.tallies import MOST_BINS, Tallies

Columns = dict[str, pl.Series | Floats | Ints]
USUAL_PLACES = 40
MOST_PLACES = MOST_BINS - 1


def standings_columns(competition: Competition) -> Columns:
    today = competition.today
    games = today.games()[:, 0]
    columns = _heading(competition) | {"games": _whole(games)} | _record(competition, "overall")
    if competition.points.heeds_overtime:
        columns["overtime_wins"] = _whole(today.total(measures.overtime_wins))
    columns |= _points(competition)
    columns["win_percentage"] = np.where(games > 0, measures.win_percentage(today)[:, 0], np.nan)
    scored, difference = (today.total(each) for each in (measures.scored, measures.difference))
    scores = {"scored": scored, "allowed": scored - difference, "difference": difference}
    columns |= {
        name: _whole(np.where(competition.has_scores, scores[name], np.nan)) for name in scores
    }
    columns["decided_by"] = _decided_by(competition)
    scopes = ["home", "away", "conference"] if competition.tables.are_named else ["home", "away"]
    for scope in scopes:
        columns |= {f"{scope}_{name}": each for name, each in _record(competition, scope).items()}
    return columns | {"rpi": np.where(games > 0, rpi(today, competition.rpi_rule)[:, 0], np.nan)}


def projection_columns(
    simulation: Simulation, options: ProjectOptions, jobs: int | None
) -> tuple[Columns, Columns]:
    """Run the simulation, and give the columns of figures and the columns of chances."""
    competition = simulation.competition
    tables = competition.tables
    places = min(
        USUAL_PLACES if options.places is None else options.places, int(tables.sizes.max())
    )
    if places > MOST_PLACES:
        raise TooLargeError(f"--places can be at most {MOST_PLACES:,}.")
    spans = _spans(tables.size_by_team, options)
    tallies = Tallies(competition, spans, places)
    simulation.run(tallies, options, jobs)

    figures = _heading(competition) | _record(competition, "overall") | _points(competition)
    figures["games_left"] = competition.games_left
    histograms = {"wins": tallies.wins, "points": tallies.points}
    for name in [name for name in histograms if name in figures]:
        low, high = histograms[name].narrowest_range(options.confidence)
        figures[f"expected_{name}"] = histograms[name].mean()
        figures |= {f"{name}_low": _whole(low), f"{name}_high": _whole(high)}

    count, open_places = options.simulations, reach(competition, tables.number)
    best, worst = open_places
    figures["expected_place"] = np.where(tables.members, tallies.place_sums / count, np.nan)
    figures["best_place"] = _whole(np.where(tables.members, best, np.nan))
    figures["worst_place"] = _whole(np.where(tables.members, worst, np.nan))

    def between(first: Ints | int, last: Ints | int, hits: Floats | Ints) -> Floats:
        possible, certain = (best <= last) & (first <= worst), (first <= best) & (worst <= last)
        return np.where(tables.members, chance(hits / count, possible, certain), np.nan)

    chances: Columns = {name: between(*spans[name], tallies.in_span[name]) for name in spans}
    if simulation.playoffs:
        overall = reach(competition, tables.as_one)
        chances |= simulation.playoffs.columns(tallies.stages / count, open_places, overall)
    for place in range(1, places + 1):
        chances[f"place_{place}"] = between(place, place, tallies.places.counts[:, place])
    return figures, chances


def _spans(size: Ints, options: ProjectOptions) -> dict[str, tuple[Ints, Ints]]:
    """The first and last place, by team, of each outcome that is asked about."""
    top = np.ones_like(size)
    return {
        "first": (top, top),
        **{f"top_{n}": (top, top * min(n, len(size))) for n in options.top},
        **{f"bottom_{n}": (size - min(n, len(size)) + 1, size) for n in options.bottom},
    }


def _heading(competition: Competition) -> Columns:
    tables = competition.tables
    rank = np.where(tables.members, competition.order_today.place[:, 0], np.nan)
    return {"table": tables.name_by_team, "rank": _whole(rank), "team": competition.so_far.teams}


def _record(competition: Competition, scope: str) -> Columns:
    """Wins, losses and ties. Where the rules heed overtime, its losses stand apart: 55-23-4."""
    counted = {"wins": measures.wins, "losses": measures.losses, "ties": measures.ties}
    record = {name: competition.today.total(measure, scope) for name, measure in counted.items()}
    if competition.points.heeds_overtime:
        record["overtime_losses"] = competition.today.total(measures.overtime_losses, scope)
        record["losses"] = record["losses"] - record["overtime_losses"]
    return {name: _whole(counts) for name, counts in record.items()}


def _points(competition: Competition) -> Columns:
    rule = competition.points
    return {} if rule.is_percentage else {"points": _whole(rule.total(competition.today))}


def _decided_by(competition: Competition) -> pl.Series:
    names = {at: rule.name for at, rule in enumerate(competition.rules) if at > 0}
    rule = pl.Series(competition.order_today.decided_by[:, 0])
    return rule.replace_strict(names | {STILL_LEVEL: "level"}, default=None, return_dtype=pl.String)


def _whole(values: Floats) -> pl.Series:
    """As integers, if all are whole."""
    column = pl.Series(values.ravel().round(9), nan_to_null=True)
    return column.cast(pl.Int64) if (column == column.round()).all() else column
