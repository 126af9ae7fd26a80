"""A guard against exports that are cut short: a league must still have the games it published."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import polars as pl

from levelrank.api.publishing.units import NoGamesError
from levelrank.errors import InputError, counted, examples
from levelrank.options import Options
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.plan import Plan, Setting
from levelrank_jobs.batch.tally import Tally, count_missing, last_tally, row_ends

A_FEW = 5  # games; fewer in a tiny league, and one in a thousand in a large one
# Under other values of these, the same files give other games, so there is nothing to compare.
REGROUPING = ("season_starts", "all_together", "pool_outside", "column", "query")
WHOLE = "Check that the export is whole."
ACCEPT = "If that is right, run once with --accept-fewer-games."


def checked(now: Tally, plan: Plan, setting: Setting) -> Tally:
    """Refuse a league if too many games are gone. Else give the tally to publish with it."""
    then = last_tally(plan, setting.output)
    if then is None:
        return now
    # If the files are the same, only the options can have chosen fewer games.
    if now.digests != then.digests and not setting.accepts_fewer_games:
        _refuse_cut_row(now, then)
        if _reads_alike(now, then):
            _refuse_lost_results(now, then)
            if _forecasts_from_games(plan.entry):
                _refuse_lost_schedule(now, then)
    # A replayed night must not lower the bar for the nights to come.
    return then if setting.replayed and _is_behind(now, then) else now


@contextmanager
def told_with_errors(plan: Plan, setting: Setting) -> Iterator[None]:
    """An export may be cut so short that it cannot be read. Add the loss to the reader's error."""
    try:
        yield
    except InputError as error:
        if (then := last_tally(plan, setting.output)) is None:
            raise
        published = f"{counted(len(then.games), 'game')} last published"
        if isinstance(error, NoGamesError):
            loss = f"Of the {published}, all are gone; the input now has 0."
        elif shrunk := _shrunk_files(plan, then):
            loss = f"{shrunk[0]} is shorter than it was for the {published}."
        else:
            raise
        remedy = "Once it can be rated, --accept-fewer-games will publish it with fewer."
        raise InputError(f"{error.message} {loss} {WHOLE} {remedy}") from None


def _shrunk_files(plan: Plan, then: Tally) -> list[str]:
    ends = {plan.public(name): row_ends(Path(name)) for name in plan.inputs}
    old_sizes = {name: old[-1] for name, old in then.row_ends.items() if old}
    return [name for name in ends if ends[name] and ends[name][-1] < old_sizes.get(name, 0)]


def _is_behind(now: Tally, then: Tally) -> bool:
    if "date" not in then.games.columns:
        return len(now.games) < len(then.games)
    return bool((then.games["date"] > now.games["date"].max()).any())


def _reads_alike(now: Tally, then: Tally) -> bool:
    is_regrouped = any(then.options.get(key) != now.options.get(key) for key in REGROUPING)
    return set(then.source) <= set(now.source) and not is_regrouped


def _refuse_cut_row(now: Tally, then: Tally) -> None:
    """A cut inside one of the last rows loses few games, but may turn a score of 50 into 5."""
    for name, ends in now.row_ends.items():
        if _is_cut(ends, then.row_ends.get(name, [])):
            raise InputError(
                f"{name} is shorter than it was and stops in the middle of a row, with "
                f"{len(now.games):,} games in all where there were {len(then.games):,}. Export it "
                f"again. {ACCEPT}"
            )


def _is_cut(ends: list[int], old_ends: list[int]) -> bool:
    if len(ends) < 2 or len(old_ends) < 2 or old_ends[-1] != old_ends[-2]:
        return False  # only a file that used to end with a line break shows that it is cut
    last_break, size = ends[-2:]
    if size == last_break or last_break not in old_ends[:-2]:
        return False
    return size < old_ends[old_ends.index(last_break) + 1] - 1


def _refuse_lost_results(now: Tally, then: Tally) -> None:
    expected = _still_chosen(now, then)
    lost = _count_lost(expected, now.games)
    seasons = expected["season"].drop_nulls().unique(maintain_order=True)
    lost_seasons = seasons.filter(~seasons.is_in(now.games["season"].unique().implode()))
    allowed = max(min(A_FEW, len(expected) // 10), len(expected) // 1000, 1)
    if lost > allowed or (lost and len(lost_seasons)):
        with_seasons = f", with all of season {examples(lost_seasons)}" if len(lost_seasons) else ""
        raise InputError(
            f"Of the {counted(len(expected), 'game')} last published, {lost:,} "
            f"{'is' if lost == 1 else 'are'} gone{with_seasons}; the input now has "
            f"{len(now.games):,}. {WHOLE} {ACCEPT}"
        )


def _still_chosen(now: Tally, then: Tally) -> pl.DataFrame:
    """The games of the last time that today's job would choose too; none, if that is unknown."""
    games = then.games
    old, new = (
        Options.parse({key: tally.options.get(key) for key in ("since", "until", "season")})
        for tally in (then, now)
    )
    if new.season and not (now.spans_seasons and new.season == old.season):
        games = games.filter(pl.col("season").str.to_lowercase() == new.season.lower())
    first, last = new.since or date.min, new.until or date.max
    if first <= (old.since or date.min) and last >= (old.until or date.max):
        return games
    if "date" not in games.columns:
        return games.clear()
    return games.filter(pl.col("date").is_between(first, last))


def _count_lost(then: pl.DataFrame, now: pl.DataFrame) -> int:
    """A correction changes who played and how it ended, or else when it was played. A game that
    can be found in neither way is gone."""
    if then["season"].is_null().all():  # as in a manifest's count of all seasons together
        now = now.with_columns(season=pl.lit(None, pl.String))
    when = [name for name in ("season", "date") if name in then.columns]
    what = [name for name in then.columns if name not in when]
    lost = count_missing(then.select(when), now)
    return min(lost, count_missing(then.select(what), now)) if lost and what else lost


def _forecasts_from_games(entry: Entry) -> bool:
    asked = (entry.outlook[name] for name in entry.outlook if name != "standings")
    return any("fixtures" not in options for options in asked)


def _refuse_lost_schedule(now: Tally, then: Tally) -> None:
    """Games to come stand last in a file, and a projection without them calls the season over."""
    seasons = now.games["season"]
    played = int(seasons.eq_missing(seasons[-1]).sum())
    lost = min(then.listed - now.listed, then.to_come - now.to_come)
    if lost > max(A_FEW, (played + then.to_come) // 10):
        raise InputError(
            f"Of the {counted(then.to_come, 'game')} still to play, {lost:,} are gone without a "
            f"result; the input now has {now.to_come:,}. {WHOLE} {ACCEPT}"
        )
