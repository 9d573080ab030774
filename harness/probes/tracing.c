/* The probes see what kgate sees: the real collector's spool, read and tallied by the same code. */
#include <math.h>

#include "probes/probe.h"
#include "trace/tally.h"

status probe_start_tracing(probe *p, failure *why) {
    TRY(collector_load(&p->collector, why));
    if (p->gpu) {
        p->gpu->collector = p->collector;
    }
    return p->collector->start(p->scratch, true, why);
}

status probe_finish_tracing(probe *p, failure *why) {
    TRY(cuda_check(cudaDeviceSynchronize(), "cudaDeviceSynchronize", why));
    p->collector->finish();
    TRY(probe_read(p, p->scratch, true, why));
    expect_no_loss(p);
    expect_no_orphan(p);
    return STATUS_OK;
}

status probe_inject(const probe *p, const char *name, file_path *spool, failure *why) {
    file_path library;
    TRY(path_installed(COLLECTOR_LIBRARY, &library, why));
    TRY(path_format(spool, why, "%s/%s", p->scratch, name));
    TRY(folder_create(spool->string, why));
    bool set = setenv(COLLECTOR_CUDA_VARIABLE, library.string, 1) == 0 &&
               setenv(COLLECTOR_NVTX_VARIABLE, library.string, 1) == 0 &&
               setenv(SPOOL_FOLDER_VARIABLE, spool->string, 1) == 0;
    return set ? STATUS_OK : FAIL_MEMORY(why);
}

void probe_free(probe *p) {
    trace_free(&p->trace);
    run_free(&p->tallied);
    p->trace = (event_trace){0};
    p->summary = (spool_summary){0};
}

status probe_read(probe *p, const char *spool, bool same_thread, failure *why) {
    probe_free(p);
    run_init(&p->tallied, "record");
    TRY(spool_read_all(spool, &(spool_options){.until_ns = SPOOL_FOR_EVER}, &p->trace, &p->summary,
                       why));
    for (size_t i = 0; i < p->trace.warnings.count; i++) {
        probe_note("warning: %s", names_string(&p->trace.names, p->trace.warnings.items[i]));
    }
    for (size_t i = 0; i < p->trace.losses.count; i++) {
        probe_note("loss: %s", names_string(&p->trace.names, p->trace.losses.items[i]));
    }
    tally_options options = {.subject = "probe", .same_thread = same_thread};
    return tally_trace(&p->trace, &options, &p->tallied, why);
}

static const run_result *find_result(const probe *p, const char *range) {
    for (size_t i = 0; i < p->tallied.results.count; i++) {
        if (string_equal(p->tallied.results.items[i].range, range)) {
            return &p->tallied.results.items[i];
        }
    }
    return NULL;
}

double probe_metric(const probe *p, const char *range, const char *metric) {
    const run_result *result = find_result(p, range);
    const result_metric *found = result ? result_find_metric(result, metric) : NULL;
    return found ? found->value : NAN;
}

void expect_metric(probe *p, const char *range, const char *metric, double expected) {
    expect_equal(p, expected, probe_metric(p, range, metric), "%s of %s", metric,
                 range ? range : "the whole trace");
}

void probe_note_kernels(const probe *p, const char *range) {
    const run_result *result = find_result(p, range);
    for (size_t i = 0; result && i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        probe_note("%s ran %lld of %.200s", range, (long long)kernel->count, kernel->name);
    }
}

const char *event_name(const probe *p, const trace_event *event) {
    return event ? names_string(&p->trace.names, event->name) : "nothing";
}

const trace_event *probe_find(const probe *p, event_kind kind, const char *name) {
    const trace_event *last = NULL;
    for (size_t i = 0; i < p->trace.events.count; i++) {
        const trace_event *event = &p->trace.events.items[i];
        if (event->kind == kind && string_equal(event_name(p, event), name) &&
            (!last || event->start_ns > last->start_ns)) {
            last = event;
        }
    }
    return last;
}

static int64_t process_of(const probe *p, const trace_event *event) {
    return p->trace.tracks.items[event->track].process;
}

/* Begins at the work and goes backwards, because its call is seldom far ahead of it. */
const trace_event *probe_call_of(const probe *p, const trace_event *work) {
    size_t count = p->trace.events.count;
    size_t first = (size_t)(work - p->trace.events.items);
    for (size_t back = 0; back < count; back++) {
        const trace_event *event = &p->trace.events.items[(first + count - back) % count];
        if (event->kind == EVENT_API && event->correlation == work->correlation &&
            process_of(p, event) == process_of(p, work)) {
            return event;
        }
    }
    return NULL;
}

void expect_no_loss(probe *p) {
    expect_equal(p, 0, (double)p->trace.losses.count, "losses (dropped or unfinished records)");
}

void expect_no_orphan(probe *p) {
    int orphans = 0;
    for (size_t i = 0; i < p->trace.events.count; i++) {
        const trace_event *event = &p->trace.events.items[i];
        if (spool_is_device_work(event->kind) && !probe_call_of(p, event) && orphans++ < 5) {
            probe_note("no call launched %.200s", event_name(p, event));
        }
    }
    expect_equal(p, 0, orphans, "kernels, copies and memsets with no call");
}
