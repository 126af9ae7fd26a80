"""Odds, picks and pools for one tournament."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from levelrank.api.documenting import takes
from levelrank.api.keywords import BracketKeywords, OddsKeywords, PoolKeywords
from levelrank.api.ratings import fit_games
from levelrank.api.tournament_table import TournamentTable
from levelrank.errors import InputError
from levelrank.notes import texts
from levelrank.options import Options
from levelrank.options.functions import BRACKET, ODDS, POOL
from levelrank.options.kinds import TableSource
from levelrank.options.tournaments import FieldOptions
from levelrank.runtime.feedback import tell
from levelrank.runtime.threads import one_thread
from levelrank.tournament.from_folder import data_files, folder_outlook, is_folder
from levelrank.tournament.from_games import games_outlook, rating_options
from levelrank.tournament.outlook import Answer, Outlook, picks_by_rule
from levelrank.tournament.pool.entry import best_entry
from levelrank.tournament.submission import all_pairs, field_pairs


@takes(ODDS)
def odds(data: TableSource, **options: Unpack[OddsKeywords]) -> TournamentTable:
    """Give each team's exact chance to get through each round of a knockout.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        A row for each team; or with `pairs`, for each two teams.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> round(levelrank.odds(games, bracket=field)["round_2"].sum(), 6)
    1.0
    """
    settings, ratings = ODDS.parse(options)
    if settings.all_pairs:
        _require_one_source(data, settings)
        if not is_folder(data):
            raise InputError("--all-pairs is for a DATA folder. With a games file, use --pairs.")
        with one_thread():
            outlooks, answer = all_pairs(data, settings, ratings)
        tell(note for outlook in outlooks for note in outlook.notes)
        return _result(answer, outlooks)
    outlook = _outlook(data, settings, ratings, must_be_current=settings.pairs)
    if settings.pairs:
        return _result(field_pairs(outlook, settings), [outlook])
    return _result(Answer(outlook.odds_table(), {}), [outlook])


@takes(BRACKET)
def bracket(data: TableSource, **options: Unpack[BracketKeywords]) -> TournamentTable:
    """Fill in a bracket with the picks that have the most expected points.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        A row for each slot, the final last: the `team` picked, and the `probability` that it wins.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> levelrank.bracket(games, bracket=field, force={"Sim 03": 2})["team"][-1]
    'Sim 03'
    """
    settings, ratings = BRACKET.parse(options)
    outlook = _outlook(data, settings, ratings)
    return _result(picks_by_rule(outlook, settings), [outlook])


@takes(POOL)
def pool(data: TableSource, **options: Unpack[PoolKeywords]) -> TournamentTable:
    """Fill in a bracket with the picks that are likeliest to win a pool.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        As `bracket` gives it, with the shares of first place in `summary["pool"]`.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> picks = levelrank.pool(games, bracket=field, entries=10)
    >>> picks.summary["pool"]["best"]["share"] > 1 / 10
    True
    """
    settings, ratings = POOL.parse(options)
    if settings.entries is None:
        raise InputError("Say how many entries the pool has, yours included, with --entries N.")
    outlook = _outlook(data, settings, ratings)
    return _result(best_entry(outlook, settings.entries, settings), [outlook])


def input_files(data: Any, options: Mapping[str, Any]) -> Any:
    """What a tournament function reads for `data`: the files of a DATA folder, or the games."""
    return data_files(data, options) if is_folder(data) else data


def _outlook(
    data: Any, settings: FieldOptions, ratings: Options, must_be_current: bool = False
) -> Outlook:
    _require_one_source(data, settings)
    with one_thread():
        if is_folder(data):
            outlook = folder_outlook(data, settings, ratings, must_be_current)
            tell(outlook.notes)
            return outlook
        fit = fit_games(data, rating_options(settings, ratings), latest=True)
        [season] = fit.seasons.values()
        outlook = games_outlook(season.season, season.summary, season.estimate, settings, ratings)
    tell(outlook.notes)
    return replace(outlook, notes=[*fit.records, *outlook.notes])


def _require_one_source(data: Any, settings: FieldOptions) -> None:
    """Refuse several models, and a bracket that both or neither of DATA and --bracket give."""
    if len(settings.model) > 1:
        raise InputError("Give one --model. `levelrank backtest` compares several.")
    if settings.bracket is None and not is_folder(data):
        raise InputError(
            f"{data if isinstance(data, str | os.PathLike) else 'This'} is not a folder of "
            "Kaggle's files. With a games file, list the teams in --bracket FILE."
        )
    if settings.bracket is not None and is_folder(data):
        raise InputError(
            f"{data} is a folder, whose slots are its bracket. With --bracket, give a games file."
        )


def _result(answer: Answer, outlooks: Sequence[Outlook]) -> TournamentTable:
    """The table with its summary. It tells only the answer's notes: the rest have been told."""
    tell(answer.notes)
    notes = [*(note for outlook in outlooks for note in outlook.notes), *answer.notes]
    summary = {"fits": [each.fit for each in outlooks], **answer.figures, "notes": texts(notes)}
    if series := [note.finding for note in notes if note.kind == "series"]:
        summary["series"] = series[0]
    is_drawn = len(outlooks) == 1 and outlooks[0].is_drawn
    return TournamentTable.of(
        answer.table, summary, outlooks[0].bracket.tree() if is_drawn else None
    )
