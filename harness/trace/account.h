/* Charges each nanosecond of a GPU, from an instance's first record there to its last, to one
 * part. */
#ifndef KGATE_TRACE_ACCOUNT_H
#define KGATE_TRACE_ACCOUNT_H

#include "trace/amounts.h"
#include "trace/idle.h"

typedef ARRAY(uint64_t) device_records;

/* Orders records by GPU, and then by time. */
static inline uint64_t device_record(const trace_index *index, event_id event) {
    return (uint64_t)index->trace->tracks.items[index->events[event].track].device << 32 | event;
}

/* Sorts the records and adds their times to each of `values`, which ends with NULL, and, unless it
 * is NULL, to the accounts of `result`. False when out of memory. */
bool account_charge(const trace_index *index, const idle_stretches *idle, device_records *records,
                    metric_values *const *values, run_result *result);

#endif
