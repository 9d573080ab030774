"""The store loses nothing: not to a kill, a full disk or other writers.

$KGATE_KILLS sets how many times a writer is killed; `make test-kill` makes it 200.
"""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest
from stores import write_nights

KILLS = int(os.environ.get("KGATE_KILLS", 18))
RANGES = 300
WRITERS = {
    "run": ["run", "position-ids", "--device", "cpu", "--size", "smoke", "--rounds", "3"],
    "import": ["import", "trace.json"],
    "merge": ["merge", "nights.db"],
}

# What a run consists of. Timelines are left out: how many spans merge depends on their times.
SHAPES = """
SELECT source,
       (SELECT count(*) FROM subjects WHERE run_id = runs.id),
       (SELECT count(*) FROM properties WHERE run_id = runs.id),
       (SELECT count(*) FROM results WHERE run_id = runs.id),
       (SELECT count(*) FROM metrics WHERE run_id = runs.id),
       (SELECT count(*) FROM kernels WHERE run_id = runs.id),
       (SELECT count(*) FROM samples JOIN results ON id = result_id WHERE run_id = runs.id)
FROM runs ORDER BY id
"""


def shapes(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        is_empty = db.execute("PRAGMA user_version").fetchone() == (0,)
        return [] if is_empty else db.execute(SHAPES).fetchall()


@pytest.fixture
def inputs(kgate):
    events = [
        {
            "ph": "X",
            "cat": "user_annotation",
            "name": f"r{i}",
            "pid": 1,
            "tid": 1,
            "ts": 9 * i,
            "dur": 5,
        }
        for i in range(RANGES)
    ]
    kgate.write("trace.json", json.dumps({"traceEvents": events}))
    write_nights(kgate.folder / "nights.db", nights=5, results=60)
    # A killed run cannot remove its temporary folder.
    (kgate.folder / "tmp").mkdir()
    kgate.env["TMPDIR"] = str(kgate.folder / "tmp")
    del kgate.env["KGATE_STRICT"]
    return kgate


def start(kgate, words, **options):
    return subprocess.Popen(
        [kgate.program, *words],
        cwd=kgate.folder,
        env=kgate.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def await_journal(kgate, process):
    """Returns when the process is in mid-write, or has ended."""
    journal = kgate.folder / "kgate.db-journal"
    while not journal.exists() and process.poll() is None:
        time.sleep(0.0002)


def stop(process, number):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)
    process.communicate()


def test_a_killed_writer_leaves_its_runs_whole_or_absent(inputs):
    kgate = inputs
    whole, seconds = {}, {}
    for name, words in WRITERS.items():
        began = time.monotonic()
        kgate(*words, "--db", f"{name}.db")
        seconds[name] = time.monotonic() - began
        whole[name] = shapes(kgate.folder / f"{name}.db")
    chance = random.Random(8)
    in_mid_write = 0
    for trial in range(KILLS):
        name = list(WRITERS)[trial % len(WRITERS)]
        for old in kgate.folder.glob("kgate.db*"):
            old.unlink()
        earlier = whole["import"] if chance.random() < 0.7 else []
        if earlier:
            shutil.copy(kgate.folder / "import.db", kgate.db)
        process = start(kgate, WRITERS[name])
        # Writing is a small part of a command's time, so most kills wait for it.
        if chance.random() < 0.7:
            await_journal(kgate, process)
            time.sleep(0.02 * chance.random() ** 2)
        else:
            time.sleep(seconds[name] * chance.random())
        stop(process, signal.SIGKILL)
        in_mid_write += (kgate.folder / "kgate.db-journal").exists()
        # kgate itself is the first to meet what the kill left.
        listed = len(kgate.json("runs")["runs"]) if kgate.db.exists() else 0
        found = shapes(kgate.db)
        assert len(found) == listed
        assert found in (earlier, earlier + whole[name])
        kgate(*WRITERS["import"])
        assert shapes(kgate.db) == found + whole["import"]
    print(f"{in_mid_write} of {KILLS} kills fell within a transaction")


@pytest.mark.parametrize("name", ["import", "merge"])
def test_ctrl_c_in_mid_write_leaves_no_journal(inputs, name):
    inputs(*WRITERS["import"])
    earlier = shapes(inputs.db)
    process = start(inputs, WRITERS[name])
    await_journal(inputs, process)
    stop(process, signal.SIGINT)
    assert [path.name for path in inputs.folder.glob("kgate.db*")] == ["kgate.db"]
    assert shapes(inputs.db)[:1] == earlier


@pytest.mark.parametrize("name", ["import", "merge"])
@pytest.mark.parametrize("room", [0, 8192])
def test_a_full_disk_costs_only_the_new_run(inputs, name, room):
    inputs(*WRITERS["import"])
    before = inputs.db.read_bytes()

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + room,) * 2)

    process = start(inputs, WRITERS[name], preexec_fn=fill_disk)
    errors = process.communicate()[1]
    assert (process.returncode, "no space left for kgate.db" in errors) == (3, True), errors
    assert len(inputs.json("runs")["runs"]) == 1
    assert inputs.db.read_bytes() == before


def test_eight_writers_at_once_create_one_store(inputs):
    commands = [WRITERS["import"]] * 5 + [WRITERS["merge"]] * 2 + [WRITERS["run"]]
    for process in [start(inputs, words) for words in commands]:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    found = shapes(inputs.db)
    assert sorted(shape[0] for shape in found) == ["import"] * 5 + ["run"] * 6
    assert len(set(found)) == len(WRITERS)
