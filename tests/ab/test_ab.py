"""`kgate ab`. Verdicts are tested with builds that report chosen times, never with the clock."""

import os
import pty
import shlex
import signal

import pytest
from acting import ACTOR_WORD, CAN_TRACE, checking_temporary_files, is_gone, start, traces, wait_for
from driver import BUILD, PROGRAM, result

VARIANT = "position-ids/optimized"
ON_CPU = ["--device", "cpu", "--size", "smoke"]


@pytest.fixture(autouse=True)
def tidy(kgate):
    yield from checking_temporary_files(kgate)


def build(kgate, name, sample, run=""):
    """A checkout whose kgate is the real one, except that `sample` is this shell command."""
    script = f"""#!/bin/sh
if [ "$1" = sample ]; then {sample}; exit; fi
{run}
exec {shlex.quote(str(PROGRAM))} "$@"
"""
    kgate.write(f"{name}/build/bin/kgate", script).chmod(0o755)
    return name


def taking(kgate, name, ns):
    return build(kgate, name, f"echo '{{\"latency_ns\": {ns}}}'")


def compare_builds(kgate, a, b, *options, **how):
    return kgate.json("ab", "--suite", VARIANT, *ON_CPU, a, b, *options, **how)


@pytest.mark.parametrize(
    "words",
    [
        ["true"],
        ["true", " "],
        ["true", "no-such-program"],
        ["true", "true", "--warmup", "-1"],
        ["true", "true", "--max-time", "0"],
        ["true", "true", "--setup", ""],
        ["true", "true", "--size", "full"],
        ["true", "true", "--build", "make"],
        ["true", "true", "--keep-alive", "--range", "step"],
        ["true", "true", "--markdown", "kgate.db"],
        ["--", "python3", "model.py", "--fast"],
        ["true", "true", "--check-with", "no-such-judge"],
        ["--suite", "position-ids", BUILD, BUILD],
        ["--suite", VARIANT, BUILD, "nowhere"],
        ["--suite", VARIANT, BUILD, BUILD, "--range", "step"],
        ["--suite", "position-ids/nothing", BUILD, BUILD, *ON_CPU],
    ],
)
def test_bad_usage(kgate, words):
    kgate.refuses("ab", *words)


def test_a_dry_run_is_not_timed(kgate):
    assert "dry run" in kgate.refuses("ab", "true", "true", env={"KGATE_DEVICE": "dry:a100"})


def test_the_order_of_runs_and_what_is_stored(kgate):
    words = ["printf a >> log", "printf b >> log", "--setup", "printf S >> log", "--warmup", "2"]
    found = kgate.json(
        "ab", *words, "--prepare", "printf . >> log", "--label", "try", "--name", "w"
    )
    log = (kgate.folder / "log").read_text()
    assert log[0] == "S" and set(log[1::2]) == {"."}
    runs = log[2::2]
    assert runs[:4] == "abab" and runs[4 + 2 * found["pairs"] :] == ("ab" if CAN_TRACE else "")
    assert {runs[at : at + 4] for at in range(4, 2 * found["pairs"], 4)} <= {"abba", "baab"}
    assert found["low"] <= found["ratio"] <= found["high"] and found["changes"] is None

    a, b = kgate.json("show", "try-a"), kgate.json("show", "try-b")
    assert (a["run"], b["run"]) == (found["a"]["run"], found["b"]["run"]) == (1, 2)
    assert b["complete"] and not b["traced"] and b["settings"]["ab.other"] == a["uuid"]
    assert result(a, "w")["metrics"] == {"latency_ns": found["a"]["latency_ns"]}
    assert result(b, "w")["against_baseline"]["verdict"] == found["verdict"]


def test_a_failing_command_is_quoted(kgate):
    done = kgate("ab", "true", "echo one >&2; echo out of memory >&2; exit 4", status=3)
    assert done.stderr == "kgate: command B exited with status 4: out of memory\n"
    assert not kgate.db.exists()


