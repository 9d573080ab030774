"""With all values computed, a model that branches on large and random tensors needs no guess."""

import copy

import kgate
import torch
import torch.nn.functional as F
from torch import nn


def test_a_large_model_gives_the_result_of_a_cpu():
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(64, 4, 2048, dropout=0, batch_first=True)
    model = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.Flatten(2), layer)
    on_gpu, images = copy.deepcopy(model).cuda(), torch.randn(4, 3, 10, 10)
    model(images)[..., 0].sum().backward()
    with kgate.count() as counted:
        on_gpu(images.cuda())[..., 0].sum().backward()
        gradient = on_gpu[0].weight.grad.cpu()
    assert counted.metrics["unknown_reads"] == 0
    torch.testing.assert_close(gradient, model[0].weight.grad, atol=1e-3, rtol=1e-3)


def test_random_numbers_follow_the_seed():
    def draw():
        return torch.randn(100_000, device="cuda")

    with kgate.count() as counted:
        torch.manual_seed(1)
        first, second = draw(), draw()
        torch.manual_seed(1)
        assert torch.equal(draw(), first) and not torch.equal(first, second)
        assert 49_000 < len(first[first > 0]) < 51_000
    assert counted.metrics["unknown_reads"] == 0


def test_a_scaled_training_step_needs_no_guess():
    model = nn.Linear(512, 512, device="cuda")
    optimizer, scaler = torch.optim.SGD(model.parameters(), 0.1), torch.amp.GradScaler()
    with kgate.count() as counted:
        with torch.autocast("cuda"):
            loss = F.softmax(model(torch.randn(4, 512, device="cuda")), -1)[:, 0].mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    assert (counted.metrics["d2h_copies"], counted.metrics["unknown_reads"]) == (1, 0)
