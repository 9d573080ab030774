# What each optimization promises, and that each baseline really has its fault. These rules are built
# into kgate. They hold on any device, for the sizes' default parameters. Numbers that depend on a
# vendor's library belong in a device's accepted file instead.
#
# A rule on `device: cuda` has `level: warn` until it has been measured on a GPU.
version: 1
rules:
  # pos-embed
  - match: pos-embed/baseline
    params: default
    size: smoke
    min: {kernels: 95}
    reason: the baseline takes 31 launches an image
  - match: pos-embed/baseline
    params: default
    size: full
    min: {kernels: 156}
    reason: the baseline takes 31 launches an image
  - match: pos-embed/optimized
    params: default
    max_ratio: {kernels: 0.82}
    reason: the four corners share their launches, which leaves 25 of 31 an image
  - match: pos-embed/*
    max: {d2h_copies: 0, host_syncs: 0}
    reason: no variant waits for the device
  - match: pos-embed/fused
    params: default
    max: {kernels: 1}
    reason: one launch serves every image

  # mask-index
  - match: mask-index/baseline/split
    params: default
    min: {d2h_copies: 6, host_syncs: 6}
    reason: each masked read fetches its row count
  - match: mask-index/baseline/merge
    params: default
    min: {d2h_copies: 2, host_syncs: 2}
    reason: each masked write fetches its row count
  - match: mask-index/baseline/core
    params: default
    min: {d2h_copies: 2}
    reason: a cache of 4 chunk tables misses twice in every layer
  - match: mask-index/optimized/split
    params: default
    max: {d2h_copies: 0, host_syncs: 0}
    reason: gathering by row numbers needs no round trip
  - match: mask-index/optimized/merge
    params: default
    max: {d2h_copies: 0, host_syncs: 0}
    reason: scattering by row numbers needs no round trip
  - match: mask-index/optimized/core
    params: default
    per: total
    max: {d2h_copies: 6}
    reason: a cache of 8 chunk tables misses only in each group's first layer
  - match: mask-index/optimized
    params: default
    max: {d2h_copies: 30, host_syncs: 39}
    reason: downloads do not grow with the number of layers
  - match: mask-index/fused
    params: default
    max: {d2h_copies: 0, host_syncs: 0, h2d_copies: 1}
    reason: the host uploads what it already knows, once, and never waits
  - match: mask-index/fused/core
    params: default
    max: {kernels: 1}
    reason: one launch a layer

  # patch-embed
  - match: patch-embed/baseline
    params: default
    min: {slow_conv_fallbacks: 1, d2d_copies: 1}
    reason: a contiguous BF16 Conv3d takes the fallback, which copies its bias element by element
  - match: patch-embed/optimized
    max: {slow_conv_fallbacks: 0, d2d_copies: 0, device_ops: 2}
    reason: a cast and one matrix product
  - match: patch-embed/fused
    max: {slow_conv_fallbacks: 0, d2d_copies: 0, kernels: 1}
    reason: one launch
  - match: patch-embed/channels-last
    params: default
    max: {slow_conv_fallbacks: 0}
    reason: a channels-last Conv3d stays with the library
  - match: patch-embed/fp32
    params: default
    max: {slow_conv_fallbacks: 0}
    reason: an FP32 Conv3d stays with the library

  # position-ids
  - match: position-ids/baseline
    params: default
    min: {h2d_copies: 15, cpu_fallback_nodes: 90, model_nodes: 186}
    reason: twelve rotations each number their rows on the host and upload them
  - match: position-ids/optimized
    params: default
    max: {h2d_copies: 4, cpu_fallback_nodes: 13, model_nodes: 109}
    reason: all rotations share one chain of nodes
  - match: position-ids/fused
    params: default
    max: {kernels: 6, h2d_copies: 1, cpu_fallback_nodes: 0}
    reason: one upload, and one launch a layer
  - match: position-ids/*
    max: {d2h_copies: 0, host_syncs: 0}
    reason: no variant waits for the device

  # vae-decode
  - match: vae-decode/baseline
    params: default
    min: {device_ops: 337}
    reason: the baseline pads, copies to FP32 and normalises in separate passes
  - match: vae-decode/optimized
    params: default
    max: {device_ops: 164, d2d_copies: 0}
    min: {psnr_db: 39, ssim: 0.997}
    reason: the fast path halves the passes and keeps the image
  - match: vae-decode/fused
    params: default
    max: {device_ops: 114, d2d_copies: 0}
    min: {psnr_db: 39, ssim: 0.997}
    reason: biases are folded into their neighbours

  # vae-encode
  - match: vae-encode/baseline
    params: default
    min: {device_ops: 271}
    reason: the baseline pads, copies to FP32 and normalises in separate passes
  - match: vae-encode/optimized
    params: default
    max: {device_ops: 153, d2d_copies: 2}
    reason: the fast path nearly halves the passes
  - match: vae-encode/fused
    params: default
    max: {device_ops: 86, d2d_copies: 0}
    reason: biases, padding and shortcuts are folded into their neighbours

  # Both VAE suites
  - match: vae-*/baseline
    params: default
    device: cpu
    min: {layout_transposes: 1}
    reason: the library transposes around every NCHW convolution
  - match: vae-*/optimized
    params: default
    device: cpu
    max: {layout_transposes: 0}
    reason: channels-last convolutions need no transposes
  - match: vae-*/baseline
    params: default
    device: cuda
    size: full
    min: {layout_transposes: 1}
    level: warn
    reason: cuDNN transposes around NCHW convolutions
  - match: vae-*/optimized
    params: default
    device: cuda
    size: full
    max: {layout_transposes: 0}
    level: warn
    reason: channels-last convolutions need no transposes

  # Latency. Each limit is short of the published gain, since no Python dispatch is saved here.
  - match: pos-embed/optimized
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 0.95}
    level: warn
    reason: fewer launches take less time
  - match: mask-index/optimized
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 0.9}
    level: warn
    reason: the device no longer idles through round trips
  - match: patch-embed/optimized
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 0.1}
    level: warn
    reason: one matrix product replaces some 295,000 operations
  - match: position-ids/optimized
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 1}
    level: warn
    reason: fewer uploads take no more time
  - match: vae-*/optimized
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 0.95}
    level: warn
    reason: the fast path saves transposes and passes
  - match: "*/fused"
    params: default
    device: cuda
    size: full
    max_ratio: {latency_ns: 0.9}
    level: warn
    reason: a fused variant beats its baseline

  # The same pairs in their own frameworks, on a GPU or in a dry run
  - match: torch-pos-embed/optimized
    params: default
    max_ratio: {kernels: 0.82}
    max: {d2h_copies: 0, host_syncs: 0}
    reason: the four corners share their launches
  - match: torch-mask-index/baseline
    params: default
    size: full
    min: {d2h_copies: 384}
    reason: each masked read and write fetches its row count
  - match: torch-mask-index/optimized
    params: default
    max: {d2h_copies: 30, host_syncs: 39}
    reason: downloads do not grow with the number of layers
  - match: torch-patch-embed/baseline
    params: default
    min: {slow_conv_fallbacks: 1}
    reason: without cuDNN, a Conv3d takes the fallback
  - match: torch-patch-embed/optimized
    params: default
    max: {slow_conv_fallbacks: 0, d2d_copies: 0}
    reason: a cast and one matrix product
  - match: onnx-position-ids/optimized
    params: default
    max_ratio: {kernels: 0.88}
    reason: the CUDA provider numbers the rows on the device, once in place of twelve times
  - match: torch-vae-*/baseline
    params: default
    device: dry
    min: {channels_first_convs: 30}
    reason: the baseline's activations are NCHW
  - match: torch-vae-*/optimized
    params: default
    device: dry
    max: {channels_first_convs: 0}
    max_ratio: {kernels: 0.5}
    reason: the fast path stays channels-last, and halves the passes

  # The pairs in Python. Their counts need a GPU or a dry run.
  - match: math-attention/optimized
    params: default
    max_ratio: {kernels: 0.5}
    reason: one fused kernel, after two copies
  - match: eager-decode/optimized
    params: default
    max_ratio: {launch_calls: 0.02}
    min: {graph_launches: 1}
    reason: one launch replays the step
  - match: needless-copy/optimized
    params: default
    max_ratio: {kernels: 0.8}
    reason: attention takes strided views
  - match: recompile/baseline
    params: default
    min: {compilations: 1}
    reason: each new length compiles again
  - match: recompile/optimized
    params: default
    max: {compilations: 0, module_loads: 0}
    min: {compiled_regions: 1}
    reason: one graph serves every length
