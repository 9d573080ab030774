"""One rank of a Llama that is split over all the GPUs: a prefill, and then decode steps."""

import argparse
import os

import torch
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from transformers import LlamaConfig, LlamaForCausalLM

PROMPT_TOKENS, DECODE_STEPS = 2048, 8
BY_COLUMNS = ("self_attn.[qkv]_proj", "mlp.gate_proj", "mlp.up_proj")
BY_ROWS = ("self_attn.o_proj", "mlp.down_proj")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=80, help="80 make the 70B model")
    config = LlamaConfig(
        vocab_size=128256,
        hidden_size=8192,
        intermediate_size=28672,
        num_hidden_layers=parser.parse_args().layers,
        num_attention_heads=64,
        num_key_value_heads=8,
        max_position_embeddings=8192,
    )
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    mesh = init_device_mesh("cuda", (int(os.environ["WORLD_SIZE"]),))
    with torch.device("meta"):
        model = LlamaForCausalLM(config).to(torch.bfloat16).eval()
    for layer in model.model.layers:
        plan = {name: ColwiseParallel() for name in BY_COLUMNS}
        plan |= {name: RowwiseParallel() for name in BY_ROWS}
        parallelize_module(layer, mesh, plan, src_data_rank=None)
    model.to_empty(device="cuda")

    tokens, cache = torch.ones(1, PROMPT_TOKENS, dtype=torch.long, device="cuda"), None
    for name in ["prefill"] + DECODE_STEPS * ["decode"]:
        with torch.no_grad(), torch.profiler.record_function(name):
            output = model(tokens, past_key_values=cache, logits_to_keep=1)
            tokens, cache = output.logits.argmax(-1), output.past_key_values
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
