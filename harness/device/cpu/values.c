#include "device/cpu/values.h"

staging staging_at(staging start, int64_t index) {
    return (staging){(char *)start.data + (size_t)index * kg_dtype_bytes(start.as), start.as};
}

/* Each loop has a constant type, so that the compiler makes it one of vectors. */
#define FOR_EACH_VALUE(dtype, statement)                                                           \
    if ((dtype) == KG_BF16) {                                                                      \
        FOR_TYPE(KG_BF16, statement)                                                               \
    } else if ((dtype) == KG_F16) {                                                                \
        FOR_TYPE(KG_F16, statement)                                                                \
    } else {                                                                                       \
        FOR_TYPE(KG_F32, statement)                                                                \
    }
#define FOR_TYPE(constant, statement)                                                              \
    for (int64_t i = 0; i < count; i++) {                                                          \
        const kg_dtype type = constant;                                                            \
        statement;                                                                                 \
    }

KG_CPU_TUNED static void widen(const void *from, kg_dtype dtype, int64_t count, float *restrict to){
    FOR_EACH_VALUE(dtype, to[i] = kg_load_float(from, type, i))}

KG_CPU_TUNED static void add(const void *from, kg_dtype dtype, int64_t count, float *restrict to){
    FOR_EACH_VALUE(dtype, to[i] += kg_load_float(from, type, i))}

KG_CPU_TUNED
    static void narrow(const float *restrict from, kg_dtype dtype, int64_t count, void *to) {
    FOR_EACH_VALUE(dtype, kg_store_float(to, type, i, from[i]))
}

void stage_values(const void *data, kg_dtype dtype, int64_t first, int64_t count, staging to) {
    const char *from = (const char *)data + (size_t)first * kg_dtype_bytes(dtype);
    if (to.as == dtype) {
        memcpy(to.data, from, (size_t)count * kg_dtype_bytes(dtype));
    } else {
        widen(from, dtype, count, to.data);
    }
}

void stage_zeros(int64_t count, staging to) {
    memset(to.data, 0, (size_t)count * kg_dtype_bytes(to.as));
}

void read_matrix_row(const void *source, int64_t row, int64_t first, int64_t count, staging to) {
    const kg_gemm_args *args = source;
    stage_values(args->a, args->dtype, row * args->a_stride + first, count, to);
}

void store_sums(const kg_gemm_args *args, int64_t row, int64_t column, int64_t count, float *sums) {
    size_t bytes = kg_dtype_bytes(args->out_dtype);
    char *out = (char *)args->out + (size_t)(row * args->out_stride + column) * bytes;
    if (args->bias) {
        add((const char *)args->bias + (size_t)column * bytes, args->out_dtype, count, sums);
    } else if (args->accumulate) {
        add(out, args->out_dtype, count, sums);
    }
    narrow(sums, args->out_dtype, count, out);
}
