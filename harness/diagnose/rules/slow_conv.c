/* A convolution that the framework unfolds and multiplies sample by sample. */
#include "base/demangle.h"
#include "diagnose/diagnosis.h"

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
    event_id fallen = NO_EVENT; /* the last operator that fell back */
    for (size_t i = 0; i < events->count; i++) {
        event_id event = index_listed(d->index, events, i);
        unsigned flags = d->index->facts[event].flags;
        bool inside = d->index->has_kernels && flags & FACT_IN_SLOW_CONV;
        event_id op = inside ? outermost_slow_op(d, event) : NO_EVENT;
        if (flags & FACT_FALLBACK) {
            fallen = op;
            observe(d, event,
                    inside ? claim_with_launch(d, event)
                           : claim_work(d, event, duration_ns(d, event)));
        } else if (op != NO_EVENT && op == fallen) {
            /* The products that go with each unfolding. */
            observe_cost(d, event, claim_with_launch(d, event));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    bool on_device = d->index->has_kernels;
    describe_count(place, on_device ? "launch of " : "call of ",
                   on_device ? "launches of " : "calls of ", evidence);
    (on_device ? demangle_append_short : text_append)(evidence,
                                                      index_name(d->index, place->example));
    text_append(evidence, ": the convolution is not running in a vendor's tuned kernel");
}

const diagnosis_rule slow_conv_rule = {
    .id = "slow-conv",
    .remedy =
        "If the kernel covers the whole input, use a linear layer. Otherwise try channels-last "
        "tensors, another dtype, or cuDNN 9.15 or later, and check that cuDNN (oneDNN on a CPU) is "
        "enabled. On ROCm, let MIOpen tune the shape.",
    .suite = "patch-embed",
    .look = look,
    .describe = describe,
};
