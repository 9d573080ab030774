/* Columns of numbers from a CSV file, as people and spreadsheets save it. docs/history.md lists
 * what is read. Anything else is bad input, with a message that names the line and the cause. */
#ifndef KGATE_CSV_CSV_H
#define KGATE_CSV_CSV_H

#include "base/array.h"
#include "base/status.h"

enum { CSV_MOST_COLUMNS = 2, CSV_LARGEST_BYTES = 64 << 20 };

typedef struct {
    const char *names[CSV_MOST_COLUMNS]; /* NULL after the last */
    char decimal_mark;                   /* '.' or ','; 0 to tell it from the numbers */
    bool positive;                       /* refuse zero and negative numbers */
} csv_request;

typedef struct {
    double_array columns[CSV_MOST_COLUMNS]; /* of equal length, and not empty */
    failure warnings[2];                    /* an empty message is no warning */
} csv_table;

/* The caller frees `table`, also after a failure. The message leaves the file's name out. */
status csv_parse(const char *bytes, size_t length, const csv_request *request, csv_table *table,
                 failure *why);
void csv_table_free(csv_table *table);

#endif
