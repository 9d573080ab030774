/* The stored runs, without their results. */
#ifndef KGATE_STORE_LISTING_H
#define KGATE_STORE_LISTING_H

#include "result/identity.h"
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
    const run_subject *subjects; /* only with the fields from `name` to `ranks` */
    size_t subject_count;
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
/* The same, but only its subjects and its results' metrics, shapes, own work and surroundings.
 * Its ranks are those that it has within its group. */
status store_load_figures(run_store *store, const run_list *list, const run_summary *listed,
                          run_record *run, failure *why);

/* Borrows the strings of `run`. It has no night. */
run_summary run_summarize(const run_record *run);
/* The entry for a stored run, or NULL. */
const run_summary *run_list_find(const run_list *list, const char *uuid);
/* SIZE_MAX for NULL, and for a run that is not stored here, which is newer than all. */
size_t run_list_night(const run_list *list, const run_record *run);
/* True also where one is NULL, and so unknown. */
bool commits_agree(const char *a, const char *b);
/* False for a side of `ab`, which shares its results' names with the other side. */
bool run_summary_joins_group(const run_summary *run);
run_identity run_summary_identity(const run_summary *run, const run_subject *subject);
/* These two give NULL when there is none. */
const run_subject *run_summary_subject(const run_summary *run, const char *name);
const run_subject *run_summary_shared_subject(const run_summary *a, const run_summary *b);
/* The IDENTITY_ bits in which their shared subjects differ; IDENTITY_SUBJECT when they share none.
 */
unsigned run_summary_differences(const run_summary *a, const run_summary *b);

#endif
