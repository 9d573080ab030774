/* A result's shapes, own work, surroundings, origins and accounts, to and from their rows. */
#ifndef KGATE_STORE_WORK_ROWS_H
#define KGATE_STORE_WORK_ROWS_H

#include "store/database.h"

void work_rows_write(run_store *store, int64_t result_row, const run_result *result);
/* Shapes, own and unplaced work, and surroundings. */
void work_rows_read_parts(run_store *store, int64_t result_row, run_result *result);
/* Origins and accounts. */
void work_rows_read_causes(run_store *store, int64_t result_row, pool *strings, run_result *result);

#endif