def test_outputs_that_differ_fail_before_any_timing(kgate):
    words = ["ab", "--check", "echo >> log; printf 'x\\ny\\n'", "printf 'x\\ny\\nz'"]
    assert "line 3 (byte 5)" in kgate(*words, status=1).stderr
    assert (kgate.folder / "log").read_text() == "\n" and not kgate.db.exists()
    assert kgate.json(*words, status=1)["check"] == "failed"


@pytest.mark.parametrize("judge", ["diff -i;", 'grep -q x "$1" && grep -q X "$2"'])
def test_a_judge_gets_both_outputs(kgate, judge):
    assert kgate.json("ab", "--check-with", judge, "echo x", "echo X")["check"] == "passed"
    assert "rejected" in kgate("ab", "--check-with", judge, "echo x", "echo y", status=1).stderr


def test_a_check_of_nothing_does_not_pass(kgate):
    assert "compared nothing" in kgate("ab", "--check", "true", "true", status=3).stderr


def test_work_left_in_the_background_is_timed(kgate):
    found = kgate.json("ab", "--no-counts", "true", "sleep 0.1 &")
    assert found["b"]["latency_ns"] >= 1e8


def test_max_time_stops_a_hang(kgate):
    done = kgate("ab", "--max-time", "100ms", "sleep 600", "sleep 600", status=3)
    assert "ran beyond --max-time" in done.stderr


def test_an_interruption_leaves_nothing(kgate):
    setup = "sleep 600 & echo $! > server.pid"
    process = start(kgate, "ab", "--setup", setup, "sleep 600 & echo $! > worker.pid; wait", "true")
    wait_for(kgate.folder / "worker.pid")
    process.terminate()
    process.communicate()
    assert process.returncode == -signal.SIGTERM and not kgate.db.exists()
    assert is_gone(kgate.folder / "worker.pid") and is_gone(kgate.folder / "server.pid")


def test_a_terminal_gets_a_progress_bar(kgate):
    screen, terminal = pty.openpty()
    kgate.env["TERM"] = "xterm"
    process = start(kgate, "ab", "true", "true", stderr=terminal)
    shown = b""
    while b" pairs, about " not in shown:
        shown += os.read(screen, 4096)
    assert b"] 1/" in shown
    process.terminate()
    os.close(screen)
    os.close(terminal)
    process.communicate()


@pytest.mark.parametrize(
    ("b_ns", "verdict", "pairs", "status"),
    [(2e9, "faster", 8, 0), (74.1e9, "same", 40, 0), (77.7e9, "slower", 40, 1)],
)
def test_verdicts(kgate, b_ns, verdict, pairs, status):
    a, b = taking(kgate, "old", 74e9), taking(kgate, "new", b_ns)
    found = compare_builds(kgate, a, b, "--fail-if-slower", status=status)
    assert (found["verdict"], found["pairs"], found["changes"]) == (verdict, pairs, [])
    assert found["ratio"] == pytest.approx(b_ns / 74e9)


def test_slower_is_no_failure_unless_asked(kgate):
    a, b = taking(kgate, "old", 1000), taking(kgate, "new", 3000)
    out = kgate("ab", "--suite", VARIANT, *ON_CPU, f"{a}/build", f"{b}/build/bin/kgate").stdout
    assert "B/A 3.000, between 3.000 and 3.000 (8 pairs, called early)" in out
    assert "B is slower than A" in out


def test_a_gate_with_too_few_pairs_cannot_judge(kgate):
    a, b = taking(kgate, "old", 1), build(kgate, "new", "sleep 0.6; echo '{\"latency_ns\": 1}'")
    options = ["--fail-if-slower", "--warmup", "0", "--max-time", "4s"]
    found = compare_builds(kgate, a, b, *options, status=3)
    assert (found["verdict"], found["stopped"]) == ("inconclusive", "out-of-time")


def test_a_late_hang_is_not_left_out(kgate):
    hangs_later = "[ -e seen ] && sleep 600; touch seen; echo '{\"latency_ns\": 1}'"
    a, b = taking(kgate, "old", 1), build(kgate, "new", hangs_later)
    words = ["ab", "--suite", VARIANT, *ON_CPU, a, b, "--warmup", "0", "--max-time", "5s"]
    assert "seemed to hang" in kgate(*words, status=3).stderr


