"""torchvision, diffusers, ONNX Runtime and the suites' peers, in dry runs."""

import os
import shutil
from pathlib import Path

import pytest
from driver import ROOT, result
from torch_runs import record

PYTHON = os.environ.get("KGATE_PEERS_PYTHON", "")


def counts(kgate, program, name, python=PYTHON):
    shutil.copy(Path(__file__).with_name("programs") / program, kgate.folder)
    run = record(kgate, program, python=[python])
    assert run["complete"]
    return result(run, f"{Path(program).stem}/{name}")


def test_a_training_loop_with_mixed_precision(kgate):
    step = counts(kgate, "train_resnet.py", "step")["per_instance"]
    # 53 convolutions, whose first needs no gradient of its input; 53 batch norms; one Linear.
    assert step["channels_first_convs"]["min"] == 3 * 53 - 1
    assert step["library_calls"]["min"] == (3 * 53 - 1) + 2 * 53 + 3
    assert step["fp32_flops"]["max"] == 0


def test_a_diffusion_pipeline(kgate):
    image = counts(kgate, "stable_diffusion.py", "image")["metrics"]
    # The U-Net's 98 convolutions in five passes, and the decoder's 36.
    assert image["channels_first_convs"] == 5 * 98 + 36
    # The image comes down in FP16 and is widened on the host. The rest is the scheduler's scalars.
    assert 0 <= image["d2h_bytes"] - 2 * 3 * 512 * 512 < 1024


def test_the_layers_that_onnx_runtime_hands_to_the_libraries(kgate):
    step = counts(kgate, "onnx_layers.py", "step", os.environ["KGATE_ONNX_PYTHON"])["metrics"]
    convolutions = 2 * 16 * 16 * 16 * (8 * 3 * 3) + 2 * 16 * 16 * 16 * (16 * 2 * 2)
    lstm, gemm = 2 * 16 * (2 * 64 * 16), 16 * 16 * 16
    assert (step["flops"], step["channels_first_convs"]) == (2 * (convolutions + lstm + gemm), 2)


@pytest.mark.parametrize("suite", sorted(p.parent.name for p in ROOT.glob("suites/*/peer.py")))
def test_a_peer_keeps_its_claims_and_its_accepted_counts(kgate, suite):
    shutil.copytree(ROOT / "baselines", kgate.folder / "baselines")
    kgate("run", ROOT / "suites" / suite / "peer.py", "--device", "dry", "--python", PYTHON)
    assert kgate.json("gate")["verdict"] == "pass"
