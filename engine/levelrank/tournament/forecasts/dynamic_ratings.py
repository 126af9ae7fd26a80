"""The dynamic model's ratings at the end of a regular season, for the default forecast."""

from collections.abc import Sequence

from levelrank.arrays import Floats
from levelrank.errors import FitError
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.models import fit_estimates
from levelrank.options import Options
from levelrank.runtime.parallel import parallel_map
from levelrank.tournament.kaggle.components import by_position
from levelrank.tournament.kaggle.folder import Folder

EARLIER_SEASONS = 4  # that a fit goes back; its variances, too, come from those alone
FIT_SECONDS = 0.7  # a rough guess, for sharing work among processes


def dynamic_ratings(folder: Folder, season: int) -> Floats:
    """A season's final ratings by position in `Games.teams`, fitted when first asked for."""
    if season not in folder.dynamic_ratings:
        folder.dynamic_ratings[season] = _fit(_games_up_to(folder, season))
    if isinstance(ratings := folder.dynamic_ratings[season], str):
        raise FitError(ratings)
    return ratings


def fit_dynamic_ratings(folder: Folder, seasons: Sequence[int], jobs: int | None) -> None:
    """Make the fits beforehand. A worker gets only its own seasons: the folder is slow to send."""
    seasons = [season for season in seasons if season in folder.seasons]
    tasks = [_games_up_to(folder, season) for season in seasons]
    fits = parallel_map(_fit, tasks, [FIT_SECONDS] * len(tasks), jobs, "Dynamic ratings")
    folder.dynamic_ratings.update(zip(seasons, fits, strict=True))


def _games_up_to(folder: Folder, season: int) -> dict[Season, Games]:
    earlier = [year for year in range(season - EARLIER_SEASONS, season) if year in folder.seasons]
    return {year: folder.regular(year).games for year in [*earlier, season]}


def _fit(seasons: dict[Season, Games]) -> Floats | str:
    """The last season's ratings, or why there are none."""
    try:
        *_, estimate = fit_estimates(seasons, Options(model="dynamic", no_se=True)).values()
    except FitError as error:
        return error.message
    return by_position(estimate.league, estimate.ratings)
