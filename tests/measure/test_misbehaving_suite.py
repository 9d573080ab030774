"""What the harness and the strict CPU device say of a suite's mistakes."""

import os
import signal
import subprocess

import pytest
from driver import BUILD, SANITIZED, result

SUITE = BUILD / "tests" / "misbehaving.so"


def run_with(kgate, mistake, *words, status):
    done = kgate("run", SUITE, "--set", f"mistake={mistake}", "--rounds", 2, *words, status=None)
    assert done.returncode == status, done.stderr
    return kgate.json("show")


@pytest.mark.parametrize(
    ("mistake", "status", "said"),
    [
        ("crash", 3, "crashed while checking misbehaving/suspect: it was killed by signal 6"),
        ("timed-crash", 3, "crashed while warming up"),
        ("exit", 3, "exited with status 0"),
        ("stale", 1, "element 0 is NaN"),
        ("stale-kept", 1, "element 0 is NaN"),
        ("no-output", 1, "never calls kg_output for y"),
        ("race", 1, "NaN"),
        ("no-wait", 1, "NaN"),
        ("wide-block", 3, "at most 1024 threads"),
        ("much-shared", 3, "more shared memory"),
        ("long-upload", 3, "260 bytes run past the end of a buffer of 256"),
        ("double-free", 3, "twice"),
        ("open-range", 3, "left a range"),
        ("barrier", 3, "must be a KG_SYNC_KERNEL"),
        ("shuffle", 3, "a lane that does not take part"),
    ],
)
def test_a_mistake_is_named_and_costs_only_its_variant(kgate, mistake, status, said):
    run = run_with(kgate, mistake, status=status)
    suspect = result(run, "misbehaving/suspect")
    assert said in suspect["message"]
    assert "latency_ns" not in suspect["metrics"] and "kernels" not in suspect["metrics"]
    for sound in ("baseline", "last"):
        metrics = result(run, f"misbehaving/{sound}")["metrics"]
        assert metrics["kernels"] == 1 and metrics["latency_ns"] > 0


@pytest.mark.parametrize("mistake", ["stale", "stale-kept"])
def test_an_earlier_variants_answer_is_never_found_even_without_strict_checks(kgate, mistake):
    kgate("verify", SUITE, "--set", f"mistake={mistake}", env={"KGATE_STRICT": "0"}, status=1)


@pytest.mark.parametrize(
    ("mistake", "said", "sanitizer_said"),
    [("overrun", "wrote past the end", "use-after-poison"), ("host-access", "signal 11", "SEGV")],
)
def test_a_memory_fault_is_found(kgate, mistake, said, sanitizer_said):
    done = kgate("verify", SUITE, "--set", f"mistake={mistake}", status=3)
    assert sanitizer_said in done.stderr if SANITIZED else said in done.stdout


def test_a_hang_is_cut_short(kgate):
    words = ["--variant", "suspect", "--timeout", "2s" if SANITIZED else "1s"]
    run = run_with(kgate, "hang", *words, status=3)
    assert "hung while" in result(run, "misbehaving/suspect")["message"]


def test_a_crash_in_set_up_spares_the_other_suites(kgate):
    run = run_with(kgate, "setup-crash", "pos-embed", status=3)
    assert "crashed while setting up" in result(run, "misbehaving/last")["message"]
    assert result(run, "pos-embed/optimized")["metrics"]["kernels"] == 77


def test_a_skip_gives_its_reason_and_alone_measures_nothing(kgate):
    run = run_with(kgate, "skip", "pos-embed", status=0)
    assert result(run, "misbehaving/baseline")["state"] == "skipped"
    done = kgate("run", SUITE, "--set", "mistake=skip", "--rounds", 0, status=3)
    assert "try --set mistake=none" in done.stderr
    kgate("gate", status=3)


def test_what_a_suite_prints_stays_out_of_the_json(kgate):
    run = kgate.json("run", SUITE, "--set", "mistake=chatter", "--rounds", 0)
    assert len(run["results"]) == 3


def test_an_interrupt_leaves_no_child_no_file_and_no_run(kgate):
    temporary = kgate.folder / "temporary"
    temporary.mkdir()
    with subprocess.Popen(
        [kgate.program, "run", SUITE, "--set", "mistake=hang", "--rounds", "0"],
        cwd=kgate.folder,
        env={**kgate.env, "TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as program:
        assert "hanging\n" in iter(program.stderr.readline, "")
        program.send_signal(signal.SIGINT)
        assert program.wait() == -signal.SIGINT
    with pytest.raises(ProcessLookupError):
        os.killpg(program.pid, 0)
    assert not list(temporary.iterdir()) and not kgate.db.exists()


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ("version", "its interface_version is 2, and this kgate has version 1"),
        ("setup", "no setup hook"),
        ("reference", "no reference hook"),
        ("run", "the variant suspect has no run hook"),
        ("baseline", "must be 'baseline'"),
        ("name", "name 'a/b'"),
        ("built-in", "the name of a built-in suite"),
    ],
)
def test_a_flawed_declaration_is_refused_by_name(kgate, flaw, said):
    assert said in kgate.refuses("run", SUITE, env={"KGATE_PLANT": flaw})


def test_a_file_that_is_no_suite_is_refused(kgate):
    kgate.write("notes.so", "not a library")
    assert "cannot load" in kgate.refuses("run", "notes.so")
    collector = BUILD / "lib" / "kgate" / "libkgate-collect.so"
    assert "does not define kgate_suite" in kgate.refuses("run", collector)
