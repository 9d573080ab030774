/* GEMM and convolution: their arguments are checked once, here, for every back end. */
#include <limits.h>

#include "device/device.h"

static bool is_float_type(kg_dtype dtype) {
    return dtype == KG_F32 || dtype == KG_BF16 || dtype == KG_F16;
}

static bool fits_int(int64_t value, int64_t least) {
    return value >= least && value <= INT_MAX;
}

static const char *gemm_fault(const kg_gemm_args *args) {
    if (!is_float_type(args->dtype) ||
        (args->out_dtype != args->dtype && args->out_dtype != KG_F32)) {
        return "operands must be BF16, F16 or F32, and the output the same or F32";
    }
    if (!fits_int(args->m, 1) || !fits_int(args->n, 1) || !fits_int(args->k, 1)) {
        return "m, n and k must be from 1 to 2147483647";
    }
    if (!fits_int(args->a_stride, args->k) || !fits_int(args->out_stride, args->n) ||
        !fits_int(args->b_stride, args->b_transposed ? args->k : args->n)) {
        return "a stride is shorter than its row, or too long";
    }
    if (!args->a || !args->b || !args->out) {
        return "an operand is NULL";
    }
    return args->bias && args->accumulate ? "it cannot both add a bias and accumulate" : NULL;
}

void kg_gemm(kg_case *c, const kg_gemm_args *args) {
    if (!case_proceeds(c)) {
        return;
    }
    kg_gemm_args whole = *args;
    whole.a_stride = args->a_stride ? args->a_stride : args->k;
    whole.out_stride = args->out_stride ? args->out_stride : args->n;
    if (args->b_stride == 0) {
        whole.b_stride = args->b_transposed ? args->k : args->n;
    }
    const char *fault = gemm_fault(&whole);
    if (fault) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_gemm: %s", fault);
        return;
    }
    device_library_begin(c, "gemm");
    c->outcome = c->device->backend->gemm(c->device->context, &whole, &c->why);
    device_library_end(c);
}

static const char *conv_fault(const kg_conv_args *args) {
    if (!is_float_type(args->dtype)) {
        return "operands must be BF16, F16 or F32";
    }
    if (args->spatial_rank != 2 && args->spatial_rank != 3) {
        return "spatial_rank must be 2 or 3";
    }
    if (!fits_int(args->batch, 1) || !fits_int(args->in_channels, 1) ||
        !fits_int(args->out_channels, 1)) {
        return "the batch and the channel counts must be from 1 to 2147483647";
    }
    for (int axis = 0; axis < args->spatial_rank; axis++) {
        if (!fits_int(args->size[axis], 1) || !fits_int(args->filter[axis], 1) ||
            !fits_int(args->stride[axis], 1) || !fits_int(args->padding[axis], 0)) {
            return "sizes, filters and strides must be positive, and padding not negative";
        }
        if (args->filter[axis] > args->size[axis] + 2 * args->padding[axis]) {
            return "the filter is larger than the padded input";
        }
    }
    return !args->x || !args->weight || !args->out ? "an operand is NULL" : NULL;
}

typedef struct {
    kg_case *c;
    ARRAY(void *) loans;
} workspace_lender;

/* A refusal is no failure of the case: the back end may have a plan that needs less. */
static void *borrow(void *context, size_t bytes) {
    workspace_lender *lender = context;
    void *address = NULL;
    failure refusal;
    if (!ARRAY_RESERVE(&lender->loans, lender->loans.count + 1) ||
        arena_lend(&lender->c->device->arena, bytes, &address, &refusal) != STATUS_OK) {
        return NULL;
    }
    lender->loans.items[lender->loans.count++] = address;
    device_note_memory(lender->c->device);
    return address;
}

void kg_conv(kg_case *c, const kg_conv_args *args) {
    if (!case_proceeds(c)) {
        return;
    }
    const char *fault = conv_fault(args);
    if (fault) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_conv: %s", fault);
        return;
    }
    workspace_lender lender = {.c = c};
    device_library_begin(c, "convolution");
    c->outcome = c->device->backend->conv(c->device->context, args,
                                          &(workspace_source){borrow, &lender}, &c->why);
    device_library_end(c);
    for (size_t i = 0; i < lender.loans.count; i++) {
        kg_free(c, lender.loans.items[i]);
    }
    ARRAY_FREE(&lender.loans);
}
