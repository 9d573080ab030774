/* The host fetches a few bytes and waits for them, so the device runs dry. */
#include <math.h>

#include "diagnose/diagnosis.h"

enum { SMALL_DOWNLOAD_BYTES = 64 * 1024 };
enum { NO_DOWNLOAD, ASYNC_DOWNLOAD, BLOCKING_DOWNLOAD };

/* A thread's small download since it last launched a kernel, until something waits for it. */
typedef struct {
    uint8_t kind;
    event_id call;
} open_download;

static event_id enclosing_sync_op(const diagnosis *d, event_id event) {
    event_id op = index_enclosing(d->index, event, EVENT_HOST_OP);
    while (op != NO_EVENT && !has_class(d, op, CLASS_SYNC_OP)) {
        op = index_enclosing(d->index, op, EVENT_HOST_OP);
    }
    return op;
}

static void blame(diagnosis *d, event_id cause, event_id wait) {
    observe(d, cause, claim_caused(d, cause) + claim_caused(d, wait));
}

static void close_download(diagnosis *d, open_download *open) {
    if (open->kind == BLOCKING_DOWNLOAD) {
        blame(d, open->call, open->call);
    }
    open->kind = NO_DOWNLOAD;
}

static void follow_call(diagnosis *d, event_id call, uint8_t download, open_download *open) {
    if (download != NO_DOWNLOAD || d->index->facts[call].flags & FACT_LAUNCHED) {
        close_download(d, open);
        *open = (open_download){download, call};
    }
    if (!has_class(d, call, CLASS_HOST_SYNC)) {
        return;
    }
    /* ROCm's record of an .item() may not say that it is a download; its operator does. */
    if (open->kind != NO_DOWNLOAD || enclosing_sync_op(d, call) != NO_EVENT) {
        blame(d, open->kind != NO_DOWNLOAD ? open->call : call, call);
    }
    open->kind = NO_DOWNLOAD;
}

static void look_at_calls(diagnosis *d) {
    const trace_index *index = d->index;
    uint8_t *downloads = diagnosis_scratch(d, index->count, sizeof *downloads);
    open_download *threads = diagnosis_scratch(d, index->trace->tracks.count, sizeof *threads);
    for (size_t i = 0; downloads && i < d->copies.count; i++) {
        const trace_event *copy = &index->events[d->copies.items[i]];
        event_id call = index_anchor(index, d->copies.items[i]);
        if (copy->flags & EVENT_D2H && copy->bytes <= SMALL_DOWNLOAD_BYTES && call != NO_EVENT) {
            /* A download into pageable memory returns only when it is done. */
            downloads[call] = copy->flags & EVENT_PAGEABLE ? BLOCKING_DOWNLOAD : ASYNC_DOWNLOAD;
        }
    }
    for (size_t i = 0; downloads && threads && i < d->calls.count; i++) {
        event_id call = index_listed(d->index, &d->calls, i);
        follow_call(d, call, downloads[call], &threads[index->events[call].track]);
    }
    for (size_t track = 0; threads && track < index->trace->tracks.count; track++) {
        close_download(d, &threads[track]);
    }
    free(downloads);
    free(threads);
}

/* PyTorch keeps step counters and seeds on the host, and checks one_hot's classes only there. */
static bool stays_on_host(const diagnosis *d, event_id op) {
    static const char *const owners[] = {"Optimizer.step#", "enumerate(DataLoader)#",
                                         "aten::one_hot"};
    for (event_id at = op; at != NO_EVENT; at = d->index->facts[at].parent) {
        const char *name = index_name(d->index, at);
        for (size_t i = 0; i < COUNT_OF(owners); i++) {
            if (string_starts_with(name, owners[i])) {
                return true;
            }
        }
        if (d->index->events[at].kind == EVENT_FRAME && strstr(name, "torch/utils/data/")) {
            return true;
        }
    }
    return false;
}

static const char *look(diagnosis *d) {
    if (trace_sees(d, TRACE_SEES_CALLS) && d->calls.count > 0) {
        look_at_calls(d);
        return NULL;
    }
    if (!trace_sees(d, TRACE_SEES_HOST_OPS)) {
        return "the trace has neither API calls nor PyTorch operators";
    }
    for (size_t i = 0; i < d->others.count; i++) {
        if (has_class(d, d->others.items[i], CLASS_SYNC_OP) &&
            !stays_on_host(d, d->others.items[i])) {
            observe(d, d->others.items[i], NAN);
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (d->index->events[place->example].kind == EVENT_HOST_OP) {
        describe_count(place, "call", "calls", evidence);
        text_format(evidence, " of %s, which waits for the device when its tensor is on a GPU",
                    index_name(d->index, place->example));
        return;
    }
    describe_count(place, "small download with a wait", "small downloads with a wait", evidence);
    event_id op = enclosing_sync_op(d, place->example);
    if (op != NO_EVENT) {
        text_format(evidence, ", from %s", index_name(d->index, op));
    }
    if (place->cost_ns > 0) {
        text_format(evidence, "; the device then idles for %s",
                    units_duration(place->cost_ns).string);
    }
}

const diagnosis_rule hidden_sync_rule = {
    .id = "hidden-sync",
    .remedy = "Keep the value on the device: index with row numbers instead of a boolean mask, use "
              "torch.where instead of a Python branch, and fetch scalars once, after the step.",
    .suite = "mask-index",
    .look = look,
    .describe = describe,
};
