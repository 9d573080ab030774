/* The library converts to channels-last and back around each convolution. */
#include "diagnose/diagnosis.h"

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS)) {
        return "the trace has no kernels";
    }
    for (size_t i = 0; i < d->kernels.count; i++) {
        /* In a dry run the library's own kernels are not seen, but the layout that it was given is.
         */
        event_id kernel = index_listed(d->index, &d->kernels, i);
        if (has_class(d, kernel, CLASS_TRANSPOSE) ||
            d->index->events[kernel].flags & EVENT_CHANNELS_FIRST) {
            observe(d, kernel, claim_work(d, kernel, duration_ns(d, kernel)));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (d->index->events[place->example].flags & EVENT_CHANNELS_FIRST) {
        describe_count(place, "convolution", "convolutions", evidence);
        text_append(evidence, " of a channels-first input, which cuDNN usually transposes to "
                              "channels-last and back");
        return;
    }
    describe_count(place, "kernel", "kernels", evidence);
    text_append(evidence, " that only convert between NCHW and NHWC");
}

const diagnosis_rule layout_transposes_rule = {
    .id = "layout-transposes",
    .remedy = "Keep weights and activations channels-last throughout, as with "
              "model.to(memory_format=torch.channels_last).",
    .suite = "vae-decode",
    .look = look,
    .describe = describe,
};
