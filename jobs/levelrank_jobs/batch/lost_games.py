"""A guard against exports that are cut short: a league must still have the games it published."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from levelrank.errors import InputError, counted, examples
from levelrank.options import Options
from levelrank_jobs.batch.cache import Cache, key_of, pack, unpack
from levelrank_jobs.batch.folder import TALLIES
from levelrank_jobs.batch.plan import Plan, Setting

A_FEW = 5  # games; fewer in a tiny league, and one in a thousand in a large one
# Under other values of these, the same files give other games, so there is nothing to compare.
REGROUPING = ("season_starts", "all_together", "pool_outside", "column", "query")
TAIL_BYTES = 4096
ACCEPT = "If that is right, run once with --accept-fewer-games."


@dataclass(frozen=True)
class Tally:
    """The games behind a league's tables, and what they were read from."""

    games: pl.DataFrame  # season, date, teams and scores; from a manifest, the seasons alone
    source: list[str]
    options: dict[str, Any]
    digests: list[str]  # of the games files
    row_ends: dict[str, list[int]]  # for each text file, the positions of its last line breaks

    @classmethod
    def of(cls, games: pl.DataFrame, plan: Plan, read: dict[str, str]) -> "Tally":
        public, options = plan.public, plan.entry.options
        ends = {public(name): _row_ends(Path(name)) for name in read}
        digests = _games_digests(public(read), plan)
        return cls(games, public(plan.entry.shown_source), public(options), digests, ends)

    def packed(self) -> bytes:
        about = {name: value for name, value in vars(self).items() if name != "games"}
        return pack(about, {"games": self.games}, small=True)


def check(games: pl.DataFrame, read: dict[str, str], plan: Plan, setting: Setting) -> None:
    """Refuse `games` if too many are gone. Else set their tally aside, to be kept if they are
    published. `read` has the hashes of their files."""
    now, then = Tally.of(games, plan, read), _last_tally(plan, setting)
    if then and not setting.accepts_fewer_games:
        _refuse_losses(now, then)
    # A replayed night must not lower the bar for the nights to come.
    is_kept = not (setting.replayed and then and _is_behind(now, then))
    setting.cache.put(plan.key("tally"), now.packed() if is_kept else b"")


def new_tally(plan: Plan, setting: Setting) -> dict[Path, bytes]:
    """The file to write together with the league's tables, if there is one."""
    content = setting.cache.require(plan.key("tally"))
    return _store(setting).file(key_of(plan.entry.folder), content) if content else {}


def _store(setting: Setting) -> Cache:
    return Cache(setting.output / TALLIES)


def _last_tally(plan: Plan, setting: Setting) -> Tally | None:
    """Failing the stored one, the manifest still has the number of games in each season."""
    if content := _store(setting).get(key_of(plan.entry.folder)):
        about, frames = unpack(content)
        return Tally(frames["games"], **about)
    counts = {unit["season"]: unit["games"] for unit in plan.last.get("units", [])}
    if not counts:
        return None
    seasons = pl.Series("season", [*counts], pl.String, strict=False)
    games = seasons.repeat_by(pl.Series([*counts.values()])).explode().to_frame()
    options = plan.public(plan.last.get("options", {}))
    digests = _games_digests(plan.public(plan.last.get("inputs", {})), plan)
    return Tally(games, plan.last.get("games", []), options, digests, {})


def _is_behind(now: Tally, then: Tally) -> bool:
    if "date" not in then.games.columns:
        return len(now.games) < len(then.games)
    return bool((then.games["date"] > now.games["date"].max()).any())


def _refuse_losses(now: Tally, then: Tally) -> None:
    if now.digests == then.digests:  # the same files, so only the options can choose fewer games
        return
    for name, ends in now.row_ends.items():
        if _is_cut(ends, then.row_ends.get(name, [])):
            raise InputError(
                f"{name} is shorter than it was and stops in the middle of a row, with "
                f"{len(now.games):,} games in all where there were {len(then.games):,}. Export it "
                f"again. {ACCEPT}"
            )
    expected = _still_chosen(then, now)
    lost = _count_lost(expected, now.games)
    seasons = expected["season"].drop_nulls().unique(maintain_order=True)
    lost_seasons = seasons.filter(~seasons.is_in(now.games["season"].unique().implode()))
    allowed = max(min(A_FEW, len(expected) // 10), len(expected) // 1000, 1)
    if lost > allowed or (lost and len(lost_seasons)):
        whole = f", with all of season {examples(lost_seasons)}" if len(lost_seasons) else ""
        raise InputError(
            f"Of the {counted(len(expected), 'game')} last published, {lost:,} "
            f"{'is' if lost == 1 else 'are'} gone{whole}; the input now has {len(now.games):,}. "
            f"Check that the export is whole. {ACCEPT}"
        )


def _still_chosen(then: Tally, now: Tally) -> pl.DataFrame:
    """The games of the last time that today's job would choose too; none, if that is unknown."""
    games = then.games
    old, new = (
        Options.parse({key: tally.options.get(key) for key in ("since", "until", "season")})
        for tally in (then, now)
    )
    is_regrouped = any(then.options.get(key) != now.options.get(key) for key in REGROUPING)
    if is_regrouped or not set(then.source) <= set(now.source):
        return games.clear()
    if new.season:
        games = games.filter(pl.col("season").str.to_lowercase() == new.season.lower())
    if (old.since, old.until) == (new.since, new.until):
        return games
    if "date" not in games.columns:
        return games.clear()
    dates = pl.col("date")
    return games.filter(dates.is_between(new.since or dates.min(), new.until or dates.max()))


def _count_lost(then: pl.DataFrame, now: pl.DataFrame) -> int:
    """A correction changes who played and how it ended, or else when it was played. A game that
    can be found in neither way is gone."""
    if then["season"].is_null().all():  # as in a manifest's count of all seasons together
        now = now.with_columns(season=pl.lit(None, pl.String))
    when = [name for name in ("season", "date") if name in then.columns]
    what = [name for name in then.columns if name not in when]
    lost = _count_missing(then.select(when), now.select(when))
    return min(lost, _count_missing(then.select(what), now.select(what))) if lost and what else lost


def _count_missing(then: pl.DataFrame, now: pl.DataFrame) -> int:
    signed = pl.concat([then.with_columns(sign=1), now.with_columns(sign=-1)])
    surplus = signed.group_by(then.columns).agg(pl.col("sign").sum())["sign"]
    return int(surplus.clip(0).sum())


def _games_digests(inputs: dict[str, str], plan: Plan) -> list[str]:
    sides = {Path(name).as_posix() for name in plan.public(plan.entry.side_files)}
    return sorted(digest for name, digest in inputs.items() if name not in sides)


def _row_ends(path: Path) -> list[int]:
    """The positions just past the last line breaks, and then the size of the file."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            tail = file.read()
    except (OSError, ValueError):  # a database
        return []
    if b"\0" in tail:
        return []
    breaks = [start + at for at, byte in enumerate(tail, 1) if byte == ord("\n")]
    return [*breaks, start + len(tail)]


def _is_cut(ends: list[int], old_ends: list[int]) -> bool:
    """A cut inside one of the last rows loses few games, but may turn a score of 50 into 5."""
    if len(ends) < 2 or len(old_ends) < 2 or old_ends[-1] != old_ends[-2]:
        return False  # only a file that used to end with a line break shows that it is cut
    last_break, size = ends[-2:]
    if size == last_break or last_break not in old_ends[:-2]:
        return False
    return size < old_ends[old_ends.index(last_break) + 1] - 1
