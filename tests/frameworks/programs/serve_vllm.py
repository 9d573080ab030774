"""vLLM on a small Llama with dummy weights. Arguments are vLLM's own, as KEY=JSON."""

import json
import sys
from pathlib import Path

import torch
from vllm import LLM, SamplingParams

CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "vocab_size": 2048,
    "hidden_size": 512,
    "intermediate_size": 1024,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 256,
    "torch_dtype": "bfloat16",
}

if __name__ == "__main__":
    Path("model").mkdir(exist_ok=True)
    Path("model/config.json").write_text(json.dumps(CONFIG))
    options = {key: json.loads(value) for key, value in (word.split("=") for word in sys.argv[1:])}
    engine = LLM("model", load_format="dummy", skip_tokenizer_init=True, max_num_seqs=4, **options)
    sampling = SamplingParams(temperature=0, max_tokens=4, ignore_eos=True, detokenize=False)
    with torch.cuda.nvtx.range("generate"):
        (answer,) = engine.generate({"prompt_token_ids": [5, 6, 7]}, sampling)
    print("tokens:", len(answer.outputs[0].token_ids))
