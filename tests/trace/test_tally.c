#include "base/random.h"
#include "tests/support/unit.h"
#include "trace/tally.h"

static failure why;

static trace_event *add_on(event_trace *trace, trace_track track, event_kind kind, const char *name,
                           int64_t start_ns, int64_t end_ns) {
    trace_event event = {.start_ns = start_ns,
                         .end_ns = end_ns,
                         .kind = (uint8_t)kind,
                         .name = names_intern(&trace->names, name, strlen(name))};
    assert_int_equal(trace_track_index(trace, track, &event.track, &why), STATUS_OK);
    assert_true(ARRAY_APPEND(&trace->events, event));
    return &trace->events.items[trace->events.count - 1];
}

static trace_event *add(event_trace *trace, event_kind kind, const char *name, int64_t start_ns,
                        int64_t end_ns) {
    return add_on(trace, (trace_track){1, 1, -1}, kind, name, start_ns, end_ns);
}

/* The kernel runs for 2 ns, from 5 ns after its launch. */
static void launch_on(event_trace *trace, trace_track thread, int device, const char *name,
                      int64_t at_ns) {
    uint64_t id = trace->events.count + 1;
    add_on(trace, thread, EVENT_API, "cpuLaunchKernel", at_ns, at_ns + 1)->correlation = id;
    add_on(trace, (trace_track){thread.process, 0, device}, EVENT_KERNEL, name, at_ns + 5,
           at_ns + 7)
        ->correlation = id;
}

static void launch(event_trace *trace, const char *name, int64_t at_ns) {
    launch_on(trace, (trace_track){1, 1, -1}, 0, name, at_ns);
}

static run_record tally(event_trace *trace, tally_options options) {
    run_record run;
    run_init(&run, "test");
    options.subject = "w";
    assert_int_equal(tally_trace(trace, &options, &run, &why), STATUS_OK);
    return run;
}

static const run_result *find(const run_record *run, const char *name, int rank) {
    for (size_t i = 0; i < run->results.count; i++) {
        if (string_equal(run->results.items[i].name, name) && run->results.items[i].rank == rank) {
            return &run->results.items[i];
        }
    }
    fail_msg("no result is named %s", name);
    abort();
}

static double value(const run_result *result, const char *name) {
    const result_metric *metric = result_find_metric(result, name);
    return metric ? metric->value : NAN;
}

TEST(a_variant_is_counted_alone) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE | TRACE_SEES_SUITE};
    add(&trace, EVENT_RANGE, "around", 0, 1000);
    add(&trace, EVENT_MEMORY, "", 5, 5)->bytes = 900;
    launch(&trace, "warm-up", 98);
    add(&trace, EVENT_RANGE, "w/fast", 100, 200);
    add(&trace, EVENT_MEMORY, "", 100, 100)->bytes = 300;
    add(&trace, EVENT_MEMORY, "", 120, 120)->bytes = 500;
    add(&trace, EVENT_RANGE, "core", 110, 190);
    add(&trace, EVENT_LIBRARY, "attention", 130, 170);
    add(&trace, EVENT_LIBRARY, "gemm", 140, 160);
    launch(&trace, "transpose", 131);
    launch(&trace, "gemm", 141);
    launch(&trace, "own", 199);
    launch(&trace, "later", 200);
    run_record run = tally(&trace, (tally_options){.variant = "fast"});
    const run_result *whole = find(&run, "w/fast", NO_RANK);
    assert_int_equal(run.results.count, 2);
    assert_near(value(whole, "kernels"), 3, 0);
    assert_near(value(whole, "device_ops"), 2, 0);
    assert_near(value(whole, "peak_memory_bytes"), 500, 0);
    assert_near(value(whole, "latency_ns"), 106, 0);
    assert_near(value(find(&run, "w/fast/core", NO_RANK), "device_ops"), 1, 0);
    tally_options missing = {.subject = "w", .variant = "slow"};
    assert_int_equal(tally_trace(&trace, &missing, &run, &why), STATUS_UNAVAILABLE);
    run_free(&run);
    trace_free(&trace);
}

TEST(a_window_cuts_the_ranges_on_its_edges) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    for (int64_t start_ns = 0; start_ns < 500; start_ns += 100) {
        add(&trace, EVENT_RANGE, "step", start_ns, start_ns + 90);
        launch(&trace, "k", start_ns + 10);
        launch(&trace, "k", start_ns + 48);
    }
    run_record run = tally(&trace, (tally_options){.windowed = true, .from_ns = 150, .to_ns = 350});
    const run_result *step = find(&run, "w/step", NO_RANK);
    assert_int_equal(step->instances, 3);
    assert_int_equal(step->whole_instances, 1);
    assert_near(value(step, "kernels"), 4, 0);
    assert_near(value(step, "host_time_ns"), 40 + 90 + 50, 0);
    run_free(&run);
    trace_free(&trace);
}

