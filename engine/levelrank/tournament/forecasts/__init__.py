"""The forecasts for a DATA folder. Each is a function from a Fold to a Forecast."""

from typing import Any

from levelrank.errors import InputError
from levelrank.options.tournaments import ForecastOptions
from levelrank.tournament.forecasts import gupta, kaplan_garstka, margins, west
from levelrank.tournament.forecasts.dynamic_ratings import fit_dynamic_ratings
from levelrank.tournament.forecasts.fold import Forecaster
from levelrank.tournament.forecasts.predictors import (
    BUILT_IN,
    GUPTA_PREDICTORS,
    find_predictor,
    table_predictor,
)
from levelrank.tournament.kaggle.folder import Folder
from levelrank.tournament.kaggle.season import COMPONENTS

FORECASTERS = {
    "default": Forecaster(margins.default, [COMPONENTS], prepare=fit_dynamic_ratings),
    "dual-proportion": gupta.regression_on([BUILT_IN[name] for name in GUPTA_PREDICTORS]),
    "seeds": gupta.regression_on([BUILT_IN["seed"]]),
    "vegas": Forecaster(kaplan_garstka.vegas, heeds_validation=False, heeds_results=True),
    "sagarin": Forecaster(kaplan_garstka.sagarin, heeds_validation=False),
    "bradley-terry": Forecaster(
        kaplan_garstka.bradley_terry, heeds_validation=False, heeds_results=True
    ),
    "west": Forecaster(west.west, ["least-squares"], heeds_validation=False),
}


def chosen_forecasters(options: ForecastOptions, folder: Folder) -> dict[str, Forecaster]:
    """Those that --model names. --predictors alone is enough to ask for the regression."""
    models = options.model or ["dual-proportion" if options.predictors else "default"]
    chosen: dict[str, Forecaster] = {}
    for place, model in enumerate(models, 1):
        name, forecaster = _forecaster(model, folder)
        chosen[f"{name} {place}" if name in chosen else name] = forecaster
    if options.predictors:
        if "dual-proportion" not in chosen:
            raise InputError("--predictors belongs to --model dual-proportion. Add that model.")
        predictors = [find_predictor(source, folder) for source in options.predictors]
        chosen["dual-proportion"] = gupta.regression_on(predictors)
    return chosen


def _forecaster(model: Any, folder: Folder) -> tuple[str, Forecaster]:
    if isinstance(model, str) and (name := model.lower().replace("_", "-")) in FORECASTERS:
        return name, FORECASTERS[name]
    table = table_predictor(model, folder, "--model", FORECASTERS)
    return table.name, margins.from_ratings(table)
