/* A convolution that the framework unfolds and multiplies sample by sample. */
#include "diagnose/rule.h"

static event_id outermost_slow_op(const diagnosis *d, event_id event) {
    event_id found = NO_EVENT;
    for (event_id op = index_enclosing(d->index, event, EVENT_HOST_OP); op != NO_EVENT;
         op = index_enclosing(d->index, op, EVENT_HOST_OP)) {
        found = has_class(d, op, CLASS_SLOW_CONV_OP) ? op : found;
    }
    return found;
}

static const char *look(diagnosis *d) {
    if (!d->index->has_kernels && !trace_sees(d, TRACE_SEES_HOST_OPS)) {
        return "the trace has neither kernels nor PyTorch operators";
    }
    const event_ids *events = d->index->has_kernels ? &d->kernels : &d->others;
    event_id charged = NO_EVENT;
    for (size_t i = 0; i < events->count; i++) {
        event_id event = events->items[i];
        if (d->index->facts[event].flags & FACT_FALLBACK) {
            /* The operator's own time holds the many launches around the unfolding. */
            event_id op = outermost_slow_op(d, event);
            observe(d, event, duration_ns(d, event) + (op == charged ? 0 : duration_ns(d, op)));
            charged = op;
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    const char *name = index_name(d->index, place->example);
    bool on_device = d->index->has_kernels;
    describe_count(place, on_device ? "launch" : "call", on_device ? "launches" : "calls",
                   evidence);
    if (on_device) {
        name = strstr(name, "vol2col") ? "vol2col_kernel" : "im2col_kernel";
    }
    text_format(evidence, " of %s: the convolution is not running in a vendor's library", name);
}

const diagnosis_rule slow_conv_rule = {
    .id = "slow-conv",
    .remedy =
        "If the kernel covers the whole input, use a linear layer. Otherwise try channels-last "
        "tensors, another dtype, or cuDNN 9.15 or later, and check that cuDNN (oneDNN on a CPU) is "
        "enabled.",
    .suite = "patch-embed",
    .look = look,
    .describe = describe,
};