@pytest.mark.parametrize(("slow_ns", "status"), [(105, 0), (200, 3)])
def test_a_gate_passes_a_doubt_only_if_it_is_small(kgate, slow_ns, status):
    wavers = f"if [ -e odd ]; then rm odd; ns={slow_ns}; else : > odd; ns=95; fi"
    b = build(kgate, "new", wavers + '; echo "{\\"latency_ns\\": $ns}"')
    found = compare_builds(kgate, taking(kgate, "old", 100), b, "--fail-if-slower", status=status)
    assert found["verdict"] == "inconclusive"


def test_a_build_with_a_wrong_answer_is_not_timed(kgate):
    wrong = build(kgate, "new", "touch timed", run="echo kgate: wrong output >&2; exit 1")
    assert compare_builds(kgate, BUILD, wrong, status=1)["check"] == "failed"
    assert not list(kgate.folder.rglob("timed"))


def test_a_real_build_gives_samples(kgate):
    found = compare_builds(kgate, BUILD, taking(kgate, "new", 1e15), "--warmup", "0")
    assert found["verdict"] == "slower" and 0 < found["a"]["latency_ns"] < 1e15
    assert kgate.json("show")["source"] == "ab"


def acting(script):
    return f"{ACTOR_WORD} {script}"


@traces
class TestTracing:
    def test_counts_come_from_one_traced_pass(self, kgate):
        a = acting("push=step gpu.kernel=k gpu.sync pop")
        b = acting("push=step gpu.kernel=k gpu.download=4 gpu.sync pop")
        found = kgate.json("ab", a, b, "--trace-out", "both.json")
        step = next(change for change in found["changes"] if change["name"] == "ab/step")
        assert "d2h_copies" in str(step["metrics"])
        metrics = result(kgate.json("show"), "ab/step")["metrics"]
        assert metrics["d2h_copies"] == 1 and "latency_ns" not in metrics
        again = kgate.json("import", "both.json")
        assert [result(again, f"ab-{side}")["metrics"]["d2h_copies"] for side in "ab"] == [0, 1]

    @pytest.mark.parametrize("options", [[], ["--no-counts"]])
    def test_a_range_that_ends_in_no_wait_gets_no_verdict(self, kgate, options):
        a = acting("push=step gpu.kernel=k gpu.sync pop")
        b = acting("push=step gpu.sync gpu.kernel=k pop gpu.sync")
        done = kgate("ab", "--range", "step", *options, a, b, status=3)
        assert "command B: 'step' does not end in a device wait" in done.stderr
        assert not done.stdout and not kgate.db.exists()

    def test_a_range_is_timed_without_cupti(self, kgate):
        note = "echo ${CUDA_INJECTION64_PATH:+traced} >> log; "
        a = note + acting("push=step_1 gpu.kernel=k gpu.sync pop")
        b = acting("push=step_2 gpu.kernel=k sleep=5 gpu.download=4 pop")
        found = kgate.json("ab", "--range", "step", "--fold", "step=step_*", a, b)
        assert found["b"]["warnings"] == [] and found["b"]["latency_ns"] >= 5e6
        assert (kgate.folder / "log").read_text().split() == ["traced"]
        stored = kgate.json("show")
        assert result(stored, "ab/step")["metrics"]["latency_ns"] == found["b"]["latency_ns"]
        assert "latency_ns" not in result(stored, "ab")["metrics"]

    @pytest.mark.parametrize("script", ["push=load pop", "push=load pop push=step"])
    def test_a_missing_range_lists_the_others(self, kgate, script):
        done = kgate("ab", "--range", "step", acting(script), "true", status=3)
        assert "no NVTX range named 'step'; it has load" in done.stderr

    def test_a_failed_traced_pass_keeps_the_times(self, kgate):
        found = kgate.json("ab", "true", '[ -z "$CUDA_INJECTION64_PATH" ]', status=3)
        assert found["pairs"] >= 8 and not found["complete"]
