/* The C suite behind a pair that ran in its own framework. */
#ifndef KGATE_REPORTS_MODEL_PEERS_H
#define KGATE_REPORTS_MODEL_PEERS_H

#include "store/store.h"

/* The name of the C suite that a subject mirrors, or NULL. */
const char *peer_suite_of(const run_record *run, const char *subject);
/* Loads the newest run in which that suite gave counts, of the same size if there is one. `found`
 * stays zeroed when there is none. The caller frees it, also after a failure. */
status peer_run_load(run_store *store, const run_record *run, const char *suite, run_record *found,
                     failure *why);
/* The suite's result for the same variant and range, and the same values of the parameters that
 * both have, unless the sizes differ. NULL when there is none. */
const run_result *peer_counterpart(const run_record *peer, const char *suite, const run_record *run,
                                   const run_result *result);

#endif
