/* A result's kernels, samples and timeline, to and from their rows. */
#ifndef KGATE_STORE_DETAIL_ROWS_H
#define KGATE_STORE_DETAIL_ROWS_H

#include "store/database.h"

void detail_rows_write(run_store *store, int64_t row, const run_result *result);
void detail_rows_read(run_store *store, int64_t row, pool *strings, run_result *result);

#endif