TEST(ranks_come_from_each_process_busiest_device) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    trace_track first = {70, 70, -1};
    trace_track second = {60, 60, -1};
    add_on(&trace, (trace_track){50, 50, -1}, EVENT_RANGE, "step", 0, 50);
    add_on(&trace, second, EVENT_RANGE, "step", 0, 50);
    launch_on(&trace, first, 0, "k", 1);
    launch_on(&trace, second, 0, "k", 1);
    launch_on(&trace, second, 3, "k", 10);
    launch_on(&trace, second, 3, "k", 20);
    run_record run = tally(&trace, (tally_options){.ranks_by_device = true});
    assert_int_equal(run.results.count, 5);
    assert_near(value(find(&run, "w", NO_RANK), "kernels"), 4, 0);
    assert_near(value(find(&run, "w", 0), "kernels"), 1, 0);
    assert_near(value(find(&run, "w/step", 3), "kernels"), 3, 0);
    assert_int_equal(find(&run, "w/step", NO_RANK)->instances, 2);
    run_free(&run);
    trace_free(&trace);
}

TEST(kernels_are_counted_for_each_instance_of_each_trace) {
    static const int rare_kernels[2][3] = {{0, 2, 2}, {2, 0, 0}};
    tally_options options = {.subject = "w"};
    run_record run;
    tally_sheet *sheet;
    run_init(&run, "test");
    assert_int_equal(tally_begin(&options, &run, &sheet, &why), STATUS_OK);
    for (int rank = 0; rank < 2; rank++) {
        event_trace trace = {.sees = TRACE_SEES_DEVICE};
        for (int64_t step = 0; step < 3; step++) {
            add(&trace, EVENT_RANGE, "step", step * 100, step * 100 + 90);
            launch(&trace, "common", step * 100);
            for (int i = 0; i < rare_kernels[rank][step]; i++) {
                launch(&trace, "rare", step * 100 + 10 + i);
            }
        }
        assert_int_equal(tally_add(sheet, &trace, rank, &why), STATUS_OK);
        trace_free(&trace);
    }
    assert_int_equal(tally_finish(sheet, &why), STATUS_OK);
    tally_free(sheet);
    const result_kernel *rare = &find(&run, "w/step", NO_RANK)->kernels.items[1];
    const count_stretch wanted[] = {{0, 1}, {2, 3}, {0, 2}};
    assert_string_equal(rare->name, "rare");
    assert_int_equal(rare->time_ns, 12);
    assert_int_equal(rare->per_instance.count, COUNT_OF(wanted));
    assert_memory_equal(rare->per_instance.items, wanted, sizeof wanted);
    run_free(&run);
}

TEST(a_timeline_is_bounded_and_leaves_out_no_kernel) {
    static const int64_t kernels_in_step[] = {9000, 10, 5000};
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    for (int64_t step = 0; step < 3; step++) {
        add(&trace, EVENT_RANGE, "step", step * 100000, step * 100000 + kernels_in_step[step] * 10);
        for (int64_t i = 0; i < kernels_in_step[step]; i++) {
            launch(&trace, "k", step * 100000 + i * 10);
        }
    }
    run_record run = tally(&trace, (tally_options){0});
    const run_result *step = find(&run, "w/step", NO_RANK);
    int64_t kernels = 0;
    for (size_t i = 0; i < step->timeline.count; i++) {
        const result_span *span = &step->timeline.items[i];
        kernels += span->kind == SPAN_KERNEL ? span->events : 0;
        assert_true(span->start_ns >= 0 && span->end_ns <= 50000);
    }
    assert_int_equal(kernels, 5000);
    assert_in_range(step->timeline.count, 100, 500);
    run_free(&run);
    trace_free(&trace);
}

TEST(the_index_leads_from_a_kernel_to_what_was_open_at_its_launch) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    add(&trace, EVENT_FRAME, "model.py(3): forward", 0, 50);
    add(&trace, EVENT_HOST_OP, "aten::outer", 1, 40);
    add(&trace, EVENT_RANGE, "aten::inner, op_id = 4", 2, 30);
    add(&trace, EVENT_HOST_OP, "aten::over", 3, 10);
    launch(&trace, "k", 28);
    tally_options options = {.subject = "w"};
    trace_index index;
    assert_int_equal(index_build(&trace, &options, &index, &why), STATUS_OK);
    event_id kernel = index.count - 1;
    event_id inner = index_enclosing(&index, kernel, EVENT_HOST_OP);
    assert_string_equal(index_name(&index, index_anchor(&index, kernel)), "cpuLaunchKernel");
    assert_string_equal(index_name(&index, inner), "aten::inner");
    assert_string_equal(index_name(&index, index_enclosing(&index, inner, EVENT_HOST_OP)),
                        "aten::outer");
    assert_int_equal(index_enclosing(&index, kernel, EVENT_FRAME), 0);
    assert_int_equal(index_enclosing(&index, kernel, EVENT_RANGE), NO_EVENT);
    index_free(&index);
    trace_free(&trace);
}

