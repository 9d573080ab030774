#include "measure/pass.h"

#include "sweep.h"
#include <stdio.h>

bool pass_includes(const case_report *report, size_t variant) {
    return report->variants[variant].wanted && report->variants[variant].state == RESULT_OK;
}

void pass_mark(case_report *report, size_t variant, result_state state, const failure *why) {
    if (pass_includes(report, variant)) {
        report->variants[variant].state = state;
        report->variants[variant].why = *why;
    }
}

/* Unwanted variants are prepared too, so that peak memory does not depend on --variant. */
static void prepare_variant(kg_case *c, case_report *report, size_t index) {
    const kg_variant *variant = &c->data->spec->suite->variants[index];
    variant_report *outcome = &report->variants[index];
    if (!variant->prepare || outcome->state != RESULT_OK) {
        return;
    }
    worker_step(&report->progress, (int)index, "preparing %s/%s", c->data->spec->suite->name,
                variant->name);
    variant->prepare(c, c->data->state);
    kg_wait(c);
    if (c->declined) {
        outcome->state = RESULT_SKIPPED;
        outcome->why = c->why;
        c->declined = false;
        c->outcome = STATUS_OK;
    }
}

void pass_set_up(kg_case *c, case_report *report) {
    const kg_suite *suite = c->data->spec->suite;
    worker_step(&report->progress, NO_VARIANT, "setting up %s", suite->name);
    c->data->state = suite->setup(c);
    kg_wait(c);
    for (size_t i = 0; kg_ok(c) && suite->variants[i].name; i++) {
        prepare_variant(c, report, i);
    }
    report->min_bytes = c->data->min_bytes;
    report->flops = c->data->flops;
}

void pass_iterate(kg_case *c, case_report *report, size_t variant, const char *activity) {
    const kg_suite *suite = c->data->spec->suite;
    if (!kg_ok(c)) {
        return;
    }
    worker_step(&report->progress, (int)variant, "%s %s/%s", activity, suite->name,
                suite->variants[variant].name);
    c->data->loans_before_iteration = c->device->arena.loans;
    suite->variants[variant].run(c, c->data->state);
    device_check_balance(c);
    kg_wait(c);
}

void pass_keep_fact(void *report, const char *key, const char *value) {
    case_report *receiver = report;
    if (value && receiver->fact_count < MOST_FACTS) {
        device_fact *fact = &receiver->facts[receiver->fact_count++];
        snprintf(fact->key, sizeof fact->key, "%s", key);
        snprintf(fact->value, sizeof fact->value, "%s", value);
    }
}

void pass_describe_device(const open_device *device, case_report *report) {
    report->fact_count = 0;
    device->backend->describe(device->context, pass_keep_fact, report);
}

static status conclude(kg_case *c, case_report *report, failure *why) {
    report->skipped = c->declined;
    *why = c->why;
    if (kg_ok(c)) {
        worker_step(&report->progress, NO_VARIANT, "releasing the device");
    }
    case_free(c);
    return c->outcome;
}

status pass_validate(void *request, failure *why) {
    const pass_request *pass = request;
    case_data data = {.spec = pass->spec};
    kg_case c = {.data = &data};
    pass->spec->suite->setup(&c);
    return conclude(&c, pass->report, why);
}

void pass_check_and_time(kg_case *c, const pass_request *pass) {
    c->device->checking_bounds = true;
    pass_set_up(c, pass->report);
    if (pass->check && kg_ok(c)) {
        pass_check_variants(c, pass->report);
    }
    c->device->checking_bounds = false;
    if (pass->timing.rounds != 0 && kg_ok(c)) {
        pass_time_variants(c, pass->report, &pass->timing);
    }
}

status pass_measure(void *request, failure *why) {
    const pass_request *pass = request;
    open_device device;
    TRY(device_open(pass->device, NULL, &device, why));
    case_data data = {.spec = pass->spec};
    kg_case c = {.device = &device, .data = &data};
    pass_check_and_time(&c, pass);
    pass_describe_device(&device, pass->report);
    status outcome = conclude(&c, pass->report, why);
    device_close(&device);
    return outcome;
}

/* Reading twice the cache's size evicts all else, and leaves no dirty line whose write-back the
 * next kernel would pay for. The buffer stays outside the arena's figures. */
static void empty_cache(kg_case *c, void **scratch) {
    const open_device *device = c->device;
    size_t bytes = 2 * (size_t)device->info.cache_bytes;
    if (kg_ok(c) && !*scratch) {
        c->outcome = device->backend->allocate(device->context, bytes, false, scratch, &c->why);
        kg_memset(c, *scratch, 0, bytes);
    }
    int64_t vectors = (int64_t)bytes / 16;
    sweep_cache(c, kg_grid_for(vectors), (sweep_args){*scratch, vectors});
    kg_wait(c);
}

/* The closing wait stays outside the range. */
static void trace_iteration(kg_case *c, const pass_request *pass, size_t index, const char *prefix,
                            void **scratch) {
    const kg_variant *variant = &pass->spec->suite->variants[index];
    open_device *device = c->device;
    if (pass->for_roofline && c->data->min_bytes > 0 &&
        c->data->min_bytes < 2 * (double)device->info.cache_bytes) {
        empty_cache(c, scratch);
    }
    if (!kg_ok(c)) {
        return;
    }
    char range[160];
    snprintf(range, sizeof range, "%s/%s", prefix, variant->name);
    worker_step(&pass->report->progress, (int)index, "tracing %s/%s", pass->spec->suite->name,
                variant->name);
    device->backend->range_push(device->context, range);
    device_note_memory(device);
    variant->run(c, c->data->state);
    device->backend->range_pop(device->context);
    device_check_balance(c);
    kg_wait(c);
}

static void count_variant(kg_case *c, const pass_request *pass, size_t index, void **scratch) {
    enum { ROOFLINE_ITERATIONS = 5, QUICK_ITERATION_NS = 50000000 };
    pass_iterate(c, pass->report, index, "tracing");
    trace_iteration(c, pass, index, pass->spec->suite->name, scratch);
    bool quick = pass->report->variants[index].samples[0].wall_ns < QUICK_ITERATION_NS;
    for (int i = 0; pass->for_roofline && quick && i < ROOFLINE_ITERATIONS; i++) {
        trace_iteration(c, pass, index, ROOFLINE_RANGE, scratch);
    }
}

status pass_count(void *request, failure *why) {
    const pass_request *pass = request;
    const collector_api *collector;
    open_device device;
    TRY(collector_load(&collector, why));
    TRY(collector->start(pass->spool_folder, pass->device.cuda, why));
    TRY(device_open(pass->device, collector, &device, why));
    case_data data = {.spec = pass->spec};
    kg_case c = {.device = &device, .data = &data};
    void *scratch = NULL;
    pass_set_up(&c, pass->report);
    for (size_t i = 0; kg_ok(&c) && pass->spec->suite->variants[i].name; i++) {
        if (pass_includes(pass->report, i)) {
            count_variant(&c, pass, i, &scratch);
        }
    }
    collector->finish();
    if (scratch) {
        device.backend->release(device.context, scratch, false);
    }
    status outcome = conclude(&c, pass->report, why);
    device_close(&device);
    return outcome;
}
