"""What a tournament regression can be told about a team: built in, or from a user's table."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import InputError, examples, suggestion
from levelrank.games.cleaning.names import UNKNOWN
from levelrank.tournament.forecasts.blend import blended_ratings
from levelrank.tournament.forecasts.dynamic_ratings import dynamic_ratings
from levelrank.tournament.kaggle.components import with_newcomers
from levelrank.tournament.kaggle.folder import Event, Folder
from levelrank.tournament.kaggle.rating_tables import locate_table, read_team_values
from levelrank.tournament.kaggle.season import COMPONENTS, MissingDataError

GUPTA_PREDICTORS = ("dual-proportion", "seed", "last-season", "least-squares")


@dataclass(frozen=True)
class Predictor:
    """`compute` gives each team of a bracket a value or NaN, from the regular seasons' `fits`."""

    name: str
    compute: Callable[[Folder, Event], Floats]
    fits: tuple[str, ...] = ()

    def values(self, folder: Folder, event: Event) -> Floats:
        if self not in event.values:
            event.values[self] = self.compute(folder, event)
        return event.values[self]


def of_field(event: Event, by_position: Floats) -> Floats:
    """The values of a bracket's teams."""
    positions = event.bracket.positions
    return np.where(positions == UNKNOWN, np.nan, by_position[positions])


def _comparable(event: Event, ratings: Floats, group: Floats) -> Floats:
    """The field's ratings, provided that games link all its teams."""
    groups = of_field(event, group)
    if (apart := groups > np.fmin.reduce(groups)).any():
        raise MissingDataError(
            f"no chain of games links {examples(event.bracket.names.filter(apart))} to the rest "
            "of the field."
        )
    return of_field(event, ratings)


def _rating(model: str, folder: Folder, event: Event) -> Floats:
    ratings = folder.regular(event.season).ratings(model)
    return _comparable(event, ratings.values, ratings.group)


def _blend(folder: Folder, event: Event) -> Floats:
    group = folder.regular(event.season).components.group
    return _comparable(event, blended_ratings(folder, event.season), group)


def _dynamic(folder: Folder, event: Event) -> Floats:
    return of_field(event, dynamic_ratings(folder, event.season))


def _last_season(folder: Folder, event: Event) -> Floats:
    ratings = folder.regular(event.season - 1).ratings("least-squares").values
    return of_field(event, with_newcomers(ratings))


def _win_share(folder: Folder, event: Event) -> Floats:
    season = folder.regular(event.season)
    return of_field(event, season.team_means(season.column("result"), 1 - season.column("result")))


def _point_differential(folder: Folder, event: Event) -> Floats:
    season = folder.regular(event.season)
    margin = season.column("home_score") - season.column("away_score")
    return of_field(event, season.team_sums(margin, -margin))


def _per_game(count: str, folder: Folder, event: Event) -> Floats:
    season = folder.regular(event.season)
    return of_field(
        event, season.team_means(*(season.column(f"{s}_{count}") for s in ("home", "away")))
    )


def _assist_ratio(folder: Folder, event: Event) -> Floats:
    return _per_game("Ast", folder, event) / np.maximum(_per_game("TO", folder, event), 1e-3)


def _schedule_strength(folder: Folder, event: Event) -> Floats:
    """The mean rating of a team's opponents."""
    season, ratings = folder.regular(event.season), _sagarin_or_ours(folder, event.season)
    opponents = ratings[season.column("away")], ratings[season.column("home")]
    return of_field(event, season.team_means(*opponents))


def _top_30_wins(folder: Folder, event: Event) -> Floats:
    season, ratings = folder.regular(event.season), _sagarin_or_ours(folder, event.season)
    top = np.isin(np.arange(len(ratings)), np.argsort(-ratings, kind="stable")[:30])
    won = season.column("result")
    wins = won * top[season.column("away")], (1 - won) * top[season.column("home")]
    return of_field(event, season.team_sums(*wins))


def _sagarin_or_ours(folder: Folder, season: int) -> Floats:
    """Sagarin's ratings, or else least squares. Both are in points, and so alike once centred."""
    ratings = folder.sagarin.get(season)
    if ratings is None:
        ratings = folder.regular(season).ratings("least-squares").values
    return np.asarray(ratings - np.nanmean(ratings))


def _from_table(name: str, seasons: dict[int, Floats], _: Folder, event: Event) -> Floats:
    if event.season not in seasons:
        raise MissingDataError(f"{name} has no ratings for that season.")
    return of_field(event, seasons[event.season])


def _sagarin(folder: Folder, event: Event) -> Floats:
    return _from_table("sagarin.csv", folder.sagarin, folder, event)


BUILT_IN = {
    predictor.name: predictor
    for predictor in [
        *(
            Predictor(model, partial(_rating, model), (model,))
            for model in ("dual-proportion", "least-squares", "bradley-terry")
        ),
        Predictor("last-season", _last_season, ("least-squares",)),
        Predictor("blend", _blend, (COMPONENTS,)),
        Predictor("seed", lambda _, event: event.bracket.seeds),
        Predictor("log-seed", lambda _, event: np.log(event.bracket.seeds)),
        Predictor("win-share", _win_share),
        Predictor("point-differential", _point_differential),
        Predictor("schedule-strength", _schedule_strength, ("least-squares",)),
        Predictor("top-30-wins", _top_30_wins, ("least-squares",)),
        Predictor("assists", partial(_per_game, "Ast")),
        Predictor("assist-turnover-ratio", _assist_ratio),
        Predictor("sagarin", _sagarin),
    ]
}
# Not offered to --predictors, which would fit it anew for every past tournament.
DYNAMIC = Predictor("dynamic", _dynamic)


def find_predictor(source: Any, folder: Folder) -> Predictor:
    if isinstance(source, str) and source in BUILT_IN:
        return BUILT_IN[source]
    return table_predictor(source, folder, "--predictors", BUILT_IN)


def table_predictor(source: Any, folder: Folder, flag: str, names: Collection[str]) -> Predictor:
    """From a frame or FILE[:COLUMN]. `names` are what else the option would have taken."""
    column, name = None, "table"
    if isinstance(source, str):
        located = locate_table(source, folder.path)
        if located is None:
            raise InputError(
                f'{flag} "{source}" is no file, here or in {folder.path}, and is not one of '
                f"{', '.join(names)}.{suggestion(source, names)}"
            )
        source, column = located
        name = source.name + (f":{column}" if column else "")
    seasons, notes = read_team_values(source, column, folder.games)
    folder.notes += notes
    return Predictor(name, partial(_from_table, name, seasons))
