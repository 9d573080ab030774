/* Many kernels in a row, each too short to be worth its launch. */
#include "diagnose/diagnosis.h"

enum {
    SHORT_KERNEL_NS = 20000,
    STORM_KERNELS = 16,
    /* A storm ends at a longer pause than a launch takes, or at this many long kernels in a row. */
    LONGEST_PAUSE_NS = 500000,
    LONG_KERNELS_THAT_END_IT = 3,
    /* What even an empty kernel takes on the device. */
    KERNEL_OVERHEAD_NS = 2000,
};

typedef struct {
    event_id held[STORM_KERNELS]; /* the first ones, until there are enough for a storm */
    size_t short_kernels, long_in_a_row;
    int64_t last_end_ns;
} burst;

static void charge(diagnosis *d, event_id kernel) {
    observe(d, kernel,
            claim_launch(d, kernel, LONGEST_LAUNCH_NS) + claim_work(d, kernel, KERNEL_OVERHEAD_NS));
}

static void follow_kernel(diagnosis *d, event_id kernel, burst *current) {
    const trace_event *event = &d->index->events[kernel];
    bool is_short = duration_ns(d, kernel) < SHORT_KERNEL_NS;
    current->long_in_a_row = is_short ? 0 : current->long_in_a_row + 1;
    if (event->start_ns - current->last_end_ns > LONGEST_PAUSE_NS ||
        current->long_in_a_row >= LONG_KERNELS_THAT_END_IT) {
        current->short_kernels = 0;
    }
    current->last_end_ns = event->end_ns;
    if (!is_short) {
        return;
    }
    if (current->short_kernels >= STORM_KERNELS) {
        charge(d, kernel);
        return;
    }
    current->held[current->short_kernels++] = kernel;
    for (size_t i = 0; current->short_kernels == STORM_KERNELS && i < STORM_KERNELS; i++) {
        charge(d, current->held[i]);
    }
}

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS | TRACE_SEES_CALLS)) {
        return "the trace lacks kernels, or the calls that launched them";
    }
    burst *bursts = diagnosis_scratch(d, d->index->process_count, sizeof *bursts);
    for (size_t i = 0; bursts && i < d->kernels.count; i++) {
        event_id kernel = index_listed(d->index, &d->kernels, i);
        event_id call = index_anchor(d->index, kernel);
        if (call != NO_EVENT && !has_class(d, call, CLASS_GRAPH_LAUNCH)) {
            follow_kernel(d, kernel, &bursts[index_process(d->index, kernel)]);
        }
    }
    free(bursts);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    (void)d;
    if (place->events >= STORM_KERNELS && place->cost_ns > 0) {
        describe_count(place, "kernel", "kernels", evidence);
        text_format(evidence, ", each under %s and launched singly, in runs of %d or more",
                    units_duration(SHORT_KERNEL_NS).string, STORM_KERNELS);
    }
}

const diagnosis_rule launch_storm_rule = {
    .id = "launch-storm",
    .remedy =
        "Batch the small operations, fuse them (torch.compile, or one kernel), or replay them "
        "as a CUDA graph.",
    .suite = "pos-embed",
    .needs_time = true,
    .by_range = true,
    .look = look,
    .describe = describe,
};
