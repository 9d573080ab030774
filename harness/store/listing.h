/* The stored runs, without their results. */
#ifndef KGATE_STORE_LISTING_H
#define KGATE_STORE_LISTING_H

#include "store/store.h"

/* The fields mean what they do in run_record. */
typedef struct {
    int64_t id;
    const char *uuid, *source;
    int64_t created_ms;
    const char *label, *commit, *branch, *group; /* optional */
    bool dirty;
    int shard, shard_count;
    const char *device_kind;
    const char *device_name, *size; /* optional */
    bool complete, traced;
    const char *subjects; /* the names of its suites or workloads, joined by ", " */
    /* The runs of a group are one night, and any other run is a night of its own. Nights count from
     * 0 in the order of their first runs. */
    size_t night;
} run_summary;

/* A zeroed list is empty. It owns the strings of its runs. */
typedef struct {
    pool strings;
    ARRAY(run_summary) runs;
} run_list;

/* Oldest first, by time of creation. `branch` is optional. The caller frees `list`, also after a
 * failure. */
status store_list_runs(run_store *store, const char *branch, run_list *list, failure *why);
void run_list_free(run_list *list);
/* Loads one listed run, without the rest of its group. The caller frees `run`, also after a
 * failure. */
status store_load_listed(run_store *store, const run_summary *listed, run_record *run,
                         failure *why);

/* Borrows the strings of `run`. It has no subjects and no night. */
run_summary run_summarize(const run_record *run);
/* The entry for a stored run, or NULL. */
const run_summary *run_list_find(const run_list *list, const char *uuid);
bool run_summary_has_subject(const run_summary *run, const char *subject);
/* Whether `part` is `run` or in its group. Parts may differ in device, and in being traced. */
bool run_summary_is_part_of(const run_summary *part, const run_record *run);

#endif
