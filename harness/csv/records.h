/* Splitting CSV text into cells. */
#ifndef KGATE_CSV_RECORDS_H
#define KGATE_CSV_RECORDS_H

#include "base/array.h"
#include "base/status.h"

/* Without its quotes and the blanks around it. A doubled quote stays doubled. */
typedef struct {
    const char *start;
    size_t length;
} csv_cell;

typedef ARRAY(csv_cell) csv_record;

typedef struct {
    const char *at; /* in NUL-terminated text with LF line ends */
    size_t line;    /* from 1 */
    char separator; /* 0 when each line is one cell */
} csv_cursor;

/* Replaces `record` with the next one, which may span lines inside quotes. */
status csv_next_record(csv_cursor *cursor, csv_record *record, failure *why);
csv_cell csv_trimmed(csv_cell cell);
void csv_skip_line(csv_cursor *cursor);
/* Ignores letter case, and takes spaces, hyphens and underscores for the same. */
bool csv_cell_is(csv_cell cell, const char *name);

#endif
