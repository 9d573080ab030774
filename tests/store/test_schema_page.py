"""docs/schema.md tells the truth."""

import re
import sqlite3
from contextlib import closing

import pytest
from chrome_trace import steps
from driver import ROOT

PAGE = (ROOT / "docs" / "schema.md").read_text()


@pytest.fixture
def db(kgate):
    trace = steps(2).op("aten::item", 69, 5)
    kgate("import", "--name", "train", kgate.write("trace.json", trace.text()))
    with closing(sqlite3.connect(kgate.db)) as connection:
        yield connection


@pytest.mark.parametrize("query", re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL))
def test_each_example_finds_rows(db, query):
    assert db.execute(query).fetchall()


def test_each_table_is_named_and_each_view_has_its_columns(db):
    def columns(view):
        return [f"`{row[1]}`" for row in db.execute(f"PRAGMA table_info({view})")]

    shared = columns("run_results")
    assert ", ".join(shared) in " ".join(PAGE.split())
    for kind, name in db.execute("SELECT type, name FROM sqlite_master").fetchall():
        if kind == "table" and name != "sqlite_sequence":
            assert f"`{name}`" in PAGE
        elif kind == "view" and name != "run_results":
            assert f"`{name}` | {', '.join(columns(name)[len(shared) :])}\n" in PAGE
            assert db.execute(f"SELECT * FROM {name}").fetchall()
