# Counts that `kgate accept` wrote. It rewrites only rules marked `accepted`, so rules and
# comments of your own are safe here. `launched` and `from` are no limits: they explain a failure.
version: 1
rules:
  - match: eager-decode/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 293, launch_calls: 293, library_calls: 96, flops: 616562688,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 857735168}
    launched: {cublasGemmEx: 96, "elementwise_kernel<CompareFunctor>": 1,
               "elementwise_kernel<where_kernel_impl>": 1,
               fmha_cutlassF_bf16_aligned_64x64_rf_sm80: 24,
               "index_elementwise_kernel<index_copy_kernel_impl>": 24,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 48,
               "vectorized_elementwise_kernel<FillFunctor>": 2,
               "vectorized_elementwise_kernel<MulFunctor>": 24,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<silu_kernel>": 24, vectorized_layer_norm_kernel: 48}
    from:
      "aten::_fused_rms_norm at build/lib/kgate/suites/eager-decode.py:26": {kernels: 24,
        launch_calls: 24}
      "aten::mm at build/lib/kgate/suites/eager-decode.py:26": {kernels: 24, launch_calls: 24,
        library_calls: 24, flops: 115605504}
      "aten::index_copy_ at build/lib/kgate/suites/eager-decode.py:27": {kernels: 24,
        launch_calls: 24}
      "aten::_efficient_attention_forward at build/lib/kgate/suites/eager-decode.py:28": {kernels: 24,
        launch_calls: 24}
      "aten::add at build/lib/kgate/suites/eager-decode.py:29": {kernels: 24, launch_calls: 24}
      "aten::mm at build/lib/kgate/suites/eager-decode.py:29": {kernels: 24, launch_calls: 24,
        library_calls: 24, flops: 38535168}
      "aten::_fused_rms_norm at build/lib/kgate/suites/eager-decode.py:30": {kernels: 24,
        launch_calls: 24}
      "aten::mm at build/lib/kgate/suites/eager-decode.py:30": {kernels: 24, launch_calls: 24,
        library_calls: 24, flops: 308281344}
      "aten::add at build/lib/kgate/suites/eager-decode.py:31": {kernels: 24, launch_calls: 24}
      "aten::mm at build/lib/kgate/suites/eager-decode.py:31": {kernels: 24, launch_calls: 24,
        library_calls: 24, flops: 154140672}
      "aten::mul at build/lib/kgate/suites/eager-decode.py:31": {kernels: 24, launch_calls: 24}
      "aten::silu at build/lib/kgate/suites/eager-decode.py:31": {kernels: 24, launch_calls: 24}
      "aten::copy_ at build/lib/kgate/suites/eager-decode.py:68": {kernels: 1, launch_calls: 1}
      "aten::fill_ at build/lib/kgate/suites/eager-decode.py:68": {kernels: 2, launch_calls: 2}
      "aten::le at build/lib/kgate/suites/eager-decode.py:68": {kernels: 1, launch_calls: 1}
      "aten::where at build/lib/kgate/suites/eager-decode.py:68": {kernels: 1, launch_calls: 1}
  - match: eager-decode/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 293, launch_calls: 1, library_calls: 96, flops: 616562688,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 891289600}
    launched: {cublasGemmEx: 96, "elementwise_kernel<CompareFunctor>": 1,
               "elementwise_kernel<where_kernel_impl>": 1,
               fmha_cutlassF_bf16_aligned_64x64_rf_sm80: 24,
               "index_elementwise_kernel<index_copy_kernel_impl>": 24,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 48,
               "vectorized_elementwise_kernel<FillFunctor>": 2,
               "vectorized_elementwise_kernel<MulFunctor>": 24,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<silu_kernel>": 24, vectorized_layer_norm_kernel: 48}
    from:
      "at build/lib/kgate/suites/eager-decode.py:45": {kernels: 293, launch_calls: 1,
        library_calls: 96, flops: 616562688}
  - match: math-attention/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 13, launch_calls: 13, library_calls: 2, flops: 233289179136,
          fp32_flops: 233289179136, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 8707375104}
    launched: {cublasSgemmStridedBatched: 2, "cunn_SoftMaxForwardReg<SoftMaxForwardEpilogue>": 1,
               "elementwise_kernel<direct_copy_kernel_cuda>": 2,
               "elementwise_kernel<where_kernel_impl>": 2, "reduce_kernel<and_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<FillFunctor>": 1,
               "vectorized_elementwise_kernel<MulFunctor>": 2,
               "vectorized_elementwise_kernel<isneginf_kernel_impl>": 2}
    from:
      "aten::_softmax at build/lib/kgate/suites/math-attention.py:25": {kernels: 1, launch_calls: 1}
      "aten::all at build/lib/kgate/suites/math-attention.py:25": {kernels: 1, launch_calls: 1}
      "aten::bmm at build/lib/kgate/suites/math-attention.py:25": {kernels: 2, launch_calls: 2,
        library_calls: 2, flops: 233289179136, fp32_flops: 233289179136}
      "aten::copy_ at build/lib/kgate/suites/math-attention.py:25": {kernels: 2, launch_calls: 2}
      "aten::fill_ at build/lib/kgate/suites/math-attention.py:25": {kernels: 1, launch_calls: 1}
      "aten::isneginf at build/lib/kgate/suites/math-attention.py:25": {kernels: 2, launch_calls: 2}
      "aten::mul at build/lib/kgate/suites/math-attention.py:25": {kernels: 2, launch_calls: 2}
      "aten::where at build/lib/kgate/suites/math-attention.py:25": {kernels: 2, launch_calls: 2}
  - match: math-attention/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 3, launch_calls: 3, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 421527552}
    launched: {"elementwise_kernel<direct_copy_kernel_cuda>": 2,
               fmha_cutlassF_f32_aligned_64x64_rf_sm80: 1}
    from:
      "aten::_efficient_attention_forward at build/lib/kgate/suites/math-attention.py:29": {kernels: 1,
        launch_calls: 1}
      "aten::copy_ at build/lib/kgate/suites/math-attention.py:30": {kernels: 2, launch_calls: 2}
  - match: needless-copy/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 216, launch_calls: 216, library_calls: 54, flops: 1174136684544,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 597688320}
    launched: {cublasGemmEx: 54, "elementwise_kernel<direct_copy_kernel_cuda>": 81,
               "flash_fwd_kernel<Flash_fwd_kernel_traits, bfloat16_t>": 27,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 27,
               vectorized_layer_norm_kernel: 27}
    from:
      "aten::mm at build/lib/kgate/suites/needless-copy.py:26": {kernels: 27, launch_calls: 27,
        library_calls: 27, flops: 880602513408}
      "aten::native_layer_norm at build/lib/kgate/suites/needless-copy.py:26": {kernels: 27,
        launch_calls: 27}
      "aten::copy_ at build/lib/kgate/suites/needless-copy.py:28": {kernels: 81, launch_calls: 81}
      "aten::_flash_attention_forward at build/lib/kgate/suites/needless-copy.py:29": {kernels: 27,
        launch_calls: 27}
      "aten::add at build/lib/kgate/suites/needless-copy.py:30": {kernels: 27, launch_calls: 27}
      "aten::mm at build/lib/kgate/suites/needless-copy.py:30": {kernels: 27, launch_calls: 27,
        library_calls: 27, flops: 293534171136}
  - match: needless-copy/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 135, launch_calls: 135, library_calls: 54, flops: 1174136684544,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 576716800}
    launched: {cublasGemmEx: 54, "flash_fwd_kernel<Flash_fwd_kernel_traits, bfloat16_t>": 27,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 27,
               vectorized_layer_norm_kernel: 27}
    from:
      "aten::mm at build/lib/kgate/suites/needless-copy.py:26": {kernels: 27, launch_calls: 27,
        library_calls: 27, flops: 880602513408}
      "aten::native_layer_norm at build/lib/kgate/suites/needless-copy.py:26": {kernels: 27,
        launch_calls: 27}
      "aten::_flash_attention_forward at build/lib/kgate/suites/needless-copy.py:29": {kernels: 27,
        launch_calls: 27}
      "aten::add at build/lib/kgate/suites/needless-copy.py:30": {kernels: 27, launch_calls: 27}
      "aten::mm at build/lib/kgate/suites/needless-copy.py:30": {kernels: 27, launch_calls: 27,
        library_calls: 27, flops: 293534171136}
  - match: onnx-position-ids/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 85, launch_calls: 85, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 1,
          h2d_bytes: 24576, d2d_copies: 12, d2d_bytes: 31457280, pageable_copies: 1,
          memsets: 0, host_syncs: 2, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 165675008}
    launched: {RangeKernel: 12, RotaryEmbeddingBSNH: 12,
               Transpose4DKernelParallelizeMultipleElementsPerThreadInInnermostDim: 24,
               _GatherKernel: 9, _TenaryElementWise: 4, "_UnaryElementWise<OP_Cast>": 24}
    from:
      "at suites/position-ids/peer.py:241": {h2d_copies: 1, h2d_bytes: 24576, pageable_copies: 1}
      "at suites/position-ids/peer.py:246": {kernels: 85, launch_calls: 85, d2d_copies: 12,
        d2d_bytes: 31457280}
  - match: onnx-position-ids/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 74, launch_calls: 74, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 1,
          h2d_bytes: 24576, d2d_copies: 12, d2d_bytes: 31457280, pageable_copies: 1,
          memsets: 0, host_syncs: 2, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 165675008}
    launched: {RangeKernel: 1, RotaryEmbeddingBSNH: 12,
               Transpose4DKernelParallelizeMultipleElementsPerThreadInInnermostDim: 24,
               _GatherKernel: 9, _TenaryElementWise: 4, "_UnaryElementWise<OP_Cast>": 24}
    from:
      "at suites/position-ids/peer.py:241": {h2d_copies: 1, h2d_bytes: 24576, pageable_copies: 1}
      "at suites/position-ids/peer.py:246": {kernels: 74, launch_calls: 74, d2d_copies: 12,
        d2d_bytes: 31457280}
  - match: recompile/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 708, launch_calls: 708, library_calls: 30, flops: 25904021504,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 17, d2d_bytes: 12951552, pageable_copies: 0,
          memsets: 0, host_syncs: 26, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 3, compiled_regions: 1, compilations: 1,
          peak_memory_bytes: 121634816}
    launched: {cublasGemmEx: 30,
               "distribution_elementwise_grid_stride_kernel<normal_and_transform, CUDAGeneratorImpl>": 4,
               triton_per_fused_native_layer_norm_0: 1, triton_poi_fused_gelu_1: 15,
               "vectorized_elementwise_kernel<FillFunctor>": 658}
    from:
      "Torch-Compiled Region at build/lib/kgate/suites/recompile.py:17": {compiled_regions: 1}
      "aten::addmm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016, d2d_copies: 1, d2d_bytes: 208896}
      "aten::copy_ at build/lib/kgate/suites/recompile.py:17": {d2d_copies: 14, d2d_bytes: 11698176}
      "aten::fill_ at build/lib/kgate/suites/recompile.py:17": {kernels: 214, launch_calls: 214}
      "aten::mm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016}
      "triton_per_fused_native_layer_norm_0 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
      "triton_poi_fused_gelu_1 at build/lib/kgate/suites/recompile.py:17": {kernels: 15,
        launch_calls: 15, host_syncs: 8}
      "_compile.compile_inner (dynamo_timed) at build/lib/kgate/suites/recompile.py:46": {host_syncs: 18,
        module_loads: 3, compilations: 1}
      "aten::copy_ at build/lib/kgate/suites/recompile.py:46": {d2d_copies: 2, d2d_bytes: 1044480}
      "aten::fill_ at build/lib/kgate/suites/recompile.py:46": {kernels: 444, launch_calls: 444}
      "aten::mm at build/lib/kgate/suites/recompile.py:46": {kernels: 28, launch_calls: 28,
        library_calls: 28, flops: 24192745472}
      "aten::normal_ at build/lib/kgate/suites/recompile.py:46": {kernels: 4, launch_calls: 4}
  - match: "recompile/baseline/## Call CompiledFxGraph KEY ##"
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 232, launch_calls: 232, library_calls: 2, flops: 1711276032,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 15, d2d_bytes: 11907072, pageable_copies: 0,
          memsets: 0, host_syncs: 8, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 121634816}
    launched: {cublasGemmEx: 2, triton_per_fused_native_layer_norm_0: 1,
               triton_poi_fused_gelu_1: 15, "vectorized_elementwise_kernel<FillFunctor>": 214}
    from:
      "aten::addmm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016, d2d_copies: 1, d2d_bytes: 208896}
      "aten::copy_ at build/lib/kgate/suites/recompile.py:17": {d2d_copies: 14, d2d_bytes: 11698176}
      "aten::fill_ at build/lib/kgate/suites/recompile.py:17": {kernels: 214, launch_calls: 214}
      "aten::mm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016}
      "triton_per_fused_native_layer_norm_0 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
      "triton_poi_fused_gelu_1 at build/lib/kgate/suites/recompile.py:17": {kernels: 15,
        launch_calls: 15, host_syncs: 8}
  - match: recompile/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 4, launch_calls: 4, library_calls: 2, flops: 1711276032,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 1, d2d_bytes: 208896, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 1, compilations: 0,
          peak_memory_bytes: 121634816}
    launched: {cublasGemmEx: 2, triton_per_fused_native_layer_norm_0: 1, triton_poi_fused_gelu_1: 1}
    from:
      "Torch-Compiled Region at build/lib/kgate/suites/recompile.py:17": {compiled_regions: 1}
      "aten::addmm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016, d2d_copies: 1, d2d_bytes: 208896}
      "aten::mm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016}
      "triton_per_fused_native_layer_norm_0 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
      "triton_poi_fused_gelu_1 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
  - match: "recompile/optimized/## Call CompiledFxGraph KEY ##"
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 4, launch_calls: 4, library_calls: 2, flops: 1711276032,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 1, d2d_bytes: 208896, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 121634816}
    launched: {cublasGemmEx: 2, triton_per_fused_native_layer_norm_0: 1, triton_poi_fused_gelu_1: 1}
    from:
      "aten::addmm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016, d2d_copies: 1, d2d_bytes: 208896}
      "aten::mm at build/lib/kgate/suites/recompile.py:17": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 855638016}
      "triton_per_fused_native_layer_norm_0 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
      "triton_poi_fused_gelu_1 at build/lib/kgate/suites/recompile.py:17": {kernels: 1,
        launch_calls: 1}
  - match: torch-mask-index/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 3009, launch_calls: 3009, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 384, d2h_bytes: 3591, h2d_copies: 78,
          h2d_bytes: 167844, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 150,
          memsets: 0, host_syncs: 459, sync_ops: 312, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 2002780160}
    launched: {CatArrayBatchedCopy_alignedK_contig: 3,
               "DeviceCompactInitKernel<ScanTileState>": 297,
               "DeviceReduceKernel<DeviceReducePolicy, plus>": 288,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 297,
               "DeviceScanInitKernel<ScanTileState>": 12,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 12,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 297,
               "_scatter_gather_elementwise_kernel<_cuda_scatter_gather_internal_kernel, TensorAssign>": 3,
               compute_cuda_kernel: 3, "elementwise_kernel<CUDAFunctor_add>": 216,
               "elementwise_kernel<MulFunctor>": 72,
               "elementwise_kernel<direct_copy_kernel_cuda>": 216,
               "index_elementwise_kernel<index_fill_kernel_impl>": 72,
               "index_elementwise_kernel<index_kernel_impl>": 9,
               "index_elementwise_kernel<index_put_kernel_impl>": 72,
               "reduce_kernel<and_kernel_cuda>": 3, "reduce_kernel<sum_functor>": 9,
               roll_cuda_kernel: 72, "unrolled_elementwise_kernel<CUDAFunctor_add>": 6,
               "unrolled_elementwise_kernel<MulFunctor>": 72,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 231,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 150,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 72,
               "vectorized_elementwise_kernel<CompareEqFunctor>": 3,
               "vectorized_elementwise_kernel<FillFunctor>": 6,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 72,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 150,
               "vectorized_elementwise_kernel<compare_scalar_kernel>": 3,
               "vectorized_elementwise_kernel<div_floor_kernel_cuda>": 75,
               vectorized_gather_kernel: 216}
    from:
      "aten::sub at suites/mask-index/peer.py:52": {kernels: 3, launch_calls: 3}
      "aten::add at suites/mask-index/peer.py:58": {kernels: 75, launch_calls: 75}
      "aten::floor_divide at suites/mask-index/peer.py:58": {kernels: 75, launch_calls: 75}
      "aten::sub at suites/mask-index/peer.py:58": {kernels: 75, launch_calls: 75}
      "aten::copy_ at suites/mask-index/peer.py:61": {d2h_copies: 72, d2h_bytes: 2304,
        pageable_copies: 72, host_syncs: 72}
      "aten::copy_ at suites/mask-index/peer.py:63": {h2d_copies: 72, h2d_bytes: 167040,
        pageable_copies: 72, host_syncs: 72}
      "aten::cat at suites/mask-index/peer.py:66": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:66": {kernels: 3, launch_calls: 3, h2d_copies: 3,
        h2d_bytes: 12, pageable_copies: 3, host_syncs: 3}
      "aten::cumsum at suites/mask-index/peer.py:66": {kernels: 6, launch_calls: 6}
      "aten::fill_ at suites/mask-index/peer.py:88": {kernels: 6, launch_calls: 6}
      "aten::cumsum at suites/mask-index/peer.py:89": {kernels: 12, launch_calls: 12}
      "aten::index at suites/mask-index/peer.py:89": {kernels: 6, launch_calls: 6}
      "aten::nonzero at suites/mask-index/peer.py:89": {kernels: 18, launch_calls: 18,
        d2h_copies: 6, d2h_bytes: 24, host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:123": {h2d_copies: 3, h2d_bytes: 792,
        pageable_copies: 3}
      "aten::sub at suites/mask-index/peer.py:124": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::index at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:125": {kernels: 9, launch_calls: 9, d2h_copies: 3,
        d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:126": {d2h_copies: 6, d2h_bytes: 48,
        host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::eq at suites/mask-index/peer.py:126": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:128": {d2h_copies: 3, d2h_bytes: 24,
        host_syncs: 3, sync_ops: 3}
      "aten::copy_ at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:133": {d2h_copies: 6, d2h_bytes: 27,
        host_syncs: 6, sync_ops: 6}
      "aten::all at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::cumsum at suites/mask-index/peer.py:133": {kernels: 6, launch_calls: 6}
      "aten::gather at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::ge at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::repeat_interleave at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:137": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:141": {kernels: 216, launch_calls: 216}
      "aten::copy_ at suites/mask-index/peer.py:147": {kernels: 72, launch_calls: 72}
      "aten::mul at suites/mask-index/peer.py:147": {kernels: 72, launch_calls: 72}
      "aten::copy_ at suites/mask-index/peer.py:150": {kernels: 72, launch_calls: 72}
      "aten::mul_ at suites/mask-index/peer.py:150": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:151": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:152": {kernels: 72, launch_calls: 72}
      "aten::copy_ at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::index_fill_ at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::roll at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:154": {kernels: 144, launch_calls: 144}
      "aten::copy_ at suites/mask-index/peer.py:155": {kernels: 72, launch_calls: 72}
      "aten::index at suites/mask-index/peer.py:174": {kernels: 108, launch_calls: 108}
      "aten::nonzero at suites/mask-index/peer.py:174": {kernels: 432, launch_calls: 432,
        d2h_copies: 108, d2h_bytes: 432, host_syncs: 108, sync_ops: 108}
      "aten::bitwise_not at suites/mask-index/peer.py:175": {kernels: 108, launch_calls: 108}
      "aten::index at suites/mask-index/peer.py:175": {kernels: 108, launch_calls: 108}
      "aten::nonzero at suites/mask-index/peer.py:175": {kernels: 432, launch_calls: 432,
        d2h_copies: 108, d2h_bytes: 432, host_syncs: 108, sync_ops: 108}
      "aten::_index_put_impl_ at suites/mask-index/peer.py:186": {kernels: 36, launch_calls: 36}
      "aten::nonzero at suites/mask-index/peer.py:186": {kernels: 144, launch_calls: 144,
        d2h_copies: 36, d2h_bytes: 144, host_syncs: 36, sync_ops: 36}
      "aten::_index_put_impl_ at suites/mask-index/peer.py:187": {kernels: 36, launch_calls: 36}
      "aten::bitwise_not at suites/mask-index/peer.py:187": {kernels: 36, launch_calls: 36}
      "aten::nonzero at suites/mask-index/peer.py:187": {kernels: 144, launch_calls: 144,
        d2h_copies: 36, d2h_bytes: 144, host_syncs: 36, sync_ops: 36}
  - match: torch-mask-index/baseline/core
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 44, launch_calls: 44, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 2, d2h_bytes: 64, h2d_copies: 3,
          h2d_bytes: 4644, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 5,
          memsets: 0, host_syncs: 5, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 2002780160}
    shapes:
      - {instances: 3, first: 0, kernels: 44, launch_calls: 44, h2d_copies: 3, h2d_bytes: 4644,
         pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 36, launch_calls: 36, h2d_copies: 2, h2d_bytes: 4640,
         pageable_copies: 4, host_syncs: 4}
    launched: {CatArrayBatchedCopy_alignedK_contig: 1, "DeviceScanInitKernel<ScanTileState>": 1,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 1,
               "elementwise_kernel<CUDAFunctor_add>": 6, "elementwise_kernel<MulFunctor>": 2,
               "elementwise_kernel<direct_copy_kernel_cuda>": 6,
               "index_elementwise_kernel<index_fill_kernel_impl>": 2, roll_cuda_kernel: 2,
               "unrolled_elementwise_kernel<CUDAFunctor_add>": 1,
               "unrolled_elementwise_kernel<MulFunctor>": 2,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 7,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 6,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 2,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 2,
               "vectorized_elementwise_kernel<div_floor_kernel_cuda>": 3}
    from:
      "aten::sub at suites/mask-index/peer.py:52": {kernels: 1, launch_calls: 1}
      "aten::add at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::floor_divide at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::sub at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:61": {d2h_copies: 2, d2h_bytes: 64,
        pageable_copies: 2, host_syncs: 2}
      "aten::copy_ at suites/mask-index/peer.py:63": {h2d_copies: 2, h2d_bytes: 4640,
        pageable_copies: 2, host_syncs: 2}
      "aten::cat at suites/mask-index/peer.py:66": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/mask-index/peer.py:66": {kernels: 1, launch_calls: 1, h2d_copies: 1,
        h2d_bytes: 4, pageable_copies: 1, host_syncs: 1}
      "aten::cumsum at suites/mask-index/peer.py:66": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:141": {kernels: 6, launch_calls: 6}
      "aten::copy_ at suites/mask-index/peer.py:147": {kernels: 2, launch_calls: 2}
      "aten::mul at suites/mask-index/peer.py:147": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:150": {kernels: 2, launch_calls: 2}
      "aten::mul_ at suites/mask-index/peer.py:150": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:151": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:152": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::index_fill_ at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::roll at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:154": {kernels: 4, launch_calls: 4}
      "aten::copy_ at suites/mask-index/peer.py:155": {kernels: 2, launch_calls: 2}
  - match: torch-mask-index/baseline/merge
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 11, launch_calls: 11, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 2, d2h_bytes: 8, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 2, sync_ops: 2, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 2002780160}
    launched: {"DeviceCompactInitKernel<ScanTileState>": 2,
               "DeviceReduceKernel<DeviceReducePolicy, plus>": 2,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 2,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 2,
               "index_elementwise_kernel<index_put_kernel_impl>": 2,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 1}
    from:
      "aten::_index_put_impl_ at suites/mask-index/peer.py:186": {kernels: 1, launch_calls: 1}
      "aten::nonzero at suites/mask-index/peer.py:186": {kernels: 4, launch_calls: 4, d2h_copies: 1,
        d2h_bytes: 4, host_syncs: 1, sync_ops: 1}
      "aten::_index_put_impl_ at suites/mask-index/peer.py:187": {kernels: 1, launch_calls: 1}
      "aten::bitwise_not at suites/mask-index/peer.py:187": {kernels: 1, launch_calls: 1}
      "aten::nonzero at suites/mask-index/peer.py:187": {kernels: 4, launch_calls: 4, d2h_copies: 1,
        d2h_bytes: 4, host_syncs: 1, sync_ops: 1}
  - match: torch-mask-index/baseline/metadata
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 105, launch_calls: 105, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 24, d2h_bytes: 135, h2d_copies: 3,
          h2d_bytes: 792, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 3,
          memsets: 0, host_syncs: 24, sync_ops: 24, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 2002780160}
    launched: {"DeviceCompactInitKernel<ScanTileState>": 9,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 9,
               "DeviceScanInitKernel<ScanTileState>": 9,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 9,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 9,
               "_scatter_gather_elementwise_kernel<_cuda_scatter_gather_internal_kernel, TensorAssign>": 3,
               compute_cuda_kernel: 3, "index_elementwise_kernel<index_kernel_impl>": 9,
               "reduce_kernel<and_kernel_cuda>": 3, "reduce_kernel<sum_functor>": 9,
               "unrolled_elementwise_kernel<CUDAFunctor_add>": 3,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 12,
               "vectorized_elementwise_kernel<CompareEqFunctor>": 3,
               "vectorized_elementwise_kernel<FillFunctor>": 6,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 6,
               "vectorized_elementwise_kernel<compare_scalar_kernel>": 3}
    from:
      "aten::fill_ at suites/mask-index/peer.py:88": {kernels: 6, launch_calls: 6}
      "aten::cumsum at suites/mask-index/peer.py:89": {kernels: 12, launch_calls: 12}
      "aten::index at suites/mask-index/peer.py:89": {kernels: 6, launch_calls: 6}
      "aten::nonzero at suites/mask-index/peer.py:89": {kernels: 18, launch_calls: 18,
        d2h_copies: 6, d2h_bytes: 24, host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:123": {h2d_copies: 3, h2d_bytes: 792,
        pageable_copies: 3}
      "aten::sub at suites/mask-index/peer.py:124": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::index at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:125": {kernels: 9, launch_calls: 9, d2h_copies: 3,
        d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:126": {d2h_copies: 6, d2h_bytes: 48,
        host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::eq at suites/mask-index/peer.py:126": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:128": {d2h_copies: 3, d2h_bytes: 24,
        host_syncs: 3, sync_ops: 3}
      "aten::copy_ at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:133": {d2h_copies: 6, d2h_bytes: 27,
        host_syncs: 6, sync_ops: 6}
      "aten::all at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::cumsum at suites/mask-index/peer.py:133": {kernels: 6, launch_calls: 6}
      "aten::gather at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::ge at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::repeat_interleave at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:137": {kernels: 3, launch_calls: 3}
  - match: torch-mask-index/baseline/split
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 33, launch_calls: 33, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 6, d2h_bytes: 24, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 6, sync_ops: 6, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 2002780160}
    launched: {"DeviceCompactInitKernel<ScanTileState>": 6,
               "DeviceReduceKernel<DeviceReducePolicy, plus>": 6,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 6,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 6,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 3,
               vectorized_gather_kernel: 6}
    from:
      "aten::index at suites/mask-index/peer.py:174": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:174": {kernels: 12, launch_calls: 12,
        d2h_copies: 3, d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:175": {kernels: 3, launch_calls: 3}
      "aten::index at suites/mask-index/peer.py:175": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:175": {kernels: 12, launch_calls: 12,
        d2h_copies: 3, d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
  - match: torch-mask-index/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 1527, launch_calls: 1527, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 30, d2h_bytes: 327, h2d_copies: 12,
          h2d_bytes: 14724, d2d_copies: 3, d2d_bytes: 24576, pageable_copies: 18,
          memsets: 9, host_syncs: 39, sync_ops: 24, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1969225728}
    launched: {CatArrayBatchedCopy_alignedK_contig: 3, "DeviceCompactInitKernel<ScanTileState>": 9,
               "DeviceRadixSortExclusiveSumKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceRadixSortHistogramKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceRadixSortOnesweepKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 9,
               "DeviceScanInitKernel<ScanTileState>": 12,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 12,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 9,
               "_scatter_gather_elementwise_kernel<_cuda_scatter_gather_internal_kernel, TensorAssign>": 3,
               compute_cuda_kernel: 3, "elementwise_kernel<CUDAFunctor_add>": 216,
               "elementwise_kernel<MulFunctor>": 72,
               "elementwise_kernel<direct_copy_kernel_cuda>": 216, fill_reverse_indices_kernel: 3,
               "index_elementwise_kernel<index_copy_kernel_impl>": 72,
               "index_elementwise_kernel<index_fill_kernel_impl>": 72,
               "index_elementwise_kernel<index_kernel_impl>": 9,
               "reduce_kernel<and_kernel_cuda>": 3, "reduce_kernel<sum_functor>": 9,
               roll_cuda_kernel: 72, "unrolled_elementwise_kernel<CUDAFunctor_add>": 6,
               "unrolled_elementwise_kernel<MulFunctor>": 72,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 231,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 18,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 72,
               "vectorized_elementwise_kernel<CompareEqFunctor>": 3,
               "vectorized_elementwise_kernel<FillFunctor>": 6,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 72,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 6,
               "vectorized_elementwise_kernel<compare_scalar_kernel>": 3,
               "vectorized_elementwise_kernel<div_floor_kernel_cuda>": 9,
               vectorized_gather_kernel: 216}
    from:
      "aten::sub at suites/mask-index/peer.py:52": {kernels: 3, launch_calls: 3}
      "aten::add at suites/mask-index/peer.py:58": {kernels: 9, launch_calls: 9}
      "aten::floor_divide at suites/mask-index/peer.py:58": {kernels: 9, launch_calls: 9}
      "aten::sub at suites/mask-index/peer.py:58": {kernels: 9, launch_calls: 9}
      "aten::copy_ at suites/mask-index/peer.py:61": {d2h_copies: 6, d2h_bytes: 192,
        pageable_copies: 6, host_syncs: 6}
      "aten::copy_ at suites/mask-index/peer.py:63": {h2d_copies: 6, h2d_bytes: 13920,
        pageable_copies: 6, host_syncs: 6}
      "aten::cat at suites/mask-index/peer.py:66": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:66": {kernels: 3, launch_calls: 3, h2d_copies: 3,
        h2d_bytes: 12, pageable_copies: 3, host_syncs: 3}
      "aten::cumsum at suites/mask-index/peer.py:66": {kernels: 6, launch_calls: 6}
      "aten::fill_ at suites/mask-index/peer.py:88": {kernels: 6, launch_calls: 6}
      "aten::cumsum at suites/mask-index/peer.py:89": {kernels: 12, launch_calls: 12}
      "aten::index at suites/mask-index/peer.py:89": {kernels: 6, launch_calls: 6}
      "aten::nonzero at suites/mask-index/peer.py:89": {kernels: 18, launch_calls: 18,
        d2h_copies: 6, d2h_bytes: 24, host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:123": {h2d_copies: 3, h2d_bytes: 792,
        pageable_copies: 3}
      "aten::sub at suites/mask-index/peer.py:124": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::index at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:125": {kernels: 9, launch_calls: 9, d2h_copies: 3,
        d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:126": {d2h_copies: 6, d2h_bytes: 48,
        host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::eq at suites/mask-index/peer.py:126": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:128": {d2h_copies: 3, d2h_bytes: 24,
        host_syncs: 3, sync_ops: 3}
      "aten::copy_ at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:133": {d2h_copies: 6, d2h_bytes: 27,
        host_syncs: 6, sync_ops: 6}
      "aten::all at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::cumsum at suites/mask-index/peer.py:133": {kernels: 6, launch_calls: 6}
      "aten::gather at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::ge at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::repeat_interleave at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:135": {d2d_copies: 3, d2d_bytes: 24576}
      "aten::sort at suites/mask-index/peer.py:135": {kernels: 12, launch_calls: 12, memsets: 9}
      "aten::bitwise_not at suites/mask-index/peer.py:137": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:141": {kernels: 216, launch_calls: 216}
      "aten::copy_ at suites/mask-index/peer.py:147": {kernels: 72, launch_calls: 72}
      "aten::mul at suites/mask-index/peer.py:147": {kernels: 72, launch_calls: 72}
      "aten::copy_ at suites/mask-index/peer.py:150": {kernels: 72, launch_calls: 72}
      "aten::mul_ at suites/mask-index/peer.py:150": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:151": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:152": {kernels: 72, launch_calls: 72}
      "aten::copy_ at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::index_fill_ at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::roll at suites/mask-index/peer.py:153": {kernels: 72, launch_calls: 72}
      "aten::add_ at suites/mask-index/peer.py:154": {kernels: 144, launch_calls: 144}
      "aten::copy_ at suites/mask-index/peer.py:155": {kernels: 72, launch_calls: 72}
      "aten::gather at suites/mask-index/peer.py:178": {kernels: 108, launch_calls: 108}
      "aten::gather at suites/mask-index/peer.py:179": {kernels: 108, launch_calls: 108}
      "aten::index_copy_ at suites/mask-index/peer.py:189": {kernels: 72, launch_calls: 72}
  - match: torch-mask-index/optimized/core
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 38, launch_calls: 38, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 2, d2h_bytes: 64, h2d_copies: 3,
          h2d_bytes: 4644, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 5,
          memsets: 0, host_syncs: 5, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1969225728}
    shapes:
      - {instances: 3, first: 0, kernels: 38, launch_calls: 38, d2h_copies: 2, d2h_bytes: 64,
         h2d_copies: 3, h2d_bytes: 4644, pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 24, launch_calls: 24, d2h_copies: 0, d2h_bytes: 0,
         h2d_copies: 0, h2d_bytes: 0, pageable_copies: 0, host_syncs: 0}
    launched: {CatArrayBatchedCopy_alignedK_contig: 1, "DeviceScanInitKernel<ScanTileState>": 1,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 1,
               "elementwise_kernel<CUDAFunctor_add>": 6, "elementwise_kernel<MulFunctor>": 2,
               "index_elementwise_kernel<index_fill_kernel_impl>": 2, roll_cuda_kernel: 2,
               "unrolled_elementwise_kernel<CUDAFunctor_add>": 1,
               "unrolled_elementwise_kernel<MulFunctor>": 2,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 7,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 6,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 2,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 2,
               "vectorized_elementwise_kernel<div_floor_kernel_cuda>": 3}
    from:
      "aten::sub at suites/mask-index/peer.py:52": {kernels: 1, launch_calls: 1}
      "aten::add at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::floor_divide at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::sub at suites/mask-index/peer.py:58": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:61": {d2h_copies: 2, d2h_bytes: 64,
        pageable_copies: 2, host_syncs: 2}
      "aten::copy_ at suites/mask-index/peer.py:63": {h2d_copies: 2, h2d_bytes: 4640,
        pageable_copies: 2, host_syncs: 2}
      "aten::cat at suites/mask-index/peer.py:66": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/mask-index/peer.py:66": {kernels: 1, launch_calls: 1, h2d_copies: 1,
        h2d_bytes: 4, pageable_copies: 1, host_syncs: 1}
      "aten::cumsum at suites/mask-index/peer.py:66": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:147": {kernels: 2, launch_calls: 2}
      "aten::mul at suites/mask-index/peer.py:147": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:150": {kernels: 2, launch_calls: 2}
      "aten::mul_ at suites/mask-index/peer.py:150": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:151": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:152": {kernels: 2, launch_calls: 2}
      "aten::copy_ at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::index_fill_ at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::roll at suites/mask-index/peer.py:153": {kernels: 2, launch_calls: 2}
      "aten::add_ at suites/mask-index/peer.py:154": {kernels: 4, launch_calls: 4}
      "aten::copy_ at suites/mask-index/peer.py:155": {kernels: 2, launch_calls: 2}
  - match: torch-mask-index/optimized/merge
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 2, launch_calls: 2, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1969225728}
    launched: {"index_elementwise_kernel<index_copy_kernel_impl>": 2}
    from:
      "aten::index_copy_ at suites/mask-index/peer.py:189": {kernels: 2, launch_calls: 2}
  - match: torch-mask-index/optimized/metadata
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 117, launch_calls: 117, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 24, d2h_bytes: 135, h2d_copies: 3,
          h2d_bytes: 792, d2d_copies: 3, d2d_bytes: 24576, pageable_copies: 3,
          memsets: 9, host_syncs: 24, sync_ops: 24, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1969225728}
    launched: {"DeviceCompactInitKernel<ScanTileState>": 9,
               "DeviceRadixSortExclusiveSumKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceRadixSortHistogramKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceRadixSortOnesweepKernel<DeviceRadixSortPolicy, Policy900>": 3,
               "DeviceReduceSingleTileKernel<DeviceReducePolicy, plus>": 9,
               "DeviceScanInitKernel<ScanTileState>": 9,
               "DeviceScanKernel<DeviceScanPolicy, plus>": 9,
               "DeviceSelectSweepKernel<device_select_policy_hub, Policy900>": 9,
               "_scatter_gather_elementwise_kernel<_cuda_scatter_gather_internal_kernel, TensorAssign>": 3,
               compute_cuda_kernel: 3, fill_reverse_indices_kernel: 3,
               "index_elementwise_kernel<index_kernel_impl>": 9,
               "reduce_kernel<and_kernel_cuda>": 3, "reduce_kernel<sum_functor>": 9,
               "unrolled_elementwise_kernel<CUDAFunctor_add>": 3,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 12,
               "vectorized_elementwise_kernel<CompareEqFunctor>": 3,
               "vectorized_elementwise_kernel<FillFunctor>": 6,
               "vectorized_elementwise_kernel<bitwise_not_kernel_cuda>": 6,
               "vectorized_elementwise_kernel<compare_scalar_kernel>": 3}
    from:
      "aten::fill_ at suites/mask-index/peer.py:88": {kernels: 6, launch_calls: 6}
      "aten::cumsum at suites/mask-index/peer.py:89": {kernels: 12, launch_calls: 12}
      "aten::index at suites/mask-index/peer.py:89": {kernels: 6, launch_calls: 6}
      "aten::nonzero at suites/mask-index/peer.py:89": {kernels: 18, launch_calls: 18,
        d2h_copies: 6, d2h_bytes: 24, host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:123": {h2d_copies: 3, h2d_bytes: 792,
        pageable_copies: 3}
      "aten::sub at suites/mask-index/peer.py:124": {kernels: 3, launch_calls: 3}
      "aten::bitwise_not at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::index at suites/mask-index/peer.py:125": {kernels: 3, launch_calls: 3}
      "aten::nonzero at suites/mask-index/peer.py:125": {kernels: 9, launch_calls: 9, d2h_copies: 3,
        d2h_bytes: 12, host_syncs: 3, sync_ops: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:126": {d2h_copies: 6, d2h_bytes: 48,
        host_syncs: 6, sync_ops: 6}
      "aten::copy_ at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::eq at suites/mask-index/peer.py:126": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:126": {kernels: 6, launch_calls: 6}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:128": {d2h_copies: 3, d2h_bytes: 24,
        host_syncs: 3, sync_ops: 3}
      "aten::copy_ at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::sum at suites/mask-index/peer.py:128": {kernels: 3, launch_calls: 3}
      "aten::_local_scalar_dense at suites/mask-index/peer.py:133": {d2h_copies: 6, d2h_bytes: 27,
        host_syncs: 6, sync_ops: 6}
      "aten::all at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::cumsum at suites/mask-index/peer.py:133": {kernels: 6, launch_calls: 6}
      "aten::gather at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::ge at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::repeat_interleave at suites/mask-index/peer.py:133": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/mask-index/peer.py:135": {d2d_copies: 3, d2d_bytes: 24576}
      "aten::sort at suites/mask-index/peer.py:135": {kernels: 12, launch_calls: 12, memsets: 9}
      "aten::bitwise_not at suites/mask-index/peer.py:137": {kernels: 3, launch_calls: 3}
  - match: torch-mask-index/optimized/split
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 12, launch_calls: 12, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1969225728}
    launched: {"elementwise_kernel<direct_copy_kernel_cuda>": 6, vectorized_gather_kernel: 6}
    from:
      "aten::copy_ at suites/mask-index/peer.py:141": {kernels: 6, launch_calls: 6}
      "aten::gather at suites/mask-index/peer.py:178": {kernels: 3, launch_calls: 3}
      "aten::gather at suites/mask-index/peer.py:179": {kernels: 3, launch_calls: 3}
  - match: torch-patch-embed/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 513, launch_calls: 513, library_calls: 256, flops: 905969664,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 294912, d2d_bytes: 589824, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 256, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 56623104}
    launched: {cublasGemmEx: 256, "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1,
               vol2col_kernel: 256}
    from:
      "aten::copy_ at suites/patch-embed/peer.py:33": {kernels: 1, launch_calls: 1}
      "aten::slow_conv_dilated3d at suites/patch-embed/peer.py:35": {kernels: 512,
        launch_calls: 512, library_calls: 256, flops: 905969664, d2d_copies: 294912,
        d2d_bytes: 589824, slow_conv_fallbacks: 256}
  - match: torch-patch-embed/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 2, launch_calls: 2, library_calls: 1, flops: 905969664,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 58720256}
    launched: {cublasLtMatmul: 1, "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1}
    from:
      "aten::addmm at suites/patch-embed/peer.py:40": {kernels: 1, launch_calls: 1,
        library_calls: 1, flops: 905969664}
      "aten::copy_ at suites/patch-embed/peer.py:40": {kernels: 1, launch_calls: 1}
  - match: torch-pos-embed/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 156, launch_calls: 156, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 146800640}
    launched: {CatArrayBatchedCopy_alignedK_contig: 11,
               "elementwise_kernel<CUDAFunctorOnOther_add>": 5,
               "elementwise_kernel<CUDAFunctor_add>": 35, "elementwise_kernel<MulFunctor>": 20,
               "elementwise_kernel<direct_copy_kernel_cuda>": 5,
               "elementwise_kernel_with_index<linspace_cuda_out>": 10,
               "unrolled_elementwise_kernel<CUDAFunctor_add>": 10,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 10,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 10,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 20,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 5,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 10,
               vectorized_gather_kernel: 5}
    from:
      "aten::linspace at suites/pos-embed/peer.py:29": {kernels: 10, launch_calls: 10}
      "aten::copy_ at suites/pos-embed/peer.py:30": {kernels: 10, launch_calls: 10}
      "aten::add at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::clamp at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::sub at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::cat at suites/pos-embed/peer.py:39": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/pos-embed/peer.py:39": {kernels: 5, launch_calls: 5}
      "aten::gather at suites/pos-embed/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::mul at suites/pos-embed/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/pos-embed/peer.py:45": {kernels: 5, launch_calls: 5}
      "aten::mul at suites/pos-embed/peer.py:49": {kernels: 10, launch_calls: 10}
      "aten::mul at suites/pos-embed/peer.py:50": {kernels: 5, launch_calls: 5}
      "aten::sub at suites/pos-embed/peer.py:51": {kernels: 10, launch_calls: 10}
      "aten::add at suites/pos-embed/peer.py:52": {kernels: 5, launch_calls: 5}
      "aten::sub at suites/pos-embed/peer.py:52": {kernels: 10, launch_calls: 10}
      "aten::add at suites/pos-embed/peer.py:53": {kernels: 20, launch_calls: 20}
      "aten::cat at suites/pos-embed/peer.py:53": {kernels: 5, launch_calls: 5}
      "aten::add at suites/pos-embed/peer.py:55": {kernels: 15, launch_calls: 15}
      "aten::cat at suites/pos-embed/peer.py:83": {kernels: 1, launch_calls: 1}
  - match: torch-pos-embed/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 126, launch_calls: 126, library_calls: 0, flops: 0,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 146800640}
    launched: {CatArrayBatchedCopy: 10, CatArrayBatchedCopy_alignedK_contig: 6,
               "elementwise_kernel<CUDAFunctorOnOther_add>": 5,
               "elementwise_kernel<CUDAFunctor_add>": 10, "elementwise_kernel<MulFunctor>": 10,
               "elementwise_kernel<direct_copy_kernel_cuda>": 5,
               "elementwise_kernel_with_index<linspace_cuda_out>": 10,
               "reduce_kernel<sum_functor>": 5, "unrolled_elementwise_kernel<CUDAFunctor_add>": 10,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 10,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 10,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 10,
               "vectorized_elementwise_kernel<MulFunctor>": 5,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 5,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 10,
               vectorized_gather_kernel: 5}
    from:
      "aten::linspace at suites/pos-embed/peer.py:29": {kernels: 10, launch_calls: 10}
      "aten::copy_ at suites/pos-embed/peer.py:30": {kernels: 10, launch_calls: 10}
      "aten::add at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::clamp at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::sub at suites/pos-embed/peer.py:31": {kernels: 10, launch_calls: 10}
      "aten::cat at suites/pos-embed/peer.py:39": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/pos-embed/peer.py:39": {kernels: 5, launch_calls: 5}
      "aten::gather at suites/pos-embed/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::mul at suites/pos-embed/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/pos-embed/peer.py:45": {kernels: 5, launch_calls: 5}
      "aten::mul at suites/pos-embed/peer.py:60": {kernels: 5, launch_calls: 5}
      "aten::sub at suites/pos-embed/peer.py:61": {kernels: 10, launch_calls: 10}
      "aten::sub at suites/pos-embed/peer.py:62": {kernels: 10, launch_calls: 10}
      "aten::cat at suites/pos-embed/peer.py:63": {kernels: 10, launch_calls: 10}
      "aten::add at suites/pos-embed/peer.py:64": {kernels: 5, launch_calls: 5}
      "aten::mul at suites/pos-embed/peer.py:64": {kernels: 5, launch_calls: 5}
      "aten::sum at suites/pos-embed/peer.py:65": {kernels: 5, launch_calls: 5}
      "aten::cat at suites/pos-embed/peer.py:84": {kernels: 1, launch_calls: 1}
  - match: torch-vae-decode/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 525, launch_calls: 525, library_calls: 46, flops: 16954349846528,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 4, d2d_bytes: 1057488896, pageable_copies: 0,
          memsets: 18, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 46, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 6247415808}
    launched: {cudnnBackendExecute: 46, "elementwise_kernel<CUDAFunctor_add>": 49,
               "elementwise_kernel<DivFunctor>": 36, "elementwise_kernel<MulFunctor>": 36,
               "elementwise_kernel<direct_copy_kernel_cuda>": 46,
               fmha_cutlassF_bf16_aligned_32x128_gmem_sm80: 1, "reduce_kernel<NormTwoOps>": 36,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 36,
               "upsample_nearest2d_out_frame<nearest_neighbor_exact_compute_source_index>": 4,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 36,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 19,
               "vectorized_elementwise_kernel<FillFunctor>": 36,
               "vectorized_elementwise_kernel<MulFunctor>": 36,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 36,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 37,
               "vectorized_elementwise_kernel<silu_kernel>": 35}
    from:
      "aten::copy_ at suites/vae-decode/peer.py:35": {kernels: 4, launch_calls: 4}
      "aten::copy_ at suites/vae-decode/peer.py:36": {kernels: 4, launch_calls: 4}
      "aten::_upsample_nearest_exact2d at suites/vae-decode/peer.py:46": {kernels: 4,
        launch_calls: 4}
      "aten::add at suites/vae-decode/peer.py:48": {kernels: 4, launch_calls: 4}
      "aten::clamp at suites/vae-decode/peer.py:51": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:38": {kernels: 1, launch_calls: 1}
      "aten::add_ at suites/vae/peer_blocks.py:54": {kernels: 46, launch_calls: 46}
      "aten::cudnn_convolution at suites/vae/peer_blocks.py:54": {kernels: 46, launch_calls: 46,
        library_calls: 46, flops: 16954349846528, channels_first_convs: 46}
      "aten::copy_ at suites/vae/peer_blocks.py:60": {kernels: 36, launch_calls: 36, d2d_copies: 4,
        d2d_bytes: 1057488896}
      "aten::fill_ at suites/vae/peer_blocks.py:60": {kernels: 36, launch_calls: 36}
      "aten::clamp_min at suites/vae/peer_blocks.py:64": {kernels: 36, launch_calls: 36}
      "aten::copy_ at suites/vae/peer_blocks.py:64": {kernels: 72, launch_calls: 72}
      "aten::div at suites/vae/peer_blocks.py:64": {kernels: 36, launch_calls: 36}
      "aten::linalg_vector_norm at suites/vae/peer_blocks.py:64": {kernels: 36, launch_calls: 36,
        memsets: 18}
      "aten::add at suites/vae/peer_blocks.py:65": {kernels: 36, launch_calls: 36}
      "aten::mul at suites/vae/peer_blocks.py:65": {kernels: 72, launch_calls: 72}
      "aten::silu at suites/vae/peer_blocks.py:68": {kernels: 35, launch_calls: 35}
      "aten::add at suites/vae/peer_blocks.py:74": {kernels: 17, launch_calls: 17}
      "aten::copy_ at suites/vae/peer_blocks.py:84": {kernels: 1, launch_calls: 1}
      "aten::_efficient_attention_forward at suites/vae/peer_blocks.py:85": {kernels: 1,
        launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:87": {kernels: 1, launch_calls: 1}
  - match: torch-vae-decode/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 207, launch_calls: 207, library_calls: 46, flops: 16954349846528,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 0, d2d_bytes: 0, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 3474980864}
    launched: {cudnnBackendExecute: 46, "elementwise_kernel<CUDAFunctor_add>": 50,
               "elementwise_kernel<DivFunctor>": 1, "elementwise_kernel<MulFunctor>": 1,
               "elementwise_kernel<direct_copy_kernel_cuda>": 9,
               fmha_cutlassF_bf16_aligned_32x128_gmem_sm80: 1, "reduce_kernel<NormTwoOps>": 1,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 1,
               "upsample_nearest2d_nhwc_out_frame<nearest_neighbor_exact_compute_source_index>": 4,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 1,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 18,
               "vectorized_elementwise_kernel<MulFunctor>": 1,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 2,
               "vectorized_elementwise_kernel<silu_kernel>": 35, vectorized_layer_norm_kernel: 35}
    from:
      "aten::copy_ at suites/vae-decode/peer.py:35": {kernels: 4, launch_calls: 4}
      "aten::copy_ at suites/vae-decode/peer.py:36": {kernels: 4, launch_calls: 4}
      "aten::_upsample_nearest_exact2d at suites/vae-decode/peer.py:46": {kernels: 4,
        launch_calls: 4}
      "aten::add at suites/vae-decode/peer.py:48": {kernels: 4, launch_calls: 4}
      "aten::clamp at suites/vae-decode/peer.py:51": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:38": {kernels: 1, launch_calls: 1}
      "aten::add_ at suites/vae/peer_blocks.py:54": {kernels: 46, launch_calls: 46}
      "aten::cudnn_convolution at suites/vae/peer_blocks.py:54": {kernels: 46, launch_calls: 46,
        library_calls: 46, flops: 16954349846528}
      "aten::clamp_min at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:64": {kernels: 2, launch_calls: 2}
      "aten::div at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::linalg_vector_norm at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:65": {kernels: 1, launch_calls: 1}
      "aten::mul at suites/vae/peer_blocks.py:65": {kernels: 2, launch_calls: 2}
      "aten::add at suites/vae/peer_blocks.py:74": {kernels: 17, launch_calls: 17}
      "aten::_efficient_attention_forward at suites/vae/peer_blocks.py:85": {kernels: 1,
        launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:87": {kernels: 1, launch_calls: 1}
      "aten::_fused_rms_norm at suites/vae/peer_blocks.py:105": {kernels: 35, launch_calls: 35}
      "aten::silu at suites/vae/peer_blocks.py:108": {kernels: 35, launch_calls: 35}
  - match: torch-vae-encode/baseline
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 401, launch_calls: 401, library_calls: 36, flops: 3107006185472,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 6, d2d_bytes: 296747008, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 36, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1841299456}
    launched: {cudnnBackendExecute: 36, "elementwise_kernel<CUDAFunctor_add>": 36,
               "elementwise_kernel<DivFunctor>": 26, "elementwise_kernel<MulFunctor>": 26,
               "elementwise_kernel<direct_copy_kernel_cuda>": 39,
               fmha_cutlassF_bf16_aligned_32x128_gmem_sm80: 1, "reduce_kernel<MeanOps>": 5,
               "reduce_kernel<NormTwoOps>": 26,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 26,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 26,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 18,
               "vectorized_elementwise_kernel<FillFunctor>": 33,
               "vectorized_elementwise_kernel<MulFunctor>": 26,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 26,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 26,
               "vectorized_elementwise_kernel<silu_kernel>": 25}
    from:
      "aten::copy_ at suites/vae-encode/peer.py:37": {kernels: 3, launch_calls: 3, d2d_copies: 2,
        d2d_bytes: 207618048}
      "aten::fill_ at suites/vae-encode/peer.py:37": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/vae-encode/peer.py:39": {kernels: 4, launch_calls: 4}
      "aten::mean at suites/vae-encode/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/vae-encode/peer.py:49": {kernels: 4, launch_calls: 4}
      "aten::fill_ at suites/vae-encode/peer.py:49": {kernels: 4, launch_calls: 4}
      "aten::add at suites/vae-encode/peer.py:50": {kernels: 4, launch_calls: 4}
      "aten::add at suites/vae-encode/peer.py:52": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:38": {kernels: 1, launch_calls: 1}
      "aten::add_ at suites/vae/peer_blocks.py:54": {kernels: 36, launch_calls: 36}
      "aten::cudnn_convolution at suites/vae/peer_blocks.py:54": {kernels: 36, launch_calls: 36,
        library_calls: 36, flops: 3107006185472, channels_first_convs: 36}
      "aten::copy_ at suites/vae/peer_blocks.py:60": {kernels: 26, launch_calls: 26, d2d_copies: 4,
        d2d_bytes: 89128960}
      "aten::fill_ at suites/vae/peer_blocks.py:60": {kernels: 26, launch_calls: 26}
      "aten::clamp_min at suites/vae/peer_blocks.py:64": {kernels: 26, launch_calls: 26}
      "aten::copy_ at suites/vae/peer_blocks.py:64": {kernels: 52, launch_calls: 52}
      "aten::div at suites/vae/peer_blocks.py:64": {kernels: 26, launch_calls: 26}
      "aten::linalg_vector_norm at suites/vae/peer_blocks.py:64": {kernels: 26, launch_calls: 26}
      "aten::add at suites/vae/peer_blocks.py:65": {kernels: 26, launch_calls: 26}
      "aten::mul at suites/vae/peer_blocks.py:65": {kernels: 52, launch_calls: 52}
      "aten::silu at suites/vae/peer_blocks.py:68": {kernels: 25, launch_calls: 25}
      "aten::add at suites/vae/peer_blocks.py:74": {kernels: 12, launch_calls: 12}
      "aten::copy_ at suites/vae/peer_blocks.py:84": {kernels: 1, launch_calls: 1}
      "aten::_efficient_attention_forward at suites/vae/peer_blocks.py:85": {kernels: 1,
        launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:87": {kernels: 1, launch_calls: 1}
  - match: torch-vae-encode/optimized
    accepted: true
    device: dry
    device_name: NVIDIA H100 80GB HBM3
    size: full
    params: default
    max: {kernels: 171, launch_calls: 171, library_calls: 36, flops: 3107006185472,
          fp32_flops: 0, d2h_copies: 0, d2h_bytes: 0, h2d_copies: 0,
          h2d_bytes: 0, d2d_copies: 5, d2d_bytes: 295698432, pageable_copies: 0,
          memsets: 0, host_syncs: 0, sync_ops: 0, unknown_reads: 0,
          slow_conv_fallbacks: 0, channels_first_convs: 0, collectives: 0, collective_bytes: 0,
          allocations: 0, module_loads: 0, compiled_regions: 0, compilations: 0,
          peak_memory_bytes: 1440743424}
    launched: {cudnnBackendExecute: 36, "elementwise_kernel<CUDAFunctor_add>": 41,
               "elementwise_kernel<DivFunctor>": 1, "elementwise_kernel<MulFunctor>": 1,
               "elementwise_kernel<direct_copy_kernel_cuda>": 10,
               fmha_cutlassF_bf16_aligned_32x128_gmem_sm80: 1, "reduce_kernel<MeanOps>": 5,
               "reduce_kernel<NormTwoOps>": 1,
               "unrolled_elementwise_kernel<direct_copy_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add>": 1,
               "vectorized_elementwise_kernel<CUDAFunctor_add>": 13,
               "vectorized_elementwise_kernel<FillFunctor>": 7,
               "vectorized_elementwise_kernel<MulFunctor>": 1,
               "vectorized_elementwise_kernel<bfloat16_copy_kernel_cuda>": 1,
               "vectorized_elementwise_kernel<launch_clamp_scalar>": 1,
               "vectorized_elementwise_kernel<silu_kernel>": 25, vectorized_layer_norm_kernel: 25}
    from:
      "aten::copy_ at suites/vae-encode/peer.py:37": {d2d_copies: 5, d2d_bytes: 295698432}
      "aten::fill_ at suites/vae-encode/peer.py:37": {kernels: 3, launch_calls: 3}
      "aten::copy_ at suites/vae-encode/peer.py:39": {kernels: 5, launch_calls: 5}
      "aten::mean at suites/vae-encode/peer.py:40": {kernels: 5, launch_calls: 5}
      "aten::copy_ at suites/vae-encode/peer.py:49": {kernels: 4, launch_calls: 4}
      "aten::fill_ at suites/vae-encode/peer.py:49": {kernels: 4, launch_calls: 4}
      "aten::add at suites/vae-encode/peer.py:50": {kernels: 4, launch_calls: 4}
      "aten::add at suites/vae-encode/peer.py:52": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:38": {kernels: 1, launch_calls: 1}
      "aten::add_ at suites/vae/peer_blocks.py:54": {kernels: 36, launch_calls: 36}
      "aten::cudnn_convolution at suites/vae/peer_blocks.py:54": {kernels: 36, launch_calls: 36,
        library_calls: 36, flops: 3107006185472}
      "aten::clamp_min at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::copy_ at suites/vae/peer_blocks.py:64": {kernels: 2, launch_calls: 2}
      "aten::div at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::linalg_vector_norm at suites/vae/peer_blocks.py:64": {kernels: 1, launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:65": {kernels: 1, launch_calls: 1}
      "aten::mul at suites/vae/peer_blocks.py:65": {kernels: 2, launch_calls: 2}
      "aten::add at suites/vae/peer_blocks.py:74": {kernels: 12, launch_calls: 12}
      "aten::_efficient_attention_forward at suites/vae/peer_blocks.py:85": {kernels: 1,
        launch_calls: 1}
      "aten::add at suites/vae/peer_blocks.py:87": {kernels: 1, launch_calls: 1}
      "aten::_fused_rms_norm at suites/vae/peer_blocks.py:105": {kernels: 25, launch_calls: 25}
      "aten::silu at suites/vae/peer_blocks.py:108": {kernels: 25, launch_calls: 25}
