/* The evidence that --confirm gives on a night: a second run, or the pairs of `ab`. */
#ifndef KGATE_HISTORY_CONFIRMATION_H
#define KGATE_HISTORY_CONFIRMATION_H

#include "history/series.h"

typedef struct {
    const run_lookup *tonight;
    const run_record *run; /* optional: the second run */
    run_lookup lookup;
    ARRAY(run_record) sides; /* side B of each `ab` */
} confirmation;

/* `given` is optional. The caller frees `evidence`, also after a failure. */
status confirmation_open(run_store *store, const run_list *list, const run_lookup *tonight,
                         const run_record *given, confirmation *evidence, failure *why);
void confirmation_free(confirmation *evidence);

/* The second run's figures; NaN when it cannot speak for this one. */
series_point confirmation_point(const confirmation *evidence, const run_result *result,
                                const char *metric);
/* Gives the id of the newest `ab` that timed the result, and its pairs; or 0. */
int64_t confirmation_pairs(const confirmation *evidence, const run_result *result,
                           paired_comparison *pairs);

#endif