TEST(ranges_nested_beyond_reason_are_refused) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    for (int64_t i = 0; i < 6000; i++) {
        add(&trace, EVENT_RANGE, "r", i, 100000);
        launch(&trace, "k", 10000 + i);
    }
    run_record run;
    run_init(&run, "test");
    assert_int_equal(tally_trace(&trace, &(tally_options){.subject = "w"}, &run, &why),
                     STATUS_BAD_INPUT);
    run_free(&run);
    trace_free(&trace);
}

static const char *const range_names[] = {"a", "b", "c"};

/* Ranges overlap freely and times often tie. An outlier makes the sort's keys coarse. */
static event_trace random_trace(uint64_t *seed) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    for (int i = 0; i < 80; i++) {
        trace_track thread = {(int64_t)(random_next(seed) % 2), (int64_t)(random_next(seed) % 2),
                              -1};
        int64_t start_ns = (int64_t)(random_next(seed) % 60);
        const char *name = range_names[i % 3];
        if (i % 4 == 0) {
            add_on(&trace, thread, EVENT_RANGE, name, start_ns,
                   start_ns + (int64_t)(random_next(seed) % 30));
        } else {
            launch_on(&trace, thread, 0, name, start_ns);
        }
    }
    add(&trace, EVENT_FRAME, "outlier",
        -(int64_t)(random_next(seed) >> (20 + random_next(seed) % 40)), 0);
    return trace;
}

static double kernels_by_definition(const event_trace *trace, const char *name, bool same_thread) {
    double kernels = 0;
    const trace_event *end = trace->events.items + trace->events.count;
    for (const trace_event *call = trace->events.items; call < end; call++) {
        bool inside = false;
        for (const trace_event *range = trace->events.items; range < end; range++) {
            inside |= range->kind == EVENT_RANGE &&
                      string_equal(names_string(&trace->names, range->name), name) &&
                      range->start_ns <= call->start_ns && call->start_ns < range->end_ns &&
                      (same_thread ? range->track == call->track
                                   : trace->tracks.items[range->track].process ==
                                         trace->tracks.items[call->track].process);
        }
        kernels += inside && call->kind == EVENT_API;
    }
    return kernels;
}

/* Names and tracks get new numbers too, as when a file is shuffled. */
static event_trace shuffled(event_trace *trace, uint64_t *seed) {
    event_trace copy = {.sees = trace->sees};
    while (trace->events.count > 0) {
        trace_event *picked = &trace->events.items[random_next(seed) % trace->events.count];
        add_on(&copy, trace->tracks.items[picked->track], picked->kind,
               names_string(&trace->names, picked->name), picked->start_ns, picked->end_ns)
            ->correlation = picked->correlation;
        *picked = trace->events.items[--trace->events.count];
    }
    trace_free(trace);
    return copy;
}

static void describe(const run_record *run, text *all) {
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        text_format(all, "\n%s", result->name);
        for (size_t at = 0; at < result->metrics.count; at++) {
            const result_metric *metric = &result->metrics.items[at];
            text_format(all, " %a %a %a %a", metric->value, metric->min, metric->median,
                        metric->max);
        }
        for (size_t at = 0; at < result->kernels.count; at++) {
            const result_kernel *kernel = &result->kernels.items[at];
            for (size_t run_of = 0; run_of < kernel->per_instance.count; run_of++) {
                count_stretch stretch = kernel->per_instance.items[run_of];
                text_format(all, " %s:%ux%u", kernel->name, stretch.count, stretch.repeat);
            }
        }
        for (size_t at = 0; at < result->timeline.count; at++) {
            const result_span *span = &result->timeline.items[at];
            text_format(all, " %s@%a", span->name, (double)span->start_ns);
        }
    }
}

TEST(random_traces_count_as_defined_in_any_order) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        tally_options options = {.same_thread = round % 2};
        event_trace trace = random_trace(&seed);
        text descriptions[2] = {{0}};
        for (int order = 0; order < 2; order++) {
            trace = shuffled(&trace, &seed);
            run_record run = tally(&trace, options);
            describe(&run, &descriptions[order]);
            for (size_t i = 1; i < run.results.count; i++) {
                const run_result *range = &run.results.items[i];
                assert_near(value(range, "kernels"),
                            kernels_by_definition(&trace, range->range, options.same_thread), 0);
            }
            assert_int_equal(run.results.count, 1 + COUNT_OF(range_names));
            run_free(&run);
        }
        assert_string_equal(text_string(&descriptions[0]), text_string(&descriptions[1]));
        text_free(&descriptions[0]);
        text_free(&descriptions[1]);
        trace_free(&trace);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_is_counted_alone),
        cmocka_unit_test(a_window_cuts_the_ranges_on_its_edges),
        cmocka_unit_test(ranks_come_from_each_process_busiest_device),
        cmocka_unit_test(kernels_are_counted_for_each_instance_of_each_trace),
        cmocka_unit_test(a_timeline_is_bounded_and_leaves_out_no_kernel),
        cmocka_unit_test(the_index_leads_from_a_kernel_to_what_was_open_at_its_launch),
        cmocka_unit_test(ranges_nested_beyond_reason_are_refused),
        cmocka_unit_test(random_traces_count_as_defined_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
