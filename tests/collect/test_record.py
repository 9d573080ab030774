"""`kgate record` on real programs: NVTX is NVIDIA's own, and CUPTI is the test double."""

import importlib.util
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from acting import (
    ACTOR,
    ACTOR_WORD,
    COLLECTOR,
    checking_temporary_files,
    is_gone,
    start,
    traces,
    wait_for,
)
from driver import result

needs_nvtx = pytest.mark.skipif(not importlib.util.find_spec("nvtx"), reason="needs PyPI's nvtx")
# CUPTI does not say whether it holds an empty buffer between flushes.
any_spare = pytest.mark.parametrize("spare", ["", "keeps-spare", "renews-spare"])


@pytest.fixture(autouse=True)
def tidy(kgate):
    del kgate.env["CUDA_VISIBLE_DEVICES"]
    yield from checking_temporary_files(kgate)


def record(kgate, script, *options, **how):
    return kgate.json("record", *options, "--", ACTOR, *script.split(), **how)


def shell(kgate, script, *options, **how):
    script = script.replace("ACTOR", ACTOR_WORD)
    return kgate.json("record", "--name", "actor", *options, "--", "sh", "-c", script, **how)


def counts(run, name="actor"):
    return result(run, name)["metrics"]


def instances(run):
    return {entry["name"].partition("/")[2]: entry["instances"] for entry in run["results"][1:]}


def warnings(run):
    return "\n".join(run["warnings"])


@traces
@pytest.mark.parametrize("what", ["-type f", "-mindepth 1"])
def test_a_program_that_cleans_the_temporary_folder_gives_an_incomplete_run(kgate, what):
    worker = "ACTOR push step pop"
    run = shell(kgate, f'{worker} && find "$TMPDIR" {what} -delete && {worker}', status=3)
    assert not run["complete"] and "TMPDIR" in " ".join(run["warnings"])


def test_the_values_of_pythons_options_are_no_names(kgate):
    kgate.write("job.py", "")
    run = kgate.json("record", "--", sys.executable, "-W", "ignore", "-X", "utf8", "job.py")
    assert [subject["name"] for subject in run["subjects"]] == ["job"]


def test_a_program_that_was_to_use_a_gpu_and_used_none_is_incomplete(kgate):
    assert "--device dry" in kgate("record", "--device", "cuda", "--", "true", status=3).stderr
    assert not kgate.json("show")["complete"]


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--"],
        ["true"],
        ["--ready", "true", "--", "true"],
        ["--load", "", "--", "true"],
        ["--name", "a/b", "--", "true"],
        ["--grace", "soon", "--", "true"],
        ["--skip", "step", "--", "true"],
    ],
)
def test_bad_usage(kgate, words):
    kgate.refuses("record", *words)


@traces
class TestRanges:
    def test_the_collector_needs_only_libc(self):
        needed = subprocess.check_output(["ldd", COLLECTOR], text=True)
        libraries = {line.split(".")[0].strip() for line in needed.splitlines() if "=>" in line}
        assert "libc" in libraries and libraries <= {"libc", "libdl", "libpthread"}

    def test_without_a_gpu_only_times_are_there(self, kgate):
        run = record(kgate, "repeat=3 push=step sleep=2 push=inner pop pop end")
        assert run["complete"] and run["traced"] and run["device"]["kind"] == "cpu"
        assert instances(run) == {"step": 3, "inner": 3}
        assert set(counts(run, "actor/step")) == {"host_time_ns", "latency_ns"}
        assert counts(run, "actor/step")["host_time_ns"] >= 6_000_000
        assert "no process used a GPU" in warnings(run)

    def test_every_form_of_call(self, kgate):
        run = record(kgate, "every-form")
        assert instances(run) == {"ascii": 2, "wide é世😀": 3, "registered": 1, "unnamed": 1}
        assert all("latency_ns" in entry["metrics"] for entry in run["results"])

    def test_pytorchs_operators_are_no_ranges(self, kgate):
        script = "push=a,b push='aten::nonzero, seq = 3, op_id = 9' pop pop"
        run = shell(kgate, f"ACTOR {script}")
        assert instances(run) == {"a,b": 1} and counts(run, "actor/a,b")["sync_ops"] == 1

    def test_ranges_cross_shared_objects_and_threads(self, kgate):
        run = record(kgate, "push=a pop-elsewhere start=b thread stop pop end push=open")
        closed = {name: "latency_ns" in counts(run, f"actor/{name}") for name in instances(run)}
        assert closed == {"a": True, "b": True, "open": False}

    def test_workers_keep_their_ranges_however_they_end(self, kgate):
        workers = " ".join(f"fork push=w pop pop {end} end" for end in ("exit=0", "_exit", "kill"))
        run = record(kgate, f"push=main {workers} pop")
        assert run["complete"] and instances(run) == {"main": 1, "w": 3}

    def test_a_program_may_close_every_descriptor(self, kgate):
        run = record(kgate, "push=a close-all repeat=9000 push=b pop end pop")
        assert instances(run) == {"a": 1, "b": 9000}

    def test_background_workers_are_waited_for(self, kgate):
        assert instances(shell(kgate, "cd /; ACTOR sleep=100 push=late pop &")) == {"late": 1}

    def test_a_worker_that_outlives_the_grace_is_a_loss(self, kgate):
        script = "ACTOR push=a pop touch=up await=over >/dev/null 2>&1 & ACTOR await=up"
        try:
            run = shell(kgate, script, "--grace", "50ms")
        finally:
            kgate.write("over", "")
        assert not run["complete"] and "--grace" in warnings(run)

    @needs_nvtx
    @pytest.mark.parametrize("method", ["fork", "spawn"])
    def test_python_and_its_workers(self, kgate, method):
        kgate.write("train.py", PYTHON_PROGRAM)
        run = kgate.json("record", "--", sys.executable, "-u", "train.py", method)
        assert run["complete"] and run["results"][0]["name"] == "train"
        assert instances(run) == {"main": 1, "work": 6, "étape": 6, "span": 1}


