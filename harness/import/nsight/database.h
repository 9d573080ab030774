/* Opens someone's SQLite file, without writing to it and without trusting its schema. */
#ifndef KGATE_IMPORT_NSIGHT_DATABASE_H
#define KGATE_IMPORT_NSIGHT_DATABASE_H

#include <sqlite3.h>

#include "import/input.h"

typedef struct {
    sqlite3 *connection;
    bool cut_off;  /* the file is shorter than its header says */
    void *mapping; /* of a copy, for a pipe or gzip */
    size_t mapping_bytes;
} foreign_database;

/* The caller closes `database`, also after a failure. */
status database_open(import_input *input, foreign_database *database, failure *why);
void database_close(foreign_database *database);

/* Views do not count: one can run for ever. */
bool database_has_table(const foreign_database *database, const char *table);
/* Selects the NULL-terminated `columns`, each as NULL where the table lacks it. Gives NULL for a
 * table that is missing or cannot be read. The caller finalizes the statement. */
sqlite3_stmt *database_select(const foreign_database *database, const char *table,
                              const char *const *columns);

#endif
