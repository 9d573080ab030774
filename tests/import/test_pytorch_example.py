"""examples/pytorch/train.py, on traces that it wrote under PyTorch 2.13 on a CPU."""

from chrome_trace import RECORDED
from pytorch_example import follow


def test_a_logged_loss_fails_the_gate_and_is_found(kgate):
    follow(kgate, lambda name, *_: kgate.write(name, (RECORDED / f"train_{name}").read_bytes()))
