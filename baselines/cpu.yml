# Counts that `kgate accept` wrote. It rewrites only rules marked `accepted`, so rules and
# comments of your own are safe here. `launched` and `from` are no limits: they explain a failure.
version: 1
rules:
  - match: mask-index/baseline
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 1605, device_ops: 1605, launch_calls: 1605, d2h_copies: 384,
          d2h_bytes: 3591, h2d_copies: 78, h2d_bytes: 167844, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 147, memsets: 0, host_syncs: 459,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1907292692}
    launched: {all_flags: 3, compact_flags: 297, concatenate: 3, copy_rows: 216, count_flags: 297,
               delta_core: 72, fill_integers: 6, gather_rows: 228, integer_add: 75,
               integer_at_least: 3, integer_divide: 75, integer_equal: 3, integer_subtract: 81,
               invert_flags: 150, number_runs: 3, running_sum: 12, scatter_rows: 72,
               sum_integers: 9}
  - match: mask-index/baseline/core
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 20, device_ops: 20, launch_calls: 20, d2h_copies: 2,
          d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 20, device_ops: 20, launch_calls: 20, h2d_copies: 3,
         h2d_bytes: 4644, pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 14, device_ops: 14, launch_calls: 14, h2d_copies: 2,
         h2d_bytes: 4640, pageable_copies: 4, host_syncs: 4}
    launched: {concatenate: 1, copy_rows: 6, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/baseline/merge
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 7, device_ops: 7, launch_calls: 7, d2h_copies: 2,
          d2h_bytes: 8, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 2,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 2, count_flags: 2, invert_flags: 1, scatter_rows: 2}
  - match: mask-index/baseline/metadata
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 75, device_ops: 75, launch_calls: 75, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 792, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, sum_integers: 9}
  - match: mask-index/baseline/split
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 21, device_ops: 21, launch_calls: 21, d2h_copies: 6,
          d2h_bytes: 24, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 6,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 6, count_flags: 6, gather_rows: 6, invert_flags: 3}
  - match: mask-index/fused
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 36, device_ops: 36, launch_calls: 36, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 131072, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1826227236}
    launched: {mask_index_fused: 36}
  - match: mask-index/fused/core
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {mask_index_fused: 1}
  - match: mask-index/fused/metadata
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 0, device_ops: 0, launch_calls: 0, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 131072, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {}
  - match: mask-index/optimized
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 690, device_ops: 690, launch_calls: 690, d2h_copies: 30,
          d2h_bytes: 327, h2d_copies: 12, h2d_bytes: 14724, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 39,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1910614204}
    launched: {all_flags: 3, compact_flags: 9, concatenate: 3, copy_rows: 216, count_flags: 9,
               delta_core: 72, fill_integers: 6, gather_rows: 228, integer_add: 9,
               integer_at_least: 3, integer_divide: 9, integer_equal: 3, integer_subtract: 15,
               invert_flags: 6, number_runs: 3, running_sum: 12, scatter_rows: 72,
               stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/core
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
          d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
         d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
         d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, pageable_copies: 0, host_syncs: 0}
    launched: {concatenate: 1, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/optimized/merge
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {scatter_rows: 2}
  - match: mask-index/optimized/metadata
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 78, device_ops: 78, launch_calls: 78, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 792, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/split
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 12, device_ops: 12, launch_calls: 12, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {copy_rows: 6, gather_rows: 6}
  - match: patch-embed/baseline
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 513, device_ops: 513, launch_calls: 513, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 294912,
          d2d_bytes: 589824, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 256, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17114880}
    launched: {cast_floats: 1, cpu_gemm: 256, vol2col_kernel: 256}
    from:
      gemm: {kernels: 256, device_ops: 256, launch_calls: 256}
  - match: patch-embed/channels-last
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 4, device_ops: 4, launch_calls: 4, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17898240}
    launched: {add_row_bias: 1, cast_floats: 1, cpu_conv_fprop: 1, patches_to_channels_last: 1}
    from:
      convolution: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: patch-embed/fp32
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 5, device_ops: 2, launch_calls: 5, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 3, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 26745600}
    launched: {add_row_bias: 1, cpu_conv_fprop: 1, cpu_nchwToNhwc: 2, cpu_nhwcToNchw: 1}
    from:
      convolution: {kernels: 4, device_ops: 1, launch_calls: 4, layout_transposes: 3}
  - match: patch-embed/fused
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 16325376}
    launched: {patch_embed_fused: 1}
  - match: patch-embed/optimized
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17111808}
    launched: {cast_floats: 1, cpu_gemm: 1}
    from:
      gemm: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: pos-embed/baseline
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 156, device_ops: 156, launch_calls: 156, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 104795648}
    launched: {add_floats: 15, cast_floats: 5, concatenate: 1, copy_to_tiles: 5, float_add: 5,
               float_multiply: 5, float_subtract: 30, float_truncate: 10, gather_rows: 5,
               integer_add: 30, integer_minimum: 10, integer_multiply: 10, linear_ramp: 10,
               scale_rows: 5, stack_matrices: 10}
  - match: pos-embed/fused
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 88, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 40697944}
    launched: {pos_embed_fused: 1}
  - match: pos-embed/optimized
    accepted: true
    device: cpu
    size: full
    params: default
    max: {kernels: 126, device_ops: 126, launch_calls: 126, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 104930816}
    launched: {cast_floats: 5, concatenate: 1, copy_to_tiles: 5, float_multiply: 5,
               float_subtract: 30, float_truncate: 10, gather_rows: 5, integer_add: 15,
               integer_minimum: 10, integer_multiply: 5, linear_ramp: 10, scale_rows: 5,
               stack_matrices: 15, sum_corners: 5}
  - match: position-ids/baseline
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 15, h2d_bytes: 120, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 186, cpu_fallback_nodes: 90, peak_memory_bytes: 1121608}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Concat: {model_nodes: 12, cpu_fallback_nodes: 12}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 33, cpu_fallback_nodes: 27}
      Mul: {model_nodes: 12, cpu_fallback_nodes: 12}
      Range: {model_nodes: 12, cpu_fallback_nodes: 12}
      Reshape: {model_nodes: 38, cpu_fallback_nodes: 12}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 12, cpu_fallback_nodes: 12}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/baseline
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1024}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 15, h2d_bytes: 122880, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 186, cpu_fallback_nodes: 90, peak_memory_bytes: 75767872}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Concat: {model_nodes: 12, cpu_fallback_nodes: 12}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 33, cpu_fallback_nodes: 27}
      Mul: {model_nodes: 12, cpu_fallback_nodes: 12}
      Range: {model_nodes: 12, cpu_fallback_nodes: 12}
      Reshape: {model_nodes: 38, cpu_fallback_nodes: 12}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 12, cpu_fallback_nodes: 12}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/fused
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1}
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 24, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 1, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 6, cpu_fallback_nodes: 0, peak_memory_bytes: 1110104}
    launched: {position_ids_fused: 6}
    from:
      FusedRotary: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 6}
  - match: position-ids/fused
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1024}
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 24576, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 1, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 6, cpu_fallback_nodes: 0, peak_memory_bytes: 63987776}
    launched: {position_ids_fused: 6}
    from:
      FusedRotary: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 6}
  - match: position-ids/optimized
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 4, h2d_bytes: 32, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 4, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 109, cpu_fallback_nodes: 13, peak_memory_bytes: 1121608}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 10, cpu_fallback_nodes: 4}
      Range: {model_nodes: 1, cpu_fallback_nodes: 1}
      Reshape: {model_nodes: 28, cpu_fallback_nodes: 2}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 2, cpu_fallback_nodes: 2}
      Slice: {model_nodes: 1, cpu_fallback_nodes: 1}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/optimized
    accepted: true
    device: cpu
    size: full
    params: {default, seq: 1024}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 4, h2d_bytes: 32768, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 4, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 109, cpu_fallback_nodes: 13, peak_memory_bytes: 75767872}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 10, cpu_fallback_nodes: 4}
      Range: {model_nodes: 1, cpu_fallback_nodes: 1}
      Reshape: {model_nodes: 28, cpu_fallback_nodes: 2}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 2, cpu_fallback_nodes: 2}
      Slice: {model_nodes: 1, cpu_fallback_nodes: 1}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: mask-index/baseline
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 1605, device_ops: 1605, launch_calls: 1605, d2h_copies: 384,
          d2h_bytes: 3591, h2d_copies: 78, h2d_bytes: 167844, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 147, memsets: 0, host_syncs: 459,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1907292692}
    launched: {all_flags: 3, compact_flags: 297, concatenate: 3, copy_rows: 216, count_flags: 297,
               delta_core: 72, fill_integers: 6, gather_rows: 228, integer_add: 75,
               integer_at_least: 3, integer_divide: 75, integer_equal: 3, integer_subtract: 81,
               invert_flags: 150, number_runs: 3, running_sum: 12, scatter_rows: 72,
               sum_integers: 9}
  - match: mask-index/baseline/core
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 20, device_ops: 20, launch_calls: 20, d2h_copies: 2,
          d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 20, device_ops: 20, launch_calls: 20, h2d_copies: 3,
         h2d_bytes: 4644, pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 14, device_ops: 14, launch_calls: 14, h2d_copies: 2,
         h2d_bytes: 4640, pageable_copies: 4, host_syncs: 4}
    launched: {concatenate: 1, copy_rows: 6, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/baseline/merge
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 7, device_ops: 7, launch_calls: 7, d2h_copies: 2,
          d2h_bytes: 8, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 2,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 2, count_flags: 2, invert_flags: 1, scatter_rows: 2}
  - match: mask-index/baseline/metadata
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 75, device_ops: 75, launch_calls: 75, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 792, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, sum_integers: 9}
  - match: mask-index/baseline/split
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 21, device_ops: 21, launch_calls: 21, d2h_copies: 6,
          d2h_bytes: 24, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 6,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 6, count_flags: 6, gather_rows: 6, invert_flags: 3}
  - match: mask-index/fused
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 36, device_ops: 36, launch_calls: 36, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 131072, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1826227236}
    launched: {mask_index_fused: 36}
  - match: mask-index/fused/core
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {mask_index_fused: 1}
  - match: mask-index/fused/metadata
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 0, device_ops: 0, launch_calls: 0, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 131072, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {}
  - match: mask-index/optimized
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 690, device_ops: 690, launch_calls: 690, d2h_copies: 30,
          d2h_bytes: 327, h2d_copies: 12, h2d_bytes: 14724, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 39,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1910614204}
    launched: {all_flags: 3, compact_flags: 9, concatenate: 3, copy_rows: 216, count_flags: 9,
               delta_core: 72, fill_integers: 6, gather_rows: 228, integer_add: 9,
               integer_at_least: 3, integer_divide: 9, integer_equal: 3, integer_subtract: 15,
               invert_flags: 6, number_runs: 3, running_sum: 12, scatter_rows: 72,
               stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/core
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
          d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
         d2h_bytes: 64, h2d_copies: 3, h2d_bytes: 4644, pageable_copies: 5, host_syncs: 5}
      - {instances: 33, first: 3, kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
         d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, pageable_copies: 0, host_syncs: 0}
    launched: {concatenate: 1, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/optimized/merge
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {scatter_rows: 2}
  - match: mask-index/optimized/metadata
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 78, device_ops: 78, launch_calls: 78, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 792, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/split
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 12, device_ops: 12, launch_calls: 12, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {copy_rows: 6, gather_rows: 6}
  - match: patch-embed/baseline
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 513, device_ops: 513, launch_calls: 513, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 294912,
          d2d_bytes: 589824, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 256, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17114880}
    launched: {cast_floats: 1, cpu_gemm: 256, vol2col_kernel: 256}
    from:
      gemm: {kernels: 256, device_ops: 256, launch_calls: 256}
  - match: patch-embed/channels-last
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 4, device_ops: 4, launch_calls: 4, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17898240}
    launched: {add_row_bias: 1, cast_floats: 1, cpu_conv_fprop: 1, patches_to_channels_last: 1}
    from:
      convolution: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: patch-embed/fp32
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 5, device_ops: 2, launch_calls: 5, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 3, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 26745600}
    launched: {add_row_bias: 1, cpu_conv_fprop: 1, cpu_nchwToNhwc: 2, cpu_nhwcToNchw: 1}
    from:
      convolution: {kernels: 4, device_ops: 1, launch_calls: 4, layout_transposes: 3}
  - match: patch-embed/fused
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 16325376}
    launched: {patch_embed_fused: 1}
  - match: patch-embed/optimized
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 17111808}
    launched: {cast_floats: 1, cpu_gemm: 1}
    from:
      gemm: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: pos-embed/baseline
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 156, device_ops: 156, launch_calls: 156, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 104795648}
    launched: {add_floats: 15, cast_floats: 5, concatenate: 1, copy_to_tiles: 5, float_add: 5,
               float_multiply: 5, float_subtract: 30, float_truncate: 10, gather_rows: 5,
               integer_add: 30, integer_minimum: 10, integer_multiply: 10, linear_ramp: 10,
               scale_rows: 5, stack_matrices: 10}
  - match: pos-embed/fused
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 88, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 40697944}
    launched: {pos_embed_fused: 1}
  - match: pos-embed/optimized
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 126, device_ops: 126, launch_calls: 126, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 104930816}
    launched: {cast_floats: 5, concatenate: 1, copy_to_tiles: 5, float_multiply: 5,
               float_subtract: 30, float_truncate: 10, gather_rows: 5, integer_add: 15,
               integer_minimum: 10, integer_multiply: 5, linear_ramp: 10, scale_rows: 5,
               stack_matrices: 15, sum_corners: 5}
  - match: position-ids/baseline
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 15, h2d_bytes: 120, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 186, cpu_fallback_nodes: 90, peak_memory_bytes: 1121608}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Concat: {model_nodes: 12, cpu_fallback_nodes: 12}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 33, cpu_fallback_nodes: 27}
      Mul: {model_nodes: 12, cpu_fallback_nodes: 12}
      Range: {model_nodes: 12, cpu_fallback_nodes: 12}
      Reshape: {model_nodes: 38, cpu_fallback_nodes: 12}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 12, cpu_fallback_nodes: 12}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/baseline
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1024}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 15, h2d_bytes: 122880, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 186, cpu_fallback_nodes: 90, peak_memory_bytes: 75767872}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Concat: {model_nodes: 12, cpu_fallback_nodes: 12}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 33, cpu_fallback_nodes: 27}
      Mul: {model_nodes: 12, cpu_fallback_nodes: 12}
      Range: {model_nodes: 12, cpu_fallback_nodes: 12}
      Reshape: {model_nodes: 38, cpu_fallback_nodes: 12}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 12, cpu_fallback_nodes: 12}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/fused
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1}
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 24, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 1, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 6, cpu_fallback_nodes: 0, peak_memory_bytes: 1110104}
    launched: {position_ids_fused: 6}
    from:
      FusedRotary: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 6}
  - match: position-ids/fused
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1024}
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 24576, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 1, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 6, cpu_fallback_nodes: 0, peak_memory_bytes: 63987776}
    launched: {position_ids_fused: 6}
    from:
      FusedRotary: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 6}
  - match: position-ids/optimized
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 4, h2d_bytes: 32, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 4, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 109, cpu_fallback_nodes: 13, peak_memory_bytes: 1121608}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 10, cpu_fallback_nodes: 4}
      Range: {model_nodes: 1, cpu_fallback_nodes: 1}
      Reshape: {model_nodes: 28, cpu_fallback_nodes: 2}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 2, cpu_fallback_nodes: 2}
      Slice: {model_nodes: 1, cpu_fallback_nodes: 1}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/optimized
    accepted: true
    device: cpu
    size: medium
    params: {default, seq: 1024}
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 4, h2d_bytes: 32768, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 4, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 109, cpu_fallback_nodes: 13, peak_memory_bytes: 75767872}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 10, cpu_fallback_nodes: 4}
      Range: {model_nodes: 1, cpu_fallback_nodes: 1}
      Reshape: {model_nodes: 28, cpu_fallback_nodes: 2}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 2, cpu_fallback_nodes: 2}
      Slice: {model_nodes: 1, cpu_fallback_nodes: 1}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: vae-decode/baseline
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 475, device_ops: 337, launch_calls: 475, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 4,
          d2d_bytes: 3678208, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 138, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 61575368}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 36, cpu_conv_fprop: 46,
               cpu_nchwToNhwc: 92, cpu_nhwcToNchw: 46, vae_bias_add_channels_first: 46,
               vae_clamp: 1, vae_duplicate_add_channels_first: 4,
               vae_norm_length_channels_first: 36, vae_norm_scale_channels_first: 36,
               vae_pad_copy: 36, vae_permute: 2, vae_silu: 35, vae_upsample_channels_first: 4,
               vae_zero_fill: 36}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 184, device_ops: 46, launch_calls: 184, layout_transposes: 138}
  - match: vae-decode/fused
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 114, device_ops: 114, launch_calls: 114, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 55181000}
    launched: {attention_flash: 1, cpu_conv_fprop: 46, vae_bias_add_channels_last: 3,
               vae_clamp_padded: 1, vae_fold_filter: 4, vae_join_phases_add: 4, vae_norm: 1,
               vae_norm_silu: 35, vae_permute: 1, vae_residual_add: 18}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 46, device_ops: 46, launch_calls: 46}
  - match: vae-decode/optimized
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 164, device_ops: 164, launch_calls: 164, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 56163528}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 2, cpu_conv_fprop: 46,
               vae_bias_add_channels_last: 46, vae_clamp: 1, vae_duplicate_add_channels_last: 4,
               vae_norm_divide: 1, vae_norm_floor: 1, vae_norm_length_channels_last: 1,
               vae_norm_plus_scalar: 1, vae_norm_silu: 35, vae_norm_times_gamma: 1,
               vae_norm_times_scalar: 1, vae_permute: 1, vae_upsample_channels_last: 4}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 46, device_ops: 46, launch_calls: 46}
  - match: vae-encode/baseline
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 379, device_ops: 271, launch_calls: 379, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 6,
          d2d_bytes: 3502080, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 108, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 51768768}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 26, cpu_conv_fprop: 36,
               cpu_nchwToNhwc: 72, cpu_nhwcToNchw: 36, vae_bias_add_channels_first: 36,
               vae_group_mean: 5, vae_norm_length_channels_first: 26,
               vae_norm_scale_channels_first: 26, vae_pad_copy: 33, vae_permute: 6, vae_silu: 25,
               vae_zero_fill: 33}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 144, device_ops: 36, launch_calls: 144, layout_transposes: 108}
  - match: vae-encode/fused
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 86, device_ops: 86, launch_calls: 86, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 44598272}
    launched: {attention_flash: 1, cpu_conv_fprop: 36, vae_average_add_channels_last: 5,
               vae_bias_add_channels_last: 4, vae_norm: 1, vae_norm_silu: 25, vae_permute: 1,
               vae_residual_add: 9, vae_residual_add_padded: 4}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 36, device_ops: 36, launch_calls: 36}
  - match: vae-encode/optimized
    accepted: true
    device: cpu
    size: medium
    params: default
    max: {kernels: 153, device_ops: 153, launch_calls: 153, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 2,
          d2d_bytes: 2433024, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 44573632}
    launched: {add_floats: 13, attention_flash: 1, cast_floats: 2, cpu_conv_fprop: 36,
               vae_bias_add_channels_last: 36, vae_group_mean: 5, vae_norm_divide: 1,
               vae_norm_floor: 1, vae_norm_length_channels_last: 1, vae_norm_plus_scalar: 1,
               vae_norm_silu: 25, vae_norm_times_gamma: 1, vae_norm_times_scalar: 1,
               vae_pad_copy: 7, vae_permute: 10, vae_strided_add: 5, vae_zero_fill: 7}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 36, device_ops: 36, launch_calls: 36}
  - match: mask-index/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 345, device_ops: 345, launch_calls: 345, d2h_copies: 84,
          d2h_bytes: 471, h2d_copies: 18, h2d_bytes: 609, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 27, memsets: 0, host_syncs: 99,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 167016}
    launched: {all_flags: 3, compact_flags: 57, concatenate: 3, copy_rows: 36, count_flags: 57,
               delta_core: 12, fill_integers: 6, gather_rows: 48, integer_add: 15,
               integer_at_least: 3, integer_divide: 15, integer_equal: 3, integer_subtract: 21,
               invert_flags: 30, number_runs: 3, running_sum: 12, scatter_rows: 12, sum_integers: 9}
  - match: mask-index/baseline/core
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 20, device_ops: 20, launch_calls: 20, d2h_copies: 2,
          d2h_bytes: 24, h2d_copies: 3, h2d_bytes: 100, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 20, device_ops: 20, launch_calls: 20, h2d_copies: 3,
         h2d_bytes: 100, pageable_copies: 5, host_syncs: 5}
      - {instances: 3, first: 3, kernels: 14, device_ops: 14, launch_calls: 14, h2d_copies: 2,
         h2d_bytes: 96, pageable_copies: 4, host_syncs: 4}
    launched: {concatenate: 1, copy_rows: 6, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/baseline/merge
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 7, device_ops: 7, launch_calls: 7, d2h_copies: 2,
          d2h_bytes: 8, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 2,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 2, count_flags: 2, invert_flags: 1, scatter_rows: 2}
  - match: mask-index/baseline/metadata
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 75, device_ops: 75, launch_calls: 75, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 21, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, sum_integers: 9}
  - match: mask-index/baseline/split
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 21, device_ops: 21, launch_calls: 21, d2h_copies: 6,
          d2h_bytes: 24, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 6,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {compact_flags: 6, count_flags: 6, gather_rows: 6, invert_flags: 3}
  - match: mask-index/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 1632, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 133856}
    launched: {mask_index_fused: 6}
  - match: mask-index/fused/core
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {mask_index_fused: 1}
  - match: mask-index/fused/metadata
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 0, device_ops: 0, launch_calls: 0, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 1632, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {}
  - match: mask-index/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 210, device_ops: 210, launch_calls: 210, d2h_copies: 30,
          d2h_bytes: 207, h2d_copies: 12, h2d_bytes: 321, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 39,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 170650}
    launched: {all_flags: 3, compact_flags: 9, concatenate: 3, copy_rows: 36, count_flags: 9,
               delta_core: 12, fill_integers: 6, gather_rows: 48, integer_add: 9,
               integer_at_least: 3, integer_divide: 9, integer_equal: 3, integer_subtract: 15,
               invert_flags: 6, number_runs: 3, running_sum: 12, scatter_rows: 12,
               stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/core
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
          d2h_bytes: 24, h2d_copies: 3, h2d_bytes: 100, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 5, memsets: 0, host_syncs: 5,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    shapes:
      - {instances: 3, first: 0, kernels: 14, device_ops: 14, launch_calls: 14, d2h_copies: 2,
         d2h_bytes: 24, h2d_copies: 3, h2d_bytes: 100, pageable_copies: 5, host_syncs: 5}
      - {instances: 3, first: 3, kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
         d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, pageable_copies: 0, host_syncs: 0}
    launched: {concatenate: 1, delta_core: 2, integer_add: 3, integer_divide: 3,
               integer_subtract: 4, running_sum: 1}
  - match: mask-index/optimized/merge
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {scatter_rows: 2}
  - match: mask-index/optimized/metadata
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 78, device_ops: 78, launch_calls: 78, d2h_copies: 24,
          d2h_bytes: 135, h2d_copies: 3, h2d_bytes: 21, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 24,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {all_flags: 3, compact_flags: 9, count_flags: 9, fill_integers: 6, gather_rows: 12,
               integer_at_least: 3, integer_equal: 3, integer_subtract: 3, invert_flags: 6,
               number_runs: 3, running_sum: 9, stable_sort_flags: 3, sum_integers: 9}
  - match: mask-index/optimized/split
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 12, device_ops: 12, launch_calls: 12, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0}
    launched: {copy_rows: 6, gather_rows: 6}
  - match: patch-embed/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 33, device_ops: 33, launch_calls: 33, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 1024,
          d2d_bytes: 2048, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 16, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 939392}
    launched: {cast_floats: 1, cpu_gemm: 16, vol2col_kernel: 16}
    from:
      gemm: {kernels: 16, device_ops: 16, launch_calls: 16}
  - match: patch-embed/channels-last
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 4, device_ops: 4, launch_calls: 4, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 985472}
    launched: {add_row_bias: 1, cast_floats: 1, cpu_conv_fprop: 1, patches_to_channels_last: 1}
    from:
      convolution: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: patch-embed/fp32
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 5, device_ops: 2, launch_calls: 5, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 3, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 1384832}
    launched: {add_row_bias: 1, cpu_conv_fprop: 1, cpu_nchwToNhwc: 2, cpu_nhwcToNchw: 1}
    from:
      convolution: {kernels: 4, device_ops: 1, launch_calls: 4, layout_transposes: 3}
  - match: patch-embed/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 887168}
    launched: {patch_embed_fused: 1}
  - match: patch-embed/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 2, device_ops: 2, launch_calls: 2, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 936320}
    launched: {cast_floats: 1, cpu_gemm: 1}
    from:
      gemm: {kernels: 1, device_ops: 1, launch_calls: 1}
  - match: pos-embed/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 95, device_ops: 95, launch_calls: 95, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 49088}
    launched: {add_floats: 9, cast_floats: 3, concatenate: 1, copy_to_tiles: 3, float_add: 3,
               float_multiply: 3, float_subtract: 18, float_truncate: 6, gather_rows: 3,
               integer_add: 18, integer_minimum: 6, integer_multiply: 6, linear_ramp: 6,
               repeat_rows: 1, scale_rows: 3, stack_matrices: 6}
  - match: pos-embed/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 1, device_ops: 1, launch_calls: 1, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 152, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 15512}
    launched: {pos_embed_fused: 1}
  - match: pos-embed/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 77, device_ops: 77, launch_calls: 77, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 48288}
    launched: {cast_floats: 3, concatenate: 1, copy_to_tiles: 3, float_multiply: 3,
               float_subtract: 18, float_truncate: 6, gather_rows: 3, integer_add: 9,
               integer_minimum: 6, integer_multiply: 3, linear_ramp: 6, repeat_rows: 1,
               scale_rows: 3, stack_matrices: 9, sum_corners: 3}
  - match: position-ids/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 15, h2d_bytes: 1920, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 15, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 186, cpu_fallback_nodes: 90, peak_memory_bytes: 93328}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Concat: {model_nodes: 12, cpu_fallback_nodes: 12}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 33, cpu_fallback_nodes: 27}
      Mul: {model_nodes: 12, cpu_fallback_nodes: 12}
      Range: {model_nodes: 12, cpu_fallback_nodes: 12}
      Reshape: {model_nodes: 38, cpu_fallback_nodes: 12}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 12, cpu_fallback_nodes: 12}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: position-ids/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 6, device_ops: 6, launch_calls: 6, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 1, h2d_bytes: 384, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 1, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 6, cpu_fallback_nodes: 0, peak_memory_bytes: 82320}
    launched: {position_ids_fused: 6}
    from:
      FusedRotary: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 6}
  - match: position-ids/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 70, device_ops: 70, launch_calls: 70, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 4, h2d_bytes: 512, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 4, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 109, cpu_fallback_nodes: 13, peak_memory_bytes: 93328}
    launched: {cast_floats: 24, gather_rows: 6, rotate_heads: 12, select_columns: 4,
               swap_middle_axes: 24}
    from:
      Cast: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Gather: {kernels: 6, device_ops: 6, launch_calls: 6, model_nodes: 10, cpu_fallback_nodes: 4}
      Range: {model_nodes: 1, cpu_fallback_nodes: 1}
      Reshape: {model_nodes: 28, cpu_fallback_nodes: 2}
      Rotary: {kernels: 12, device_ops: 12, launch_calls: 12, model_nodes: 12}
      Shape: {model_nodes: 2, cpu_fallback_nodes: 2}
      Slice: {model_nodes: 1, cpu_fallback_nodes: 1}
      Squeeze: {model_nodes: 3, cpu_fallback_nodes: 3}
      Transpose: {kernels: 24, device_ops: 24, launch_calls: 24, model_nodes: 24}
      Where: {kernels: 4, device_ops: 4, launch_calls: 4, model_nodes: 4}
  - match: vae-decode/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 475, device_ops: 337, launch_calls: 475, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 4,
          d2d_bytes: 86112, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 138, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 3386888}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 36, cpu_conv_fprop: 46,
               cpu_nchwToNhwc: 92, cpu_nhwcToNchw: 46, vae_bias_add_channels_first: 46,
               vae_clamp: 1, vae_duplicate_add_channels_first: 4,
               vae_norm_length_channels_first: 36, vae_norm_scale_channels_first: 36,
               vae_pad_copy: 36, vae_permute: 2, vae_silu: 35, vae_upsample_channels_first: 4,
               vae_zero_fill: 36}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 184, device_ops: 46, launch_calls: 184, layout_transposes: 138}
  - match: vae-decode/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 114, device_ops: 114, launch_calls: 114, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 3242504}
    launched: {attention_flash: 1, cpu_conv_fprop: 46, vae_bias_add_channels_last: 3,
               vae_clamp_padded: 1, vae_duplicate_add_channels_last: 1, vae_fold_filter: 3,
               vae_join_phases_add: 3, vae_norm: 1, vae_norm_silu: 35, vae_permute: 1,
               vae_residual_add: 18, vae_upsample_channels_last: 1}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 46, device_ops: 46, launch_calls: 46}
  - match: vae-decode/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 164, device_ops: 164, launch_calls: 164, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 3251208}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 2, cpu_conv_fprop: 46,
               vae_bias_add_channels_last: 46, vae_clamp: 1, vae_duplicate_add_channels_last: 4,
               vae_norm_divide: 1, vae_norm_floor: 1, vae_norm_length_channels_last: 1,
               vae_norm_plus_scalar: 1, vae_norm_silu: 35, vae_norm_times_gamma: 1,
               vae_norm_times_scalar: 1, vae_permute: 1, vae_upsample_channels_last: 4}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 46, device_ops: 46, launch_calls: 46}
  - match: vae-encode/baseline
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 379, device_ops: 271, launch_calls: 379, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 6,
          d2d_bytes: 36288, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 108, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 2334640}
    launched: {add_floats: 18, attention_flash: 1, cast_floats: 26, cpu_conv_fprop: 36,
               cpu_nchwToNhwc: 72, cpu_nhwcToNchw: 36, vae_bias_add_channels_first: 36,
               vae_group_mean: 5, vae_norm_length_channels_first: 26,
               vae_norm_scale_channels_first: 26, vae_pad_copy: 33, vae_permute: 6, vae_silu: 25,
               vae_zero_fill: 33}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 144, device_ops: 36, launch_calls: 144, layout_transposes: 108}
  - match: vae-encode/fused
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 86, device_ops: 86, launch_calls: 86, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          d2d_bytes: 0, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 2255808}
    launched: {attention_flash: 1, cpu_conv_fprop: 36, vae_average_add_channels_last: 5,
               vae_bias_add_channels_last: 4, vae_norm: 1, vae_norm_silu: 25, vae_permute: 1,
               vae_residual_add: 9, vae_residual_add_padded: 4}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 36, device_ops: 36, launch_calls: 36}
  - match: vae-encode/optimized
    accepted: true
    device: cpu
    size: smoke
    params: default
    max: {kernels: 153, device_ops: 153, launch_calls: 153, d2h_copies: 0,
          d2h_bytes: 0, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 2,
          d2d_bytes: 25344, pageable_copies: 0, memsets: 0, host_syncs: 0,
          slow_conv_fallbacks: 0, layout_transposes: 0, allocations: 0, module_loads: 0,
          model_nodes: 0, cpu_fallback_nodes: 0, peak_memory_bytes: 2254512}
    launched: {add_floats: 13, attention_flash: 1, cast_floats: 2, cpu_conv_fprop: 36,
               vae_bias_add_channels_last: 36, vae_group_mean: 5, vae_norm_divide: 1,
               vae_norm_floor: 1, vae_norm_length_channels_last: 1, vae_norm_plus_scalar: 1,
               vae_norm_silu: 25, vae_norm_times_gamma: 1, vae_norm_times_scalar: 1,
               vae_pad_copy: 7, vae_permute: 10, vae_strided_add: 5, vae_zero_fill: 7}
    from:
      attention: {kernels: 1, device_ops: 1, launch_calls: 1}
      convolution: {kernels: 36, device_ops: 36, launch_calls: 36}
