/* A run to and from its rows. Call these within a transaction; errors stick to the store. */
#ifndef KGATE_STORE_ROWS_H
#define KGATE_STORE_ROWS_H

#include "store/database.h"
#include "store/listing.h"

/* Gives the new id. */
int64_t rows_write_run(run_store *store, const run_record *run);

/* Starts `run` with the fields of `summary` alone. */
void rows_start_run(const run_summary *summary, run_record *run);
/* Adds a stored run's properties, warnings, subjects, results and findings to `run`. */
void rows_read_run(run_store *store, int64_t id, run_record *run);
/* Adds a stored run's settings to `settings`, with their strings in `owner`. */
void rows_read_settings(run_store *store, int64_t id, run_record *owner, key_values *settings);
/* Reads the column benchmarks.params. Its strings go to `strings`; the caller frees `params`. */
void rows_read_params(run_store *store, const char *json, pool *strings, key_values *params);

#endif
