/* When Kineto runs out of GPU buffers it drops calls and kernels alike, and by default says
 * nothing. Operators are recorded apart and go on, so the sign is a tail of operators without
 * calls, of kinds that until then had launched every time. */
#include "import/chrome/reader.h"

enum { FEWEST_SILENT_OPERATORS = 8, FEWEST_EARLIER_CALLS = 2 };

typedef struct {
    uint32_t track;
    int64_t start_ns;
} call_start;

typedef ARRAY(call_start) call_starts;

typedef struct {
    size_t launched, quiet, in_tail;
} operator_habit;

static int by_track_and_time(const void *left, const void *right) {
    const call_start *a = left;
    const call_start *b = right;
    if (a->track != b->track) {
        return a->track < b->track ? -1 : 1;
    }
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static int against_operator(const void *key, const void *item) {
    const trace_event *op = key;
    const call_start *call = item;
    if (op->track != call->track) {
        return op->track < call->track ? -1 : 1;
    }
    return call->start_ns < op->start_ns ? 1 : call->start_ns > op->end_ns ? -1 : 0;
}

/* The profiler's closing wait may get through again, so that call does not end the tail.
 * INT64_MIN when no operator follows a call. */
static int64_t find_tail(const event_trace *trace) {
    static const char closing[] = "cudaDeviceSynchronize";
    name_id wait = names_find(&trace->names, closing, strlen(closing));
    int64_t last_ns = INT64_MIN;
    int64_t last_op_ns = INT64_MIN;
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        if (event->kind == EVENT_API && event->name != wait && event->start_ns > last_ns) {
            last_ns = event->start_ns;
        } else if (event->kind == EVENT_HOST_OP && event->start_ns > last_op_ns) {
            last_op_ns = event->start_ns;
        }
    }
    return last_op_ns > last_ns ? last_ns : INT64_MIN;
}

static bool learn_habits(const event_trace *trace, int64_t tail_ns, operator_habit *habits) {
    call_starts calls = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        fits = event->kind != EVENT_API ||
               ARRAY_APPEND(&calls, ((call_start){event->track, event->start_ns}));
    }
    ARRAY_SORT(&calls, by_track_and_time);
    for (size_t i = 0; fits && calls.count > 0 && i < trace->events.count; i++) {
        const trace_event *op = &trace->events.items[i];
        if (op->kind == EVENT_HOST_OP && op->start_ns <= tail_ns && habits[op->name].in_tail > 0) {
            bool called =
                bsearch(op, calls.items, calls.count, sizeof *calls.items, against_operator);
            *(called ? &habits[op->name].launched : &habits[op->name].quiet) += 1;
        }
    }
    ARRAY_FREE(&calls);
    return fits;
}

status overflow_find(const event_trace *trace, bool *found, failure *why) {
    int64_t tail_ns = find_tail(trace);
    if (tail_ns == INT64_MIN) {
        return STATUS_OK;
    }
    operator_habit *habits = calloc(names_limit(&trace->names), sizeof *habits);
    size_t in_tail = 0;
    for (size_t i = 0; habits && i < trace->events.count; i++) {
        const trace_event *op = &trace->events.items[i];
        if (op->kind == EVENT_HOST_OP && op->start_ns > tail_ns) {
            habits[op->name].in_tail++;
            in_tail++;
        }
    }
    bool fits =
        habits && (in_tail < FEWEST_SILENT_OPERATORS || learn_habits(trace, tail_ns, habits));
    size_t silent = 0;
    for (name_id name = 0; fits && name < names_limit(&trace->names); name++) {
        bool always = habits[name].launched >= FEWEST_EARLIER_CALLS && habits[name].quiet == 0;
        silent += always ? habits[name].in_tail : 0;
    }
    free(habits);
    *found = silent >= FEWEST_SILENT_OPERATORS;
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
