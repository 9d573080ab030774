#include "measure/timing.h"

#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/random.h"

/* Long enough for a GPU's clocks to rise, at the default budget of a full run. */
#define WARM_UP_SHARE 0.02

size_t timing_order(const case_report *report, size_t round, uint64_t seed, size_t *order) {
    size_t count = 0;
    uint64_t state = seed + round / 2;
    for (size_t variant = 0; variant < MOST_VARIANTS; variant++) {
        if (pass_includes(report, variant)) {
            size_t place = random_next(&state) % (count + 1);
            order[count] = place < count ? order[place] : variant;
            order[place] = variant;
            count++;
        }
    }
    for (size_t i = 0; round % 2 == 1 && i < count / 2; i++) {
        size_t swapped = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = swapped;
    }
    return count;
}

status timing_compare(const case_report *report, size_t variant, double alpha,
                      paired_comparison *comparison, failure *why) {
    size_t rounds = report->rounds;
    double *times = calloc(2 * rounds + 1, sizeof *times);
    if (!times) {
        return FAIL_MEMORY(why);
    }
    for (size_t round = 0; round < rounds; round++) {
        times[round] = report->variants[0].samples[round].wall_ns;
        times[rounds + round] = report->variants[variant].samples[round].wall_ns;
    }
    status outcome = paired_compare(times, times + rounds, rounds, alpha, comparison, why);
    free(times);
    return outcome;
}

status timing_done(const case_report *report, const timing_plan *plan, double elapsed_s, bool *done,
                   failure *why) {
    size_t rounds = report->rounds;
    if (plan->rounds != UNTIL_DECIDED) {
        *done = rounds >= (size_t)plan->rounds;
        return STATUS_OK;
    }
    bool enough =
        rounds >= PAIRED_FEWEST && rounds >= paired_fewest(plan->alpha) && rounds % 2 == 0;
    *done = rounds >= PAIRED_LAST_LOOK || (enough && elapsed_s >= plan->budget_s);
    if (*done || !paired_is_look(rounds)) {
        return STATUS_OK;
    }
    *done = true;
    for (size_t variant = 1; pass_includes(report, 0) && variant < MOST_VARIANTS; variant++) {
        if (pass_includes(report, variant)) {
            paired_comparison comparison;
            TRY(timing_compare(report, variant, plan->alpha, &comparison, why));
            *done = *done && comparison.verdict != PAIRED_INCONCLUSIVE;
        }
    }
    return STATUS_OK;
}

/* Wall time from an idle device to the end of the closing wait, with the device's time beside it.
 */
static result_sample take_sample(kg_case *c, const kg_variant *variant) {
    const device_backend *backend = c->device->backend;
    backend_context *context = c->device->context;
    result_sample sample = {.device_ns = NAN};
    if (backend->mark_start) {
        c->outcome = backend->mark_start(context, &c->why);
    }
    int64_t start_ns = clock_now_ns();
    variant->run(c, c->data->state);
    if (backend->mark_stop && kg_ok(c)) {
        c->outcome = backend->mark_stop(context, &c->why);
    }
    kg_wait(c);
    sample.wall_ns = fmax((double)(clock_now_ns() - start_ns), 1);
    if (backend->marked_ns && kg_ok(c)) {
        c->outcome = backend->marked_ns(context, &sample.device_ns, &c->why);
    }
    const case_data *data = c->data;
    return data->own_wall_ns > 0 ? (result_sample){data->own_wall_ns, data->own_device_ns} : sample;
}

static double seconds_since(int64_t start_ns) {
    return (double)(clock_now_ns() - start_ns) / NS_PER_SECOND;
}

static void note_throttling(const open_device *device, case_report *report) {
    const char *reason =
        device->backend->throttling ? device->backend->throttling(device->context) : NULL;
    if (reason) {
        snprintf(report->throttling, sizeof report->throttling, "%s", reason);
    }
}

static void time_round(kg_case *c, case_report *report, uint64_t seed) {
    const kg_suite *suite = c->data->spec->suite;
    size_t order[MOST_VARIANTS];
    size_t count = timing_order(report, report->rounds, seed, order);
    for (size_t i = 0; kg_ok(c) && i < count; i++) {
        const kg_variant *variant = &suite->variants[order[i]];
        worker_step(&report->progress, (int)order[i], "timing %s/%s, round %zu", suite->name,
                    variant->name, report->rounds + 1);
        report->variants[order[i]].samples[report->rounds] = take_sample(c, variant);
    }
    /* Asking the driver takes long enough to cool the device, so it is done seldom. */
    if (++report->rounds % PAIRED_FEWEST == 0) {
        note_throttling(c->device, report);
    }
}

void pass_time_variants(kg_case *c, case_report *report, const timing_plan *plan) {
    size_t order[MOST_VARIANTS];
    size_t count = timing_order(report, 0, 0, order);
    int64_t start_ns = clock_now_ns();
    do {
        for (size_t i = 0; i < count; i++) {
            pass_iterate(c, report, order[i], "warming up");
        }
    } while (count > 0 && kg_ok(c) && seconds_since(start_ns) < WARM_UP_SHARE * plan->budget_s);

    start_ns = clock_now_ns();
    for (bool done = count == 0; !done && kg_ok(c);) {
        time_round(c, report, (uint64_t)start_ns);
        if (kg_ok(c)) {
            c->outcome = timing_done(report, plan, seconds_since(start_ns), &done, &c->why);
        }
    }
}
