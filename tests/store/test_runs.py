"""Storing runs, naming them and showing them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from driver import result
from stores import Result, Store

ONE = {"conv/baseline": {"kernels": 1}}
QUICK_RUN = ("run", "position-ids", "--device", "cpu", "--size", "smoke", "--rounds", "3")

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(kgate, *words):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *settings, *words], cwd=kgate.folder, text=True).strip()


def commit(kgate, content):
    kgate.write("model.py", content)
    git(kgate, "add", "model.py")
    git(kgate, "commit", "-qm", content)
    return git(kgate, "rev-parse", "HEAD")


def shown(kgate, reference):
    return kgate.json("show", reference)["run"]


def reference_for(kgate, reference, like="latest"):
    return kgate.json("compare", reference, like)["a"]["run"]


@needs_git
def test_a_run_keeps_its_git_state_and_reads_back_the_same(kgate):
    del kgate.env["KGATE_STRICT"]
    git(kgate, "init", "-qb", "trunk")
    head = commit(kgate, "one")
    kgate.write("model.py", "edited")
    run = kgate.json(*QUICK_RUN, "--label", "first", "--tag", "a=b=c", "--device-name", "Bench")
    assert (run["commit"], run["branch"], run["dirty"]) == (head, "trunk", True)
    assert (run["label"], run["tags"], run["device"]["name"]) == ("first", {"a": "b=c"}, "Bench")
    assert kgate.json("show") == run == kgate.json("show", run["uuid"])
    fused = result(kgate.json("show", "--samples"), "position-ids/fused")
    assert len(fused["samples"]) == fused["against_baseline"]["pairs"]
    other = kgate.json(*QUICK_RUN, "--commit", "abc1234", "--branch", "elsewhere")
    assert (other["commit"], other["branch"], other["dirty"]) == ("abc1234", "elsewhere", False)


@pytest.mark.parametrize("words", [("--tag", "novalue"), ("--group", ""), ("--commit", "HEAD~9")])
def test_a_bad_option_stores_nothing(kgate, words):
    assert words[0] in kgate.refuses(*QUICK_RUN, *words)


def test_each_way_to_name_a_run(kgate):
    with Store(kgate.db) as store:
        store.add_run(ONE, commit="abcd1111", label="release", branch="main")
        store.add_run(ONE, commit="abcd2222", label="1", branch="main")
        store.add_run(ONE, commit="ffff3333", label="release", group="night")
        store.add_run(ONE, label="latest")
        store.add_run(ONE, created_ms=1)
    expected = {"latest": 4, "previous": 3, "2": 2, "id:1": 1, "label:1": 2, "label:latest": 4}
    expected |= {"release": 3, "night": 3, "group:night": 3, "branch:main": 2}
    expected |= {"ABCD1": 1, "commit:abcd2222": 2, "ffff3333" + "0" * 32: 3}
    assert {name: shown(kgate, name) for name in expected} == expected
    assert "id:1 or label:1" in kgate.refuses("show", "1")
    assert "more than one commit" in kgate.refuses("show", "abcd")
    assert "branch:main" in kgate.refuses("show", "main")
    for unknown in ("99", "id:x", "label:", "", "group:release", "commit:--help"):
        assert "no run" in kgate.refuses("show", unknown)
    assert [run["run"] for run in kgate.json("runs")["runs"]] == [5, 1, 2, 3, 4]
    assert [run["run"] for run in kgate.json("runs", "--branch=main", "--last=1")["runs"]] == [2]


@needs_git
def test_git_names_a_run(kgate):
    git(kgate, "init", "-q")
    hashes = [commit(kgate, content) for content in ("one", "two", "three")]
    with Store(kgate.db) as store:
        store.add_run(ONE, commit=hashes[1][:7])
        store.add_run(ONE, commit=hashes[2])
        store.add_run(ONE, commit=hashes[2], dirty=True)
        store.add_run(ONE, commit=hashes[2], dirty=True)
    assert (shown(kgate, "HEAD~1"), shown(kgate, "commit:HEAD")) == (1, 4)
    assert reference_for(kgate, "HEAD") == 2
    assert hashes[0][:12] in kgate.refuses("show", "HEAD~2")


def test_a_reference_is_of_the_same_device_size_and_workload(kgate):
    with Store(kgate.db) as store:
        store.add_run(ONE, label="base")
        store.add_run(ONE, label="base", device_name="Another")
        store.add_run(ONE, label="base", size="full")
        store.add_run({"convolve/baseline": {"kernels": 1}}, label="base")
        store.add_run(ONE, label="base")
    assert reference_for(kgate, "previous") == reference_for(kgate, "base") == 1
    assert "no previous run" in kgate.refuses("compare", "previous", "3")


def names(run):
    return [entry["name"] for entry in run["results"]]


def test_a_group_is_one_run_and_incomplete_while_a_shard_is_missing(kgate):
    def add_shard(index, **more):
        with Store(kgate.db) as store:
            results = {f"s{index}/baseline": {"kernels": index}}
            store.add_run(results, group="night", shard=(index, 3), **more)
        return kgate.json("show")

    add_shard(1)
    run = add_shard(3)
    assert (run["complete"], run["warnings"]) == (False, ["group night is missing shard 2/3"])
    assert not add_shard(2, complete=False)["complete"]
    run = add_shard(2)
    assert run["complete"]
    assert sorted(names(run)) == ["s1/baseline", "s2/baseline", "s3/baseline"]
    assert run["warnings"] == ["group night: run 3 is left out, as run 4 repeats it"]
    assert names(kgate.json("show", "id:2")) == ["s3/baseline"]
    assert not add_shard(2, device_name="Another")["complete"]


def test_a_group_keeps_runs_that_differ_in_parameters(kgate):
    with Store(kgate.db) as store:
        for images in (1, 2):
            store.add_run([Result("conv/baseline", {}, {"images": images})], group="g")
    run = kgate.json("show", "g")
    assert [entry["params"] for entry in run["results"]] == [{"images": 1}, {"images": 2}]


def test_a_shard_without_a_group_says_that_it_is_alone(kgate):
    with Store(kgate.db) as store:
        store.add_run(ONE, shard=(2, 2))
    assert "only shard 2/2" in kgate("show").stderr


def test_the_table_of_a_suite(kgate):
    zeros = {"h2d_copies": 0}
    with Store(kgate.db) as store:
        store.add_run(
            [
                Result("conv/baseline", {"latency_ns": 4e6, "d2h_copies": 1200, **zeros}),
                Result(
                    "conv/optimized",
                    {"latency_ns": 2e6, "d2h_copies": 0, **zeros},
                    against_baseline=("faster", 0.5, 0.4, 0.8),
                ),
                Result("conv/fused", {}, state="wrong", message="NaN in \x1b[2J"),
            ]
        )
    assert kgate("show").stdout.splitlines()[2:] == [
        "conv",
        "variant    CPU latency  speed-up                      d2h",
        "baseline       4.00 ms                              1,200",
        "optimized      2.00 ms  2.00× (1.25×–2.50×) faster      0",
        "fused                -                                  -",
        "conv/fused: wrong: NaN in  [2J",
    ]
    assert "h2d_copies" in kgate("show", "--all").stdout
    assert max(map(len, kgate("show", env={"COLUMNS": "52"}).stdout.splitlines()[2:])) <= 52


def test_ranges_and_top_kernels_of_a_workload(kgate):
    kernels = {"_Z5saxpyifPfS_": (2, 9000), "many": (70, 100), "other": (3, 900)}
    with Store(kgate.db) as store:
        results = [
            Result("train", {"kernels": 75}, kernels=kernels),
            Result("train/step", {"kernels": (70, 10, 10, 20)}, instances=6),
        ]
        store.add_run(results, source="import", device_kind="cuda")
    rows = [line.split() for line in kgate("show", "--top", "1").stdout.splitlines()]
    assert ["step", "6", "10–20"] in rows
    assert ["saxpy", "2", "9.00", "µs", "90.0%"] in rows
    assert rows[-1] == ["many", "70", "100", "ns", "1.0%"]
    listed = kgate.json("show", "--kernels", "--match", "train")["results"]
    assert [entry["kernels"][0]["name"] for entry in listed] == [
        "saxpy(int, float, float*, float*)"
    ]
    assert "nothing" in kgate.refuses("show", "--match", "nothing")


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def overwrite_pages(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * (len(content) - 8192))


SPOILERS = {
    "nor any SQLite": lambda path: path.write_text("a,b\n" * 100),
    "another program": lambda path: execute(path, "PRAGMA application_id = 0"),
    "newer": lambda path: execute(path, "PRAGMA user_version = 99"),
    "malformed": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "damaged": overwrite_pages,
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_file_that_is_not_a_sound_store_is_refused_untouched(kgate, cause):
    for path in (kgate.db, kgate.folder / "good.db"):
        with Store(path) as store:
            store.add_run(ONE)
    SPOILERS[cause](kgate.db)
    for words in (QUICK_RUN, ["show"], ["history"], ["merge", "good.db"], ["prune", "--keep=1"]):
        assert cause in kgate.refuses(*words)
    assert sorted(os.listdir(kgate.folder)) == ["good.db", "kgate.db"]


def test_another_programs_unfinished_log_is_left_alone(kgate):
    script = (
        "import os, sqlite3; db = sqlite3.connect('kgate.db'); "
        "db.executescript('PRAGMA journal_mode = WAL; CREATE TABLE theirs (x)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=kgate.folder, check=True)
    before = {path.name: path.read_bytes() for path in kgate.folder.iterdir()}
    assert "another program" in kgate.refuses(*QUICK_RUN)
    assert {path.name: path.read_bytes() for path in kgate.folder.iterdir()} == before


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE results SET state = 'odd'",
        "UPDATE benchmarks SET params = '[1]'",
        "UPDATE result_kernels SET per_instance = '[[1]]'",
        "DROP TABLE samples",
    ],
)
def test_rows_that_make_no_sense_are_refused(kgate, edit):
    with Store(kgate.db) as store:
        store.add_run([Result("conv/baseline", {}, kernels={"k": (1, 1)})])
    execute(kgate.db, edit)
    assert "damaged" in kgate.refuses("show")


def test_paths_that_hold_no_store(kgate):
    for words in (["show"], ["runs"], ["history"], ["export"], ["prune", "--keep=1"]):
        assert "no store at kgate.db" in kgate.refuses(*words)
    assert "a folder" in kgate.refuses(*QUICK_RUN, "--db", ".")
    assert "a device" in kgate.refuses(*QUICK_RUN, "--db", "/dev/null")
    kgate.write("kgate.db", "")
    assert kgate.json("runs") == {"runs": []}
    assert "no runs" in kgate.refuses("show")


@pytest.mark.parametrize("name", [":memory:", "file:a.db?mode=memory", "new/folder/a b.db"])
def test_any_path_is_a_file(kgate, name):
    with Store(kgate.db) as store:
        store.add_run(ONE)
    kgate("merge", "kgate.db", "--db", name)
    assert (kgate.folder / name).is_file()
    assert len(kgate.json("runs", "--db", name)["runs"]) == 1


def test_a_store_in_a_read_only_folder_can_be_read(kgate):
    with Store(kgate.db) as store:
        store.add_run(ONE)
    # Root obeys permissions only without this capability.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if unprivileged and subprocess.run(" ".join([*unprivileged, "true"]), shell=True).returncode:
        pytest.skip("cannot give up root's privileges")

    def run(*words):
        command = [*unprivileged, kgate.program, *words]
        return subprocess.run(command, cwd=kgate.folder, env=kgate.env, capture_output=True)

    kgate.db.chmod(0o444)
    kgate.folder.chmod(0o555)
    try:
        assert b"conv" in run("show").stdout
        for store in ("kgate.db", "new/other.db"):
            refused = run(*QUICK_RUN, "--db", store)
            assert (refused.returncode, b"cannot write" in refused.stderr) == (2, True)
    finally:
        kgate.folder.chmod(0o755)
