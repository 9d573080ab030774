"""`kgate ab` on git revisions, and on programs that stay alive."""

import signal

import pytest
from acting import ACTOR_WORD, is_gone, start, traces, wait_for
from driver import BUILD, PROGRAM, result
from projects import PYTHON, Project, script

pytestmark = traces


@pytest.fixture
def project(kgate):
    made = Project(kgate)
    yield made
    assert list(made.temporary.iterdir()) == []


def stepper(step, before=""):
    """A shell program that takes steps."""
    return f"""{before}
exec 3<"$KGATE_AB_REQUESTS" 4>"$KGATE_AB_REPLIES"
echo ready >&4
while read -r request <&3 && [ "$request" = step ]; do {step}; done"""


def taking(ns, letter="x"):
    return stepper(f"printf {letter} >> log; echo done {ns} >&4", f"printf {letter.upper()} >> log")


def test_each_revision_runs_its_own_code_and_keeps_its_commit(kgate, project):
    base = project.regress("src/")
    head = project.git("rev-parse", "HEAD")
    words = ["--max-time", "3s", "--", PYTHON, "run.py"]
    env = {"PYTHONPATH": str(project.root / "src")}
    project.write({"src/pkg/model.py": "DOWNLOADS = 5\n"})
    for revisions, runs, dirty in ((["main"], "15", True), (["main", "topic"], "13", False)):
        found = kgate.json("ab", *revisions, *words, env=env)
        assert set(project.runs()) == set(runs) and "d2h_copies" in str(found["changes"])
        a, b = (kgate.json("show", f"id:{found[side]['run']}") for side in "ab")
        assert (a["commit"], a["dirty"], b["commit"], b["dirty"]) == (base, False, head, dirty)
    assert "no revision 'nowhere'" in kgate.refuses("ab", "nowhere", *words)


def test_revisions_that_would_run_the_same_code_get_no_verdict(kgate, project):
    fixed = project.root / "pkg/model.py"
    project.regress(**{"run.py": script(f"exec(open({str(fixed)!r}).read())")})
    done = kgate("ab", "main", "--", PYTHON, "run.py", status=3)
    assert "revision main used the working tree's" in done.stderr and not kgate.db.exists()


def test_a_suites_revisions_are_built(kgate, project):
    wrapper = '#!/bin/sh\n[ "$1" != sample ] && exec {} "$@"\necho \'{{"latency_ns": {}}}\'\n'
    base = project.commit({"kgate.in": wrapper.format(PROGRAM, 100), ".gitignore": "build\n"})
    project.write({"kgate.in": wrapper.format(PROGRAM, 200)})
    suite = ["--suite", "position-ids/optimized", "--device", "cpu", "--size", "smoke"]
    found = kgate.json("ab", *suite, "--build", "install -D kgate.in build/bin/kgate", "HEAD", ".")
    assert (found["ratio"], found["a"]["commit"]) == (2, base)


def test_programs_stay_alive_and_take_turns(kgate, project):
    words = ["--keep-alive", "--markdown", "c.md", taking(1000, "a"), taking(1500, "b")]
    found = kgate.json("ab", *words, "--fail-if-slower", status=1)
    assert (found["verdict"], found["ratio"], found["pairs"]) == ("slower", 1.5, 8)
    traced, timed = (project.root / "log").read_text().split("AB")
    assert traced == "AaaaaBbbbb" and timed.count("a") == timed.count("b") == 9
    assert result(kgate.json("show"), "ab/ab-step")["metrics"]["latency_ns"] == 1500
    page = (project.root / "c.md").read_text()
    assert "B is slower than A" in page and "B/A 1.500" in page
    assert len([line for line in page.splitlines() if line.startswith("|")]) == 4


def test_a_small_change_between_two_single_processes_is_not_called(kgate, project):
    found = kgate.json("ab", "--keep-alive", "--fail-if-slower", taking(1000), taking(1030))
    assert (found["verdict"], found["ratio"]) == ("inconclusive", pytest.approx(1.03))


@pytest.mark.parametrize(
    ("program", "status", "cause"),
    [
        ("true", 3, "ended before it was told to stop"),
        (stepper("echo finished >&4"), 2, "replied 'finished'"),
        (stepper("echo done -1 >&4"), 2, "replied 'done -1'"),
        (stepper("echo out of memory >&2; exit 4"), 3, "status 4: out of memory"),
        (stepper('[ "$CUDA_INJECTION64_PATH" ] || exit 5; echo done >&4'), 3, "status 5"),
    ],
)
def test_a_program_that_does_not_take_steps(kgate, project, program, status, cause):
    said = kgate("ab", "--keep-alive", taking(1), program, status=status).stderr
    assert "command B" in said and cause in said


def test_a_step_must_wait_for_its_gpu_work_which_is_counted(kgate, project):
    def acting(work):
        return stepper(f"{ACTOR_WORD} {work}; echo done 1 >&4")

    waits = acting("gpu.kernel=k gpu.sync")
    queues = f"rm -f sent; {ACTOR_WORD} gpu.kernel=k touch=sent await=over gpu.sync &"
    waits_late = stepper(f"{queues} until [ -e sent ]; do sleep 0.01; done; echo done >&4")
    done = kgate("ab", "--keep-alive", waits, f"{waits_late}; touch over; wait", status=3)
    assert "command B: 'ab-step' does not end in a device wait" in done.stderr
    assert not kgate.db.exists()
    found = kgate.json("ab", "--keep-alive", waits, acting("gpu.kernel=k gpu.download=4"))
    assert "ab/ab-step" in {change["name"] for change in found["changes"]}


def test_the_python_helper(kgate, project):
    loop = "import kgate\nprint('loaded')\nfor step in kgate.ab_steps(2): print(step)"
    project.commit({"run.py": loop})
    env = {"PYTHONPATH": str(BUILD / "lib/kgate/python")}
    found = kgate.json("ab", "HEAD", "--keep-alive", "--check", "--", PYTHON, "run.py", env=env)
    assert found["check"] == "passed" and found["pairs"] >= 8
    alone = kgate(
        "ab", "--check", f"{PYTHON} run.py", "printf 'loaded\\n0\\n1\\n'", "--max-time=2s", env=env
    )
    assert "passed their check" in alone.stdout


def test_an_interruption_stops_both(kgate, project):
    hangs = '[ "$CUDA_INJECTION64_PATH" ] || { echo $$ > b.pid; sleep 600; }; echo done >&4'
    idles = stepper("echo done >&4", "echo $$ > a.pid")
    process = start(kgate, "ab", "--keep-alive", idles, stepper(hangs))
    wait_for(project.root / "b.pid")
    process.terminate()
    process.communicate()
    assert process.returncode == -signal.SIGTERM
    assert is_gone(project.root / "a.pid") and is_gone(project.root / "b.pid")
