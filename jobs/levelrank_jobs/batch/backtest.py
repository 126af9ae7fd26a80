"""A backtest, as the one stage of its entry."""

import levelrank
from levelrank_jobs.batch.folder import BACKTEST, in_formats, write_together
from levelrank_jobs.batch.inputs import sources
from levelrank_jobs.batch.plan import Plan, Record, Setting
from levelrank_jobs.notes import collected_notes
from levelrank_jobs.site.file_names import REPORT
from levelrank_jobs.site.page import table_page


def backtest(plan: Plan, setting: Setting) -> Record:
    entry, folder = plan.entry, setting.output / plan.entry.folder
    data = sources(entry)[0] if len(entry.source) == 1 else sources(entry)
    with collected_notes(quietly=True) as records:
        table = levelrank.backtest(data, model=entry.models, jobs=1, **entry.options)
    notes = [note.for_command() for note in plan.public(records)]
    contents = in_formats(table, folder / BACKTEST, entry.formats)
    contents[folder / REPORT] = table_page(entry.name, table, "", notes, in_site=True)
    files = {path.name: digest for path, digest in write_together(contents).items()}
    return {"files": files, "notes": notes}
