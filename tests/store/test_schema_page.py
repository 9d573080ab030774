"""docs/schema.md tells the truth."""

import re
import sqlite3
from contextlib import closing

import pytest
from driver import ROOT
from stores import Store

PAGE = (ROOT / "docs" / "schema.md").read_text()


@pytest.mark.parametrize("query", re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL))
def test_each_example_finds_rows(query):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((ROOT / "tests" / "store" / "released" / "version-1.sql").read_text())
        assert db.execute(query).fetchall()


def test_each_table_is_listed_with_its_columns(kgate):
    Store(kgate.folder / "empty.db").db.close()
    kgate("merge", "empty.db")
    with closing(sqlite3.connect(kgate.db)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in set(tables) - {("sqlite_sequence",)}:
            columns = ", ".join(f"`{row[1]}`" for row in db.execute(f"PRAGMA table_info({table})"))
            assert f"| `{table}` | {columns} |" in PAGE
