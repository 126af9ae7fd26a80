"""A result as one HTML file, for `-o FILE.html` and for Python."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import polars as pl

from levelrank import Fit, InputError
from levelrank.api.publishing.evidence import season_evidence
from levelrank.api.publishing.flags import flagged_games
from levelrank.api.publishing.recent_history import latest_history
from levelrank.api.season import SeasonFit, seasons_up_to
from levelrank.notes import Note
from levelrank.runtime.files import replacing
from levelrank_jobs.site.bracket import bracket_page
from levelrank_jobs.site.league import league_page
from levelrank_jobs.site.page import table_page
from levelrank_jobs.site.privacy import public_note, with_public_files
from levelrank_jobs.site.results import LeagueResults, ModelResults

# One file holds the latest seasons that stay within these, and always the last.
MOST_SEASONS, MOST_TEAMS, MOST_GAMES = 200, 50_000, 250_000


def write_page(
    result: Fit | pl.DataFrame, path: str | Path, title: str | None = None, unit: str | None = None
) -> None:
    """Write a result as one HTML file, as a command's `-o FILE.html` does.

    Parameters
    ----------
    result : Fit or polars.DataFrame
        A Fit gives the league's page. A table gives a page to search and sort, with a chart or a
        bracket if it has one.
    path : str or Path
        The file. It is written whole or not at all.
    title : str, optional
        The page's title, such as the league's name.
    unit : str, optional
        What the scores count, such as "runs". Otherwise "goals" or "points" is told from them.

    Examples
    --------
    >>> write_page(levelrank.rate("games.csv"), "report.html", "County league")  # doctest: +SKIP
    """
    if isinstance(result, Fit):
        page = fit_page(result, title, unit, result.games.files)
    elif isinstance(result, pl.DataFrame):
        table = with_public_files(result, _files_named_in(result))
        page = frame_page(table, title or "Results", tree=getattr(result, "tree", None))
    else:
        raise InputError(f"write_page takes a Fit or a Polars frame, not {type(result)}.")
    with replacing(Path(path)) as stream:
        stream.write(page)


def frame_page(
    table: pl.DataFrame,
    title: str,
    remark: str = "",
    notes: Sequence[str] = (),
    tree: pl.DataFrame | None = None,
) -> bytes:
    if tree is None or "team" not in table.columns:
        return table_page(title, table, remark, notes)
    return bracket_page(title, table, tree, remark, notes)


def fit_page(fit: Fit, title: str | None, unit: str | None, inputs: Sequence[str]) -> bytes:
    """`inputs` are the files whose folders the page must not show."""
    seasons, options = list(fit.seasons.values()), fit.options
    first = len(seasons) - _seasons_held(seasons)
    evidence, flags = [], []
    for index, season in enumerate(seasons):
        if index < first:
            found = flagged_games(season, options)[1].with_columns(season=pl.lit(season.season))
            flags.append(with_public_files(found, inputs))
        else:
            evidence.append(season_evidence(season, options, latest=season is seasons[-1]))
            frames = evidence[-1].frames
            frames["flags"] = with_public_files(frames["flags"], inputs)
        if len(seasons) > 1:
            season.estimate.release()
    notes = [public_note(note, inputs) for note in fit.records]
    if first:
        finding = f"This page holds the latest {len(evidence)} of {len(seasons)} seasons."
        advice = "A table in any other format has them all, and so has the batch's site."
        notes.append(Note("seasons left off", finding, first, advice=advice))
    summaries = [season.summary for season in seasons[first:]]
    history = latest_history(seasons_up_to(seasons[-1].season, fit.games, options), options)
    model = ModelResults(options.model, fit.table, summaries, evidence, history)
    results = LeagueResults(title or "Team ratings", options, [model], notes, unit=unit)
    return league_page(results, flags)


def _files_named_in(table: pl.DataFrame) -> list[str]:
    """Those that a check lists, and those in the column that a table of several files has."""
    files: list[str] = getattr(table, "summary", {}).get("files", [])
    if table.schema.get("file") != pl.String:
        return files
    return files + table["file"].drop_nulls().unique().to_list()


def _seasons_held(seasons: list[SeasonFit]) -> int:
    """How many of the latest seasons one file has room for."""
    latest_first = [season.summary for season in reversed(seasons)][:MOST_SEASONS]
    teams, games = (accumulate(each[name] for each in latest_first) for name in ("teams", "games"))
    fitting = (a <= MOST_TEAMS and b <= MOST_GAMES for a, b in zip(teams, games, strict=True))
    return max(sum(fitting), 1)
