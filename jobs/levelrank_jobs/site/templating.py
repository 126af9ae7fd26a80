"""Filling the pages' templates. It loads no numerics, since every run writes the front page."""

from datetime import date, datetime
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from levelrank import __version__

if TYPE_CHECKING:
    import jinja2


def fill(template: str, **context: Any) -> bytes:
    """A whole page. Users' text in `context` is escaped."""
    page = _templates().get_template(f"{template}.html")
    return page.render(version=__version__, **context).encode(errors="replace")


def figure_text(value: float) -> str:
    """Two decimals and a true minus sign, as the pages' scripts show a figure."""
    return f"{value:z.2f}".replace("-", "−")


def day_in_words(day: date) -> str:
    return f"{day:%b} {day.day}, {day.year}"


def time_in_words(time: datetime) -> str:
    return f"{day_in_words(time)}, {time:%H:%M} UTC"


@cache
def _source(*names: str) -> Markup:
    """Our own styles or scripts, as they are: Jinja would take their braces for its own."""
    folder = files(__package__) / "templates"
    return Markup("".join(folder.joinpath(name).read_text("utf-8") for name in names))


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # a run that finds nothing changed has no need of it

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals["source"] = _source
    return templates
