/* A node of an ONNX Runtime graph has no kernel for the GPU, and runs on the host between copies.
 */
#include "diagnose/diagnosis.h"

static bool on_host(const diagnosis *d, event_id node) {
    return d->index->events[node].flags & EVENT_ON_HOST;
}

/* The copy nodes that lie next to position `at`, in one direction. */
static double claim_copies(diagnosis *d, const bool *is_copy, size_t at, ptrdiff_t step) {
    double cost_ns = 0;
    for (at += (size_t)step; at < d->others.count && is_copy[d->others.items[at]];
         at += (size_t)step) {
        cost_ns += claim_work(d, d->others.items[at], duration_ns(d, d->others.items[at]));
    }
    return cost_ns;
}

static const char *look(diagnosis *d) {
    /* With no transfers, the whole graph was meant for the CPU. */
    if (!trace_sees(d, TRACE_SEES_NODES | TRACE_SEES_TRANSFERS)) {
        return NULL;
    }
    bool *is_copy = diagnosis_scratch(d, d->index->count, sizeof *is_copy);
    for (size_t i = 0; is_copy && i < d->copies.count; i++) {
        event_id node = copy_node(d, d->copies.items[i]);
        if (node != NO_EVENT) {
            is_copy[node] = true;
        }
    }
    for (size_t i = 0; is_copy && i < d->others.count; i++) {
        event_id node = d->others.items[i];
        if (on_host(d, node)) {
            observe(d, node,
                    claim_work(d, node, duration_ns(d, node)) + claim_copies(d, is_copy, i, -1) +
                        claim_copies(d, is_copy, i, 1));
        }
    }
    free(is_copy);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "run", "runs", evidence);
        text_append(evidence, " of this node on the CPU, with any Memcpy nodes around it");
    }
}

const diagnosis_rule cpu_node_rule = {
    .id = "cpu-node",
    .remedy = "Export with an opset and types that the GPU's provider has a kernel for, or upgrade "
              "ONNX Runtime. Its verbose log says why the node was placed on the CPU.",
    .needs_time = true,
    .look = look,
    .describe = describe,
};
