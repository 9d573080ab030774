"""Small steps, each in a range of its own. Usage: planted.py clean|planted|rewritten [STEPS]

A comment names the line on which each regression has to be found.
"""

import sys

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

PLANTED, REWRITTEN = sys.argv[1] == "planted", sys.argv[1] == "rewritten"
STEPS = int(sys.argv[2]) if sys.argv[2:] else 3

linear = torch.nn.Linear(64, 64).cuda()
convolution = torch.nn.Conv2d(8, 8, 3, bias=False).cuda().to(memory_format=torch.channels_last)
plain_convolution = torch.nn.Conv2d(8, 8, 3, bias=False).cuda()
x = torch.randn(16, 64).cuda()
heads = torch.randn(1, 2, 32, 64).cuda().half()
image = torch.randn(1, 8, 16, 16).cuda()
image_last = image.to(memory_format=torch.channels_last)
mask, index, scale = x[:, 0] > 0, torch.arange(8).cuda(), torch.ones(64).cuda()


def item(_):
    total = linear(x).sum()
    if PLANTED:
        print(total.item())  # item


def tolist(_):
    if REWRITTEN:
        rows = x.view(4, 4, 64).flatten(0, 1)
        return F.linear(rows, linear.weight, linear.bias).argmax(dim=-1)
    tokens = linear(x).argmax(-1)
    return tokens.tolist() if PLANTED else tokens  # tolist


def masking(_):
    return x[mask] if PLANTED else x.index_select(0, index)  # masking


def upload(_):
    return x * (torch.ones(64).cuda() if PLANTED else scale)  # upload


def one_wait(step):
    x.relu()
    if PLANTED and step == 1:
        torch.cuda.synchronize()  # one_wait


def attention(_):
    with sdpa_kernel(SDPBackend.MATH if PLANTED else SDPBackend.FLASH_ATTENTION):
        return F.scaled_dot_product_attention(heads, heads, heads)  # attention


def clone(_):
    if REWRITTEN:
        return torch.relu(x.contiguous().to("cuda"))
    return (x.clone() if PLANTED else x).relu()  # clone


@torch.compile(backend="aot_eager")
def fused(x):
    y = x.sin()
    if PLANTED:
        torch._dynamo.graph_break()  # graph_break
    return y.cos()


def graph_break(_):
    return fused(x)


def chain():
    return x.sin().cos().neg()  # lost_graph


graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    chain()


def lost_graph(_):
    return chain() if PLANTED else graph.replay()


def fp32(_):
    with torch.autocast("cuda", torch.bfloat16, enabled=not PLANTED):
        return linear(x)  # fp32


def layout(_):
    return plain_convolution(image) if PLANTED else convolution(image_last)  # layout


PARTS = (item, tolist, masking, upload, one_wait, attention, clone, graph_break, lost_graph)
with torch.no_grad():
    for part in (*PARTS, fp32, layout):
        part(-1)
    for step in range(STEPS):
        with torch.profiler.record_function("step"):
            for part in (*PARTS, fp32, layout):
                with torch.profiler.record_function(part.__name__):
                    part(step)
