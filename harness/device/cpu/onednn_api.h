/* The part of oneDNN's C interface that kgate calls. Every object is a pointer, every enumeration
 * an int, and a status of 0 is success. */
#ifndef KGATE_DEVICE_CPU_ONEDNN_API_H
#define KGATE_DEVICE_CPU_ONEDNN_API_H

#include <stddef.h>
#include <stdint.h>

enum {
    DNNL_MOST_DIMENSIONS = 12,
    DNNL_RUNTIME_SEQUENTIAL = 1,
    DNNL_RUNTIME_OPENMP = 2,
    DNNL_ISA_AVX512_BF16 = 0xe7,
    DNNL_ENGINE_CPU = 1,
    DNNL_STREAM_IN_ORDER = 1,
    DNNL_BF16 = 2,
    DNNL_F32 = 3,
    DNNL_FORMAT_ANY = 1,
    DNNL_FORWARD_INFERENCE = 96,
    DNNL_CONVOLUTION_DIRECT = 1,
    DNNL_SCRATCHPAD_USER = 1,
    DNNL_FPMATH_STRICT = 0,
    DNNL_QUERY_IMPLEMENTATION = 8,
    DNNL_QUERY_WEIGHTS = 131,
    DNNL_QUERY_SCRATCHPAD = 136,
    DNNL_ARG_SOURCE = 1,
    DNNL_ARG_DESTINATION = 17,
    DNNL_ARG_WEIGHTS = 33,
    DNNL_ARG_SCRATCHPAD = 80,
    /* Version 2 has the caller hold these two structs: 696 and 5,976 bytes in 2.6. */
    DNNL_2_LAYOUT_BYTES = 2048,
    DNNL_2_CONVOLUTION_BYTES = 16384,
};

typedef int64_t dnnl_dims[DNNL_MOST_DIMENSIONS];

typedef struct {
    int major, minor, patch;
    const char *hash;
    unsigned cpu_runtime, gpu_runtime;
} dnnl_release;

typedef struct {
    int role;
    void *memory;
} dnnl_argument;

/* F(the one major version that has it or 0, result, name without "dnnl_", parameters...) */
#define DNNL_FUNCTIONS(F)                                                                          \
    F(0, const dnnl_release *, version, void)                                                      \
    F(0, int, get_effective_cpu_isa, void)                                                         \
    F(0, int, engine_create, void **engine, int kind, size_t index)                                \
    F(0, int, stream_create, void **stream, void *engine, unsigned flags)                          \
    F(0, int, stream_wait, void *stream)                                                           \
    F(0, int, stream_destroy, void *stream)                                                        \
    F(0, int, primitive_attr_create, void **attributes)                                            \
    F(0, int, primitive_attr_set_scratchpad_mode, void *attributes, int mode)                      \
    F(0, int, primitive_attr_set_fpmath_mode, void *attributes, int mode)                          \
    F(2, int, memory_desc_init_by_strides, void *layout, int rank, const int64_t *extents,         \
      int type, const int64_t *strides)                                                            \
    F(2, int, memory_desc_init_by_tag, void *layout, int rank, const int64_t *extents, int type,   \
      int format)                                                                                  \
    F(3, int, memory_desc_create_with_strides, void **layout, int rank, const int64_t *extents,    \
      int type, const int64_t *strides)                                                            \
    F(3, int, memory_desc_create_with_tag, void **layout, int rank, const int64_t *extents,        \
      int type, int format)                                                                        \
    F(3, int, memory_desc_destroy, void *layout)                                                   \
    F(0, size_t, memory_desc_get_size, const void *layout)                                         \
    F(0, int, memory_create, void **memory, const void *layout, void *engine, const void *data)    \
    F(0, int, memory_destroy, void *memory)                                                        \
    F(2, int, convolution_forward_desc_init, void *convolution, int propagation, int algorithm,    \
      const void *source, const void *weights, const void *bias, const void *destination,          \
      const int64_t *strides, const int64_t *padding_before, const int64_t *padding_after)         \
    F(2, int, primitive_desc_create, void **plan, const void *operation, const void *attributes,   \
      void *engine, const void *hint)                                                              \
    F(3, int, convolution_forward_primitive_desc_create, void **plan, void *engine,                \
      int propagation, int algorithm, const void *source, const void *weights, const void *bias,   \
      const void *destination, const int64_t *strides, const int64_t *dilations,                   \
      const int64_t *padding_before, const int64_t *padding_after, const void *attributes)         \
    F(0, int, reorder_primitive_desc_create, void **plan, const void *source, void *source_engine, \
      const void *destination, void *destination_engine, const void *attributes)                   \
    F(0, int, primitive_desc_query, const void *plan, int what, int index, void *answer)           \
    F(0, const void *, primitive_desc_query_md, const void *plan, int what, int index)             \
    F(0, int, primitive_desc_destroy, void *plan)                                                  \
    F(0, int, primitive_create, void **primitive, const void *plan)                                \
    F(0, int, primitive_execute, const void *primitive, void *stream, int count,                   \
      const dnnl_argument *arguments)                                                              \
    F(0, int, primitive_destroy, void *primitive)

#endif
