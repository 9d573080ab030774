/* cuDNN's handle, and how a call becomes a kernel. */
#include "dry/cudnn/dnn.h"

DNN_OBJECT(, sizeof(dnn_handle))

DRY_EXPORT int cudnnSetStream(dnn_handle *handle, void *stream) {
    if (!handle) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnGetStream(const dnn_handle *handle, void **stream) {
    if (!handle) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    *stream = handle->stream;
    return CUDNN_STATUS_SUCCESS;
}

dnn_work dnn_products(int type, int64_t count) {
    bool wide = type == CUDNN_DATA_FLOAT || type == CUDNN_DATA_DOUBLE;
    return (dnn_work){2 * count, wide ? EVENT_WIDE_INPUTS : 0};
}

/* With one channel, or one position, both layouts are the same bytes. */
static bool is_channels_first(const dnn_tensor *tensor) {
    bool has_positions = false;
    for (int i = 2; i < tensor->rank; i++) {
        has_positions |= tensor->sizes[i] > 1;
    }
    return has_positions && tensor->sizes[1] > 1 && tensor->strides[1] != 1;
}

dnn_work dnn_convolution(const dnn_tensor *input, const dnn_tensor *filter,
                         const dnn_tensor *output) {
    int64_t depth = filter->sizes[0] > 0 ? dnn_elements(filter) / filter->sizes[0] : 0;
    dnn_work work = dnn_products(input->type, dnn_elements(output) * depth);
    work.flags |= is_channels_first(input) ? EVENT_CHANNELS_FIRST : 0;
    return work;
}

int dnn_call(const dnn_handle *handle, const char *name, dnn_work work) {
    if (!handle) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    dry_library_call(handle->stream, name, EVENT_VENDOR_CALL | work.flags, work.flops);
    return CUDNN_STATUS_SUCCESS;
}
