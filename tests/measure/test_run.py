import os
import shutil
import statistics

import pytest
from driver import BUILD, result


def test_a_run_keeps_its_samples_and_reports_their_median(kgate):
    done = kgate("run", "position-ids", "--max-time", "1ms", env={"KGATE_STRICT": "0"})
    assert "using the cpu device" in done.stderr and "CPU latency" in done.stdout
    run = kgate.json("show", "--samples")
    assert run["traced"] is False and run["size"] == "smoke"
    assert float(run["environment"]["ceiling_copy_bytes_per_s"]) > 0
    for variant in ("baseline", "optimized", "fused"):
        found = result(run, f"position-ids/{variant}")
        walls = [sample["wall_ns"] for sample in found["samples"]]
        assert len(walls) >= 12
        assert found["metrics"]["latency_ns"] == pytest.approx(statistics.median(walls), abs=1)
        assert found["metrics"]["roofline_share"] > 0
        assert "device_time_ns" not in found["metrics"]


def test_without_rounds_there_is_no_latency_at_all(kgate):
    run = kgate.json("run", "mask-index", "--rounds", 0)
    assert all("latency_ns" not in entry["metrics"] for entry in run["results"])
    assert result(run, "mask-index/baseline")["metrics"]["allocations"] == 0


def test_lists_give_a_case_for_each_combination(kgate):
    words = ["--set", "images=1,5, 20", "--set", "pos-embed.shapes=1,4,4;1,2,6", "--rounds", 0]
    run = kgate.json("run", "pos-embed", "--variant", "optimized", *words)
    assert len(run["results"]) == 6
    for images, kernels in [(1, 25), (5, 126), (20, 501)]:
        found = result(run, "pos-embed/optimized", images=images, shapes="1,4,4")
        assert found["metrics"]["kernels"] == kernels


def test_a_setting_reaches_only_the_suites_that_have_it(kgate):
    words = ["--set", "layers=2", "--set", "mask-index.layers=3", "--rounds", 0]
    run = kgate.json("run", "pos-embed", "mask-index", "position-ids", *words)
    assert result(run, "position-ids/fused")["metrics"]["kernels"] == 2
    assert result(run, "mask-index/fused")["metrics"]["kernels"] == 3


def test_shards_share_out_the_suites_exactly_once(kgate):
    suites = ["pos-embed", "mask-index", "position-ids"]
    shares = []
    for shard in range(1, 5):
        run = kgate.json("run", *suites, "--shard", f"{shard}/4", "--rounds", 0, "--group", "night")
        shares += {entry["name"].split("/")[0] for entry in run["results"]}
    assert sorted(shares) == sorted(suites)
    kgate("gate", "group:night")


def test_an_empty_run_cannot_be_judged(kgate):
    assert kgate.json("run", "pos-embed", "--shard", "2/2")["results"] == []
    kgate("gate", status=3)


def test_cuda_without_a_gpu_says_why(kgate):
    done = kgate("run", "--device", "cuda", status=3)
    assert done.stderr.startswith("kgate: cannot use the cuda device: ")
    assert not kgate.db.exists()


def test_the_plain_product_stands_in_for_a_missing_openblas(kgate):
    words = ["run", "patch-embed", "--rounds", 0]
    assert "OpenBLAS" in kgate.json(*words)["environment"]["openblas"]
    assert "openblas" not in kgate.json(*words, env={"KGATE_OPENBLAS": "absent.so"})["environment"]


def test_a_run_survives_its_program_being_replaced(kgate):
    (kgate.folder / "bin").mkdir()
    (kgate.folder / "lib").symlink_to(BUILD / "lib")
    with open(shutil.copy(kgate.program, kgate.folder / "bin"), "rb") as removed:
        os.unlink(removed.name)
        kgate.program = f"/proc/{os.getpid()}/fd/{removed.fileno()}"
        kgate("run", "pos-embed", "--rounds", 0)


def test_sample_times_one_variant_and_stores_nothing(kgate):
    assert kgate.json("sample", "pos-embed/fused")["latency_ns"] > 0
    assert not kgate.db.exists()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "no command"),
        (["rnu"], "no command 'rnu'"),
        (["run", "--sise", "full"], "did you mean --size?"),
        (["run", "--size"], "needs a value"),
        (["run", "--size", "huge"], "smoke, medium or full"),
        (["run", "--size", "smoke", "--size", "full"], "twice"),
        (["run", "--json=1"], "takes no value"),
        (["run", "--device", "cuda:x"], "cuda:N"),
        (["run", "--rounds", "-1"], "from 0 to"),
        (["run", "--max-time", "soon"], "a time such as"),
        (["run", "--shard", "0/2"], "I/N"),
        (["run", "--variant", "fastest"], "variant 'fastest'"),
        (["run", "pos_embed"], "did you mean pos-embed?"),
        (["run", "two\nlines"], "no suite"),
        (["run", "pos-embed", "--set", "images"], "KEY=VALUE"),
        (["run", "pos-embed", "--set", "image=2"], "did you mean images?"),
        (["run", "pos-embed", "--set", "images=0"], "from 1 to"),
        (["run", "pos-embed", "--set", "images=2.5"], "whole number"),
        (["run", "pos-embed", "--set", "images=1,,2"], "not ''"),
        (["run", "pos-embed", "--set", "images=99999999999999999999"], "whole number"),
        (["run", "pos-embed", "--set", "images=1", "--set", "images=2"], "one list"),
        (["run", "pos-embed", "--set", "merge=2,5"], "does not divide"),
        (["run", "position-ids", "--set", "dtype=int8"], "fp16|fp32"),
        (["run", "position-ids", "--set", "theta=nan"], "must be a number"),
        (["run", "position-ids", "--set", "rotary_dim=7"], "even"),
        (["sample", "pos-embed"], "SUITE/VARIANT"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_the_store_alone(kgate, words, said):
    assert said in kgate.refuses(*words)


def test_someone_elses_file_is_not_taken_for_a_store(kgate):
    kgate.write("kgate.db", "a shopping list\n" * 100)
    assert "kgate.db" in kgate.refuses("run", "pos-embed")
