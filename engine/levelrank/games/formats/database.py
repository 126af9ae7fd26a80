"""Rows from SQLite, PostgreSQL or MySQL, read-only and within a time limit."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from levelrank.errors import InputError, LevelrankError, examples
from levelrank.games.formats.cells import as_text
from levelrank.games.formats.digests import is_recording, record_read
from levelrank.games.formats.servers import Server
from levelrank.games.formats.sheet import Expected, Sheet, sheet_of_frame
from levelrank.games.formats.sources import name_of

CONNECT_SECONDS = 10
QUERY_SECONDS = 120
PLAIN_KINDS = ({int, float}, {str}, {bool}, {date}, {datetime})  # that Polars takes as they are

Rows = tuple[list[str], pl.DataFrame]  # with their headings, which may repeat


# The drivers' own limits are a second longer than ours, and end the work that we have given up on.
def _connect_sqlite(sqlite3: Any, path: Path) -> Any:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", CONNECT_SECONDS, uri=True)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO make files
    deadline = time.monotonic() + QUERY_SECONDS + 1
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    return connection


def _connect_postgresql(psycopg: Any, server: Server) -> Any:
    settings = server.settings | {"connect_timeout": CONNECT_SECONDS + 1}
    # A prepared query is one statement, and so cannot end the read-only transaction and go on.
    connection = psycopg.connect(**settings, prepare_threshold=0)
    connection.read_only = True
    connection.execute(f"set local statement_timeout = {round(1000 * (QUERY_SECONDS + 1))}")
    connection.execute("set local time zone 'UTC'")
    return connection


def _connect_mysql(pymysql: Any, server: Server) -> Any:
    settings: dict[str, Any] = dict(server.settings)
    settings |= {"database": settings.pop("dbname", None), "port": int(settings.get("port", 3306))}
    return pymysql.connect(
        **settings,
        connect_timeout=CONNECT_SECONDS + 1,
        read_timeout=QUERY_SECONDS + 1,
        init_command="set session transaction read only",
    )


@dataclass(frozen=True)
class Driver:
    module: str
    connect: Callable[[Any, Any], Any]
    tables: str  # the query that lists them
    quote: str = '"'


_LISTED = "select table_name from information_schema.tables where table_schema = "
DRIVERS = {
    "sqlite": Driver(
        "sqlite3",
        _connect_sqlite,
        "select name from sqlite_master "
        "where type in ('table', 'view') and name not like 'sqlite%'",
    ),
    "postgresql": Driver("psycopg", _connect_postgresql, _LISTED + "any(current_schemas(false))"),
    "mysql": Driver("pymysql", _connect_mysql, _LISTED + "database()", "`"),
}


def read_database(source: Path | Server, expected: Expected) -> Sheet:
    """The rows of the query, or with none, of the one table that fits what is expected."""
    name = name_of(source) if isinstance(source, Path) else source.name
    header, frame = _within_time(source, name, expected)
    if is_recording():  # a query need not give its rows in the same order twice
        text = pl.DataFrame([as_text(column) for column in frame.get_columns()])
        rows = (repr(header) + text.sort(pl.all()).write_csv()).encode()
        record_read(source.as_posix() if isinstance(source, Path) else name, rows)
    return sheet_of_frame(name, frame, header)


def _within_time(source: Path | Server, name: str, expected: Expected) -> Rows:
    """A driver may wait for ever on a silent server, so the work is done on another thread."""
    driver = DRIVERS[source.kind if isinstance(source, Server) else "sqlite"]
    try:
        module = import_module(driver.module)
    except ImportError:
        raise InputError(
            f'{name}: reading it needs a driver. Run pip install "levelrank[database]".'
        ) from None
    connected, rows = threading.Event(), Future[Rows]()

    def work() -> None:
        try:
            with closing(driver.connect(module, source)) as connection:
                connected.set()
                query = expected.query or _only_table(connection, driver, name, expected)
                rows.set_result(_select(connection, query))
        except LevelrankError as error:
            rows.set_exception(error)
        except (Exception, pl.exceptions.PanicException) as error:  # each driver has its own kinds
            rows.set_exception(_failure(source, name, error, connected.is_set()))
        connected.set()

    threading.Thread(target=work, daemon=True).start()
    if not connected.wait(CONNECT_SECONDS):
        raise InputError(
            f"{name} did not answer within {CONNECT_SECONDS} seconds. Check the address, and that "
            "the server is running."
        )
    try:
        return rows.result(QUERY_SECONDS)
    except TimeoutError:
        raise InputError(
            f"{name} did not give its rows within {QUERY_SECONDS} seconds. Check the server, or "
            "select fewer rows with --query."
        ) from None


def _select(connection: Any, query: str) -> Rows:
    """Polars' read_database stops at a column of JSON, and at a join that repeats a heading."""
    with closing(connection.cursor()) as cursor:
        cursor.execute(query)
        header, rows = [column[0] for column in cursor.description or ()], cursor.fetchall()
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    return header, pl.DataFrame({str(at): _typed(cells) for at, cells in enumerate(columns)})


def _typed(cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and any(kinds <= plain for plain in PLAIN_KINDS):
        return pl.Series(cells, strict=False)
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):  # MySQL gives its flags, of type bit(1), so
        return str(cell[0]) if cell in (b"\0", b"\1") else cell.decode(errors="backslashreplace")
    return str(cell)


def _failure(source: Path | Server, name: str, error: BaseException, connected: bool) -> InputError:
    why = source.conceal(str(error)) if isinstance(source, Server) else str(error)
    why = why.strip().partition("\n")[0][:300].rstrip(".")
    if not connected:
        return InputError(f"{name} cannot be opened: {why}. Check the address and the server.")
    return InputError(f"{name}: the query failed: {why}. It must be one statement that only reads.")


def _only_table(connection: Any, driver: Driver, name: str, expected: Expected) -> str:
    """The query for the one table whose columns fit best."""
    fits, queries = {}, {}
    for (table,) in sorted(_select(connection, driver.tables)[1].rows()):
        quoted = driver.quote + table.replace(driver.quote, 2 * driver.quote) + driver.quote
        queries[table] = f"select * from {quoted}"
        with suppress(connection.OperationalError):  # as for a view whose table is gone
            fits[table] = expected.fit(_select(connection, f"{queries[table]} limit 0")[0])
    best = [table for table, fit in fits.items() if fit == max(fits.values())]
    if len(best) == 1:
        return queries[best[0]]
    if not best:
        raise InputError(f"{name} has no tables. Check that it is the right database.")
    raise InputError(
        f"{name}: it is not clear which table to read: {examples(best, 20)}. "
        f'Select the games, as in --query "select * from {best[0]}".'
    )
