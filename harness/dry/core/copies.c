/* Copies and memsets. Addresses are unified, so they give a copy's direction. */
#include "dry/core/memory.h"
#include "dry/core/modules.h"
#include "dry/core/streams.h"

/* Stands for the stream of a call that blocks. */
static char blocking;
#define BLOCKING (&blocking)

static bool is_on_device(const memory_region *region) {
    return region->kind == MEMORY_DEVICE || region->kind == MEMORY_MANAGED;
}

static bool holds(const memory_region *region, const char *start, size_t pitch,
                  const work_item *item) {
    size_t span = (item->rows - 1) * pitch + item->row_bytes;
    return !is_on_device(region) || span <= region->bytes - (size_t)(start - region->start);
}

static cuda_error classify(work_item *item) {
    memory_region to = memory_find(item->to);
    memory_region from = memory_find(item->from);
    item->amount = (int64_t)(item->row_bytes * item->rows);
    if (!item->to || !holds(&to, item->to, item->to_pitch, item)) {
        return CUDA_INVALID_VALUE;
    }
    if (item->kind == EVENT_MEMSET) {
        item->name = "Memset";
        return to.kind == MEMORY_PAGEABLE ? CUDA_INVALID_VALUE : CUDA_OK;
    }
    if (is_on_device(&to) && is_on_device(&from)) {
        item->flags = EVENT_D2D;
        item->name = to.device == from.device ? "Memcpy DtoD" : "Memcpy PtoP";
    } else if (is_on_device(&to)) {
        item->flags = EVENT_H2D;
        item->name = "Memcpy HtoD";
    } else {
        item->flags = is_on_device(&from) ? EVENT_D2H : 0;
        item->name = is_on_device(&from) ? "Memcpy DtoH" : "Memcpy";
    }
    item->flags |= to.kind == MEMORY_PAGEABLE || from.kind == MEMORY_PAGEABLE ? EVENT_PAGEABLE : 0;
    return item->from && holds(&from, item->from, item->from_pitch, item) ? CUDA_OK
                                                                          : CUDA_INVALID_VALUE;
}

static cuda_error submit(const char *call, void *stream, work_item item) {
    bool is_empty = item.row_bytes == 0 || item.rows == 0;
    CHECK(stream == BLOCKING ? capture_check_blocking() : process_enter());
    CHECK(is_empty ? CUDA_OK : classify(&item));
    return stream_submit(call, stream == BLOCKING ? NULL : stream, &item, is_empty ? 0 : 1);
}

static work_item copy_of(void *to, const void *from, size_t bytes) {
    return (work_item){EVENT_COPY, .to = to, .from = from, .row_bytes = bytes, .rows = 1};
}

static work_item memset_of(void *to, uint32_t pattern, size_t bytes) {
    return (work_item){EVENT_MEMSET, .to = to, .pattern = pattern, .row_bytes = bytes, .rows = 1};
}

static uint32_t repeated(int byte) {
    return (uint8_t)byte * 0x01010101U;
}

