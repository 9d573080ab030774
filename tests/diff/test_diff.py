"""`kgate diff`: the verdict, the base that it chooses, and what it leaves alone."""

import json
import signal
import subprocess

import pytest
from acting import is_gone, start, traces, wait_for
from driver import PROGRAM, ROOT
from projects import PYTHON, model, script

pytestmark = traces
RUN = ["--", PYTHON, "run.py"]


def test_a_regression_fails_and_touches_nothing(kgate, project):
    base = project.regress()
    project.write({"notes.txt": "stashed"})
    project.git("stash", "-u")
    project.write({"pkg/model.py": model(4)})
    project.git("add", "-A")
    project.write({"pkg/model.py": model(5), "loose.txt": "", "run.py": script()})
    before = project.snapshot()
    found = kgate.json("diff", *RUN, status=1)
    assert project.snapshot() == before and project.runs() == "15"
    assert (found["verdict"], found["base"]["commit"]) == ("fail", base)
    failed = {(c["name"], c["metric"]) for c in found["checks"] if c["status"] == "fail"}
    assert ("run/step", "d2h_copies") in failed


def test_an_improvement_passes_and_shows(kgate, project):
    project.regress()
    project.write({"pkg/model.py": model(0)})
    said = kgate("diff", "--markdown", "../c.md", *RUN).stdout
    assert "d2h_copies" in said and "pass: this run" in said
    page = (project.home / "c.md").read_text()
    assert page.startswith("### kgate diff: pass") and "| 1 | 0 | −1 better |" in page


def test_a_pass_says_when_the_change_was_not_reached(kgate, project):
    project.regress()
    project.commit({"pkg/model.py": model(1), "README": "words"})
    assert "read none of the changed files" in kgate("diff", *RUN).stdout


def test_runs_are_stored_only_when_asked_each_with_its_commit(kgate, project):
    base = project.regress()
    for label in ("fresh", "cached"):
        kgate("diff", "--db", "../k.db", "--label", label, *RUN, status=1)
        assert kgate.json("show", "--db", "../k.db", f"{label}-base")["commit"] == base
        assert kgate.json("show", "--db", "../k.db")["commit"] == project.git("rev-parse", "HEAD")


def test_the_base_is_where_the_branch_left(kgate, project):
    base = project.regress()
    project.git("checkout", "-q", "main")
    project.commit({"pkg/model.py": model(9)})
    project.git("checkout", "-q", "topic")
    project.git("branch", "-m", "main", "master")
    assert kgate.json("diff", *RUN, status=1)["base"]["commit"] == base
    assert kgate.json("diff", "HEAD", *RUN)["verdict"] == "pass"


def clone(project, *options):
    copy = project.home / "clone"
    project.git("clone", "-q", *options, project.root.as_uri(), copy)
    project.enter(copy)


@pytest.mark.parametrize("options", [[], ["--single-branch"], ["--depth=1"]])
def test_a_clone_takes_the_remotes_default_branch(kgate, project, options):
    base = project.regress()
    project.git("branch", "-m", "main", "trunk")
    for _ in range(3):
        project.commit({})
    project.git("checkout", "-q", "trunk")
    project.commit({"pkg/model.py": model(9)})
    clone(project, "-b", "topic", *options)
    assert kgate.json("diff", *RUN, status=1)["base"]["commit"] == base


def test_a_pull_requests_shallow_merge_commit_is_judged_against_its_target(kgate, project):
    project.regress()
    project.git("checkout", "-q", "-b", "release", "main")
    target = project.commit({"other": ""})
    project.git("checkout", "-q", "--detach")
    project.git("merge", "-q", "--no-edit", "topic")
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    remote = project.root.as_uri()
    project.enter(project.home / "runner")
    project.git("init", "-q")
    project.git("remote", "add", "origin", remote)
    project.git("fetch", "-q", "--depth=1", "origin", "refs/pull/1/merge")
    project.git("checkout", "-q", "FETCH_HEAD")
    found = kgate.json("diff", *RUN, status=1, env={"GITHUB_BASE_REF": "release"})
    assert found["base"]["commit"] == target


def test_an_unknown_revision_is_not_said_to_be_fetched(kgate, project):
    project.regress()
    clone(project, "--depth=1")
    assert "was fetched" not in kgate.refuses("diff", "nowhere", *RUN)


def test_a_shallow_clone_that_cannot_fetch_says_so(kgate, project):
    project.regress()
    clone(project, "--depth=1", "--no-single-branch")
    project.git("remote", "set-url", "origin", project.home / "gone")
    assert "fetch-depth: 0" in kgate("diff", "origin/main", *RUN, status=3).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere", *RUN], "no revision 'nowhere'"),
        (["^main", *RUN], "no revision"),
        (["main"], "-- COMMAND"),
        (["--share", "absent", *RUN], "--share absent"),
        (["--markdown", "pkg", *RUN], "needs a file"),
        (["--", "no-such-program"], "cannot run no-such-program"),
    ],
)
def test_bad_input(kgate, project, words, cause):
    project.regress()
    assert cause in kgate.refuses("diff", *words)


