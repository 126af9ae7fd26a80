"""Kaplan and Garstka's three reference models, as Gupta's Appendix C gives them."""

from dataclasses import replace

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.errors import FitError, examples
from levelrank.games.cleaning.names import match_teams
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.side_tables.reader import SideTable, read_table
from levelrank.games.side_tables.team_lists import pool_outsiders
from levelrank.models import fit_model
from levelrank.models.league import League
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.tournament.forecasts.fold import Fold, Forecast, differences
from levelrank.tournament.forecasts.predictors import BUILT_IN
from levelrank.tournament.kaggle.season import MissingDataError


def sagarin(fold: Fold) -> Forecast:
    return _from_scoring_rates(fold.values([BUILT_IN["sagarin"]])[:, 0])


def vegas(fold: Fold) -> Forecast:
    """λ = (total ± spread) / 2, from round 1 alone: later lines are not known beforehand."""
    bracket = fold.event.bracket
    table = _season_rows(fold, "vegas", "team_id", "opponent_id", "spread", "total")
    if table is None or not table.text("team_id").is_in(bracket.keys).any():
        raise MissingDataError("vegas.csv has no lines for that season.")
    places = [f"{table.name}, line {line}" for line in table.lines]
    team, opponent = (
        bracket.find(table.text(role).to_list(), places) for role in ("team_id", "opponent_id")
    )
    opening = bracket.meeting[team, opponent] == 1
    spread, total = (
        table.keep(opening).numbers(role, allow_empty=True) for role in ("spread", "total")
    )
    rates = np.full(bracket.size, np.nan)
    rates[team[opening]], rates[opponent[opening]] = (total + spread) / 2, (total - spread) / 2
    if (lacking := np.isnan(rates) & fold.contenders).any():
        in_play_in = (bracket.slot_of[0] >= 0) & (fold.known < 0)
        hint = " Give the play-ins with --results." if (lacking & in_play_in).any() else ""
        teams = examples(bracket.names.filter(lacking))
        raise MissingDataError(f"vegas.csv has no round 1 line for {teams}.{hint}")
    return _from_scoring_rates(rates)


def bradley_terry(fold: Fold) -> Forecast:
    """Eqn 20, on the tournament's teams, the NIT's, and one team that stands for all others."""
    bracket, notes = fold.event.bracket, []
    games = fold.folder.regular(fold.event.season).games
    fold.values([BUILT_IN["win-share"]])  # every contender must have played
    kept = bracket.names.filter(fold.contenders).to_list()
    if table := _season_rows(fold, "secondary", "secondary_tourney", "team_id"):
        in_nit = table.text("secondary_tourney").is_in(["NIT", "WNIT"])
        kept += table.text("team_id").filter(in_nit).to_list()
    else:
        notes.append(
            Note(
                "stand-in",
                "There is no list of the NIT's teams, so they are pooled with the others.",
            )
        )
    games = pool_outsiders(games, kept, Omissions(list(games.files)))

    options = Options(model="bradley-terry", paper=True, no_se=True)
    league = League.of(games, options)
    try:
        estimate = fit_model(league, options)
    except FitError:
        estimate = fit_model(league, replace(options, prior_ties=0.5))
        notes.append(
            Note("prior", "An unbeaten team leaves no finite maximum, so each team got half a tie.")
        )
    numbers = league.numbers(match_teams(games, bracket.names))
    if np.ptp(league.group[numbers[fold.contenders]]):
        raise MissingDataError("no chain of games links all the teams of the field.")
    ratings = np.where(fold.contenders, estimate.ratings[numbers], np.nan)
    return Forecast(special.expit(differences(ratings)), {"teams": league.size}, notes)


def _from_scoring_rates(rates: Floats) -> Forecast:
    """Φ((λᵢ − λⱼ) / √(λᵢ + λⱼ)), as if each score were a Poisson count."""
    if (rates <= 0).any():
        raise MissingDataError("some team's expected score is not above zero.")
    return Forecast(special.ndtr(differences(rates) / np.sqrt(rates[:, None] + rates)))


def _season_rows(fold: Fold, file: str, *columns: str) -> SideTable | None:
    if file not in fold.folder.files:
        return None
    roles = ("season", *columns)
    table = read_table(fold.folder.files[file], dict.fromkeys(roles, ()), roles)
    return table.keep(table.numbers("season") == fold.event.season) or None
