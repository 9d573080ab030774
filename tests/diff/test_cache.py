"""The base's run is reused until anything that it depended on changes."""

import os
import socket

import pytest
from acting import traces
from projects import PYTHON, model, script

pytestmark = traces

READS = """import glob, installed
from pkg.model import DOWNLOADS
open("data.txt"), open("../outside.txt"), os.path.exists("../flag"), glob.glob("../shards/*")
open("out.log", "w")"""


@pytest.fixture
def diff(kgate, project):
    project.regress(**{"run.py": script(READS)})
    python, project.packages = project.environment(project.home / "env")
    project.write({"data.txt": "a", "../outside.txt": "a", "../shards/0": ""})
    (project.packages / "installed.py").write_text("")

    def run(*options, more=(), **how):
        kgate(
            "diff", "--markdown", "c.md", *options, "--", python, "run.py", *more, status=1, **how
        )
        return project.runs()

    assert run() == "13"
    return run


def test_edits_and_commits_keep_it(diff, project):
    assert diff() == "3"
    project.write({"pkg/model.py": model(4)})
    project.git("commit", "-qam", "more")
    assert diff() == "4" and diff("--no-cache") == "14"


def test_every_input_renews_it(diff, project):
    for name in ("data.txt", "../outside.txt", project.packages / "installed.py"):
        path = project.root / name
        times = path.stat()
        path.write_text("#" * times.st_size)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        assert diff() == "13", name
    for name in ("../flag", "../shards/1", project.packages / "upgrade.py"):
        project.write({name: ""})
        assert diff() == "13", name
    assert diff() == "3"
    assert diff(env={"BATCH": "2"}) == diff(more=["--fast"]) == diff("--name", "w") == "13"


def test_a_damaged_cache_is_only_a_miss(diff, project):
    for ending in ("db", "files"):
        next((project.home / "cache").rglob(f"*.{ending}")).write_text("12 junk")
        assert diff() == "13"


def test_a_build_is_skipped_too(diff):
    build = ["--build", "cp run.py built.py; printf b >> $RUNS"]
    assert (diff(*build), diff(*build)) == ("b1b3", "b3")


def test_a_run_that_used_the_network_is_not_kept(kgate, project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"import socket\nsocket.create_connection({server.getsockname()})"
        project.regress(**{"run.py": script(f"{call}\nfrom pkg.model import DOWNLOADS")})
        for _ in range(2):
            kgate("diff", "--", PYTHON, "run.py", status=1)
    assert project.runs() == "1313"
