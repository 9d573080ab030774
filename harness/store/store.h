/* The store: one SQLite file of runs. docs/schema.md describes its tables. */
#ifndef KGATE_STORE_STORE_H
#define KGATE_STORE_STORE_H

#include "result/run.h"

typedef struct run_store run_store;

typedef enum {
    STORE_READ,  /* the file must exist */
    STORE_WRITE, /* a missing file is created by the first save, not before */
    STORE_EDIT,  /* for writing too, but the file must exist */
} store_mode;

/* Someone else's file, or one from a newer release, is bad input and stays untouched. */
status store_open(const char *path, store_mode mode, run_store **store, failure *why);
/* Safe on NULL. */
void store_close(run_store *store);

/* Stores the run whole or not at all, and sets its id. */
status store_save(run_store *store, run_record *run, failure *why);
/* Loads the run that a user's RUN names; a group loads as one run, which is incomplete, with a
 * warning, when a shard is missing. `previous`, and a label or
 * commit that several runs share, are looked for among runs comparable to `like`, when that is
 * given. The caller frees `run`, also after a failure. */
status store_load(run_store *store, const char *reference, const run_record *like, run_record *run,
                  failure *why);
/* Whether any stored run has a metric of this name. */
status store_has_metric(run_store *store, const char *name, bool *found, failure *why);

#endif