def test_it_needs_a_repository_with_a_base(kgate, project):
    assert "no commit yet" in kgate.refuses("diff", *RUN)
    project.commit({})
    project.git("branch", "-m", "other")
    assert "name the base" in kgate.refuses("diff", *RUN)
    project.enter(project.home / "plain")
    ceiling = {"GIT_CEILING_DIRECTORIES": str(project.home)}
    assert "need a git repository" in kgate.refuses("diff", *RUN, env=ceiling)


@pytest.mark.parametrize(
    ("fails", "where"),
    [("== 1", "in the base only"), ("== 3", "in the working tree only"), ("> 0", "on both sides")],
)
def test_a_failing_side_is_named_and_replaces_an_old_comment(kgate, project, fails, where):
    check = f"from pkg.model import DOWNLOADS\nif DOWNLOADS {fails}: sys.exit('out of luck')"
    project.regress(**{"run.py": script(check)})
    page = project.home / "c.md"
    page.write_text("pass")
    done = kgate("diff", "--json", "--markdown", page, *RUN, status=3)
    assert json.loads(done.stdout)["verdict"] == "unknown"
    for said in (done.stderr, page.read_text()):
        assert where in said and "out of luck" in said


def test_a_command_without_gpu_work_does_not_pass(kgate, project):
    project.regress()
    kgate("diff", "--", PYTHON, "pkg/model.py", status=3)


@pytest.mark.parametrize("hangs", [1, 3])
def test_an_interruption_leaves_nothing(kgate, project, hangs):
    pid = project.home / "worker.pid"
    hang = f"os.system('sleep 600 & echo $! > {pid}; wait')"
    project.regress(
        **{"run.py": script(f"from pkg.model import DOWNLOADS\nif DOWNLOADS == {hangs}: {hang}")}
    )
    before = project.snapshot()
    process = start(kgate, "diff", "--markdown", "c.md", *RUN)
    wait_for(pid)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == -signal.SIGINT and is_gone(pid) and project.snapshot() == before


def test_the_action_runs_it_and_annotates(kgate, project):
    project.regress()
    outputs, summary = project.home / "outputs", project.home / "summary"
    env = {
        **kgate.env,
        "PATH": f"{PROGRAM.parent}:{kgate.env['PATH']}",
        "GITHUB_ACTIONS": "true",
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_TEMP": str(project.home),
        "INPUT_COMMAND": f"{PYTHON} run.py\n'an argument'\n",
        "INPUT_OPTIONS": "--name 'a | <b>'",
        "INPUT_DEVICE": "cuda",
        "INPUT_BASE": "",
        "INPUT_BUILD": "",
    }
    words = ["bash", ROOT / "packaging/action/diff.sh"]
    done = subprocess.run(words, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert "\n::error title=kgate diff::a | <b>/step: " in done.stdout
    said = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
    with open(said["markdown"]) as file:
        page = file.read()
    assert said["verdict"] == "fail" and page in summary.read_text() and "<b>" not in page
    assert "Failed:" not in page
    rows = [line.replace("\\|", "") for line in page.splitlines() if line.startswith("|")]
    assert len(rows) > 2 and {row.count("|") for row in rows} == {7}


FAKE_GH = """#!/bin/sh
case "$*" in *--paginate*) echo "$EARLIER" ;; *) printf '%s\\n' "$@" ;; esac
"""


@pytest.mark.parametrize(
    ("earlier", "call"),
    [("", "POST\nrepos/o/r/issues/7/comments"), ("9", "PATCH\nrepos/o/r/issues/comments/9")],
)
def test_the_action_keeps_one_comment(kgate, earlier, call):
    kgate.write("bin/gh", FAKE_GH).chmod(0o755)
    env = {
        "PATH": f"{kgate.folder}/bin:/usr/bin:/bin",
        "MARKDOWN": str(kgate.write("c.md", "@text $(stays)")),
        "GITHUB_REPOSITORY": "o/r",
        "PULL_REQUEST": "7",
        "SUBJECT": 'a "command"',
        "EARLIER": earlier,
    }
    said = subprocess.check_output(
        ["bash", ROOT / "packaging/action/comment.sh"], env=env, text=True
    )
    assert call in said and "body=<!-- kgate diff " in said and said.endswith("\n@text $(stays)\n")


def guessing(*guesses):
    """A script that reports these places and their code, as the observer does."""
    return script(f"""from pkg.model import DOWNLOADS
import ctypes, time
now = ctypes.c_int64(time.monotonic_ns())
for place, code in {guesses!r}:
    ctypes.CDLL(os.environ["NVTX_INJECTION64_PATH"]).kgate_emit(11, 0, place, code, now, now)""")


def test_a_guess_passes_once_its_line_is_called_harmless_wherever_the_base_had_it(kgate, project):
    project.commit({"pkg/model.py": model(1), "run.py": guessing((b"pkg/m.py:8", b"if a:"))})
    project.write({"run.py": guessing((b"pkg/m.py:9", b"if a:"))})
    assert "--harmless pkg/m.py:9" in kgate("diff", *RUN, status=3).stdout
    kgate("diff", "--harmless", "pkg/m.py:9", *RUN)
    project.write({"run.py": guessing((b"pkg/m.py:9", b"if b:"))})
    said = kgate("diff", "--harmless", "m.py:9", *RUN, status=3).stdout
    assert "in the reference run, pkg/m.py:8" in said
    kgate("diff", "--harmless", "m.py:9", "--harmless", "m.py:8", *RUN)
