"""The site's front page, which every run writes anew."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime

from levelrank.runtime.files import replace_together
from levelrank_jobs.batch import log
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.plan import Record, Setting
from levelrank_jobs.batch.records import Records
from levelrank_jobs.site.file_names import FRONT_PAGE
from levelrank_jobs.site.front import FRONT_PAGE_MARK, Listing, front_page
from levelrank_jobs.site.templating import time_in_words

ANY_TIME = datetime(9999, 1, 1)  # stands in the cached page for the time of the run


def write_front_page(records: Records, setting: Setting) -> None:
    path, job = setting.output / FRONT_PAGE, records.job
    with suppress(OSError):
        if (old := path.read_bytes()) and FRONT_PAGE_MARK not in old:
            log.say([f"{path} is not levelrank's, so it stays. Move it to get a front page."])
            return
    listings = [_listing(entry, records[entry]) for entry in job.entries]
    # Filling the template would be a large part of a run that finds nothing changed.
    key = key_of(setting.program, job.title, [*map(asdict, listings)])
    if (page := setting.cache.get(key)) is None:
        setting.cache.put(key, page := front_page(job.title, listings, ANY_TIME))
    records.keep_in_cache(key)
    then, now = (time_in_words(time).encode() for time in (ANY_TIME, setting.started))
    replace_together({path: page.replace(then, now)})


def _listing(entry: Entry, record: Record) -> Listing:
    has_failed, has_page = record["status"] == "failed", bool(record["files"])
    return Listing(entry.name, entry.folder, entry.kind, record.get("card"), has_failed, has_page)
