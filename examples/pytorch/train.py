"""Profiles a few steps of a small training loop. `kgate import` reads its trace."""

import argparse

import torch
from torch.profiler import profile, record_function, schedule

WARM_UP_STEPS, TRACED_STEPS = 2, 3


def log_loss(history: list[float], loss: torch.Tensor) -> None:
    history.append(loss.item())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", help="the file to write; gzipped if its name ends in .gz")
    parser.add_argument("--log-loss", action="store_true", help="add an .item() to every step")
    options = parser.parse_args()

    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1))
    optimizer = torch.optim.SGD(model.to(device).parameters(), lr=0.01)
    inputs, targets = torch.randn(32, 64, device=device), torch.randn(32, 1, device=device)
    history: list[float] = []

    steps = schedule(wait=0, warmup=WARM_UP_STEPS, active=TRACED_STEPS, repeat=1)
    with profile(schedule=steps, with_stack=True) as profiler:
        for _ in range(WARM_UP_STEPS + TRACED_STEPS):
            with record_function("forward"):
                loss = torch.nn.functional.mse_loss(model(inputs), targets)
                if options.log_loss:
                    log_loss(history, loss)
            with record_function("backward"):
                loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            profiler.step()
    profiler.export_chrome_trace(options.trace)


if __name__ == "__main__":
    main()
