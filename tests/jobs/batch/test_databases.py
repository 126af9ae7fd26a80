"""Leagues in SQLite, and in a real PostgreSQL on the loopback address."""

import socket
import sqlite3
from contextlib import closing
from urllib.parse import quote

import polars as pl
import pytest

from levelrank.games.formats import database
from levelrank.games.formats.servers import parse_uri
from tests.games.test_databases import SECRET, postgres  # noqa: F401

JOB = """\
formats = "parquet"
[[league]]
name = "a"
games = "{}"
query = "select * from nightly where home_score >= 0"
models = "least-squares"
"""
CREATE = "create table nightly (home text, away text, home_score integer, away_score integer)"


def fill(site, execute):
    games = pl.read_csv(site.folder / "south.csv")
    rows = games.select("home", "away", "home_score", "away_score").rows()
    execute(CREATE)
    execute(f"insert into nightly values {', '.join(map(repr, rows))}")


def assert_follows_the_rows(site, execute):
    said = site.run().err
    execute("insert into nightly values ('Not', 'Chosen', -1, 0)")
    assert "a: unchanged" in site.run().err
    execute("insert into nightly values ('New', 'Sim 01', 70, 60)")
    said += site.run().err
    assert len(site.table("a")) == 11
    execute("delete from nightly where home = 'Sim 02' or away = 'Sim 02'")
    said += site.run(status=1).err
    assert "--accept-fewer-games" in said
    return said


def everything(site):
    return b"".join(path.read_bytes() for path in site.out.rglob("*") if path.is_file())


def test_sqlite_changes_with_the_rows_of_its_query(site):
    site.job.write_text(JOB.format("league.db"))
    with closing(sqlite3.connect(site.folder / "league.db", isolation_level=None)) as connection:
        connection.execute("pragma journal_mode = wal")  # so that the file itself does not change
        fill(site, connection.execute)
        assert_follows_the_rows(site, connection.execute)


@pytest.mark.parametrize("in_the_file", [False, True])
def test_postgres_never_shows_its_password(site, postgres, monkeypatch, in_the_file):  # noqa: F811
    import psycopg

    monkeypatch.setenv("RESULTS", postgres)
    site.job.write_text(JOB.format(postgres if in_the_file else "$RESULTS"))
    with psycopg.connect(**parse_uri(postgres).settings, autocommit=True) as connection:
        connection.execute("drop table if exists nightly")
        fill(site, connection.execute)
        said = assert_follows_the_rows(site, connection.execute)
    shown = said.encode() + everything(site)
    assert b"postgresql://127.0.0.1" in everything(site)
    assert (SECRET.encode() in shown, quote(SECRET, "").encode() in shown) == (False, False)


@pytest.mark.parametrize("is_listening", [True, False], ids=["silent", "down"])
def test_a_server_that_gives_no_answer_fails_only_its_league(site, monkeypatch, is_listening):
    monkeypatch.setattr(database, "CONNECT_SECONDS", 2)
    monkeypatch.setenv("RESULTS", str(site.folder / "league.db"))
    with closing(sqlite3.connect(site.folder / "league.db", isolation_level=None)) as connection:
        fill(site, connection.execute)
    south = '[[league]]\nname = "south"\ngames = "south.csv"\nmodels = "least-squares"\n'
    site.job.write_text(JOB.format("${RESULTS}") + south)
    site.run()
    before = site.published("a/*.*")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if is_listening:
            ours.listen()
        monkeypatch.setenv("RESULTS", f"postgresql://me:hush@127.0.0.1:{ours.getsockname()[1]}/x")
        site.correct("south")
        said = site.run(status=1).err
    assert ("south: published" in said, site.published("a/*.*")) == (True, before)
    assert b"hush" not in said.encode() + everything(site)


def test_an_unset_variable_is_named_and_a_bad_job_quotes_no_address(site):
    site.job.write_text(JOB.format("$NO_SUCH_RESULTS"))
    assert "NO_SUCH_RESULTS is not set" in site.run(status=1).err
    site.job.write_text("[[league]]\nname = 'a'\ngames = ['postgresql://me:hush@127.0.0.1/x', 3]")
    assert "hush" not in site.run(status=2).err
