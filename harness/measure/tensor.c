#include "measure/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/machine.h"
#include "base/text.h"
#include "base/units.h"

bool shape_count(kg_shape shape, int64_t *count) {
    const int64_t most = (int64_t)1 << 43;
    bool valid = shape.rank >= 0 && shape.rank <= KG_MAX_RANK;
    *count = 1;
    for (int i = 0; valid && i < shape.rank; i++) {
        valid = shape.dims[i] >= 0 && shape.dims[i] <= most &&
                !__builtin_mul_overflow(*count, shape.dims[i], count) && *count <= most;
    }
    return valid;
}

bool shape_equal(kg_shape a, kg_shape b) {
    return a.rank == b.rank && memcmp(a.dims, b.dims, (size_t)a.rank * sizeof a.dims[0]) == 0;
}

shape_text shape_format(kg_shape shape) {
    shape_text out = {"["};
    size_t length = 1;
    for (int i = 0; i < shape.rank && i < KG_MAX_RANK; i++) {
        length += (size_t)snprintf(out.string + length, sizeof out.string - length, "%s%" PRId64,
                                   i ? "," : "", shape.dims[i]);
    }
    out.string[length] = ']';
    return out;
}

bool dtype_is_integer(kg_dtype dtype) {
    return dtype == KG_I32 || dtype == KG_I64 || dtype == KG_U8;
}

void tensor_free(kg_tensor *tensor) {
    if (tensor) {
        free((char *)tensor->name);
        free(tensor->data);
        free(tensor);
    }
}

status tensor_list_add(tensor_list *list, const char *name, kg_dtype dtype, kg_shape shape,
                       kg_tensor **tensor, failure *why) {
    enum { WORTH_ASKING_BYTES = 64 << 20 };
    int64_t count;
    if (!shape_count(shape, &count)) {
        return FAIL(why, STATUS_BAD_INPUT, "%s cannot have the shape %s", name,
                    shape_format(shape).string);
    }
    size_t bytes = (size_t)count * kg_dtype_bytes(dtype);
    kg_tensor *added = malloc(sizeof *added);
    if (added) {
        bool fits = bytes < WORTH_ASKING_BYTES || bytes < machine_free_bytes();
        *added = (kg_tensor){strdup(name), dtype, shape, count, fits ? calloc(bytes + 1, 1) : NULL};
    }
    if (!added || !added->name || !added->data || !ARRAY_APPEND(list, added)) {
        tensor_free(added);
        return FAIL(why, STATUS_UNAVAILABLE, "out of memory: %s needs %s on the host", name,
                    units_bytes((double)bytes).string);
    }
    *tensor = added;
    return STATUS_OK;
}

kg_tensor *tensor_list_find(const tensor_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++) {
        if (string_equal(list->items[i]->name, name)) {
            return list->items[i];
        }
    }
    return NULL;
}

void tensor_list_free(tensor_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        tensor_free(list->items[i]);
    }
    ARRAY_FREE(list);
}

static inline double element(const void *data, kg_dtype dtype, int64_t index) {
    switch (dtype) {
    case KG_F64:
        return ((const double *)data)[index];
    case KG_I32:
        return ((const int32_t *)data)[index];
    case KG_I64:
        return (double)((const int64_t *)data)[index];
    case KG_U8:
        return ((const uint8_t *)data)[index];
    default:
        return kg_load_float(data, dtype, index);
    }
}

double kg_tensor_get(const kg_tensor *tensor, int64_t index) {
    return element(tensor->data, tensor->dtype, index);
}

void tensor_read(const kg_tensor *tensor, int64_t first, int64_t count, double *values) {
    const void *data = tensor->data;
    kg_dtype dtype = tensor->dtype;
    for (int64_t i = 0; i < count; i++) {
        values[i] = element(data, dtype, first + i);
    }
}

/* NaN gives `low`. */
static double clamped(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

void kg_tensor_set(kg_tensor *tensor, int64_t index, double value) {
    switch (tensor->dtype) {
    case KG_F64:
        ((double *)tensor->data)[index] = value;
        break;
    case KG_I32:
        ((int32_t *)tensor->data)[index] = (int32_t)clamped(value, INT32_MIN, INT32_MAX);
        break;
    case KG_I64:
        ((int64_t *)tensor->data)[index] = (int64_t)clamped(value, -0x1p63, 0x1p63 - 1024);
        break;
    case KG_U8:
        ((uint8_t *)tensor->data)[index] = (uint8_t)clamped(value, 0, UINT8_MAX);
        break;
    default:
        kg_store_float(tensor->data, tensor->dtype, index, (float)value);
    }
}

status tensor_convert(const kg_tensor *from, kg_tensor *to, failure *why) {
    if (from->dtype == to->dtype) {
        memcpy(to->data, from->data, (size_t)from->count * kg_dtype_bytes(from->dtype));
        return STATUS_OK;
    }
    for (int64_t i = 0; i < from->count; i++) {
        double value = kg_tensor_get(from, i);
        kg_tensor_set(to, i, value);
        if (dtype_is_integer(to->dtype) && kg_tensor_get(to, i) != value) {
            return FAIL(why, STATUS_BAD_INPUT, "%s must hold integers, and %g does not fit",
                        from->name, value);
        }
    }
    return STATUS_OK;
}

status tensor_from_channels_last(kg_tensor *tensor, failure *why) {
    if (tensor->shape.rank < 3 || tensor->count == 0) {
        return STATUS_OK;
    }
    size_t item_bytes = kg_dtype_bytes(tensor->dtype);
    size_t batch = (size_t)tensor->shape.dims[0];
    size_t channels = (size_t)tensor->shape.dims[1];
    size_t pixels = (size_t)tensor->count / batch / channels;
    unsigned char *to = malloc((size_t)tensor->count * item_bytes);
    if (!to) {
        return FAIL_MEMORY(why);
    }
    const unsigned char *from = tensor->data;
    for (size_t pixel = 0; pixel < batch * pixels; pixel++) {
        size_t first = pixel / pixels * channels * pixels + pixel % pixels;
        for (size_t channel = 0; channel < channels; channel++, from += item_bytes) {
            memcpy(to + (first + channel * pixels) * item_bytes, from, item_bytes);
        }
    }
    free(tensor->data);
    tensor->data = to;
    return STATUS_OK;
}
