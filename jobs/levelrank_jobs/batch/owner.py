"""Which job an output folder belongs to, so that no job overwrites another's files."""

import os
from contextlib import chdir, suppress
from pathlib import Path

from levelrank.errors import InputError, LevelrankError
from levelrank.options import Options
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.inputs import sources
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.manifest import LastRun

MOST_CORRECTED = 0.1  # of a league's games, if it is still to be known by them


def owner_fields(job: Job) -> dict[str, str]:
    """For the manifest. The way to the job's folder is private, so only a hash is kept."""
    try:
        way = Path(os.path.relpath(job.home, job.output))
    except ValueError:  # on another drive
        way = job.home
    settings = [_without_paths(vars(entry), entry) for entry in job.entries]
    return {
        "job": job.path.name,
        "job_folder": key_of(way.as_posix()),
        "job_settings": key_of(settings),
    }


def refuse_other_job(job: Job, last: LastRun) -> None:
    """A job is known by its place, or else by its settings and its games."""
    if last.job is None:
        return
    ours = owner_fields(job)
    if last.job_folder is None:  # 0.1.0 kept no folder, but another job would have other entries
        is_elsewhere = last.records.keys().isdisjoint(entry.name for entry in job.entries)
    else:
        is_elsewhere = last.job_folder != ours["job_folder"]
    other = job.home / last.job
    if not is_elsewhere and (not other.is_file() or other.samefile(job.path)):
        return
    leagues = [entry for entry in job.entries if entry.kind == "league"]
    if last.job_settings == ours["job_settings"] and (
        not leagues or any(_has_published_games(job, league) for league in leagues)
    ):
        return
    raise InputError(
        f"{job.output} is the output of another job, {last.job}, with other settings or games. "
        f"Give {job.path.name} an output of its own. If it is to carry on from that job, run once "
        "with --take-over, which keeps the snapshots and the record."
    )


def _without_paths(value: object, entry: Entry) -> object:
    """Paths may have to change when a job moves."""
    if isinstance(value, dict):
        kept = sorted(value.keys() - {"source", "side_files"})
        return {key: _without_paths(value[key], entry) for key in kept}
    return "a file" if value in entry.side_files else value


def _has_published_games(job: Job, league: Entry) -> bool:
    # A run that finds its own output unchanged loads no numerics.
    from levelrank.api.publishing.units import Directory, read_with_public_names
    from levelrank_jobs.batch.tally import count_missing, stored_tally

    then = stored_tally(league, job.output)
    if then is None or "date" not in then.games.columns:
        return False
    with chdir(job.home), suppress(LevelrankError):
        games = read_with_public_names(sources(league), Options.parse(league.options), str)
        missing = count_missing(then.games.drop("season"), Directory(games).results())
        return missing <= MOST_CORRECTED * len(then.games)
    return False
