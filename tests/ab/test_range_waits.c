#include "ab/range_waits.h"
#include "tests/support/unit.h"

enum { MS = 1000000 };

static void add(event_trace *trace, event_kind kind, const char *name, int64_t start_ms,
                int64_t end_ms, uint64_t correlation) {
    failure why;
    trace_event event = {start_ms * MS, end_ms * MS, correlation, .kind = (uint8_t)kind,
                         .name = names_intern(&trace->names, name, strlen(name))};
    trace_track track = {1, 1, kind == EVENT_KERNEL ? 0 : -1};
    assert_int_equal(trace_track_index(trace, track, &event.track, &why), STATUS_OK);
    assert_true(ARRAY_APPEND(&trace->events, event));
}

static void launch(event_trace *trace, int64_t at_ms, int64_t done_ms) {
    add(trace, EVENT_API, "cudaLaunchKernel", at_ms, at_ms + 1, (uint64_t)at_ms);
    add(trace, EVENT_KERNEL, "k", at_ms + 1, done_ms, (uint64_t)at_ms);
}

/* A step from 100 to 200 ms that ends in a wait, with work before it and in it. */
static failure check(int64_t earlier_done_ms, int64_t own_done_ms) {
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    launch(&trace, 10, earlier_done_ms);
    add(&trace, EVENT_RANGE, "step", 100, 200, 0);
    launch(&trace, 110, own_done_ms);
    add(&trace, EVENT_API, "cudaStreamSynchronize", 120, 199, 0);
    failure why = {{0}};
    status found = range_check_waits(&trace, &(tally_options){.subject = "w"}, "step", &why);
    assert_int_equal(found, why.message[0] ? STATUS_UNAVAILABLE : STATUS_OK);
    trace_free(&trace);
    return why;
}

static void a_range_must_hold_its_own_work_and_no_other(void **state) {
    (void)state;
    assert_string_equal(check(101, 201).message, "");
    assert_non_null(strstr(check(99, 250).message, "does not end in a device wait"));
    assert_non_null(strstr(check(150, 198).message, "begins while earlier GPU work"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_must_hold_its_own_work_and_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
