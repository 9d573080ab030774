/* Joining stores and keeping them small. Each change is one transaction. */
#ifndef KGATE_STORE_UPKEEP_H
#define KGATE_STORE_UPKEEP_H

#include "store/store.h"

typedef struct {
    size_t added, present; /* runs that were copied, and runs that the store already had */
} merge_outcome;

/* Copies the runs of the stores at `paths` whose UUIDs are new. They keep their times. */
status store_merge(run_store *store, const string_array *paths, merge_outcome *merged,
                   failure *why);

/* A night goes when it meets every condition that is given. */
typedef struct {
    /* The newest nights of each device, size, workload and branch stay, and so does the newest that
     * is complete. 0 for none. */
    size_t keep;
    int64_t before_ms;  /* only older runs; 0 for any */
    const char *branch; /* optional */
    bool labelled;      /* also the newest run under each label, which otherwise stays */
    string_array named; /* instead of all the above: these RUNs */
    bool details_only;  /* drop timelines and samples, and keep the rest */
    bool dry_run;
} prune_request;

typedef struct {
    ARRAY(int64_t) pruned; /* ids, oldest first */
    size_t kept, kept_for_label;
} prune_outcome;

/* The caller frees `outcome->pruned`, also after a failure. */
status store_prune(run_store *store, const prune_request *request, prune_outcome *outcome,
                   failure *why);
/* Gives unused space back to the file system. It needs room for a second copy meanwhile. */
status store_compact(run_store *store, failure *why);

#endif
