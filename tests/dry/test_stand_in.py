"""`kgate record --device dry` on small CUDA programs, built by nvcc against NVIDIA's runtime."""

import shutil
import subprocess

import pytest
from acting import checking_temporary_files
from driver import BUILD, PROGRAM, Kgate, result

PLAYER = BUILD / "tests" / "dry" / "player"
needs_player = pytest.mark.skipif(not PLAYER.exists(), reason="built without CUDA")

# It declares what it calls, so it builds with no toolkit.
DRIVER_PROGRAM = """
int cuInit(unsigned), cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);
int main(void) {
    void *kernel;
    return cuInit(0) || cuModuleGetFunction(&kernel, 0, "one") ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0);
}
"""


@pytest.fixture(autouse=True)
def tidy(kgate):
    yield from checking_temporary_files(kgate)


def play(kgate, scene, *options, device="dry", **how):
    return kgate.json("record", "--device", device, *options, "--", PLAYER, scene, **how)


def output(kgate, scene, *options, **how):
    return kgate("record", "--json", "--device=dry", *options, "--", PLAYER, scene, **how).stderr


def has(run, name, **counts):
    metrics = result(run, name)["metrics"]
    assert {metric: metrics[metric] for metric in counts} == counts


def assert_no_gate_passes(kgate):
    rules = kgate.write("any.yml", "version: 1\nrules:\n  - match: '*'\n    max: {kernels: 99}\n")
    assert not kgate.json("show")["complete"]
    kgate("gate", "--rules", rules, status=3)


@needs_player
def test_copies_are_made_and_counted_by_direction(kgate):
    run = play(kgate, "copies")
    assert run["complete"] and run["device"] == {"kind": "dry", "name": "NVIDIA H100 80GB HBM3"}
    has(run, "player/step", kernels=1, launch_calls=1, memsets=1, host_syncs=2, pageable_copies=1)
    has(run, "player/step", h2d_bytes=16, d2h_bytes=16, d2d_copies=1, d2d_bytes=16)
    has(run, "player", h2d_copies=2, d2h_copies=2, allocations=3)
    assert not [name for name in result(run, "player")["metrics"] if name.endswith("_ns")]
    assert "\nscale " in kgate("show", "--by", "kernel").stdout


@needs_player
def test_memory_runs_out_as_on_the_gpu_and_costs_the_host_nothing(kgate):
    has(play(kgate, "memory"), "player", peak_memory_bytes=70 << 30, d2d_bytes=30 << 30)
    assert not play(kgate, "memory", device="dry:b200", status=3)["complete"]


@needs_player
def test_a_large_copy_moves_its_bytes_only_for_all_values(kgate):
    assert "got 0" in output(kgate, "large_copy")
    assert "got 5" in output(kgate, "large_copy", "--values", "all")


@needs_player
def test_captured_work_counts_at_each_replay_and_not_before(kgate):
    run = play(kgate, "graph")
    assert run["complete"]
    has(run, "player/step", kernels=6, d2d_copies=3, graph_launches=3, launch_calls=3)
    has(run, "player", kernels=7, host_syncs=0)


@needs_player
def test_a_launch_that_the_gpu_would_refuse_is_refused(kgate):
    has(play(kgate, "limits"), "player", kernels=1)
    play(kgate, "limits", device="dry:A100", status=3)


@needs_player
def test_a_program_that_times_itself_gets_one_answer(kgate):
    assert output(kgate, "timing") == output(kgate, "timing") != ""


@needs_player
def test_threads_lose_nothing(kgate):
    has(play(kgate, "threads"), "player", kernels=2000, allocations=2000)


@needs_player
def test_each_gpu_is_a_rank_whatever_the_machine_hides(kgate):
    run = play(kgate, "ranks", "--gpus", "3", env={"CUDA_VISIBLE_DEVICES": "5"})
    kernels = {entry.get("rank"): entry["metrics"]["kernels"] for entry in run["results"]}
    assert run["complete"] and kernels == {None: 6, 0: 1, 1: 2, 2: 3}


@needs_player
def test_workers_that_each_see_one_gpu_are_told_apart(kgate):
    script = 'CUDA_VISIBLE_DEVICES=1 "$0" timing && CUDA_VISIBLE_DEVICES=3,9,0 "$0" limits'
    run = kgate.json("record", "--device=dry", "--gpus=4", "--", "sh", "-c", script, PLAYER)
    kernels = {entry.get("rank"): entry["metrics"]["kernels"] for entry in run["results"]}
    assert kernels == {None: 3, 1: 2, 3: 1}


@needs_player
def test_libraries_that_are_opened_by_name_lead_to_the_stand_in(kgate):
    assert "2 GPUs" in output(kgate, "driver", "--gpus", "2")
    has(kgate.json("show"), "player", kernels=1, module_loads=1, host_syncs=1)
    assert "triton_fused" in kgate("show", "--by", "kernel").stdout


