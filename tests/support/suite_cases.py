"""Runs a suite on the CPU device with chosen parameters, or with an altered golden file."""

import json
import struct

from driver import ROOT

GOLDENS = ROOT / "tests" / "goldens"
FORMATS = {"F32": "f", "I32": "i", "I64": "q", "BF16": "H"}


def settings(**params):
    words = []
    for key, value in params.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        words += ["--set", f"{key}={text}"]
    return words


def verified(kgate, *words):
    """The checks that were made, as (variant, output, against). All of them must pass."""
    report = kgate.json("verify", "--device", "cpu", *words)
    assert report["verdict"] == "pass"
    return {
        (check["name"].split("/")[1], check["output"], check["against"])
        for check in report["checks"]
        if check["state"] == "ok"
    }


def results(kgate, suite, *words, **params):
    """Each result of one verified and counted case, by its name within the suite."""
    words = ("--device", "cpu", "--rounds", 0, *words, *settings(**params))
    # The strict device's checks change no count, and `verified` has them.
    run = kgate.json("run", suite, *words, env={"KGATE_STRICT": "0"})
    return {entry["name"].partition("/")[2]: entry for entry in run["results"]}


def counts(entry, *metrics):
    return tuple(entry["metrics"][metric] for metric in metrics)


class TensorFile:
    """A safetensors file to alter. `tensors` maps a name to [dtype, shape, values], where BF16
    values are bit patterns."""

    def __init__(self, golden):
        content = (GOLDENS / f"{golden}.safetensors").read_bytes()
        start = 8 + struct.unpack_from("<Q", content)[0]
        header = json.loads(content[8:start])
        self.metadata = header.pop("__metadata__")
        self.tensors = {}
        for name, entry in header.items():
            first, end = entry["data_offsets"]
            values = memoryview(content[start + first : start + end]).cast(FORMATS[entry["dtype"]])
            self.tensors[name] = [entry["dtype"], entry["shape"], values.tolist()]

    def values(self, name):
        return self.tensors[name][2]

    def save(self, kgate):
        header, data = {"__metadata__": self.metadata}, b""
        for name, (dtype, shape, values) in self.tensors.items():
            packed = struct.pack(f"<{len(values)}{FORMATS[dtype]}", *values)
            offsets = [len(data), len(data) + len(packed)]
            header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
            data += packed
        text = json.dumps(header).encode()
        return kgate.write("altered.safetensors", struct.pack("<Q", len(text)) + text + data)
