"""The front page, index.html: each league with its leaders, and how its last update went."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from levelrank_jobs.site.file_names import REPORT
from levelrank_jobs.site.templating import day_in_words, figure_text, fill, time_in_words

if TYPE_CHECKING:
    from levelrank_jobs.site.results import LeagueResults

FRONT_PAGE_MARK = b'id="levelrank-leagues"'  # tells it from an index.html of the user's own
LEADERS = 5


@dataclass(frozen=True)
class Listing:
    """A league or a backtest of the job."""

    name: str
    folder: str
    kind: str  # "league" or "backtest"
    card: dict[str, Any] | None  # from `league_card`, when it was last published
    failed: bool  # in the last run
    has_page: bool = True  # false if it has failed in every run so far


def front_page(title: str, listings: Sequence[Listing], checked: datetime) -> bytes:
    def page_of(listing: Listing) -> str | None:
        return f"{quote(listing.folder)}/{REPORT}" if listing.has_page else None

    return fill(
        "front", title=title, listings=listings, page_of=page_of, checked=time_in_words(checked)
    )


def league_card(results: "LeagueResults") -> dict[str, Any]:
    """What the front page says of a league. It is plain JSON, to be kept from run to run."""
    model = results.models[0]
    summary, table, last_day = model.summaries[-1], model.season_tables()[-1], model.last_day
    leaders = table.drop_nulls("rank").sort("group", "rank", maintain_order=True)
    leaders = leaders.filter(leaders["group"] == leaders["group"].min()).head(LEADERS)
    offered = [
        ("standings", "Standings", results.standings),
        ("coming", "Coming games", results.coming),
        ("projection", "Projection", results.projection),
    ]
    return {
        "season": summary["season"],
        "teams": len(table),
        "games": summary["games"],
        "groups": summary["groups"],
        "has_ties": bool(leaders["ties"].sum()),
        "through": last_day and day_in_words(last_day),
        "updated": results.updated and time_in_words(results.updated),
        "leaders": [_leader(row) for row in leaders.iter_rows(named=True)],
        "views": [
            ["rankings", "Rankings"],
            *([view, label] for view, label, part in offered if part is not None),
            ["compare", "Compare"],
        ],
    }


def _leader(row: dict[str, Any]) -> dict[str, Any]:
    record = [row["wins"], row["losses"], *([row["ties"]] if row["ties"] else [])]
    return {
        "rank": row["rank"],
        "team": row["team"],
        "record": "–".join(map(str, record)),
        "rating": figure_text(row["rating"]),
    }
