"""Stores that a release wrote open whole, for ever."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from chrome_trace import steps
from driver import ROOT
from stores import write_nights

DUMPS = sorted((ROOT / "tests" / "store" / "released").glob("version-*.sql"))
KILLS = int(os.environ.get("KGATE_KILLS", 8))
VIEWS_OF_VERSION_1 = ["run_results", "metrics", "kernels"]
each_dump = pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)


def restore(path, name):
    with closing(sqlite3.connect(path)) as db:
        db.executescript((DUMPS[0].parent / f"{name}.sql").read_text())


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def contains(new, old):
    """Whether JSON still has all that it had. It may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and contains(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(contains, new, old))
    return new == old


def shows_what_it_did(kgate, dump):
    expected = json.loads(dump.with_suffix(".json").read_text())
    shown = [kgate.json("show", run["uuid"], "--samples", "--kernels") for run in expected]
    return contains(shown, expected)


def write(kgate, *options):
    kgate("import", kgate.write("new.json", steps(2).text()), *options)


def layout(path):
    tables = query(path, "SELECT name, sql FROM sqlite_master ORDER BY name")
    return query(path, "PRAGMA user_version")[0][0], tables


@each_dump
def test_it_is_read_as_it_is_and_migrated_by_the_first_write(kgate, dump):
    restore(kgate.db, dump.stem)
    before = kgate.db.read_bytes()
    views = [f"SELECT * FROM {view} WHERE result_id <= 99" for view in VIEWS_OF_VERSION_1]
    rows = [query(kgate.db, view) for view in views]
    assert shows_what_it_did(kgate, dump)
    assert kgate.db.read_bytes() == before
    write(kgate)
    write(kgate, "--db", "fresh.db")
    assert shows_what_it_did(kgate, dump)
    assert all(set(old) <= set(query(kgate.db, v)) for old, v in zip(rows, views, strict=True))
    assert layout(kgate.db) == layout(kgate.folder / "fresh.db")
    assert query(kgate.db, "PRAGMA foreign_key_check") == []
    assert dump.with_name(f"version-{layout(kgate.db)[0]}.sql").exists()


@each_dump
def test_it_is_merged_and_stays_as_it_was(kgate, dump):
    old = kgate.folder / "old.db"
    restore(old, dump.stem)
    before = old.read_bytes()
    kgate("merge", old)
    assert shows_what_it_did(kgate, dump)
    assert old.read_bytes() == before


def test_what_version_1_implies_is_filled_in(kgate):
    restore(kgate.db, "version-1-imports")
    restore(kgate.folder / "suite.db", "version-1")
    kgate("merge", "suite.db")
    subjects = "SELECT DISTINCT name, kind, step, counting FROM subjects WHERE name != 'made-up'"
    counting = "--threads same --skip ProfilerStep:1 --ignore logging checkpoint"
    assert set(query(kgate.db, subjects)) == {
        ("train", "workload", "ProfilerStep", counting),
        ("job", "workload", "ProfilerStep", None),
        ("serve", "workload", None, None),
        ("bench", "benchmark", None, None),
        ("ab", "workload", None, None),
        ("position-ids", "suite", None, None),
    }
    tree = "SELECT DISTINCT name, parent, is_step FROM ranges WHERE subject IN ('job', 'bench')"
    assert set(query(kgate.db, tree)) == {
        ("job", None, 0),
        ("job/ProfilerStep", "job", 1),
        ("bench/ProfilerStep", None, 0),
        ("bench/load", None, 0),
    }


def test_a_read_only_old_store_is_readable(kgate):
    restore(kgate.db, "version-1")
    kgate.db.chmod(0o444)
    kgate.folder.chmod(0o555)
    try:
        listed = sorted(kgate.folder.iterdir())
        assert shows_what_it_did(kgate, DUMPS[0].with_name("version-1.sql"))
        kgate("history")
        assert sorted(kgate.folder.iterdir()) == listed
        assert layout(kgate.db)[0] == 1
    finally:
        kgate.folder.chmod(0o755)


def test_a_killed_migration_leaves_one_version_or_the_other(kgate):
    old = kgate.folder / "old.db"
    write_nights(old, nights=30, results=100)
    figures = "SELECT count(*), total(value) FROM metrics WHERE run_id <= 30"
    trace = kgate.write("new.json", steps(2).text())
    journal = kgate.folder / "kgate.db-journal"
    chance = random.Random(2)
    for _ in range(KILLS):
        journal.unlink(missing_ok=True)
        shutil.copy(old, kgate.db)
        words = [kgate.program, "import", trace]
        with subprocess.Popen(
            words, cwd=kgate.folder, env=kgate.env, stdout=subprocess.DEVNULL
        ) as writer:
            while not journal.exists() and writer.poll() is None:
                time.sleep(0.0002)
            time.sleep(0.03 * chance.random() ** 2)
            writer.send_signal(signal.SIGKILL)
        runs = len(kgate.json("runs")["runs"])
        assert (layout(kgate.db)[0], runs) in [(1, 30), (2, 31)]
        write(kgate)
        assert query(kgate.db, figures) == query(old, figures)
        assert query(kgate.db, "SELECT DISTINCT kind FROM subjects WHERE run_id <= 30") == [
            ("suite",)
        ]
        assert query(kgate.db, "PRAGMA integrity_check") == [("ok",)]
