/* Kernels and copies that only move data within the device, as contiguous(), cat() and casts do. */
#include "diagnose/diagnosis.h"

static void follow(diagnosis *d, event_id work) {
    if (!d->event_claimed[work]) {
        observe(d, work, claim_work(d, work, duration_ns(d, work)));
    }
}

static const char *look(diagnosis *d) {
    static const char *const parts[] = {"_copy_kernel", "CatArrayBatchedCopy", "rocclr_copyBuffer",
                                        NULL};
    if (!trace_sees(d, TRACE_SEES_KERNELS)) {
        return "the trace has no kernels";
    }
    uint8_t *known = diagnosis_scratch(d, names_limit(&d->index->trace->names), sizeof *known);
    for (size_t i = 0; known && i < d->kernels.count; i++) {
        event_id kernel = index_listed(d->index, &d->kernels, i);
        if (name_has_part(d, kernel, parts, known)) {
            follow(d, kernel);
        }
    }
    free(known);
    for (size_t i = 0; i < d->copies.count; i++) {
        if (d->index->events[d->copies.items[i]].flags & EVENT_D2D) {
            follow(d, d->copies.items[i]);
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "copy or cast", "copies or casts", evidence);
        text_append(evidence, " within the device");
        describe_kernel(d, place, evidence);
    }
}

const diagnosis_rule copy_kernels_rule = {
    .id = "copy-kernels",
    .remedy = "Keep tensors in the layout and type that the next operator takes, and write into a "
              "buffer made once (a static cache) in place of cat() or contiguous().",
    .suite = "needless-copy",
    .look = look,
    .describe = describe,
};
