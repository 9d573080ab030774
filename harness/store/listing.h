/* The stored runs, without their results. */
#ifndef KGATE_STORE_LISTING_H
#define KGATE_STORE_LISTING_H

#include "result/identity.h"
#include "store/store.h"

/* Its runs have the fields up to `traced`, and their subjects. It owns all that they point to. A
 * zeroed list is empty. */
typedef struct {
    pool strings;
    ARRAY(run_record) runs;
} run_list;

/* Oldest first, by time of creation. `branch` is optional. The caller frees `list`, also after a
 * failure. */
status store_list_runs(run_store *store, const char *branch, run_list *list, failure *why);
void run_list_free(run_list *list);
/* Loads one listed run, without the rest of its group. The caller frees `run`, also after a
 * failure. */
status store_load_listed(run_store *store, const run_record *listed, run_record *run, failure *why);
/* The same, but only its subjects and its results' metrics, shapes, own work and surroundings.
 * Its ranks are those that it has within its group. */
status store_load_figures(run_store *store, const run_list *list, const run_record *listed,
                          run_record *run, failure *why);

/* The entry for a stored run, or NULL. */
const run_record *run_list_find(const run_list *list, const char *uuid);
/* SIZE_MAX for NULL, and for a run that is not stored here, which is newer than all. */
size_t run_list_night(const run_list *list, const run_record *run);
/* True also where one is NULL, and so unknown. */
bool commits_agree(const char *a, const char *b);
/* False for a side of `ab`, which shares its results' names with the other side. */
bool run_joins_group(const run_record *run);
/* NULL when there is none. */
const run_subject *runs_shared_subject(const run_record *a, const run_record *b);
/* The IDENTITY_ bits in which their shared subjects differ; IDENTITY_SUBJECT when they share none.
 */
unsigned runs_differences(const run_record *a, const run_record *b);

#endif
