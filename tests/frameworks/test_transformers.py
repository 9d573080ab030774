"""transformers 4.49.0 on PyTorch 2.6.0, as behind the corpus's trace of Qwen on an H100."""

import gzip
import json
import os
import shutil
import subprocess

import pytest
from driver import CORPUS, result
from torch_runs import events, record

PYTHON = [os.environ.get("KGATE_OLDEST_PYTHON", "")]
VENDOR_CALL = 1 << 6

GENERATING = """\
import torch
from transformers import LlamaConfig, LlamaForCausalLM
config = LlamaConfig(vocab_size=2000, hidden_size=128, intermediate_size=256, num_hidden_layers=2,
                     num_attention_heads=2, pad_token_id=0)
model = LlamaForCausalLM(config).cuda().eval()
prompt = torch.tensor([[5, 6, 7]]).cuda()
tokens = model.generate(prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=6)
print(tokens.tolist(), file=open("tokens.txt", "w"))
model.cpu()
print(model.generate(prompt.cpu(), max_new_tokens=6).tolist(), file=open("on_cpu.txt", "w"))
"""


def real_kernels():
    """Those of the trace's one step that PyTorch itself launched, in order."""
    with gzip.open(CORPUS / "traces" / "kineto" / "qwen_h100.json.gz") as file:
        found = json.load(file)["traceEvents"]
    launched = {
        e["args"]["correlation"] for e in found if e.get("cat") in ("cuda_runtime", "cuda_driver")
    }
    kernels = [
        e for e in found if e.get("cat") == "kernel" and e["args"]["correlation"] in launched
    ]
    kernels.sort(key=lambda e: e["args"]["correlation"])
    return [e["name"] for e in kernels if "at::" in e["name"] or "pytorch_" in e["name"]]


@pytest.mark.skipif(not (CORPUS / "dry").is_dir(), reason="no corpus")
def test_qwen_launches_what_it_did_on_an_h100(kgate):
    shutil.copy(CORPUS / "dry" / "qwen.py", kgate.folder)
    run = record(kgate, "qwen.py", python=PYTHON, options=["--trace-out", "dry.json"])
    metrics = result(run, "qwen/step")["metrics"]
    expected = {"kernels": 1029, "library_calls": 169, "d2h_copies": 1, "host_syncs": 1}
    expected |= {"d2d_copies": 0, "unknown_reads": 0}
    assert {name: metrics[name] for name in expected} == expected

    kernels = events(kgate.folder / "dry.json", "kernel")[-1029:]
    own = [e["name"] for e in kernels if not e["args"].get("flags", 0) & VENDOR_CALL]
    spelled = subprocess.run(["c++filt"], input="\n".join(own), capture_output=True, text=True)
    assert len(own) == 860
    assert spelled.stdout.splitlines() == real_kernels()


def test_generate_guesses_when_to_stop_until_all_values_are_computed(kgate):
    kgate.write("generating.py", GENERATING)
    record(kgate, "generating.py", python=PYTHON)
    assert len(json.loads((kgate.folder / "tokens.txt").read_text())[0]) == 9
    rules = kgate.write("rules.yml", "version: 1\nrules: [{match: generating, min: {kernels: 1}}]")
    assert "generating.py:7" in kgate("gate", "--rules", rules, status=3).stdout

    record(kgate, "generating.py", python=PYTHON, options=["--values", "all"])
    kgate("gate", "--rules", rules)
    assert (kgate.folder / "tokens.txt").read_text() == (kgate.folder / "on_cpu.txt").read_text()
