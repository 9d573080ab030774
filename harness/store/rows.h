/* A run from its rows. Call these within a transaction; errors stick to the store. */
#ifndef KGATE_STORE_ROWS_H
#define KGATE_STORE_ROWS_H

#include "store/database.h"
#include "store/listing.h"

/* Starts `run` with its own row alone. False when there is none. */
bool rows_start_run(run_store *store, int64_t id, run_record *run);

typedef struct {
    /* It is some of the ranks of a job. Its totals are then left out where it `has_ranks`, and
     * otherwise given to `lone_rank`. */
    bool as_ranks, has_ranks;
    int lone_rank;
    bool figures_only;
} rows_choice;

/* How to read a run as a part of its night. */
rows_choice rows_choose_ranks(run_store *store, const run_list *list, const run_record *run);
/* The rank that a run of one trace states, or NO_RANK. */
int rows_read_lone_rank(run_store *store, int64_t id);
/* Adds a stored run's properties, warnings, subjects, results and findings to `run`. */
void rows_read_run(run_store *store, int64_t id, rows_choice choice, run_record *run);
/* NULL when the run has no such setting. */
const char *rows_read_setting(run_store *store, int64_t id, const char *key, pool *strings);

#endif