DRY_EXPORT cuda_error cudaMemcpy(void *to, const void *from, size_t bytes) {
    return runtime_result(submit("cudaMemcpy", BLOCKING, copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpyAsync(void *to, const void *from, size_t bytes, int direction,
                                      void *stream) {
    return runtime_result(submit("cudaMemcpyAsync", stream, copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                                     size_t bytes) {
    return runtime_result(submit("cudaMemcpyPeer", BLOCKING, copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpyPeerAsync(void *to, int to_device, const void *from,
                                          int from_device, size_t bytes, void *stream) {
    return runtime_result(submit("cudaMemcpyPeerAsync", stream, copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
                                        size_t from_pitch, size_t row_bytes, size_t rows,
                                        int direction, void *stream) {
    work_item item = copy_of(to, from, row_bytes);
    item.rows = rows;
    item.to_pitch = to_pitch;
    item.from_pitch = from_pitch;
    return runtime_result(
        submit(stream == BLOCKING ? "cudaMemcpy2D" : "cudaMemcpy2DAsync", stream, item));
}

DRY_EXPORT cuda_error cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                   size_t row_bytes, size_t rows, int direction) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, direction, BLOCKING);
}

DRY_EXPORT cuda_error cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                              size_t offset, int direction, void *stream) {
    char *to = NULL;
    CHECK(runtime_result(symbol_locate(symbol, offset, bytes, &to)));
    return runtime_result(
        submit(stream == BLOCKING ? "cudaMemcpyToSymbol" : "cudaMemcpyToSymbolAsync", stream,
               copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes,
                                         size_t offset, int direction) {
    return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, direction, BLOCKING);
}

DRY_EXPORT cuda_error cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes,
                                                size_t offset, int direction, void *stream) {
    char *from = NULL;
    CHECK(runtime_result(symbol_locate(symbol, offset, bytes, &from)));
    return runtime_result(
        submit(stream == BLOCKING ? "cudaMemcpyFromSymbol" : "cudaMemcpyFromSymbolAsync", stream,
               copy_of(to, from, bytes)));
}

DRY_EXPORT cuda_error cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes,
                                           size_t offset, int direction) {
    return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, direction, BLOCKING);
}

/* CUDA 12 has one more argument before the stream. */
DRY_EXPORT cuda_error cudaMemcpyBatchAsync(void **to, const void **from, const size_t *bytes,
                                           size_t count, void *hints, void *hint_starts,
                                           size_t hint_count, void *stream_in_13,
                                           void *stream_in_12) {
    void *stream = dry_runtime_version() >= 13000 ? stream_in_13 : stream_in_12;
    for (size_t i = 0; i < count; i++) {
        CHECK(runtime_result(
            submit("cudaMemcpyBatchAsync", stream, copy_of(to[i], from[i], bytes[i]))));
    }
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuMemcpy(void *to, const void *from, size_t bytes) {
    return submit("cuMemcpy", BLOCKING, copy_of(to, from, bytes));
}
DRY_ALSO(cuMemcpy, cuMemcpyHtoD_v2);
DRY_ALSO(cuMemcpy, cuMemcpyDtoH_v2);

DRY_EXPORT cuda_error cuMemcpyDtoD_v2(void *to, const void *from, size_t bytes) {
    return submit("cuMemcpyDtoD", BLOCKING, copy_of(to, from, bytes));
}

DRY_EXPORT cuda_error cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) {
    return submit("cuMemcpyAsync", stream, copy_of(to, from, bytes));
}
DRY_ALSO(cuMemcpyAsync, cuMemcpyHtoDAsync_v2);
DRY_ALSO(cuMemcpyAsync, cuMemcpyDtoHAsync_v2);
DRY_ALSO(cuMemcpyAsync, cuMemcpyDtoDAsync_v2);

DRY_EXPORT cuda_error cudaMemset(void *to, int byte, size_t bytes) {
    return runtime_result(submit("cudaMemset", BLOCKING, memset_of(to, repeated(byte), bytes)));
}
DRY_ALSO(cudaMemset, cuMemsetD8_v2);

DRY_EXPORT cuda_error cudaMemsetAsync(void *to, int byte, size_t bytes, void *stream) {
    return runtime_result(submit("cudaMemsetAsync", stream, memset_of(to, repeated(byte), bytes)));
}
DRY_ALSO(cudaMemsetAsync, cuMemsetD8Async);

DRY_EXPORT cuda_error cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t row_bytes,
                                        size_t rows, void *stream) {
    work_item item = memset_of(to, repeated(byte), row_bytes);
    item.rows = rows;
    item.to_pitch = pitch;
    return runtime_result(
        submit(stream == BLOCKING ? "cudaMemset2D" : "cudaMemset2DAsync", stream, item));
}

DRY_EXPORT cuda_error cudaMemset2D(void *to, size_t pitch, int byte, size_t row_bytes,
                                   size_t rows) {
    return cudaMemset2DAsync(to, pitch, byte, row_bytes, rows, BLOCKING);
}

DRY_EXPORT cuda_error cuMemsetD32Async(void *to, uint32_t word, size_t words, void *stream) {
    return submit(stream == BLOCKING ? "cuMemsetD32" : "cuMemsetD32Async", stream,
                  memset_of(to, word, words * sizeof word));
}

DRY_EXPORT cuda_error cuMemsetD32_v2(void *to, uint32_t word, size_t words) {
    return cuMemsetD32Async(to, word, words, BLOCKING);
}
