"""An 8B Llama's prefill of 2,048 tokens and 8 decode steps. Prints what that cost the host."""

import json
import resource
import time

import kgate
import torch
from transformers import LlamaConfig, LlamaForCausalLM

EMPTY_BLOCKS = 200


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


start, start_cpu, start_bytes = time.monotonic(), time.process_time(), peak_bytes()
config = LlamaConfig(
    vocab_size=128256,
    hidden_size=4096,
    intermediate_size=14336,
    num_hidden_layers=32,
    num_attention_heads=32,
    num_key_value_heads=8,
    max_position_embeddings=8192,
)
with torch.device("cuda"):
    model = LlamaForCausalLM._from_config(config, torch_dtype=torch.bfloat16).eval()
tokens, cache = torch.ones(1, 2048, dtype=torch.long).cuda(), None
with torch.inference_mode():
    for step in range(9):
        with torch.profiler.record_function("decode" if step else "prefill"):
            output = model(input_ids=tokens, past_key_values=cache, logits_to_keep=1)
            tokens, cache = output.logits.argmax(-1), output.past_key_values
costs = {
    "seconds": time.monotonic() - start,
    "cpu_seconds": time.process_time() - start_cpu,
    "bytes": peak_bytes() - start_bytes,
}

start = time.monotonic()
for _ in range(EMPTY_BLOCKS):
    with kgate.count():
        pass
print(json.dumps({**costs, "block_seconds": (time.monotonic() - start) / EMPTY_BLOCKS}))
