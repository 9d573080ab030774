/* The device runs dry while the host waits for the next batch. */
#include "diagnose/diagnosis.h"

static const char *look(diagnosis *d) {
    if (!d->index->has_kernels) {
        return "the trace has no kernels";
    }
    for (size_t i = 0; i < d->idle->count; i++) {
        const idle_stretch *stretch = &d->idle->items[i];
        if (stretch->part == TIME_DATA_LOADER && !d->idle_claimed[i]) {
            observe(d, stretch->cause, claim_caused(d, stretch->cause));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "wait", "waits", evidence);
        text_format(evidence, " for a DataLoader with the device idle, for up to %s",
                    units_duration(place->example_cost_ns).string);
    }
}

const diagnosis_rule data_loader_rule = {
    .id = "data-loader",
    .remedy = "Load in the background: raise num_workers, set pin_memory=True and "
              "persistent_workers=True, or move decoding and augmentation to the GPU.",
    .needs_time = true,
    .look = look,
    .describe = describe,
};
