/* Small uploads of one size, again and again within one step: values that the host computes for the
 * device, as when a graph has nodes on the CPU. */
#include <math.h>

#include "diagnose/diagnosis.h"

enum { SMALL_UPLOAD_BYTES = 1 << 20, REPEATS_AFTER_HOST_NODES = 3, REPEATS = 8 };

typedef struct {
    event_id range; /* the instance */
    int64_t bytes;
    event_id copy;
    size_t first_node, end_node; /* among `others`: those since the upload before */
    bool after_host_node;
} upload;

typedef ARRAY(upload) upload_list;

static int by_instance_and_size(const void *left, const void *right) {
    const upload *a = left;
    const upload *b = right;
    if (a->range != b->range) {
        return a->range < b->range ? -1 : 1;
    }
    if (a->bytes != b->bytes) {
        return a->bytes < b->bytes ? -1 : 1;
    }
    return (a->copy > b->copy) - (a->copy < b->copy);
}

static void list_uploads(diagnosis *d, upload_list *uploads) {
    const trace_index *index = d->index;
    size_t next_node = 0;
    for (size_t i = 0; i < d->copies.count; i++) {
        event_id copy = d->copies.items[i];
        const trace_event *event = &index->events[copy];
        event_id call = index_anchor(index, copy);
        if (!(event->flags & EVENT_H2D) || event->bytes > SMALL_UPLOAD_BYTES || call == NO_EVENT) {
            continue;
        }
        upload found = {index->facts[copy].range, event->bytes, copy, next_node};
        for (; next_node < d->others.count && d->others.items[next_node] < call; next_node++) {
            found.after_host_node |=
                (index->events[d->others.items[next_node]].flags & EVENT_ON_HOST) != 0;
        }
        found.end_node = next_node;
        d->exhausted |= !ARRAY_APPEND(uploads, found);
    }
}

static double claim_upload(diagnosis *d, const upload *found) {
    event_id own = copy_node(d, found->copy);
    event_id work = own != NO_EVENT ? own : found->copy;
    event_id wait = wait_after_copy(d, found->copy);
    double cost_ns =
        claim_work(d, work, duration_ns(d, work)) +
        claim_launch(d, found->copy, found->after_host_node ? INFINITY : LONGEST_LAUNCH_NS) +
        claim_caused(d, index_anchor(d->index, found->copy)) +
        (wait != NO_EVENT ? claim_caused(d, wait) : 0);
    for (size_t i = found->first_node; i < found->end_node; i++) {
        event_id node = d->others.items[i];
        if (d->index->events[node].flags & EVENT_ON_HOST) {
            cost_ns += claim_work(d, node, duration_ns(d, node));
        }
    }
    return cost_ns;
}

static void judge_alike(diagnosis *d, const upload *alike, size_t count) {
    size_t after_host_nodes = 0;
    for (size_t i = 0; i < count; i++) {
        after_host_nodes += alike[i].after_host_node;
    }
    /* Outside any range, these may be one upload in each of many steps. */
    bool within_step = alike->range != NO_EVENT || d->index->variant != NO_EVENT;
    bool repeated =
        after_host_nodes >= REPEATS_AFTER_HOST_NODES || (within_step && count >= REPEATS);
    for (size_t i = 0; repeated && i < count; i++) {
        observe(d, alike[i].copy, claim_upload(d, &alike[i]));
    }
}

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_TRANSFERS)) {
        return "the trace has no copies";
    }
    upload_list uploads = {0};
    list_uploads(d, &uploads);
    ARRAY_SORT(&uploads, by_instance_and_size);
    for (size_t first = 0, end = 0; first < uploads.count; first = end) {
        const upload *head = &uploads.items[first];
        while (end < uploads.count && uploads.items[end].range == head->range &&
               uploads.items[end].bytes == head->bytes) {
            end++;
        }
        judge_alike(d, head, end - first);
    }
    ARRAY_FREE(&uploads);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    describe_count(place, "small upload", "small uploads", evidence);
    text_format(evidence, ", with a size that repeats within the step, such as %s",
                units_bytes((double)d->index->events[place->example].bytes).string);
    const result_metric *nodes =
        result_find_metric(&d->run->results.items[place->result], "cpu_fallback_nodes");
    if (nodes && nodes->value > 0) {
        text_format(evidence, "; %s graph nodes ran on the host", units_count(nodes->value).string);
    }
}

const diagnosis_rule repeated_upload_rule = {
    .id = "repeated-upload",
    .remedy =
        "Compute the value once and share it, keep it on the device between uses, or move the "
        "nodes that make it off the CPU.",
    .suite = "position-ids",
    .look = look,
    .describe = describe,
};
