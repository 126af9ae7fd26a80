"""SQLite, and a real PostgreSQL that is started on the loopback address."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from levelrank.errors import InputError
from levelrank.games.formats import database
from levelrank.games.formats.digests import recorded_reads
from levelrank.games.formats.servers import parse_uri, without_password
from levelrank.games.gather import source_digests
from levelrank.games.read import read_games
from levelrank.options import Options
from tests.conftest import need
from tests.games.samples import listed, skipped

SECRET = "s3cr@t/p:w"
TABLES = """
create table teams (id integer, team text);
create table fixtures (home text, away text);
create table "all games" (date {}, home text, away text, home_score integer, away_score integer);
insert into "all games" values ('2024-12-08 01:00:00+00:00', 'Owls', 'Bears', 3, 1),
    ('2024-12-09 20:00:00+00:00', 'Bears', 'Köln', 2, 2), (null, 'Köln', 'Owls', null, null);
"""
GAMES = [("Owls", "Bears", 3, 1), ("Bears", "Köln", 2, 2)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def postgres():
    """A server of its own, with a password. PostgreSQL refuses to run as root."""
    found = [
        *map(Path, filter(None, [shutil.which("initdb")])),
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
    ]
    need(found, "PostgreSQL")
    import psycopg

    programs, port = found[0].resolve().parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        Path(folder, "password").write_text(SECRET)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "-U",
            "league",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            address = {"host": "127.0.0.1", "port": port, "dbname": "postgres"}
            with psycopg.connect(**address, user="league", password=SECRET) as connection:
                connection.execute(TABLES.format("timestamptz"))
            yield f"postgresql://league:{SECRET}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "league #1?.db"
    change(path, TABLES.format("text"))
    return path


def change(path, statements):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statements)


@pytest.fixture(params=["sqlite", "postgres"])
def source(request):
    return request.getfixturevalue(request.param)


def test_the_one_table_of_games_needs_no_query(source):
    games = read_games(source, Options(time_zone="America/New_York"))
    assert (listed(games), skipped(games)) == (GAMES, [(3, "unplayed")])
    assert games.rows["date"].to_list() == [date(2024, 12, 7), date(2024, 12, 9)]


def test_a_query_through_the_command(source, cli):
    query = """select home as winner, away as loser from "all games" where home like 'O%';"""
    done = cli("rate", source, "--query", query, "--model", "bradley-terry")
    assert done.table["team"].to_list() == ["Owls", "Bears"]
    assert "s3cr" not in done.err


@pytest.mark.parametrize(
    "query",
    [
        'delete from "all games" returning *',
        'commit; delete from "all games"; select 1',
        "vacuum into 'copy.db'",
        "select nonsense",
    ],
)
def test_a_query_can_only_read(source, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="the query failed"):
        read_games(source, Options(query=query))
    assert listed(read_games(source, Options())) == GAMES
    assert not Path("copy.db").exists()


def test_the_digest_is_of_the_rows_in_any_order(source):
    def digest(ending):
        options = Options(query=f'select * from "all games" {ending}')
        with recorded_reads() as digests:
            read_games(source, options)
        assert digests == source_digests(source, options)
        assert "s3cr" not in str(digests)
        return digests

    assert digest("order by home") == digest("order by away") != digest("where home_score = 3")


def test_sqlite_may_mix_kinds_in_a_column(sqlite):
    change(
        sqlite, """insert into "all games" values ('', 'A', 'B', 'Ppd', ''), ('', 7, 'B', 1.5, 1)"""
    )
    assert listed(read_games(f"sqlite:///{sqlite}", Options())) == [*GAMES, ("7", "B", 1.5, 1)]


def test_two_tables_of_games_need_a_query(sqlite, read):
    change(sqlite, 'create table cup as select * from "all games"')
    with pytest.raises(InputError, match=r"all games, cup.*query"):
        read_games(sqlite, Options())
    with pytest.raises(InputError, match="selects from a database"):
        read("winner,loser\nA,B", query="select 1")


def refusal(uri, **options):
    with pytest.raises(InputError) as raised:
        read_games(uri, Options(**options))
    shown = "".join(traceback.format_exception(raised.value))
    assert "s3cr" not in shown + without_password(uri)
    return raised.value.message


def test_json_and_repeated_headings_are_no_obstacle(postgres):
    query = """select *, '[1, "x"]'::jsonb as extra, 1 as n, 2.5 as n from "all games" """
    assert listed(read_games(postgres, Options(query=query))) == GAMES


def test_a_broken_view_is_passed_over(sqlite):
    change(sqlite, "create view stale as select * from teams; drop table teams")
    assert listed(read_games(sqlite, Options())) == GAMES


def test_flags_and_names_may_come_as_bytes(sqlite):
    query = "select cast('Köln' as blob) as home, 'Owls' as away, 'H' as result, x'01' as neutral"
    games = read_games(sqlite, Options(query=query))
    assert listed(games, "at_home") == [("Köln", "Owls", None, None, False)]


def test_a_missing_database_is_called_missing(tmp_path):
    assert "no such file" in refusal(str(tmp_path / "league.db"), query="select 1")


def test_a_plus_in_a_password_stays_a_plus():
    assert parse_uri("postgresql://127.0.0.1/db?password=a+b").settings["password"] == "a+b"


def test_a_wrong_password_is_not_shown(postgres):
    assert "authentication failed" in refusal(postgres.replace("p:w", "x"))


@pytest.mark.parametrize(
    "uri",
    [
        "postgresql://u:s3cret@127.0.0.1:PORT/db",
        "postgres://127.0.0.1:PORT/db?user=u&password=s3cr@t",
        "postgresql://u:s3cr?t=1@127.0.0.1:PORT/db",
        "postgresql://u:s3cret",
        "postgresql://u:s3cr%40t@127.0.0.1:PORT/db?nonsense=1",
        "mysql+pymysql://u:s3cr#t@127.0.0.1:PORT/db",
        "oracle://u:s3cret@127.0.0.1:PORT/db",
        "host=127.0.0.1 password=s3cret",
        '"postgresql://u:s3cret@127.0.0.1:PORT/db"',
        "u:s3cret*@127.0.0.1:PORT/db",
    ],
)
def test_no_address_shows_its_password(uri):
    assert refusal(uri.replace("PORT", str(free_port())))


@pytest.mark.parametrize("kind", ["postgresql", "mysql"])
def test_a_silent_server_is_given_up_on(kind, monkeypatch):
    monkeypatch.setattr(database, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        message = refusal(f"{kind}://u:s3cret@127.0.0.1:{silent.getsockname()[1]}/db")
    assert "did not answer within 1 seconds" in message


def test_an_endless_query_is_given_up_on(source, monkeypatch):
    monkeypatch.setattr(database, "QUERY_SECONDS", 0.2)
    endless = "with recursive n(i) as (select 1 union all select i from n) select count(*) from n"
    assert "did not give its rows within" in refusal(str(source), query=endless)
