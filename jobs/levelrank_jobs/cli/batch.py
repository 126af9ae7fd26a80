"""The command that runs a job file."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from levelrank.errors import InputError, counted, examples
from levelrank.options import Options
from levelrank_jobs.cli.feedback import say


@click.command()
@click.argument("job_file", metavar="JOB.toml", type=Path)
@click.option("--jobs", metavar="N", help="Most worker processes to use (all cores).")
@click.option("--scheduler", metavar="ADDRESS", help="Fit on the Dask cluster at this address.")
def run(job_file: Path, jobs: str | None, scheduler: str | None) -> None:
    """Run the nightly batch: fit what changed, and publish tables and reports."""
    from levelrank_jobs.batch.folder import REPORT
    from levelrank_jobs.batch.job import load_job
    from levelrank_jobs.batch.run import run_job

    if scheduler and not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Install levelrank with its extra [cluster].")
    job = load_job(job_file)
    failed = run_job(job, Options.parse({"jobs": jobs}).jobs, scheduler)
    if failed:
        say(f"Failed: {examples(failed)}.")
    here = Path.cwd()
    output = job.output.relative_to(here) if job.output.is_relative_to(here) else job.output
    if folders := [entry.folder for entry in job.entries if entry.name not in failed]:
        say(f"{counted(len(folders), 'report')}:")
        for folder in folders:
            say(f"  {output / folder / REPORT}")
    sys.exit(1 if failed else 0)
