"""The command that runs a job file."""

import sys
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from levelrank.errors import InputError, counted, examples
from levelrank.options import Options
from levelrank_jobs.cli.feedback import say

if TYPE_CHECKING:
    from levelrank.runtime.cluster import Cluster
    from levelrank_jobs.batch.job import Job


@click.command()
@click.argument("job_file", metavar="JOB.toml", type=Path)
@click.option("--until", metavar="DATE", help="Replay a past night, with the games up to this day.")
@click.option("--accept-fewer-games", is_flag=True, help="Publish although games have gone.")
@click.option("--take-over", is_flag=True, help="Carry on in the output of another job.")
@click.option("--jobs", metavar="N", help="Most worker processes to use (all cores).")
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
def run(
    job_file: Path,
    until: str | None,
    accept_fewer_games: bool,
    take_over: bool,
    jobs: str | None,
    scheduler: str | None,
) -> None:
    """Run the nightly batch: fit what changed, and publish tables and reports."""
    from levelrank_jobs.batch.job import load_job
    from levelrank_jobs.batch.run import Request, run_job

    given = Options.parse({"jobs": jobs, "until": until})
    if given.until and given.until > date.today():
        raise InputError(f"--until {given.until} is still to come. Give a past day to replay.")
    job = load_job(job_file)
    cluster = _cluster(scheduler) if scheduler else None
    failed = run_job(job, Request(given.jobs, cluster, given.until, accept_fewer_games, take_over))
    _sum_up(job, failed)
    if cluster and cluster.lost and not cluster.was_reached:
        sys.exit(2)
    sys.exit(1 if failed else 0)


def _cluster(address: str) -> "Cluster":
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Install levelrank with its extra [cluster].")
    from levelrank.runtime.cluster import Cluster
    from levelrank_jobs.batch.manifest import own_modules

    return Cluster(address, own_modules())


def _sum_up(job: "Job", failed: list[str]) -> None:
    from levelrank_jobs.site.file_names import FRONT_PAGE, REPORT

    if failed:
        say(f"Failed: {examples(failed)}.")
    here = Path.cwd()
    output = job.output.relative_to(here) if job.output.is_relative_to(here) else job.output
    if folders := [entry.folder for entry in job.entries if entry.name not in failed]:
        say(f"{counted(len(folders), 'report')}:")
        for folder in folders:
            say(f"  {output / folder / REPORT}")
    if FRONT_PAGE not in failed:
        say(f"Front page: {output / FRONT_PAGE}")