@needs_player
def test_every_unmodelled_call_is_named(kgate):
    said = output(kgate, "unmodelled", status=3)
    for name in ("cudaGraphCreate", "cudaMemcpy3D", "cuArrayDestroy"):
        assert f"does not model {name}," in said
    assert_no_gate_passes(kgate)


@needs_player
def test_a_static_runtime_is_named_with_the_remedy(kgate):
    done = kgate("record", "--device=dry", "--", f"{PLAYER}-static", "careless", status=3)
    assert "player-static has the CUDA runtime linked in" in done.stderr
    assert "-cudart shared" in done.stderr
    assert_no_gate_passes(kgate)


@needs_player
def test_a_worker_that_replaces_the_preloaded_libraries_is_noticed(kgate):
    script = '"$0" timing && LD_PRELOAD= "$0" careless'
    done = kgate("record", "--device=dry", "--", "sh", "-c", script, PLAYER, status=3)
    assert "LD_PRELOAD was replaced" in done.stderr
    assert_no_gate_passes(kgate)


@needs_player
def test_code_for_per_thread_streams_is_captured(kgate):
    has(play(kgate, "per_thread"), "player", kernels=2, graph_launches=2)


@needs_player
@pytest.mark.parametrize(("scene", "said"), [("idle", "no work"), ("crash", "last words")])
def test_a_program_that_launches_nothing_or_crashes_passes_no_gate(kgate, scene, said):
    assert said in output(kgate, scene, status=3)
    assert_no_gate_passes(kgate)


@needs_player
@pytest.mark.parametrize(
    ("gpu", "name", "memory", "major", "multiprocessors", "shared"),
    [
        ("h100", "NVIDIA H100 80GB HBM3", 85_018_279_936, 9, 132, 232_448),
        ("a100", "NVIDIA A100-SXM4-80GB", 84_990_623_744, 8, 108, 166_912),
        ("b200", "NVIDIA B200", 191_503_138_816, 10, 148, 232_448),
    ],
)
def test_properties_lie_where_nvidias_headers_put_them(
    kgate, gpu, name, memory, major, multiprocessors, shared
):
    program = PLAYER.with_name("interface")
    said = kgate("record", "--json", "--", program, env={"KGATE_DEVICE": f"dry:{gpu}"}).stderr
    facts = dict(line.split("=") for line in said.splitlines())
    assert (facts.pop("name"), int(facts.pop("memory"))) == (name, memory)
    pairs = {field: {int(value) for value in both.split(",")} for field, both in facts.items()}
    assert all(len(pair) == 1 for pair in pairs.values()), pairs
    assert pairs["major"] == {major} and pairs["multiProcessorCount"] == {multiprocessors}
    assert pairs["sharedMemPerBlockOptin"] == {shared} and pairs["clusterLaunch"] == {major > 8}


def test_a_program_links_against_the_driver_in_an_installation_with_spaces(kgate):
    prefix = kgate.folder / "my tools"
    shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True)
    (prefix / "bin").mkdir()
    moved = Kgate(kgate.folder, shutil.copy(PROGRAM, prefix / "bin"))
    kgate.write("one.c", DRIVER_PROGRAM)
    script = "cc one.c -lcuda -o one && ./one"
    has(
        moved.json("record", "--device=dry", "--name=one", "--", "sh", "-c", script),
        "one",
        kernels=1,
    )


def test_a_program_that_never_starts_cuda_is_no_cpu_run(kgate):
    assert "CUDA build" in kgate("record", "--device", "dry", "--", "true", status=3).stderr
    assert kgate.json("show")["device"]["kind"] == "dry"
    assert_no_gate_passes(kgate)


def test_bad_options_are_refused_before_anything_runs(kgate):
    def refusal(*options, **how):
        return kgate.refuses("record", *options, "--", "touch", "ran", **how)

    assert "dry:h100, dry:a100, dry:b200" in refusal("--device", "dry:v100")
    assert "KGATE_DEVICE" in refusal(env={"KGATE_DEVICE": "dyr"})
    assert "need --device dry" in refusal("--gpus", "2")
    assert "none, small or all" in refusal("--device", "dry", "--values", "some")
    assert "64" in refusal("--device", "dry", "--gpus", "65")
    assert not (kgate.folder / "ran").exists()


def test_the_stand_in_needs_only_glibc():
    library = BUILD / "lib" / "kgate" / "libkgate-dry.so"
    entries = subprocess.check_output(["readelf", "-d", library], text=True).splitlines()
    needed = {line.split("[")[1].split(".")[0] for line in entries if "(NEEDED)" in line}
    assert "libc" in needed
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libdl",
        "libpthread",
    }
