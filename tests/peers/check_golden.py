"""Runs a suite's peer.py on a tensor file's inputs, and prints each output's error and limit."""

import json
import runpy
import sys
from pathlib import Path

import torch

SUITES = Path(__file__).resolve().parents[2] / "suites"
DTYPES = {"F64": "float64", "F32": "float32", "F16": "float16", "BF16": "bfloat16"}
DTYPES |= {"I64": "int64", "I32": "int32", "U8": "uint8"}
# The relative L2 error allowed against float64. The VAE runs in FP32 here.
TOLERANCES = {"pos-embed": 5e-3, "patch-embed": 3e-3, "vae-decode": 2e-5, "vae-encode": 2e-5}
OUTPUT_TOLERANCES = {("position-ids", "q"): 5e-4, ("position-ids", "k"): 5e-4}


def read(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    metadata, tensors = header.pop("__metadata__"), {}
    for name, entry in header.items():
        first, end = (start + offset for offset in entry["data_offsets"])
        dtype, data = getattr(torch, DTYPES[entry["dtype"]]), bytearray(content[first:end])
        flat = torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)
        tensors[name] = flat.reshape(entry["shape"])
    return metadata, tensors


def relative_error(actual, expected):
    assert actual.shape == expected.shape
    error = (actual.double() - expected.double()).norm()
    return float(error / expected.double().norm() if error != 0 else error)


def checks(path):
    metadata, tensors = read(path)
    suite = metadata["suite"]
    peer = runpy.run_path(str(SUITES / suite / "peer.py"))
    params = dict(peer["SIZES"]["smoke"])
    for key in params.keys() & metadata.keys():
        listed = isinstance(params[key], list)
        params[key] = json.loads(f"[{metadata[key]}]" if listed else metadata[key])
    variants = peer["build"](peer["peers"].Inputs(torch.device("cpu"), params, tensors))
    for index, (variant, run) in enumerate(variants.items()):
        for name, actual in run().items():
            for key in {f"out.{name}", f"out.{name}_{variant}"} & tensors.keys():
                expected = tensors[key][index] if name == "table_misses" else tensors[key]
                # Only a wide float holds a reference. Anything else holds the very bits to expect.
                is_reference = expected.dtype in (torch.float32, torch.float64)
                limit = OUTPUT_TOLERANCES.get((suite, name), TOLERANCES.get(suite, 0))
                yield variant, key, relative_error(actual, expected), limit * is_reference


print(json.dumps({path: list(checks(Path(path))) for path in sys.argv[1:]}))
