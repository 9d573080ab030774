/* What a listed run and a loaded one both have, from their rows. */
#ifndef KGATE_STORE_HEADING_ROWS_H
#define KGATE_STORE_HEADING_ROWS_H

#include "store/database.h"

/* From a whole row of `runs`. */
void rows_read_heading(sqlite3_stmt *row, pool *strings, run_record *run);
/* Adds them, or replaces those of the same names. */
void rows_read_subjects(run_store *store, int64_t id, pool *strings, run_record *run);

#endif
