"""The diffusers pipeline of Stable Diffusion 1.5, at its real sizes, with made-up weights."""

import torch
from diffusers import AutoencoderKL, PNDMScheduler, StableDiffusionPipeline, UNet2DConditionModel

torch.set_default_dtype(torch.half)
with torch.device("cuda"):
    unet = UNet2DConditionModel(sample_size=64, cross_attention_dim=768)
    vae = AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        block_out_channels=(128, 256, 512, 512),
        layers_per_block=2,
    )
    prompt, negative = torch.randn(2, 1, 77, 768)
torch.set_default_dtype(torch.float32)
scheduler = PNDMScheduler(skip_prk_steps=True, steps_offset=1)
pipeline = StableDiffusionPipeline(vae, None, None, unet, scheduler, None, None, None, False)

for name in ("warm-up", "image"):
    with torch.profiler.record_function(name):
        (image,) = pipeline(
            prompt_embeds=prompt, negative_prompt_embeds=negative, num_inference_steps=4
        ).images
assert image.size == (512, 512)