PYTHON_PROGRAM = """
import multiprocessing, sys, nvtx

@nvtx.annotate("work")
def work(item):
    with nvtx.annotate("étape", domain="mine"):
        return item

if __name__ == "__main__":
    span = nvtx.start_range("span")
    with nvtx.annotate("main"), multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        pool.map(work, range(6))
    nvtx.end_range(span)
"""


@traces
class TestPassingThrough:
    def test_streams(self, kgate):
        done = kgate("record", "--", "sh", "-c", "cat; echo oops >&2", stdin="hello\n")
        assert done.stdout.startswith("hello\n") and done.stderr.startswith("oops\n")
        assert "nothing was recorded" in done.stderr
        done = kgate("record", "--json", "--", "echo", "hello")
        assert json.loads(done.stdout)["run"] == 2 and "hello" in done.stderr

    @pytest.mark.parametrize(("end", "cause"), [("exit=7", "status 7"), ("kill", "signal 9")])
    def test_a_failing_program_is_stored_as_incomplete(self, kgate, end, cause):
        run = record(kgate, f"push=a pop {end}", status=3)
        assert not run["complete"] and cause in warnings(run) and instances(run) == {"a": 1}
        assert not kgate.json("show")["complete"]

    def test_a_missing_program_is_bad_input(self, kgate):
        assert "no-such-program" in kgate.refuses("record", "--", "no-such-program")

    @pytest.mark.parametrize("variable", ["CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"])
    def test_another_profilers_variable_is_left_alone(self, kgate, variable):
        done = kgate("record", "--", "true", env={variable: "/opt/nsys/tool.so"}, status=3)
        assert f"{variable} to /opt/nsys/tool.so" in done.stderr and not kgate.db.exists()

    @pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "USR1"])
    def test_a_signal_reaches_the_program(self, kgate, name):
        script = f"trap 'echo got; exit 0' {name}; touch up; while :; do sleep 0.02; done"
        number = getattr(signal, f"SIG{name}")
        words = ["record", "--", "sh", "-c", script]
        process = start(kgate, *words, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
        wait_for(kgate.folder / "up")
        process.send_signal(number)
        assert process.communicate()[0].startswith("got\n") and process.returncode == 0

    def test_a_fatal_signal_leaves_no_worker(self, kgate):
        script = "setsid sleep 600 & echo $! > worker.pid; wait"
        process = start(kgate, "record", "--json", "--", "sh", "-c", script)
        wait_for(kgate.folder / "worker.pid")
        process.terminate()
        assert not json.loads(process.communicate()[0])["complete"] and process.returncode == 3
        assert is_gone(kgate.folder / "worker.pid")

    def test_ctrl_c_arrives_once(self, kgate):
        kgate.write("count.py", COUNTS_INTERRUPTS)
        keyboard, terminal = pty.openpty()

        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(os.open(os.ttyname(terminal), os.O_RDWR))

        words = ["record", "--", sys.executable, "count.py"]
        process = start(kgate, *words, start_new_session=True, preexec_fn=take_terminal)
        wait_for(kgate.folder / "up")
        os.write(keyboard, b"\x03")
        assert process.communicate(timeout=120)[0].startswith("again: None\n")
        os.close(keyboard)
        os.close(terminal)


COUNTS_INTERRUPTS = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
open("up", "w").close()
signal.sigwait([signal.SIGINT])
print("again:", signal.sigtimedwait([signal.SIGINT], 0.3))
"""

STEP = (
    "push=step gpu.upload=64 gpu.memset=8 gpu.kernel=add gpu.nested=vol2col_kernel "
    "gpu.driver=triton thread gpu.kernel=backward end gpu.download=4 pop"
)


@traces
class TestGpuWork:
    @pytest.mark.parametrize("switches", ["", "no-clock", "version=22", "refuse=22"])
    def test_counts(self, kgate, switches):
        # The pauses cover the error of an estimated clock offset.
        step = STEP.replace("push=step", "sleep=1 push=step sleep=1").replace("pop", "sleep=1 pop")
        script = f"gpu.kernel=init repeat=3 {step} end sleep=1 gpu.sync gpu.reset"
        run = record(kgate, script, env={"CUPTI_DOUBLE": switches})
        assert run["complete"] and run["device"] == {"kind": "cuda", "name": "Test double"}
        expected = dict(kernels=12, launch_calls=12, slow_conv_fallbacks=3, memsets=3, host_syncs=3)
        expected.update(d2h_copies=3, d2h_bytes=12, h2d_bytes=192, pageable_copies=3)
        assert {key: counts(run, "actor/step")[key] for key in expected} == expected
        assert (counts(run)["kernels"], counts(run)["host_syncs"]) == (13, 4)
        assert bool(run["warnings"]) == (switches in ("no-clock", "refuse=22"))

    def test_options_and_the_trace_file(self, kgate):
        options = ["--threads", "same", "--skip", "step:1", "--trace-out", "out.json"]
        run = record(kgate, f"repeat=3 {STEP} end", *options)
        assert counts(run, "actor/step")["kernels"] == 6
        again = kgate.json("import", "out.json")
        assert [entry["metrics"] for entry in again["results"]] == [
            entry["metrics"] for entry in run["results"]
        ]

    def test_a_cupti_that_can_crash_is_named(self, kgate):
        run = record(kgate, "gpu.kernel=k gpu.sync", env={"CUPTI_DOUBLE": "version=130000"})
        assert run["complete"] and "13.0 Update 1" in warnings(run)

    def test_many_buffers(self, kgate):
        run = record(kgate, "repeat=30 repeat=1000 gpu.kernel=k end gpu.sync end")
        assert run["complete"] and counts(run)["kernels"] == 30000

    def test_a_forked_child_repeats_no_record(self, kgate):
        run = record(kgate, "gpu.kernel=k fork push=child pop exit=0 end gpu.sync")
        assert run["complete"] and counts(run)["kernels"] == 1 and instances(run) == {"child": 1}

    @any_spare
    def test_a_worker_that_is_killed_when_idle_has_lost_nothing(self, kgate, spare):
        kgate.env["CUPTI_DOUBLE"] = spare
        kgate.write("idle.py", WAITS_UNTIL_WHOLE)
        work = "ACTOR repeat=100 gpu.kernel=k end gpu.sync touch=up await=never"
        run = shell(kgate, f"{work} & ACTOR await=up; {sys.executable} idle.py $!; kill -9 $!")
        assert run["complete"] and counts(run)["kernels"] == 100

    @any_spare
    def test_a_copy_after_an_idle_spell_is_missed(self, kgate, spare):
        kgate.env["CUPTI_DOUBLE"] = spare
        kgate.write("idle.py", WAITS_UNTIL_WHOLE)
        work = "ACTOR gpu.kernel=k gpu.sync touch=up await=go gpu.upload=8 _exit"
        run = shell(kgate, f"{work} & ACTOR await=up; {sys.executable} idle.py $!; touch go; wait")
        assert not run["complete"] and "ended before its last GPU records" in warnings(run)

    @pytest.mark.parametrize(
        ("script", "switches", "cause"),
        [
            ("fork gpu.kernel=k kill end", "", "ended before its last GPU records"),
            ("gpu.kernel=k", "", "1 of CUPTI's records had no times"),
            ("repeat=10 gpu.kernel=k end gpu.sync", "drop=5", "4 of CUPTI's records were dropped"),
            ("repeat=10 gpu.kernel=k end gpu.sync", "fatal=5", "a planted failure"),
            ("gpu.sync gpu.steal gpu.kernel=k gpu.sync", "", "torch.profiler"),
        ],
    )
    def test_losses_make_the_run_incomplete(self, kgate, script, switches, cause):
        run = record(kgate, script, env={"CUPTI_DOUBLE": switches})
        assert not run["complete"] and cause in warnings(run)

    @pytest.mark.parametrize(
        ("switches", "cause"), [("taken", "another profiler"), ("refuse=10", "trace kernels")]
    )
    def test_without_cupti_the_ranges_remain(self, kgate, switches, cause):
        run = record(kgate, STEP, env={"CUPTI_DOUBLE": switches}, status=3)
        assert not run["complete"] and cause in warnings(run)
        assert "kernels" not in counts(run, "actor/step")

    @pytest.mark.parametrize(
        "choice", ["ACTOR gpu.device={}", "CUDA_VISIBLE_DEVICES={} ACTOR"], ids=["index", "list"]
    )
    def test_ranks_come_from_devices(self, kgate, choice):
        work = [f"{choice.format(d)} repeat={d + 1} gpu.kernel=k end gpu.sync" for d in (1, 0)]
        run = shell(kgate, "; ".join(work))
        ranks = {entry.get("rank"): entry["metrics"]["kernels"] for entry in run["results"]}
        assert ranks == {None: 3, 0: 1, 1: 2}

    def test_buffers_are_dumped_on_request(self, kgate):
        record(kgate, "gpu.kernel=needle gpu.sync", env={"KGATE_CUPTI_DUMP": "raw"})
        assert b"needle\0" in (kgate.folder / "raw" / "00.cupti").read_bytes()


# The spool's header says when every record has been written.
WAITS_UNTIL_WHOLE = """
import glob, os, struct, sys, time
[path] = glob.glob(f"{os.environ['KGATE_SPOOL']}/{sys.argv[1]}-*")
while struct.unpack_from("q", open(path, "rb").read(24), 16)[0] != 2**63 - 1:
    time.sleep(0.02)
"""

SERVER = (
    "push=serve push=step gpu.kernel=warm gpu.sync pop touch=up await=go "
    "repeat=4 push=step gpu.kernel=k gpu.download=4 pop end touch=done await=never"
)
DRIVE = ["--ready", "test -e up", "--load", f"{ACTOR_WORD} touch=go await=done"]


@traces
class TestServers:
    @any_spare
    def test_only_the_load_counts(self, kgate, spare):
        run = record(kgate, SERVER, *DRIVE, env={"CUPTI_DOUBLE": spare})
        assert run["complete"] and instances(run)["step"] == 4
        assert (counts(run)["kernels"], counts(run)["host_syncs"]) == (4, 4)

    def test_a_deaf_server_and_its_workers_are_killed(self, kgate):
        script = "trap '' TERM; ACTOR push=a pop touch=up await=never & echo $! > worker.pid; wait"
        run = shell(kgate, script, "--ready", "test -e up", "--load", "true", "--grace", "200ms")
        assert run["complete"] and is_gone(kgate.folder / "worker.pid")

    def test_work_of_the_load_that_never_finishes_is_a_loss(self, kgate):
        script = SERVER.replace("touch=done", "gpu.kernel=stuck touch=done")
        assert not record(kgate, script, *DRIVE, "--grace", "300ms")["complete"]

    @pytest.mark.parametrize(
        ("script", "options", "cause"),
        [
            ("exit=4", ["--ready", "false", "--load", "true"], "status 4 before it was ready"),
            ("exit=0", ["--ready", "false", "--load", "true"], "ended before it was ready"),
            ("await=never", ["--ready=sleep 600", "--load=:", "--ready-timeout=50ms"], "not ready"),
            ("await=never", ["--load", "exit 5"], "the load exited with status 5"),
            ("await=go kill", ["--load", "touch go; sleep 600"], "during the load"),
        ],
    )
    def test_failures(self, kgate, script, options, cause):
        run = record(kgate, script, *options, status=3)
        assert not run["complete"] and cause in warnings(run)

    def test_an_interruption_stops_everything_and_stores_nothing(self, kgate):
        load = "echo $$ > load.pid; exec sleep 600"
        process = start(kgate, "record", "--load", load, "--", "sleep", "600")
        wait_for(kgate.folder / "load.pid")
        process.terminate()
        process.communicate()
        assert process.returncode == -signal.SIGTERM
        assert is_gone(kgate.folder / "load.pid") and not kgate.db.exists()
