"""What every forecast is given, and what it gives back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import examples
from levelrank.notes import Note
from levelrank.tournament.forecasts.predictors import Predictor
from levelrank.tournament.kaggle.folder import Event, Folder
from levelrank.tournament.kaggle.season import MissingDataError

Data = TypeVar("Data")


@dataclass(frozen=True)
class Forecast:
    chances: Floats  # [i, j]: that team i beats team j; may be NaN if either is out
    summary: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    by_round: Floats | None = None  # odds of a model that gives them without regard to the draw


@dataclass(frozen=True)
class Fold:
    """A tournament to predict, what is known of it, and the seasons that may be trained on."""

    folder: Folder
    event: Event
    known: Ints
    training: Sequence[int]

    @cached_property
    def contenders(self) -> Bools:
        """All but the teams known to have lost a play-in."""
        return np.asarray(self.event.bracket.possible(self.known)[0])

    def values(self, predictors: Sequence[Predictor], event: Event | None = None) -> Floats:
        """(teams, predictors), for the tournament to predict or for one to train on."""
        if event is None:
            event, needed = self.event, self.contenders
        else:
            needed = np.isin(np.arange(event.bracket.size), [event.games.winner, event.games.loser])
        values = np.column_stack([each.values(self.folder, event) for each in predictors])
        for predictor, lacking in zip(predictors, np.isnan(values).T & needed, strict=True):
            if lacking.any():
                teams = examples(event.bracket.names.filter(lacking))
                raise MissingDataError(f"there is no {predictor.name} for {teams}.")
        return values

    def training_data(self, extract: Callable[[Event], Data]) -> dict[int, Data]:
        """What `extract` takes from each training tournament, leaving out those that lack it."""
        by_season = {}
        for season in self.training:
            with suppress(MissingDataError):
                by_season[season] = extract(self.folder.event(season))
        return by_season

    def required_training_data(self, extract: Callable[[Event], Data]) -> dict[int, Data]:
        if by_season := self.training_data(extract):
            return by_season
        raise MissingDataError("there is no other tournament with its predictors to train on.")


class Forecaster(NamedTuple):
    predict: Callable[[Fold], Forecast]
    fits: Sequence[str] = ()  # the regular-season fits that it uses, to be made beforehand
    # Makes its slow fits for some tournaments beforehand, on so many workers.
    prepare: Callable[[Folder, Sequence[int], int | None], None] | None = None
    heeds_validation: bool = True  # whether it trains on `Fold.training`
    heeds_results: bool = False  # whether its chances depend on who won the play-ins


def differences(values: Floats) -> Floats:
    """[i, j] is values[i] − values[j]."""
    return values[:, None] - values


def centred(values: Floats) -> Floats:
    return np.asarray(values - np.nanmean(values, axis=0))
