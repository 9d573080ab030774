/* The library converts to channels-last and back around each convolution. */
#include "diagnose/rule.h"

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS)) {
        return "the trace has no kernels";
    }
    for (size_t i = 0; i < d->kernels.count; i++) {
        if (has_class(d, d->kernels.items[i], CLASS_TRANSPOSE)) {
            observe(d, d->kernels.items[i], duration_ns(d, d->kernels.items[i]));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    (void)d;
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
