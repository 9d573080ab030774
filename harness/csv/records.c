#include "csv/records.h"

#include <ctype.h>

/* Spaces of any width, and a byte order mark that joining two files left in the middle. */
static const char *const blanks[] = {" ", "\t", "\u00a0", "\u202f", "\u2009", "\u200b", "\ufeff"};

csv_cell csv_trimmed(csv_cell cell) {
    for (size_t i = 0; i < COUNT_OF(blanks) && cell.length > 0;) {
        size_t width = strlen(blanks[i]);
        bool fits = width <= cell.length;
        if (fits && memcmp(cell.start, blanks[i], width) == 0) {
            cell = (csv_cell){cell.start + width, cell.length - width};
            i = 0;
        } else if (fits && memcmp(cell.start + cell.length - width, blanks[i], width) == 0) {
            cell.length -= width;
            i = 0;
        } else {
            i++;
        }
    }
    return cell;
}

static bool ends_cell(const csv_cursor *cursor, char letter) {
    return letter == '\0' || letter == '\n' || letter == cursor->separator;
}

static status read_quoted(csv_cursor *cursor, const char *quote, csv_cell *cell, failure *why) {
    size_t line = cursor->line;
    const char *end = quote + 1;
    for (; *end && (*end != '"' || end[1] == '"'); end += *end == '"' ? 2 : 1) {
        cursor->line += *end == '\n';
    }
    if (!*end) {
        return FAIL(why, STATUS_BAD_INPUT, "line %zu opens a quote that is never closed", line);
    }
    *cell = csv_trimmed((csv_cell){quote + 1, (size_t)(end - quote - 1)});
    cursor->at = end + 1 + strspn(end + 1, " ");
    if (!ends_cell(cursor, *cursor->at)) {
        return FAIL(why, STATUS_BAD_INPUT, "line %zu has a quote that does not end with its cell",
                    line);
    }
    return STATUS_OK;
}

static status read_cell(csv_cursor *cursor, csv_cell *cell, failure *why) {
    const char *start = cursor->at + strspn(cursor->at, " ");
    /* ="123" is how some exports keep a spreadsheet from reformatting a cell. */
    const char *quote = start + (start[0] == '=');
    if (*quote == '"') {
        return read_quoted(cursor, quote, cell, why);
    }
    for (cursor->at = start; !ends_cell(cursor, *cursor->at); cursor->at++) {
    }
    *cell = csv_trimmed((csv_cell){start, (size_t)(cursor->at - start)});
    return STATUS_OK;
}

status csv_next_record(csv_cursor *cursor, csv_record *record, failure *why) {
    record->count = 0;
    char end;
    do {
        csv_cell cell;
        TRY(read_cell(cursor, &cell, why));
        if (!ARRAY_APPEND(record, cell)) {
            return FAIL_MEMORY(why);
        }
        end = *cursor->at;
        cursor->at += end != '\0';
    } while (end != '\0' && end != '\n');
    cursor->line++;
    return STATUS_OK;
}

void csv_skip_line(csv_cursor *cursor) {
    cursor->at += strcspn(cursor->at, "\n");
    cursor->at += *cursor->at == '\n';
    cursor->line++;
}

static int folded(char letter) {
    return letter == ' ' || letter == '-' || letter == '\n' ? '_' : tolower((unsigned char)letter);
}

bool csv_cell_is(csv_cell cell, const char *name) {
    size_t same = 0;
    while (same < cell.length && name[same] && folded(cell.start[same]) == folded(name[same])) {
        same++;
    }
    return same == cell.length && !name[same];
}
