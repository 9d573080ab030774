#include "trace/account.h"

/* The length of a union of intervals that come in order of their starts. */
typedef struct {
    int64_t until_ns, ns;
} time_cover;

static void cover(time_cover *covered, const trace_event *event) {
    int64_t from_ns = event->start_ns > covered->until_ns ? event->start_ns : covered->until_ns;
    if (event->end_ns >= from_ns) {
        *covered = (time_cover){event->end_ns, covered->ns + (event->end_ns - from_ns)};
    }
}

static size_t first_stretch_after(const idle_stretches *idle, event_id event) {
    size_t low = 0;
    for (size_t high = idle->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (idle->items[middle].next <= event) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Where the GPU itself was not idle, it ran work that is not the instance's. */
static void charge_gap(const trace_index *index, const idle_stretches *idle, event_id previous,
                       event_id next, int64_t gap_ns, time_account *account) {
    for (size_t i = first_stretch_after(idle, previous);
         i < idle->count && idle->items[i].next <= next; i++) {
        const idle_stretch *stretch = &idle->items[i];
        if (device_record(index, stretch->next) >> 32 == (uint64_t)account->device) {
            account->ns[stretch->part] += stretch->to_ns - stretch->from_ns;
            gap_ns -= stretch->to_ns - stretch->from_ns;
        }
    }
    account->ns[TIME_ELSEWHERE] += gap_ns;
}

static time_account charge_device(const trace_index *index, const idle_stretches *idle,
                                  const uint64_t *records, size_t count, metric_values *values) {
    time_account account = {.device = (int)(records[0] >> 32)};
    int64_t first_ns = index->events[(event_id)records[0]].start_ns;
    time_cover any = {first_ns, 0};
    time_cover kernels = any;
    time_cover compute = any;
    time_cover communication = any;
    for (size_t i = 0; i < count; i++) {
        event_id id = (event_id)records[i];
        const trace_event *event = &index->events[id];
        if (event->start_ns > any.until_ns) {
            charge_gap(index, idle, (event_id)records[i - 1], id, event->start_ns - any.until_ns,
                       &account);
        }
        cover(&any, event);
        if (event->kind == EVENT_KERNEL) {
            cover(&kernels, event);
            cover(index->facts[id].classes & CLASS_COMMUNICATION ? &communication : &compute, event);
        }
    }
    account.ns[TIME_COMPUTE] = compute.ns;
    account.ns[TIME_COMMUNICATION] = kernels.ns - compute.ns;
    account.ns[TIME_COPIES] = any.ns - kernels.ns;
    values_add(values, METRIC_GPU_BUSY, (double)any.ns);
    values_add(values, METRIC_GPU_IDLE, (double)(any.until_ns - first_ns - any.ns));
    values_add(values, METRIC_COMM_TIME, (double)communication.ns);
    values_add(values, METRIC_COMM_EXPOSED, (double)account.ns[TIME_COMMUNICATION]);
    return account;
}

static bool add_account(run_result *result, const time_account *account) {
    size_t at = 0;
    while (at < result->accounts.count && result->accounts.items[at].device < account->device) {
        at++;
    }
    if (at == result->accounts.count || result->accounts.items[at].device != account->device) {
        if (!ARRAY_RESERVE(&result->accounts, result->accounts.count + 1)) {
            return false;
        }
        memmove(&result->accounts.items[at + 1], &result->accounts.items[at],
                (result->accounts.count++ - at) * sizeof *account);
        result->accounts.items[at] = (time_account){.device = account->device};
    }
    for (time_part part = 0; part < TIME_PARTS; part++) {
        int64_t *ns = &result->accounts.items[at].ns[part];
        *ns = account->ns[part] < INT64_MAX - *ns ? *ns + account->ns[part] : INT64_MAX;
    }
    return true;
}

static int ascending(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool account_charge(const trace_index *index, const idle_stretches *idle, device_records *records,
                    metric_values *values, run_result *result) {
    const uint64_t *items = records->items;
    /* On one stream, the order of launch is already that of time. */
    for (size_t i = 1; i < records->count; i++) {
        if (items[i] < items[i - 1]) {
            ARRAY_SORT(records, ascending);
            break;
        }
    }
    bool fits = true;
    for (size_t first = 0, end = 1; fits && first < records->count; first = end++) {
        while (end < records->count && items[end] >> 32 == items[first] >> 32) {
            end++;
        }
        time_account account = charge_device(index, idle, &items[first], end - first, values);
        fits = !result || add_account(result, &account);
    }
    return fits;
}
