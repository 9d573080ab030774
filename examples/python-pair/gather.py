import kgate
import torch
from kgate.suites import Variants


@kgate.suite(sizes={"smoke": {"n": 8}, "full": {"n": 4096}})
def gather(n: int, device: str) -> Variants:
    x = torch.randn(n, 256, device=device)
    mask = torch.arange(n, device=device) % 3 == 0
    index = mask.nonzero()[:, 0]
    return {"baseline": lambda: x[mask], "optimized": lambda: x.index_select(0, index)}
