/* Aligned tables on standard output. In a narrow window the widest text columns are shortened in
 * the middle; when that is not enough, each row becomes a block of "heading: value" lines. */
#ifndef KGATE_CLI_TABLE_H
#define KGATE_CLI_TABLE_H

#include "base/array.h"
#include "base/pool.h"
#include "cli/terminal.h"

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } table_alignment;

typedef struct {
    const char *heading;
    table_alignment alignment;
    size_t width;
    bool optional; /* left out when all its cells are blank */
} table_column;

typedef struct {
    const char *string;
    text_tone tone;
} table_cell;

/* A zeroed table is empty. Add every column, then the cells row by row. */
typedef struct {
    pool strings;
    ARRAY(table_column) columns;
    ARRAY(table_cell) cells;
} text_table;

void table_add_column(text_table *table, const char *heading, table_alignment alignment);
void table_add(text_table *table, text_tone tone, const char *format, ...) KG_PRINTF(3, 4);
/* Instead of those two: a cell that names its column. Every row has the same cells, and a column of
 * blanks is left out. `cell` may be NULL. */
void table_put(text_table *table, const char *heading, table_alignment alignment, text_tone tone,
               const char *cell);
size_t characters_in(const char *string);
/* Prints the table and frees it. */
status table_print(text_table *table, failure *why);

#endif
