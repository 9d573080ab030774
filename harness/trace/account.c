#include "trace/account.h"

#include "trace/order.h"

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

/* Searches on from `low`, in steps that double: the answer is mostly near. */
static size_t first_stretch_after(const idle_stretches *idle, size_t low, event_id event) {
    size_t high = low;
    for (size_t step = 1; high < idle->count && idle->items[high].next <= event; step *= 2) {
        low = high + 1;
        high += step;
    }
    for (high = high < idle->count ? high : idle->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (idle->items[middle].next <= event) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Where the GPU itself was not idle, it ran work that is not the instance's. Takes the gap's first
 * stretch, and gives the one after its last. */
static size_t charge_gap(const trace_index *index, const idle_stretches *idle, size_t at,
                         event_id next, int64_t gap_ns, time_account *account) {
    for (; at < idle->count && idle->items[at].next <= next; at++) {
        const idle_stretch *stretch = &idle->items[at];
        if (device_record(index, stretch->next) >> 32 == (uint64_t)account->device) {
            account->ns[stretch->part] += stretch->to_ns - stretch->from_ns;
            gap_ns -= stretch->to_ns - stretch->from_ns;
        }
    }
    account->ns[TIME_ELSEWHERE] += gap_ns;
    return at;
}

static time_account charge_device(const trace_index *index, const idle_stretches *idle,
                                  const uint64_t *records, size_t count,
                                  metric_values *const *values) {
    time_account account = {.device = (int)(records[0] >> 32)};
    int64_t first_ns = index->events[(event_id)records[0]].start_ns;
    time_cover any = {first_ns, 0};
    time_cover kernels = any;
    time_cover compute = any;
    time_cover communication = any;
    size_t stretch = 0;
    for (size_t i = 0; i < count; i++) {
        event_id id = (event_id)records[i];
        const trace_event *event = &index->events[id];
        if (event->start_ns > any.until_ns) {
            stretch = first_stretch_after(idle, stretch, (event_id)records[i - 1]);
            stretch =
                charge_gap(index, idle, stretch, id, event->start_ns - any.until_ns, &account);
        }
        cover(&any, event);
        if (event->kind == EVENT_KERNEL) {
            cover(&kernels, event);
            cover(index->facts[id].classes & CLASS_COMMUNICATION ? &communication : &compute,
                  event);
        }
    }
    account.ns[TIME_COMPUTE] = compute.ns;
    account.ns[TIME_COMMUNICATION] = kernels.ns - compute.ns;
    account.ns[TIME_COPIES] = any.ns - kernels.ns;
    for (; *values; values++) {
        values_add(*values, METRIC_GPU_BUSY, (double)any.ns);
        values_add(*values, METRIC_GPU_IDLE, (double)(any.until_ns - first_ns - any.ns));
        values_add(*values, METRIC_COMM_TIME, (double)communication.ns);
        values_add(*values, METRIC_COMM_EXPOSED, (double)account.ns[TIME_COMMUNICATION]);
    }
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

/* False when out of memory. */
static bool sort_records(device_records *records) {
    enum { FEW_RECORDS = 256 };
    if (records->count <= FEW_RECORDS) {
        ARRAY_SORT(records, ascending);
        return true;
    }
    /* By event, and then by GPU, which keeps that order. */
    bool fits = true;
    for (int half = 0; half < 2; half++) {
        for (size_t i = 0; i < records->count; i++) {
            records->items[i] = records->items[i] << 32 | records->items[i] >> 32;
        }
        fits &= sort_by_upper_half(records->items, records->count, &(failure){{0}}) == STATUS_OK;
    }
    return fits;
}

bool account_charge(const trace_index *index, const idle_stretches *idle, device_records *records,
                    metric_values *const *values, run_result *result) {
    const uint64_t *items = records->items;
    /* On one stream, the order of launch is already that of time. */
    for (size_t i = 1; i < records->count; i++) {
        if (items[i] < items[i - 1]) {
            if (!sort_records(records)) {
                return false;
            }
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
