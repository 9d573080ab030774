/* Elementwise kernels and reductions in a row: each reads from memory what the last one wrote. */
#include <math.h>

#include "diagnose/diagnosis.h"

enum { FEWEST_IN_A_CHAIN = 3 };

typedef struct {
    event_id held[FEWEST_IN_A_CHAIN]; /* the first ones, until there are enough for a chain */
    size_t length;
    double longest_ns;
} chain;

/* One fused kernel would still take as long as the longest. */
static void charge(diagnosis *d, event_id kernel, chain *current) {
    double saved_ns = fmin(duration_ns(d, kernel), current->longest_ns);
    current->longest_ns = fmax(duration_ns(d, kernel), current->longest_ns);
    observe(d, kernel, claim_work(d, kernel, saved_ns));
}

static void extend(diagnosis *d, event_id kernel, chain *current) {
    if (current->length >= FEWEST_IN_A_CHAIN) {
        charge(d, kernel, current);
        return;
    }
    current->held[current->length++] = kernel;
    for (size_t i = 0; current->length == FEWEST_IN_A_CHAIN && i < FEWEST_IN_A_CHAIN; i++) {
        charge(d, current->held[i], current);
    }
}

static const char *look(diagnosis *d) {
    static const char *const parts[] = {"elementwise_kernel", "native::reduce_kernel",
                                        "native13reduce_kernel", NULL};
    if (!trace_sees(d, TRACE_SEES_KERNELS)) {
        return "the trace has no kernels";
    }
    uint8_t *known = diagnosis_scratch(d, names_limit(&d->index->trace->names), sizeof *known);
    chain *chains = diagnosis_scratch(d, d->index->trace->tracks.count, sizeof *chains);
    for (size_t i = 0; known && chains && i < d->kernels.count; i++) {
        event_id kernel = index_listed(d->index, &d->kernels, i);
        chain *current = &chains[d->index->events[kernel].track];
        if (!name_has_part(d, kernel, parts, known)) {
            *current = (chain){0};
        } else if (!d->event_claimed[kernel]) {
            extend(d, kernel, current);
        }
    }
    free(known);
    free(chains);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "elementwise kernel", "elementwise kernels", evidence);
        text_format(evidence, " in chains of %d or more, each a pass over memory",
                    FEWEST_IN_A_CHAIN);
    }
}

const diagnosis_rule unfused_elementwise_rule = {
    .id = "unfused-elementwise",
    .remedy = "Fuse each chain into one kernel: torch.compile, or a fused operator such as "
              "rms_norm or a fused optimizer.",
    .by_range = true,
    .look = look,
    .describe = describe,
};
