/* Which stored run a user's RUN names. docs/store.md gives the rules. */
#ifndef KGATE_STORE_REFERENCE_H
#define KGATE_STORE_REFERENCE_H

#include "store/listing.h"

typedef struct {
    const run_record *run;
    bool alone; /* named by its id or UUID, so the rest of its group is not meant */
} named_run;

/* `like` is as for store_load(). The result points into `list`. */
status reference_resolve(const run_list *list, const char *reference, const run_record *like,
                         named_run *found, failure *why);

#endif
